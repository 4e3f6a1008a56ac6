"""Where PyTorch computes, and in what precision."""

import os

import torch

from facegender.errors import InputError


def chosen_device() -> torch.device:
    """That of `FACEGENDER_DEVICE`, which a job sets from the config; `auto` takes any GPU."""
    name = os.environ.get("FACEGENDER_DEVICE", "auto")
    if name == "auto":
        return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
    try:
        return torch.empty(1, device=name).device
    except (RuntimeError, AssertionError, ImportError):  # by the kind of device
        raise InputError(f"device: PyTorch cannot use {name!r} here; try cpu, or auto") from None


def has_bfloat16(device: torch.device) -> bool:
    """In hardware: emulated, it is many times slower than float32."""
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    features = torch.cpu.get_capabilities()
    return device.type == "cpu" and bool(features.get("avx512_bf16") or features.get("amx_bf16"))
