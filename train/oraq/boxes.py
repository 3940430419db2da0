"""Box arithmetic that broadcasts. torchvision's is for flat lists, and reads back from the GPU."""

import torch
from torch import Tensor


def corners(boxes: Tensor) -> Tensor:
    centre, half = boxes[..., :2], boxes[..., 2:] / 2
    return torch.cat([centre - half, centre + half], dim=-1)


def logit(shares: Tensor) -> Tensor:
    shares = shares.clamp(1e-3, 1 - 1e-3)
    return (shares / (1 - shares)).log()


def _area(sides: Tensor) -> Tensor:
    return sides[..., 0] * sides[..., 1]


def iou_and_giou(a: Tensor, b: Tensor) -> tuple[Tensor, Tensor]:
    (a_low, a_high), (b_low, b_high) = (corners(boxes).chunk(2, dim=-1) for boxes in (a, b))
    shared = _area((a_high.minimum(b_high) - a_low.maximum(b_low)).clamp(min=0))
    union = (_area(a[..., 2:]) + _area(b[..., 2:]) - shared).clamp(min=1e-9)
    hull = _area(a_high.maximum(b_high) - a_low.minimum(b_low)).clamp(min=1e-9)
    iou = shared / union
    return iou, iou - (hull - union) / hull


def distances(a: Tensor, b: Tensor) -> tuple[Tensor, Tensor]:
    """The L1 distance, and 1 − GIoU."""
    return (a - b).abs().sum(dim=-1), 1 - iou_and_giou(a, b)[1]


def all_distances(found: Tensor, true: Tensor) -> tuple[Tensor, Tensor]:
    """[L, B, Q, 4] and [B, P, 4] boxes to their [L, B, P, Q] distances."""
    return distances(found[:, :, None], true[:, :, None])
