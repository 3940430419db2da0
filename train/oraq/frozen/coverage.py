"""How many labels the frozen detections hold, which is the most that a head on them can find."""

from collections.abc import Sequence

import torch
from torchvision.ops import box_iou

from oraq.box_ops import cxcywh_to_xyxy
from oraq.data.dataset import spread
from oraq.data.feature_steps import CachedFeatures

OVERLAP = 0.5  # the IoU from which the scorers count a box
SAMPLE = 512  # training images
LOW = 0.5


def boxed(cached: CachedFeatures, images: Sequence[int]) -> tuple[int, int]:
    """How many of these images' labels have a detection for each box, and how many there are."""
    found = total = 0
    for image in images:
        labelled = torch.from_numpy(cached.labels(image).boxes)  # [N, 2, 4]
        detected = cxcywh_to_xyxy(cached.read([image]).boxes[0]).clamp(0, 1)
        is_boxed = (box_iou(labelled.flatten(0, 1), detected) >= OVERLAP).any(dim=1).view(-1, 2)
        found += int((is_boxed | labelled[..., 0].isnan()).all(dim=1).sum())
        total += len(labelled)
    return found, total


def describe_coverage(cached: CachedFeatures) -> str:
    found, total = boxed(cached, spread(cached.dataset.images_of("train").tolist(), SAMPLE))
    line = f"The detections hold the boxes of {found:,} of {total:,} training labels."
    if found < LOW * total:
        line += (
            " The head cannot find the others. Use another student.detector, your own "
            "student.boxes, or a recipe that trains its detector, such as doq or kad."
        )
    return line
