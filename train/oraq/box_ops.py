"""Box arithmetic that broadcasts. torchvision's is for flat lists, and reads back from the GPU.

Boxes are cx, cy, w, h, unless a name says otherwise.
"""

import torch
from torch import Tensor


def cxcywh_to_xyxy(boxes: Tensor) -> Tensor:
    centre, half = boxes[..., :2], boxes[..., 2:] / 2
    return torch.cat([centre - half, centre + half], dim=-1)


def inverse_sigmoid(x: Tensor) -> Tensor:
    x = x.clamp(1e-3, 1 - 1e-3)
    return (x / (1 - x)).log()


def _area(sides: Tensor) -> Tensor:
    return sides[..., 0] * sides[..., 1]


def iou_and_giou(a: Tensor, b: Tensor) -> tuple[Tensor, Tensor]:
    a_min, a_max = cxcywh_to_xyxy(a).chunk(2, dim=-1)
    b_min, b_max = cxcywh_to_xyxy(b).chunk(2, dim=-1)
    intersection = _area((a_max.minimum(b_max) - a_min.maximum(b_min)).clamp(min=0))
    union = (_area(a[..., 2:]) + _area(b[..., 2:]) - intersection).clamp(min=1e-9)
    hull = _area(a_max.maximum(b_max) - a_min.minimum(b_min)).clamp(min=1e-9)
    iou = intersection / union
    return iou, iou - (hull - union) / hull


def l1_and_giou_loss(a: Tensor, b: Tensor) -> tuple[Tensor, Tensor]:
    """The L1 distance, and 1 − GIoU."""
    _, giou = iou_and_giou(a, b)
    return (a - b).abs().sum(dim=-1), 1 - giou


def pairwise_costs(predicted: Tensor, targets: Tensor) -> tuple[Tensor, Tensor]:
    """[L, B, Q, 4] and [B, N, 4] boxes to their [L, B, N, Q] L1 and GIoU costs."""
    return l1_and_giou_loss(predicted[:, :, None], targets[:, :, None])
