"""Which pairs of detections the `fast` student considers, and what their boxes say of them.

Shapes: B images, K detections, Q pairs. Nothing here learns, and nothing tells left from right, so
a mirrored picture has nothing to add.
"""

from typing import NamedTuple

import torch
from torch import Tensor

from oraq.box_ops import iou_and_giou
from oraq.structures import Features, gather_rows

FLOOR = 1e-4  # under a logarithm
SAME_BOX = 0.5  # the IoU from which two boxes would be counted as finding one label
# Places around a person, from the middle of the box and in its widths and heights.
ACROSS, DOWN = (0.0, 0.3, 0.6), (-0.6, -0.35, -0.1, 0.15, 0.4, 0.65)
PLACE_RADIUS = 0.2
CUES, LAYOUT = 13, 12 + len(ACROSS) * len(DOWN)


class Pairs(NamedTuple):
    """A detection that is paired with itself stands for a person without an object."""

    human: Tensor  # [B, Q] among the detections
    object: Tensor  # [B, Q]
    valid: Tensor  # [B, Q] False for padding


def in_pixels(features: Features) -> Tensor:
    """[B, K, 4] boxes with equal units on both axes: the picture's area is 1."""
    sizes = features.sizes.float()
    scale = (sizes / sizes.prod(dim=-1, keepdim=True).sqrt())[:, None]
    centres, sides = (features.boxes * scale.repeat(1, 1, 2)).chunk(2, dim=-1)
    return torch.cat([centres, sides.clamp(min=1e-3)], dim=-1)


def _size(boxes: Tensor) -> Tensor:
    return (boxes[..., 2] * boxes[..., 3]).sqrt()


def _gap(human: Tensor, object_: Tensor) -> Tensor:
    """Between the boxes' edges, in sizes of the person."""
    apart = (human[..., :2] - object_[..., :2]).abs() - (human[..., 2:] + object_[..., 2:]) / 2
    return apart.clamp(min=0).norm(dim=-1) / _size(human)


def _affinity(boxes: Tensor, people: Tensor) -> Tensor:
    """[B, K, K]: how readily each detection, as a person, would act on each other one."""
    human, object_ = boxes[:, :, None], boxes[:, None]
    distance = (human[..., :2] - object_[..., :2]).norm(dim=-1) / (_size(human) + _size(object_))
    return people[..., None] * _size(human).sqrt() / (1 + 3 * _gap(human, object_) + distance) ** 2


def _others(boxes: Tensor) -> Tensor:
    return 1 - torch.eye(boxes.shape[1], device=boxes.device)


def likeliest_pairs(
    boxes: Tensor, people: Tensor, objects: Tensor, count: int, optional_object: bool
) -> Pairs:
    """By [B, K] scores as a person and as an object, and by how near they are."""
    detections, others = boxes.shape[1], _others(boxes)
    # A crowd would fill every place with pairs of people, and a doubtful object is often right.
    partners = (objects * (1 - 0.95 * people / objects.clamp(min=FLOOR)).clamp(min=0))[:, None]
    partners = partners * others
    if optional_object:
        partners = partners + 0.1 * (1 - others)
    best = (_affinity(boxes, people) * partners).flatten(1).topk(min(count, detections**2))
    return Pairs(best.indices // detections, best.indices % detections, best.values > 0)


def with_nearest_person(boxes: Tensor, people: Tensor, valid: Tensor) -> Pairs:
    """Each detection as an object, with whoever is likeliest to be using it."""
    human = (_affinity(boxes, people) * _others(boxes)).argmax(dim=1)
    return Pairs(human, torch.arange(boxes.shape[1], device=boxes.device).expand_as(human), valid)


def cues(boxes: Tensor, people: Tensor, objects: Tensor, pairs: Pairs) -> Tensor:
    """[B, Q, CUES]: what makes any interaction likelier, whatever its verb."""
    human, object_ = gather_rows(boxes, pairs.human), gather_rows(boxes, pairs.object)
    alone = (pairs.human == pairs.object).float()
    human_score, object_score = people.gather(1, pairs.human), objects.gather(1, pairs.object)
    affinity = _affinity(boxes, people) * _others(boxes)
    share = affinity / affinity.sum(dim=1, keepdim=True).clamp(min=FLOOR**2)
    share = share.flatten(1).gather(1, pairs.human * boxes.shape[1] + pairs.object)
    largest = (people * _size(boxes)).amax(dim=1, keepdim=True).clamp(min=FLOOR)
    iou, _ = iou_and_giou(human, object_)
    distance = (human[..., :2] - object_[..., :2]).norm(dim=-1) / (_size(human) + _size(object_))
    of_human = [
        (human_score + FLOOR).log(),
        -(1.001 - human_score).clamp(min=1e-3).log() / 3,  # tells 0.99 from 0.9
        _size(human).log(),
        (_size(human) / largest).log().clamp(max=1),
    ]
    of_object = [
        (object_score + FLOOR).log(),
        -(1.001 - object_score).clamp(min=1e-3).log() / 3,
        people.gather(1, pairs.object),
        (share + 0.01).log(),  # of all the people who might act on this object
        (10 * _gap(human, object_)).log1p(),
        (2 * distance).log1p(),
        iou.sqrt(),
        (_size(object_) / _size(human)).log(),
    ]
    return torch.stack([*of_human, *(cue * (1 - alone) for cue in of_object), alone], dim=-1)


def layout(boxes: Tensor, pairs: Pairs) -> Tensor:
    """[B, Q, LAYOUT]: the boxes' shapes, and where the object is as seen from the person."""
    human, object_ = gather_rows(boxes, pairs.human), gather_rows(boxes, pairs.object)
    across, down = ((object_[..., :2] - human[..., :2]) / human[..., 2:]).unbind(dim=-1)
    width, height = (object_[..., 2:] / human[..., 2:]).unbind(dim=-1)
    iou, _ = iou_and_giou(human, object_)
    shared = iou / (1 + iou) * (1 + width * height)  # of the person's area
    shapes = [
        across.abs().log1p(),
        down.asinh(),
        (down - height / 2).asinh(),
        (down + height / 2).asinh(),
        width.log() / 2,
        height.log() / 2,
        (human[..., 2] / human[..., 3]).log(),
        (object_[..., 2] / object_[..., 3]).log(),
        _size(object_).log() / 2 + 1,
        shared,
        shared / (width * height),
        iou,
    ]
    places = [
        ((across.abs() - x) ** 2 + (down - y) ** 2).div(-2 * PLACE_RADIUS**2).clamp(min=-20).exp()
        for x in ACROSS
        for y in DOWN
    ]
    return torch.stack([*shapes, *places], dim=-1)


def rivals(boxes: Tensor, pairs: Pairs) -> Tensor:
    """[B, 3, Q, Q]: the other pairs that have each one's person, its object, or both."""
    iou, _ = iou_and_giou(boxes[:, :, None], boxes[:, None])

    def same(index: Tensor) -> Tensor:
        return gather_rows(gather_rows(iou, index).mT, index) > SAME_BOX

    alone = pairs.human == pairs.object
    human, object_ = same(pairs.human), same(pairs.object) & (alone[..., None] == alone[:, None])
    others = pairs.valid[:, None] & ~torch.eye(human.shape[1], dtype=torch.bool, device=iou.device)
    return torch.stack([human & ~object_, object_ & ~human, human & object_], 1) & others[:, None]


def without_duplicates(logits: Tensor, duplicates: Tensor, dropped: float) -> Tensor:
    """[L, B, Q, V] logits, with only the best left among each pair's [B, Q, Q] duplicates."""
    best_other = torch.where(duplicates[..., None], logits[:, :, None], dropped).amax(dim=-2)
    return logits.masked_fill(logits < best_other, dropped)
