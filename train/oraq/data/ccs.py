"""Context-Consistent Stitching (CCS): the pairs of four similar images, in one picture."""

import math
from collections.abc import Iterable
from functools import cache
from random import Random
from typing import NamedTuple

import numpy as np

from oraq.config.schema import StitchConfig
from oraq.data.dataset import Dataset
from oraq.data.layout import Layout, Size, Tile, view
from oraq_data.records import Box

PARTNERS = 3
MARGIN = 10
ZOOM_RANGE = (0.8, 1.25)
MAX_STRETCH = 0.5  # in width over height


class Region(NamedTuple):
    image: int
    box: Box
    rows: tuple[int, ...]  # the pairs in it


def merged(regions: Iterable[Region]) -> list[Region]:
    """Join overlapping regions into their bounding boxes, until none overlap."""
    apart: list[Region] = []
    for image, (x1, y1, x2, y2), rows in regions:
        while other := _overlapping(apart, (x1, y1, x2, y2)):
            apart.remove(other)
            left, top, right, bottom = other.box
            x1, y1, x2, y2 = min(x1, left), min(y1, top), max(x2, right), max(y2, bottom)
            rows = other.rows + rows
        apart.append(Region(image, (x1, y1, x2, y2), rows))
    return apart


def _overlapping(regions: list[Region], box: Box) -> Region | None:
    x1, y1, x2, y2 = box
    for region in regions:
        left, top, right, bottom = region.box
        if left < x2 and x1 < right and top < y2 and y1 < bottom:
            return region
    return None


class Stitcher:
    def __init__(self, dataset: Dataset, config: StitchConfig) -> None:
        self.dataset, self.config = dataset, config
        self.neighbors = dataset.priors["neighbors"] if config.reads_neighbors else None
        boxes = dataset.labels.boxes
        self._has_object = ~np.isnan(boxes[:, 1, 0])
        low, high = np.fmin.reduce(boxes[..., :2], axis=1), np.fmax.reduce(boxes[..., 2:], axis=1)
        self._grown = np.hstack([np.floor(low) - MARGIN, np.ceil(high) + MARGIN]).astype(int)
        self._train = dataset.images_of("train").tolist()
        self.regions = cache(self._regions)

    def _regions(self, image: int) -> list[Region]:
        rows = [row for row in self.dataset.rows(image) if self._has_object[row]]
        return merged(Region(image, self._grown[row].tolist(), (row,)) for row in rows)

    def stitch(self, anchor: int, rng: Random) -> Layout | None:
        """None if the image, or each of its neighbours, has no pair with an object."""
        if not self.regions(anchor):
            return None
        regions = [rng.choice(self.regions(anchor))]
        if not self.config.diversity:
            regions *= 1 + PARTNERS
        elif partners := self._partners(anchor, rng):
            regions += [rng.choice(self.regions(image)) for image in partners]
        else:
            return None
        if not self.config.more_pairs:
            regions = _within(regions, len(self.dataset.rows(anchor)))
        mosaic = self._pack(regions, rng)
        return view(mosaic, (0, 0, *mosaic.size), self._final_size(mosaic))

    def _partners(self, anchor: int, rng: Random) -> list[int]:
        if self.neighbors is None:
            candidates = rng.sample(self._train, min(len(self._train), 8 * PARTNERS))
        else:
            candidates = self.neighbors[anchor].tolist()
            rng.shuffle(candidates)
        partners = []
        for image in candidates:
            if image not in (-1, anchor) and self.regions(image):
                partners.append(image)
                if len(partners) == PARTNERS:
                    break
        return (partners * PARTNERS)[:PARTNERS]

    def _pack(self, regions: list[Region], rng: Random) -> Layout:
        """The widest beside the narrowest, and the other two below them."""
        zoomed = [(region, rng.uniform(*ZOOM_RANGE)) for region in regions]
        zoomed.sort(key=lambda entry: (entry[0].box[0] - entry[0].box[2]) * entry[1])
        tiles, width, top = [], 0.0, 0.0
        for row in (zoomed[:1] + zoomed[1:][-1:], zoomed[1:-1]):
            left, bottom = 0.0, top
            for region, zoom in row:
                x1, y1, x2, y2 = region.box
                tiles.append(self._tile(region, left, top, zoom, mirrored=rng.random() < 0.5))
                left, bottom = left + (x2 - x1) * zoom, max(bottom, top + (y2 - y1) * zoom)
            width, top = max(width, left), bottom
        return Layout((math.ceil(width), math.ceil(top)), tuple(tiles))

    def _tile(self, region: Region, left: float, top: float, zoom: float, mirrored: bool) -> Tile:
        """The part of the region that is inside its image; the margin may not be."""
        (x1, y1, x2, y2), (width, height) = region.box, self.dataset.size(region.image)
        source = max(x1, 0), max(y1, 0), min(x2, width), min(y2, height)
        left += zoom * (x2 - source[2] if mirrored else source[0] - x1)
        top += zoom * (source[1] - y1)
        right, bottom = left + zoom * (source[2] - source[0]), top + zoom * (source[3] - source[1])
        return Tile(region.image, source, (left, top, right, bottom), mirrored, region.rows)

    def _final_size(self, mosaic: Layout) -> Size:
        shape = mosaic.size[0] / mosaic.size[1]
        sizes = [self.dataset.size(tile.image) for tile in mosaic.tiles]
        width, height = min(sizes, key=lambda size: abs(size[0] / size[1] - shape))
        fits = abs(width / height - shape) < MAX_STRETCH
        return width, height if fits else max(1, round(width / shape))


def _within(regions: list[Region], pairs: int) -> list[Region]:
    kept = []
    for region in regions:
        if len(region.rows) <= pairs:
            kept.append(region)
            pairs -= len(region.rows)
    return kept
