"""Multi-scale deformable attention (Zhu et al., 2021), in plain PyTorch."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional as F

from oraq.models.layers.basic import Float32Linear, zero_init
from oraq.models.layers.transformer import AddNorm, FeedForward, TransformerConfig
from oraq.structures import gather_rows

POINTS = 4  # that each head samples on each level
DRAWN_CELLS = 32


class Pyramid(NamedTuple):
    """The cells of all levels in one row, finest first."""

    values: Tensor  # [B, S, D]
    valid: Tensor  # [B, S, 1] False for padding
    shapes: list[tuple[int, int]]  # each level's height and width
    valid_ratios: Tensor  # [B, levels, 2] how much of each level's width and height is image
    cell_sizes: Tensor  # [B, levels, 2] a cell's normalised width and height


class SampledAttention(NamedTuple):
    """Each query samples its own locations, so these maps compare points rather than pixels."""

    weights: list[Tensor]  # a layer: [B, Q, heads, levels × points]
    locations: Tensor  # the last layer's: [B, Q, heads, levels, points, 2], normalised

    def maps(self, layer: int, queries: Tensor) -> Tensor:
        weights = self.weights[layer]
        return gather_rows(weights.flatten(2), queries).unflatten(2, weights.shape[2:])

    def grid(self, query: int) -> NDArray[np.floating]:
        x, y = self.locations[0, query].reshape(-1, 2).T.cpu().numpy()
        weights = self.weights[-1][0, query].flatten().cpu().numpy()
        return np.histogram2d(y, x, DRAWN_CELLS, [(0, 1), (0, 1)], weights=weights)[0]

    @property
    def cells(self) -> Tensor:
        weights = self.weights[0]
        return weights.new_full(weights.shape[:1], weights.shape[-1])


def sample(
    values: Tensor, shapes: Sequence[tuple[int, int]], locations: Tensor, weights: Tensor
) -> Tensor:
    """Weighted bilinear samples.

    values [B, S, heads, d]; locations [B, Q, heads, levels, points, 2], from 0 to 1 over each
    level; weights [B, Q, heads, levels, points]. The result is [B, Q, heads × d].
    """
    levels = values.permute(0, 2, 3, 1).flatten(0, 1).split([h * w for h, w in shapes], dim=2)
    # Points before queries, so that the sum over them adds whole rows.
    grids = (2 * locations - 1).permute(3, 0, 2, 4, 1, 5).flatten(1, 2)
    weights = weights.permute(3, 0, 2, 4, 1).flatten(1, 2)[:, :, None]
    total = values.new_zeros(())
    for level, shape, grid, weight in zip(levels, shapes, grids, weights, strict=True):
        sampled = F.grid_sample(level.unflatten(2, shape), grid, align_corners=False)
        total = total + (sampled * weight).sum(dim=2)  # [B × heads, d, Q]
    return total.unflatten(0, (-1, values.shape[2])).flatten(1, 2).mT


class PyramidSampler(nn.Module):
    """`sample`, at locations that run from 0 to 1 over the image without its padding."""

    def forward(
        self, values: Tensor, pyramid: Pyramid, locations: Tensor, weights: Tensor
    ) -> Tensor:
        on_levels = locations * pyramid.valid_ratios[:, None, None, :, None]
        return sample(values.float(), pyramid.shapes, on_levels, weights)


class DeformableAttention(nn.Module):
    def __init__(self, config: TransformerConfig, levels: int) -> None:
        super().__init__()
        self.shape = config.heads, levels, POINTS
        self.offsets = Float32Linear(config.width, math.prod(self.shape) * 2)
        self.weights = Float32Linear(config.width, math.prod(self.shape))
        self.value = nn.Linear(config.width, config.width)
        self.out = nn.Linear(config.width, config.width)
        self.sampler = PyramidSampler()
        for projection in (self.value, self.out):
            nn.init.xavier_uniform_(projection.weight)
            nn.init.zeros_(projection.bias)
        zero_init(self.weights)
        zero_init(self.offsets)
        # Each head starts out looking in a direction of its own, its points ever further.
        angles = torch.arange(config.heads) * (2 * math.pi / config.heads)
        directions = F.normalize(torch.stack([angles.cos(), angles.sin()], dim=-1), p=math.inf)
        start = directions[:, None, None] * torch.arange(1, POINTS + 1)[:, None]
        self.offsets.bias.data.copy_(start.expand(*self.shape, 2).flatten())

    def forward(
        self, queries: Tensor, anchors: Tensor, pyramid: Pyramid
    ) -> tuple[Tensor, Tensor, Tensor]:
        """The [B, Q, D] result, its weights and its locations. `anchors` are points or boxes."""
        heads, levels, points = self.shape
        offsets = self.offsets(queries).unflatten(-1, (heads, levels, points, 2))
        weights = self.weights(queries).unflatten(-1, (heads, -1)).softmax(dim=-1)
        anchors = anchors[:, :, None, None, None]
        if anchors.shape[-1] == 4:
            unit = anchors[..., 2:] / (2 * points)
        else:
            unit = pyramid.cell_sizes[:, None, None, :, None]
        locations = anchors[..., :2] + offsets * unit
        values = (self.value(pyramid.values) * pyramid.valid).unflatten(-1, (heads, -1))
        attended = self.sampler(values, pyramid, locations, weights.unflatten(-1, (levels, points)))
        return self.out(attended), weights, locations


class DeformableLayer(nn.Module):
    """An encoder layer, or a decoder layer's part after its self-attention."""

    def __init__(self, config: TransformerConfig, levels: int) -> None:
        super().__init__()
        self.cross = DeformableAttention(config, levels)
        self.cross_norm = AddNorm(config)
        self.feedforward = FeedForward(config)

    def forward(
        self, x: Tensor, position: Tensor, anchors: Tensor, pyramid: Pyramid
    ) -> tuple[Tensor, Tensor, Tensor]:
        attended, weights, locations = self.cross(x + position, anchors, pyramid)
        return self.feedforward(self.cross_norm(x, attended)), weights, locations
