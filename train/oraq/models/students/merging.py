"""A detector's near-duplicate boxes, merged into one detection each."""

import torch
from torch import Tensor
from torch.nn import functional as F
from torchvision.ops import batched_nms, box_iou

from oraq.box_ops import cxcywh_to_xyxy

DETECTIONS = 40  # kept of a picture
SAME_OBJECT = 0.6  # the IoU above which two boxes of one class are merged


def merge_detections(
    boxes: Tensor, probabilities: Tensor, embeddings: Tensor
) -> tuple[Tensor, Tensor, Tensor]:
    """[Q, 4] boxes, [Q, classes] probabilities and [Q, E] embeddings to the K best, best first.

    Each keeps its best member's classes and embedding. Its box is the mean of its members',
    weighted by their scores, which lies closer to the object than any one of them.
    """
    if not len(boxes):
        return boxes, probabilities, embeddings
    scores, classes = probabilities.max(dim=-1)
    corners = cxcywh_to_xyxy(boxes)
    kept = batched_nms(corners, scores, classes, SAME_OBJECT)[:DETECTIONS]
    members = (box_iou(corners[kept], corners) > SAME_OBJECT) & (classes[kept, None] == classes)
    members[torch.arange(len(kept)), kept] = True  # a box without area overlaps nothing
    weights = F.normalize(members * scores.clamp(min=1e-6), p=1, dim=-1)  # [K, Q]
    return weights @ boxes, probabilities[kept], embeddings[kept]
