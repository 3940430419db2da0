"""NMS and crops whose shapes never depend on the data, so that they batch and export to ONNX."""

import torch
from torch import Tensor

NMS_ROUNDS = 4


def survivors(rivals: Tensor) -> Tensor:
    """[..., N]: which of N boxes, best first, NMS keeps. [..., N, N] says which overlap too much.

    This is Cluster-NMS (Zheng et al., 2021). It is exactly greedy NMS, unless more than
    `NMS_ROUNDS` + 1 boxes form a chain, each the rival of the next.
    """
    suppresses = rivals.float().triu(diagonal=1)
    kept = torch.ones_like(suppresses[..., :1, :])
    for _ in range(NMS_ROUNDS):
        kept = (kept @ suppresses == 0).float()
    return kept[..., 0, :] > 0


def crop_and_resize(pixels: Tensor, corners: Tensor, side: int) -> Tensor:
    """[B, height, width, 3] and [B, n, 4] corners in whole pixels to [B, n, 3, side, side].

    It is Pillow's bicubic `crop().resize()`, in floats from 0 to 255. An empty box gives zeros.
    """
    left, top, right, bottom = corners.float().unbind(dim=-1)
    rows = _bicubic_weights(top, bottom, pixels.shape[1], side)[:, :, None]
    columns = _bicubic_weights(left, right, pixels.shape[2], side)[:, :, None]
    planes = pixels.permute(0, 3, 1, 2).float()[:, None]
    return (rows @ planes @ columns.transpose(-1, -2)).clamp(0, 255)


def _bicubic_weights(start: Tensor, end: Tensor, length: int, side: int) -> Tensor:
    """[B, n, side, length]: each source pixel's share in each resized one, along one axis."""
    start, end = start[..., None, None], end[..., None, None]
    step = (end - start) / side
    sources = torch.arange(length, device=start.device) + 0.5
    centres = start + step * (torch.arange(side, device=start.device)[:, None] + 0.5)
    # A kernel that widens as the crop shrinks is what prevents aliasing.
    distance = ((sources - centres).abs() / step.clamp(min=1)).clamp(max=2)
    near = (1.5 * distance - 2.5) * distance * distance + 1
    far = ((2.5 - 0.5 * distance) * distance - 4) * distance + 2
    weights = torch.where(distance < 1, near, far) * ((sources > start) & (sources < end))
    return weights / weights.sum(dim=-1, keepdim=True).clamp(min=1e-6)
