"""Boxes that are each possible, but that together show that their numbers mean something else."""

import math

import numpy as np
from numpy.typing import NDArray

from oraq_data.pictures.frames import SLACK, probe_frames
from oraq_data.readers import faults
from oraq_data.readers.split import SplitFiles
from oraq_data.records import NOWHERE

SAMPLE = 400  # records, whose pictures' headers are read

Array = NDArray[np.float64]


def other_box_format(split: SplitFiles) -> str | None:
    """What the boxes of a user's split seem to be, if not what its format says."""
    labelled = [record for record in split.records if set(record.boxes) - {NOWHERE}]
    # A labelling tool's own format has one meaning, and rounds are each checked as they are read.
    is_certain = split.source.format in ("label-studio", "cvat", "yolo") or split.rounds
    if split.card.published or is_certain or len(labelled) < 3:
        return None
    sample = labelled[:: math.ceil(len(labelled) / SAMPLE)]
    rows = []
    probes = probe_frames(split, sample)
    for number, (record, probe) in enumerate(zip(sample, probes, strict=True)):
        size = probe[0][:2] if probe else record.size
        if size:
            rows += [(number, *box, *size) for box in record.boxes if box != NOWHERE]
    if not rows:
        return None
    numbers, boxes, sizes = np.split(np.array(rows, dtype=np.float64), [1, 5], axis=1)
    records, past_edge = len(np.unique(numbers)), len(np.unique(numbers[~_inside(boxes, sizes)]))
    many_pass = records >= 3 and past_edge >= max(2, records / 4)
    if many_pass and split.source.format == "coco":
        start, sides = boxes[:, :2], boxes[:, 2:] - boxes[:, :2]
        if (sides > start).all() and _inside(np.hstack([start, sides]), sizes).all():
            return faults.CORNERS
        if _inside(boxes - np.tile(sides / 2, 2), sizes).all():
            return faults.CENTRES
    if records >= 10 and _in_percent(boxes, sizes, many_pass):
        return faults.PERCENT
    return None


def _inside(boxes: Array, sizes: Array) -> NDArray[np.bool_]:
    past_edge: Array = np.hstack([-boxes[:, :2], boxes[:, 2:] - sizes]).max(axis=1)
    return past_edge <= SLACK


def _in_percent(boxes: Array, sizes: Array, many_pass_the_edge: bool) -> bool:
    """Varied boxes that fill the first 100 pixels each way, whatever the picture's size."""
    reach = boxes[:, 2:].max(axis=0)
    if reach.max() > 100.5 or len(np.unique(boxes, axis=0)) < 10:
        return False
    fills = reach.min() >= 90 or (reach.max() > 50 and bool((boxes % 1).any()))
    return bool(fills and (many_pass_the_edge or np.median(sizes.max(axis=1)) >= 200))
