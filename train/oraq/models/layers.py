"""Small pieces that several models use."""

import math
from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional as F

PRIOR_BIAS = -math.log(99)  # a sigmoid starts at 0.01


def compute_dtype(tensor: Tensor) -> torch.dtype:
    kind = tensor.device.type
    return torch.get_autocast_dtype(kind) if torch.is_autocast_enabled(kind) else torch.float32


def lowered(tensor: Tensor) -> Tensor:
    """Cast once what autocast would cast again for each layer that reads it."""
    return tensor.to(compute_dtype(tensor))


class PreciseLinear(nn.Linear):
    """Always in float32: bf16 would place a box only to within four pixels."""

    def forward(self, input: Tensor) -> Tensor:
        if compute_dtype(input) == torch.float32:
            return super().forward(input)
        with torch.autocast(input.device.type, enabled=False):
            return super().forward(input.float())


class Mlp(nn.Module):
    def __init__(self, *widths: int) -> None:
        super().__init__()
        hidden = [nn.Linear(a, b) for a, b in pairwise(widths[:-1])]
        self.layers = nn.ModuleList([*hidden, PreciseLinear(widths[-2], widths[-1])])

    def forward(self, x: Tensor) -> Tensor:
        for number, layer in enumerate(self.layers):
            x = layer(F.relu(x) if number else x)
        return x


def box_head(width: int) -> Mlp:
    return Mlp(width, width, width, 4)


def sine_embedding(positions: Tensor, channels: int, temperature: float) -> Tensor:
    """[..., n] shares to [..., n × channels]: for each, sines and cosines interleaved."""
    exponents = torch.arange(channels // 2, device=positions.device) * (2 / channels)
    angles = positions[..., None] * (2 * math.pi) / temperature**exponents
    return torch.stack([angles.sin(), angles.cos()], dim=-1).flatten(-3)
