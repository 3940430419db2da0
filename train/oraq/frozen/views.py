"""Where the vision-language model looks: at the whole picture, and closely at two people.

No shape here depends on the data, so that a model can be exported.
"""

import torch
from torch import Tensor
from torch.nn import functional as F

from oraq.box_ops import cxcywh_to_xyxy, iou_and_giou
from oraq.fixed_shapes import survivors
from oraq.frozen.language import ImageTower

PEOPLE = 2
SURE, SAME_PERSON = 0.5, 0.5  # a probability, and an overlap
MARGIN, SQUARENESS, LEAST_SIDE = 1.3, 0.9, 32  # of a crop, which should show what is held
INSIDE = 0.9  # the share of a box that a view must hold


def view_boxes(boxes: Tensor, of_person: Tensor) -> Tensor:
    """[3, 4]: the whole picture, and the largest of the [Q] sure people. Zeros stand for none."""
    scores, order = of_person.topk(len(of_person))
    boxes = boxes[order]
    overlap, _ = iou_and_giou(boxes[:, None], boxes[None])
    is_sure = survivors(overlap > SAME_PERSON) & (scores > SURE)
    best = (is_sure * scores * _area(_corners(boxes)).sqrt()).topk(PEOPLE)
    people = boxes[best.indices] * (best.values > 0)[:, None]
    return torch.cat([boxes.new_tensor([[0.5, 0.5, 1, 1]]), people])


def look(
    tower: ImageTower, pixels: Tensor, size: Tensor, seen: Tensor, boxes: Tensor
) -> tuple[Tensor, Tensor]:
    """[3, E] of the views `seen`, and [K, E] of the boxes, each in the smallest view with it."""
    is_present = seen[:, 2] > 0
    windows = _windows(seen, size)
    if not torch.compiler.is_exporting():
        windows, is_present = windows[is_present], is_present[is_present]  # which saves their time
    patches = tower(pixels, windows)  # [views, patches, E]

    corners = _corners(boxes) * size.repeat(2)
    low, high = windows[:, None, :2].repeat(1, 1, 2), windows[:, None, 2:].repeat(1, 1, 2)
    clipped = corners.maximum(low).minimum(high)  # [views, K, 4]
    holds = (_area(clipped) >= INSIDE * _area(corners)) & is_present[:, None]
    closest = torch.where(holds, _area(windows)[:, None], torch.inf).argmin(dim=0)  # [K]
    is_closest = closest == torch.arange(len(windows), device=boxes.device)[:, None]  # [views, K]

    within = ((clipped - low) / (high - low).clamp(min=1) * is_closest[..., None]).sum(dim=0)
    everything = boxes.new_tensor([0, 0, 1, 1]).expand(len(windows), 4)
    which = torch.cat([torch.eye(len(windows), device=boxes.device), is_closest.float()], dim=1)
    pooled = tower.pool(patches, torch.cat([everything, within]), which)
    views = pooled[: len(windows)] * is_present[:, None]
    return F.pad(views, (0, 0, 0, len(seen) - len(views))), pooled[len(windows) :]


def _windows(seen: Tensor, size: Tensor) -> Tensor:
    """[3, 4] corners in whole pixels. The margins of the whole picture's are clipped away."""
    corners = _corners(seen) * size.repeat(2)
    centres, sides = (corners[:, :2] + corners[:, 2:]) / 2, corners[:, 2:] - corners[:, :2]
    longer = sides.amax(dim=1, keepdim=True)
    sides = (MARGIN * sides).maximum(SQUARENESS * longer).clamp(min=LEAST_SIDE)
    low, high = (centres - sides / 2).clamp(min=0), (centres + sides / 2).minimum(size)
    return torch.cat([low, high], dim=1).round()


def _corners(boxes: Tensor) -> Tensor:
    return cxcywh_to_xyxy(boxes).clamp(0, 1)


def _area(corners: Tensor) -> Tensor:
    return (corners[..., 2] - corners[..., 0]) * (corners[..., 3] - corners[..., 1])
