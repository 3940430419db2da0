"""Multi-scale deformable attention (Zhu et al., 2021), in plain PyTorch."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from oraq.config import StudentConfig
from oraq.models.layers import PreciseLinear
from oraq.tensors import pick

POINTS = 4


class Pyramid(NamedTuple):
    """The cells of all levels in one row, finest first."""

    values: Tensor  # [B, S, D]
    inside: Tensor  # [B, S, 1] not padding
    shapes: list[tuple[int, int]]  # each level's height and width
    filled: Tensor  # [B, levels, 2] the share of each level's width and height that is image
    cell: Tensor  # [B, levels, 2] a cell's width and height, as shares of the image


class SampledAttention(NamedTuple):
    """Each query samples its own places, so these maps compare slots rather than pixels."""

    weights: list[Tensor]  # a layer: [B, Q, heads, levels × points]
    places: Tensor  # the last layer's: [B, Q, heads, levels, points, 2], as shares of the image

    def maps(self, layer: int, queries: Tensor) -> Tensor:
        weights = self.weights[layer]
        return pick(weights.flatten(2), queries).unflatten(2, weights.shape[2:])

    @property
    def cells(self) -> Tensor:
        weights = self.weights[0]
        return weights.new_full(weights.shape[:1], weights.shape[-1])


def sample(
    values: Tensor, shapes: Sequence[tuple[int, int]], places: Tensor, weights: Tensor
) -> Tensor:
    """Weighted bilinear samples.

    values [B, S, heads, d]; places [B, Q, heads, levels, points, 2], from 0 to 1 over each level;
    weights [B, Q, heads, levels, points]. The result is [B, Q, heads × d].
    """
    levels = values.permute(0, 2, 3, 1).flatten(0, 1).split([h * w for h, w in shapes], dim=2)
    # Points before queries, so that the sum over them adds whole rows.
    grids = (2 * places - 1).permute(3, 0, 2, 4, 1, 5).flatten(1, 2)
    weights = weights.permute(3, 0, 2, 4, 1).flatten(1, 2)[:, :, None]
    total = sum(
        (F.grid_sample(level.unflatten(2, shape), grid, align_corners=False) * weight).sum(dim=2)
        for level, shape, grid, weight in zip(levels, shapes, grids, weights, strict=True)
    )
    assert isinstance(total, Tensor)
    return total.unflatten(0, (-1, values.shape[2])).flatten(1, 2).mT


class DeformableAttention(nn.Module):
    def __init__(self, config: StudentConfig, levels: int) -> None:
        super().__init__()
        self.shape = config.heads, levels, POINTS
        self.offsets = PreciseLinear(config.width, math.prod(self.shape) * 2)
        self.weights = PreciseLinear(config.width, math.prod(self.shape))
        self.value, self.out = (nn.Linear(config.width, config.width) for _ in range(2))
        for projection in (self.value, self.out):
            nn.init.xavier_uniform_(projection.weight)
        for zeroed in (
            self.offsets.weight,
            *self.weights.parameters(),
            self.value.bias,
            self.out.bias,
        ):
            nn.init.zeros_(zeroed)
        # Each head starts out looking in a direction of its own, its points ever further.
        angles = torch.arange(config.heads) * (2 * math.pi / config.heads)
        directions = F.normalize(torch.stack([angles.cos(), angles.sin()], dim=-1), p=math.inf)
        start = directions[:, None, None] * torch.arange(1, POINTS + 1)[:, None]
        self.offsets.bias.data.copy_(start.expand(*self.shape, 2).flatten())

    def forward(
        self, queries: Tensor, anchors: Tensor, pyramid: Pyramid
    ) -> tuple[Tensor, Tensor, Tensor]:
        """What was seen, with its weights and places. `anchors` are [B, Q, 2] points or boxes."""
        offsets = self.offsets(queries).unflatten(-1, (*self.shape, 2))
        weights = self.weights(queries).unflatten(-1, (self.shape[0], -1)).softmax(dim=-1)
        anchors = anchors[:, :, None, None, None]
        is_box = anchors.shape[-1] == 4
        unit = anchors[..., 2:] / (2 * POINTS) if is_box else pyramid.cell[:, None, None, :, None]
        places = anchors[..., :2] + offsets * unit
        values = (self.value(pyramid.values) * pyramid.inside).float()
        seen = sample(
            values.unflatten(-1, (self.shape[0], -1)),
            pyramid.shapes,
            places * pyramid.filled[:, None, None, :, None],
            weights.unflatten(-1, self.shape[1:]),
        )
        return self.out(seen), weights, places
