"""From rows, which repeat a person for each verb and each query, to the pairs that one sees."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from oraq_data.formats.jsonl import Detection
from oraq_data.records import Box, Label
from oraq_data.scoring.precision import overlap

SAME_THING = 0.6  # IoU; two riders of one motorcycle stay below it


class Pair(NamedTuple):
    label: Label  # with the verbs of all its rows
    row: int  # the first of those


class _Things:
    """The people, or the objects, met so far. Each keeps the box that it first came with."""

    def __init__(self) -> None:
        self._boxes: list[Box] = []
        self._known: dict[Box, Box] = {}

    def box_of(self, box: Box | None) -> Box | None:
        if box is None:
            return None
        if box not in self._known:
            overlaps = overlap(np.reshape(self._boxes, (-1, 4)), np.array(box))
            if overlaps.max(initial=0) >= SAME_THING:
                self._known[box] = self._boxes[overlaps.argmax()]
            else:
                self._known[box] = box
                self._boxes.append(box)
        return self._known[box]


def merge_labels(labels: Sequence[Label]) -> list[Pair]:
    """One box for each person and object, and one label for each pair. Earlier rows lead."""
    people, objects = _Things(), _Things()
    pairs: dict[Label, Pair] = {}
    for row, label in enumerate(labels):
        key = Label(people.box_of(label.human_box), objects.box_of(label.object_box), label.object)
        earlier = pairs.get(key, Pair(key, row))
        verbs = tuple(dict.fromkeys([*earlier.label.verbs, *label.verbs]))
        pairs[key] = Pair(key._replace(verbs=verbs), earlier.row)
    return list(pairs.values())


def merge_detections(rows: Sequence[Detection]) -> list[Pair]:
    """`rows` come best first, and so do the pairs."""
    labels = [
        Label(
            row.human_box,
            row.object_box,
            None if row.object is None else str(row.object),
            () if row.verb is None else (str(row.verb),),
        )
        for row in rows
    ]
    return merge_labels(labels)
