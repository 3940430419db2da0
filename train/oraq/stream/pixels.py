"""Painting a layout: each tile is decoded, cut and resampled once, all in uint8."""

import math
import warnings
from collections.abc import Mapping

import numpy as np
import torch
from PIL import Image
from torch import Tensor
from torch.nn.functional import interpolate

from oraq.stream.dataset import Dataset
from oraq.stream.layout import Layout, Size, Tile
from oraq_data.images import decode_image

GREY = 128


def resized(picture: Image.Image, size: Size, mirrored: bool = False) -> Tensor:
    """[height, width, 3]. torch's uint8 kernel gives Pillow's bilinear result, and sooner."""
    if mirrored:
        picture = picture.transpose(Image.Transpose.FLIP_LEFT_RIGHT)
    with warnings.catch_warnings(action="ignore"):  # that the array is read-only
        pixels = torch.from_numpy(np.asarray(picture))[None].permute(0, 3, 1, 2)
    return interpolate(pixels, size[::-1], mode="bilinear", antialias=True)[0].permute(1, 2, 0)


def paint(canvas: Tensor, layout: Layout, dataset: Dataset, contents: Mapping[int, bytes]) -> None:
    """Paint into the top left corner of `canvas`, which is [height, width, 3]."""
    if [tile.target for tile in layout.tiles] != [(0, 0, *layout.size)]:
        canvas[: layout.size[1], : layout.size[0]] = GREY
    for tile in layout.tiles:
        x1, y1, x2, y2 = map(int, tile.target)
        part = _cut(tile, dataset, contents[tile.image])
        canvas[y1:y2, x1:x2] = resized(part, (x2 - x1, y2 - y1), tile.mirrored)


def _cut(tile: Tile, dataset: Dataset, content: bytes) -> Image.Image:
    (x1, y1, x2, y2), target, size = tile.source, tile.target, dataset.size(tile.image)
    zoom = max((target[2] - target[0]) / (x2 - x1), (target[3] - target[1]) / (y2 - y1))
    picture = decode_image(
        content, apply_exif=dataset.apply_exif[tile.image], at_least=math.ceil(min(size) * zoom)
    )
    if tile.source == (0, 0, *size):
        return picture
    zoom_x, zoom_y = picture.width / size[0], picture.height / size[1]
    left, top = (
        min(round(x1 * zoom_x), picture.width - 1),
        min(round(y1 * zoom_y), picture.height - 1),
    )
    return picture.crop(
        (left, top, max(round(x2 * zoom_x), left + 1), max(round(y2 * zoom_y), top + 1))
    )
