"""Muon (Jordan et al. 2024): momentum whose singular values are all brought near 1.

PyTorch's own takes only matrices, and needs bfloat16, which many processors emulate slowly.
"""

from collections.abc import Iterable

import torch
from torch import Tensor

MOMENTUM = 0.95


def orthogonalised(matrix: Tensor) -> Tensor:
    """Nearly U·Vᵀ of the SVD U·Σ·Vᵀ, by five Newton-Schulz steps."""
    if len(matrix) > matrix.shape[1]:
        return orthogonalised(matrix.T).T
    matrix = matrix / (matrix.norm() + 1e-7)
    for _ in range(5):
        gram = matrix @ matrix.T
        matrix = 3.4445 * matrix + (2.0315 * gram @ gram - 4.775 * gram) @ matrix
    return matrix


class Muon(torch.optim.Optimizer):  # type: ignore[misc]
    def __init__(self, kernels: Iterable[Tensor], lr: float, weight_decay: float) -> None:
        super().__init__(kernels, {"lr": lr, "weight_decay": weight_decay})

    @torch.no_grad()  # type: ignore[untyped-decorator]
    def step(self) -> None:
        for group in self.param_groups:
            for kernel in group["params"]:
                momentum = self.state[kernel].setdefault("momentum", torch.zeros_like(kernel))
                momentum.lerp_(kernel.grad, 1 - MOMENTUM)
                update = orthogonalised(kernel.grad.lerp(momentum, MOMENTUM).flatten(1))
                rate = group["lr"] * max(len(update) / update.shape[1], 1) ** 0.5
                kernel.mul_(1 - group["lr"] * group["weight_decay"])
                kernel.sub_(update.reshape(kernel.shape), alpha=rate)
