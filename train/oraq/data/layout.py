"""A sample's geometry: which part of which image goes where.

Stitching, flipping, cropping and resizing only change these numbers. The pixels are resampled
once, at the end, and the boxes are carried by the same numbers.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from oraq.data.dataset import Dataset, Labels, LabelTable
from oraq_data.records import Box

Size = tuple[int, int]  # width, height


class Tile(NamedTuple):
    image: int
    source: Box  # in the image
    target: Box  # in the sample
    mirrored: bool
    rows: Sequence[int]  # its labels


class Layout(NamedTuple):
    size: Size
    tiles: tuple[Tile, ...]  # what they leave free is grey


def whole(dataset: Dataset, image: int) -> Layout:
    size = dataset.size(image)
    return Layout(size, (Tile(image, (0, 0, *size), (0, 0, *size), False, dataset.rows(image)),))


def view(layout: Layout, window: Box, size: Size, mirror: bool = False) -> Layout:
    """What `window` shows of a layout, stretched to `size`. Tiles end on whole pixels."""
    left, top, right, bottom = window
    zoom_x, zoom_y = size[0] / (right - left), size[1] / (bottom - top)
    tiles = []
    for tile in layout.tiles:
        (sx1, sy1, sx2, sy2), (tx1, ty1, tx2, ty2) = tile.source, tile.target
        x1, y1, x2, y2 = max(tx1, left), max(ty1, top), min(tx2, right), min(ty2, bottom)
        step_x, step_y = (sx2 - sx1) / (tx2 - tx1), (sy2 - sy1) / (ty2 - ty1)
        cut = (tx2 - x2, x1 - tx1) if tile.mirrored else (x1 - tx1, tx2 - x2)
        source = (
            round(sx1 + cut[0] * step_x),
            round(sy1 + (y1 - ty1) * step_y),
            round(sx2 - cut[1] * step_x),
            round(sy2 - (ty2 - y2) * step_y),
        )
        x1, x2 = (right - x2, right - x1) if mirror else (x1 - left, x2 - left)
        target = (
            round(x1 * zoom_x),
            round((y1 - top) * zoom_y),
            round(x2 * zoom_x),
            round((y2 - top) * zoom_y),
        )
        if all(box[2] > box[0] and box[3] > box[1] for box in (source, target)):
            tiles.append(Tile(tile.image, source, target, tile.mirrored != mirror, tile.rows))
    return Layout(size, tuple(tiles))


def carry_labels(layout: Layout, table: LabelTable) -> Labels:
    """The labels in the sample's pixels, clipped. One that loses either box is gone."""
    labels = table.take([row for tile in layout.tiles for row in tile.rows])
    geometry = [(*t.source, *t.target, t.mirrored) for t in layout.tiles for _ in t.rows]
    by_row = np.array(geometry, dtype=np.float32).reshape(-1, 1, 9)
    source, target = (by_row[..., start : start + 4].reshape(-1, 1, 2, 2) for start in (0, 4))

    corners = labels.boxes.reshape(-1, 2, 2, 2)  # label, box, corner, axis
    within = ((corners - source[:, :, :1]) / (source[:, :, 1:] - source[:, :, :1])).clip(0, 1)
    within[..., 0] = np.where(by_row[..., 8:], 1 - within[..., ::-1, 0], within[..., 0])
    corners = target[:, :, :1] + within * (target[:, :, 1:] - target[:, :, :1])
    has_area = ~(corners[:, :, 1] <= corners[:, :, 0]).any(axis=(1, 2))
    return replace(labels, boxes=corners.reshape(-1, 2, 4))[has_area]
