"""Where a feature map's cells lie in their image, and DETR's sine embedding of that."""

import math

import torch
from torch import Tensor

from oraq.structures import Images


def unpadded_masks(sizes: Tensor, padded: torch.Size, grid: torch.Size) -> tuple[Tensor, Tensor]:
    """Which rows [B, h] and columns [B, w] of a grid over the padded images show the image."""
    width, height = sizes[:, :1], sizes[:, 1:]
    rows = torch.arange(grid[0], device=sizes.device) * padded[0] < height * grid[0]
    columns = torch.arange(grid[1], device=sizes.device) * padded[1] < width * grid[1]
    return rows, columns


def cell_coordinates(images: Images, features: Tensor) -> Tensor:
    """[B, h, w, 2]: each cell's far corner as normalised y and x. Those of padding pass 1."""
    count, _, height, width = features.shape
    ys = torch.arange(1, height + 1, device=features.device).expand(count, -1)
    xs = torch.arange(1, width + 1, device=features.device).expand(count, -1)
    if images.sizes is None:
        ys, xs = ys / ys[:, -1:], xs / xs[:, -1:]
    else:
        rows, columns = unpadded_masks(images.sizes, images.pixels.shape[1:3], features.shape[2:])
        ys, xs = ys / rows.sum(dim=1, keepdim=True), xs / columns.sum(dim=1, keepdim=True)
    return torch.stack(torch.broadcast_tensors(ys[:, :, None], xs[:, None]), dim=-1)


def sine_embedding(coordinates: Tensor, channels: int, temperature: float) -> Tensor:
    """[..., n] normalised coordinates to [..., n × channels] interleaved sines and cosines."""
    exponents = torch.arange(channels // 2, device=coordinates.device) * (2 / channels)
    angles = coordinates[..., None] * (2 * math.pi) / temperature**exponents
    return torch.stack([angles.sin(), angles.cos()], dim=-1).flatten(-3)
