"""From layouts to pixels: each tile is decoded and cut, and then resampled once into its place."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from PIL import Image
from torch import Tensor
from torch.nn.functional import interpolate

from oraq.data.dataset import Dataset
from oraq.data.layout import Layout, Size, Tile
from oraq_data.pictures.images import decode_image

GREY = 128


class Crop(NamedTuple):
    pixels: Tensor  # [height, width, 3], at the size at which it was decoded
    target: list[int]  # its box in the sample


class Crops(NamedTuple):
    """A sample that is cut out, but not yet resized."""

    width: int
    height: int
    crops: list[Crop]


def pixels_of(picture: Image.Image) -> Tensor:
    return torch.from_numpy(np.array(picture))  # a copy, since Pillow's own array is read-only


def resized(pixels: Tensor, size: Size, in_floats: bool = False) -> Tensor:
    """Pillow's bilinear result, and sooner. Only a CPU can make it without floats."""
    planes = (pixels.float() if in_floats else pixels)[None].permute(0, 3, 1, 2)
    planes = interpolate(planes, size[::-1], mode="bilinear", antialias=True)
    return (planes.round_().byte() if in_floats else planes)[0].permute(1, 2, 0)


def load_crops(layouts: Sequence[Layout], dataset: Dataset) -> list[Crops]:
    contents = dataset.read([tile.image for layout in layouts for tile in layout.tiles])

    def crop(tile: Tile) -> Crop:
        picture = _decode_tile(tile, dataset, contents[tile.image])
        if tile.mirrored:
            picture = picture.transpose(Image.Transpose.FLIP_LEFT_RIGHT)
        return Crop(pixels_of(picture), list(map(int, tile.target)))

    return [Crops(*layout.size, list(map(crop, layout.tiles))) for layout in layouts]


def paste(canvas: Tensor, sample: Crops, in_floats: bool) -> None:
    """Resize each crop into the top left corner of `canvas`, which is [height, width, 3]."""
    if [crop.target for crop in sample.crops] != [[0, 0, sample.width, sample.height]]:
        canvas[: sample.height, : sample.width].fill_(GREY)
    for pixels, (x1, y1, x2, y2) in sample.crops:
        canvas[y1:y2, x1:x2] = resized(pixels, (x2 - x1, y2 - y1), in_floats)


def _decode_tile(tile: Tile, dataset: Dataset, content: bytes) -> Image.Image:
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
