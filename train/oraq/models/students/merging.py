"""A detector's near-duplicate boxes, merged into one detection each."""

import torch
from torch import Tensor
from torch.nn import functional as F

from oraq.box_ops import iou_and_giou
from oraq.fixed_shapes import survivors

DETECTIONS = 40  # kept of a picture
SAME_OBJECT = 0.45  # the IoU above which two boxes of one class are merged


def merge_detections(
    boxes: Tensor, probabilities: Tensor, embeddings: Tensor
) -> tuple[Tensor, Tensor, Tensor]:
    """[Q, 4] boxes, [Q, classes] probabilities and [Q, E] embeddings to the K best, best first.

    Each keeps its best member's classes and embedding. Its box is the mean of its members',
    weighted by their scores, which lies closer to the object than any one of them. Rows that are
    left over have no probability: no shape depends on the data, so that a model can be exported.
    """
    order = probabilities.amax(dim=-1).topk(len(boxes)).indices
    boxes, probabilities, embeddings = boxes[order], probabilities[order], embeddings[order]
    scores, classes = probabilities.max(dim=-1)
    overlap, _ = iou_and_giou(boxes[:, None], boxes[None])
    itself = torch.eye(len(boxes), device=boxes.device) > 0  # a box without area overlaps nothing
    same = ((overlap > SAME_OBJECT) & (classes[:, None] == classes)) | itself
    best, kept = (scores * survivors(same)).topk(min(DETECTIONS, len(boxes)))
    weights = F.normalize(same[kept] * scores.clamp(min=1e-6), p=1, dim=-1)  # [K, Q]
    return weights @ boxes, probabilities[kept] * (best > 0)[:, None], embeddings[kept]
