"""Deformable attention on a CPU, as weighted sums of a table's rows.

`grid_sample` reads one channel at a time, and autograd keeps each of its samples. Here a cell's
channels are one row, `embedding_bag` adds rows up as it reads them, and only the inputs are kept.
Each head is done alone, so that its tensors stay in the cache.
"""

import warnings
from functools import partial
from itertools import accumulate
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from oraq.models.layers.deformable import Pyramid, PyramidSampler

MARGIN = 2  # cells of zeros around a level, so that a point outside it has four zero corners


def use_embedding_bags(model: nn.Module) -> None:
    for module in model.modules():
        if type(module) is PyramidSampler:
            module.forward = partial(_sample, module)  # type: ignore[method-assign]


def _sample(
    module: PyramidSampler, values: Tensor, pyramid: Pyramid, locations: Tensor, weights: Tensor
) -> Tensor:
    if not values.is_cpu or torch.compiler.is_compiling():
        return PyramidSampler.forward(module, values, pyramid, locations, weights)
    atlas = Atlas(pyramid, points=weights.shape[-1])
    heads = zip(values.unbind(2), locations.unbind(2), weights.unbind(2), strict=True)
    return torch.cat([_SampledHead.apply(*head, atlas) for head in heads], dim=-1)


class Points(NamedTuple):
    """Each is [B, Q, points × levels]."""

    rows: Tensor  # of the table, for the corner at the top left
    right: Tensor  # how far the point is from that corner, from 0 to 1
    down: Tensor
    weights: Tensor

    def corner_weights(self) -> list[Tensor]:
        """In the order of `Atlas.corners`."""
        bottom = self.weights * self.down
        top = self.weights - bottom
        top_right, bottom_right = top * self.right, bottom * self.right
        return [top.sub_(top_right), top_right, bottom.sub_(bottom_right), bottom_right]


class Atlas:
    """All levels on one canvas, each below the last, so that corners are equally far apart on all.

    A table is the canvases of a batch, with a row for each cell.
    """

    def __init__(self, pyramid: Pyramid, points: int) -> None:
        self.shapes, self.images = pyramid.shapes, len(pyramid.valid_ratios)
        *self.tops, self.height = accumulate((h + 2 * MARGIN for h, _ in self.shapes), initial=0)
        self.width = max(w for _, w in self.shapes) + 2 * MARGIN
        self.corners = 0, 1, self.width, self.width + 1  # rows after the top left corner's
        self.rows = self.images * self.height * self.width

        # These repeat for each point, since arithmetic along an axis of four would be slow.
        sizes = torch.tensor([(w, h) for h, w in self.shapes], dtype=torch.float32)
        scales = (pyramid.valid_ratios * sizes).permute(2, 0, 1)[:, :, None]
        self.scales = scales.repeat(1, 1, 1, points)  # [2, B, 1, points × levels]
        self.limits = sizes.T[:, None, None].repeat(1, 1, 1, points)
        tops = torch.arange(self.images)[:, None, None] * self.height + torch.tensor(self.tops)
        self.origins = ((tops + MARGIN) * self.width + MARGIN).repeat(1, 1, points).int()
        self.by_point = torch.arange(len(self.shapes) * points).view(-1, points).T.flatten()

    def table(self, values: Tensor) -> Tensor:
        """From [B, S, d] to [rows, d]."""
        table = torch.zeros(self.rows, values.shape[-1])
        levels = values.split([h * w for h, w in self.shapes], dim=1)
        for window, level in zip(self._windows(table), levels, strict=True):
            window.copy_(level.view(window.shape))
        return table

    def values(self, table: Tensor) -> Tensor:
        """From [rows, d] to [B, S, d]."""
        return torch.cat([window.flatten(1, 2) for window in self._windows(table)], dim=1)

    def locate(self, locations: Tensor, weights: Tensor) -> Points:
        """From [B, Q, levels, points, 2] and [B, Q, levels, points]."""
        flat = locations.flatten(2).contiguous()
        cells = torch.stack([_columns(flat, 2 * self.by_point + axis) for axis in (0, 1)])
        cells.mul_(self.scales).sub_(0.5).clamp_(min=-MARGIN).clamp_(max=self.limits)
        # A NaN must reach the result, and must not become an index.
        corners = cells.floor().nan_to_num_()
        x, y = corners.int()
        right, down = cells.sub_(corners)
        rows = x.add_(y, alpha=self.width).add_(self.origins)
        return Points(rows, right, down, _columns(weights.flatten(2), self.by_point))

    def _windows(self, table: Tensor) -> list[Tensor]:
        canvas = table.view(self.images, self.height, self.width, -1)[:, MARGIN:, MARGIN:]
        return [
            canvas[:, top : top + h, :w] for top, (h, w) in zip(self.tops, self.shapes, strict=True)
        ]


class _SampledHead(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any, values: Tensor, locations: Tensor, weights: Tensor, atlas: Atlas
    ) -> Tensor:
        ctx.save_for_backward(values, locations, weights)
        ctx.atlas = atlas
        table, points = atlas.table(values), atlas.locate(locations, weights)
        bags = points.rows.flatten(0, 1)
        total = table.new_zeros(len(bags), table.shape[1])
        for corner, shares in zip(atlas.corners, points.corner_weights(), strict=True):
            total += F.embedding_bag(
                bags, table[corner:], mode="sum", per_sample_weights=shares.flatten(0, 1)
            )
        return total.unflatten(0, weights.shape[:2])

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        (values, locations, weights), atlas = ctx.saved_tensors, ctx.atlas
        points = atlas.locate(locations, weights)
        gradient = gradient.flatten(0, 1).contiguous()  # [B × Q, d]
        of_values = atlas.values(_table_gradient(gradient, points, atlas))

        top_left, top_right, bottom_left, bottom_right = _corner_products(
            gradient, atlas.table(values), points.rows, atlas
        )
        top_slope, bottom_slope = top_right.sub_(top_left), bottom_right.sub_(bottom_left)
        top = top_left.addcmul_(top_slope, points.right)
        of_y = bottom_left.addcmul_(bottom_slope, points.right).sub_(top)
        of_x = top_slope.lerp_(bottom_slope, points.down)
        of_weights = top.addcmul_(of_y, points.down)
        of_x.mul_(points.weights).mul_(atlas.scales[0])
        of_y.mul_(points.weights).mul_(atlas.scales[1])

        by_level = atlas.by_point.argsort()
        x_then_y = torch.stack([by_level, by_level + len(by_level)], dim=1).flatten()
        of_locations = _columns(torch.cat([of_x, of_y], dim=2), x_then_y).view(locations.shape)
        return of_values, of_locations, _columns(of_weights, by_level).view(weights.shape), None


def _columns(x: Tensor, order: Tensor) -> Tensor:
    """`x[:, :, order]`. On a matrix this is several times faster than indexing or transposing."""
    return x.flatten(0, 1).index_select(1, order).unflatten(0, x.shape[:2])


def _table_gradient(gradient: Tensor, points: Points, atlas: Atlas) -> Tensor:
    """Once the points are sorted by row, each row's gradient is a bag of queries' gradients.

    That is faster than scattering them, and adds in the same order on any number of threads.
    """
    rows, order = points.rows.flatten().sort(stable=True)
    counts = torch.bincount(rows, minlength=atlas.rows)
    starts = counts.cumsum(0) - counts
    queries = order // points.rows.shape[-1]
    total = gradient.new_zeros(atlas.rows, gradient.shape[1])
    for corner, shares in zip(atlas.corners, points.corner_weights(), strict=True):
        shares = shares.flatten().index_select(0, order)
        sums = F.embedding_bag(queries, gradient, starts, mode="sum", per_sample_weights=shares)
        total[corner:] += sums[: atlas.rows - corner]
    return total


def _corner_products(gradient: Tensor, table: Tensor, rows: Tensor, atlas: Atlas) -> list[Tensor]:
    """For each corner of each point, the dot product of its value and its query's gradient."""
    # A sparse row's columns must rise, so it holds only one of a query's points on each level.
    levels, reach = len(atlas.shapes), atlas.rows - atlas.corners[-1]
    gradients = gradient.repeat_interleave(rows.shape[-1] // levels, dim=0)
    starts = torch.arange(0, rows.numel() + 1, levels, dtype=rows.dtype)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sparse CSR tensor support is in beta")
        # torch 2.11 says this although they are turned off below.
        warnings.filterwarnings("ignore", "Sparse invariant checks are implicitly disabled")
        wanted = torch.sparse_csr_tensor(
            starts,
            rows.flatten(),
            torch.zeros(rows.numel()),
            size=(len(gradients), reach),
            check_invariants=False,
        )
    products = [
        torch.sparse.sampled_addmm(wanted, gradients, table[corner : corner + reach].T, beta=0)
        for corner in atlas.corners
    ]
    return [product.values().view(rows.shape) for product in products]
