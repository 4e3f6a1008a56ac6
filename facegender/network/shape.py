"""The layers of the network: 1.5 million weights, and 83 million multiplications a face."""

import torch
from torch import Tensor, nn
from torch.nn import functional

# Of the recogniser's 112 pixels, those from forehead to chin. Beyond them many photos end.
ROWS, COLUMNS = slice(12, 112), slice(6, 106)
FULL_SIDE = 80
STRIDE = 16
HIDDEN = 512


def convolution(inputs: int, outputs: int, size: int = 3, stride: int = 1) -> nn.Sequential:
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, size, stride, (size - 1) // 2, bias=False),
        nn.BatchNorm2d(outputs),
        nn.ReLU(inplace=True),
    )


class Residual(nn.Module):  # type: ignore[misc]
    def __init__(self, width: int, depth: int) -> None:
        super().__init__()
        self.change = nn.Sequential(*(convolution(width, width) for _ in range(depth)))

    def forward(self, maps: Tensor) -> Tensor:
        return maps + self.change(maps)


class FaceNetwork(nn.Module):  # type: ignore[misc]
    """From faces to `HIDDEN` values, and from those to each of `heads`, which gives their sizes."""

    def __init__(self, heads: list[int]) -> None:
        super().__init__()
        self.trunk = nn.Sequential(
            convolution(3, 24, size=4, stride=2),
            convolution(24, 48, stride=2),
            Residual(48, depth=2),
            convolution(48, 128, stride=2),
            Residual(128, depth=2),
            convolution(128, 256, stride=2),
            Residual(256, depth=1),
            convolution(256, HIDDEN, size=1),
        )
        # Faces are aligned, so each channel learns where to look rather than take the mean.
        places = FULL_SIDE // STRIDE
        self.places = nn.Parameter(1 + 0.3 * torch.randn(1, HIDDEN, places, places))
        self.norm = nn.BatchNorm1d(HIDDEN)
        self.heads = nn.ModuleList(nn.Linear(HIDDEN, size) for size in heads)

    def forward(self, faces: Tensor, side: int = FULL_SIDE) -> list[Tensor]:
        """(n, 3, 112, 112) from 0 to 255 -> the hidden values, then each head's.

        Early epochs pass a smaller `side`, and take a fraction of the time.
        """
        faces = _resized(faces[..., ROWS, COLUMNS], side)
        faces = faces - faces.mean((1, 2, 3), keepdim=True)
        faces = faces / (faces.square().mean((1, 2, 3), keepdim=True) + 100).sqrt()
        maps = self.trunk(faces.contiguous(memory_format=torch.channels_last))
        places = self.places if side == FULL_SIDE else _resized(self.places, side // STRIDE)
        hidden = self.norm((maps * places).mean((2, 3)))
        return [hidden, *(head(hidden) for head in self.heads)]


def _resized(maps: Tensor, side: int) -> Tensor:
    """By a factor, not to a size, which OpenCV 4 could not read from the ONNX file."""
    return functional.interpolate(maps, scale_factor=side / maps.shape[-1], mode="bilinear")
