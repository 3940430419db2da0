"""In what each detection agrees with the labels of its image: the person, the object, the verb."""

from dataclasses import dataclass, fields
from typing import Self

import numpy as np

from oraq_data.formats.detections import Detections
from oraq_data.scoring import hoi, roles
from oraq_data.scoring.matching import Matching
from oraq_data.scoring.precision import Array, candidates, overlap_of
from oraq_data.scoring.truth import Truth

NEAR = 0.1  # the IoU from which an active object's box is a loose one, rather than elsewhere
PAIRINGS_AT_ONCE = 200_000


@dataclass(frozen=True)
class Agreement:
    """One entry for each detection and label that have a person or an object in common."""

    entry: Array  # the detection's position in the matching
    label: Array  # a position in `truth.rows`
    human: Array  # whether the people's boxes agree
    object_box: Array  # whether the objects' boxes do
    object: Array  # and their classes too
    verb: Array
    iou: Array  # the mean over both boxes

    def __getitem__(self, kept: Array) -> Self:
        return type(self)(*(getattr(self, column.name)[kept] for column in fields(self)))

    @property
    def closeness(self) -> Array:
        """From 0 to 4, for choosing among the labels that a detection may have meant."""
        closeness: Array = self.iou + self.human + self.object + self.verb
        return closeness


def find_agreement(found: Detections, truth: Truth, matching: Matching) -> tuple[Agreement, Array]:
    """Also says, for each entry of the matching, whether its human box is on a labelled person."""
    found, true = found[matching.row], truth.rows
    on_person, person = np.zeros(len(found), dtype=bool), np.full(len(found), roles.NOBODY)
    if truth.protocol == "vcoco":
        # V-COCO labels the people who do nothing too.
        person, iou = roles.nearest_people(found, true)
        on_person = iou >= 0.5
        person[~on_person] = roles.NOBODY

    pairings = np.bincount(matching.true_image, minlength=len(truth.images))[found.image].sum()
    parts = []
    for entries in np.array_split(np.arange(len(found)), pairings // PAIRINGS_AT_ONCE + 1):
        f, t = candidates(found.image[entries], matching.true_image)
        f, t = entries[f], matching.true_row[t]
        if truth.protocol == "coco":
            part = _of_boxes(found, true, f, t)
        else:
            part = _of_pairs(found, truth, f, t, person, on_person)
        on_person[part.entry[part.human]] = True
        parts.append(part)
    columns = ([getattr(part, column.name) for part in parts] for column in fields(Agreement))
    return Agreement(*map(np.concatenate, columns)), on_person


def _of_boxes(found: Detections, true: Detections, f: Array, t: Array) -> Agreement:
    """An active object has neither a person nor a verb to get wrong."""
    iou, always = overlap_of(found.object_box, f, true.object_box, t), np.ones(len(f), dtype=bool)
    return Agreement(f, t, always, iou >= 0.5, iou >= 0.5, always, iou)[iou >= NEAR]


def _of_pairs(
    found: Detections, truth: Truth, f: Array, t: Array, person: Array, on_person: Array
) -> Agreement:
    true, by_roles = truth.rows, truth.protocol == "vcoco"
    pad = 1 if by_roles else hoi.PADS[truth.protocol]
    human_iou = overlap_of(found.human_box, f, true.human_box, t, pad=pad, strict=not by_roles)
    object_iou = overlap_of(found.object_box, f, true.object_box, t, pad=pad, strict=not by_roles)
    object_box = object_iou >= 0.5
    if by_roles:
        human, object_ = person[f] == roles.owners(true)[t], object_box
        both_without = roles.says_no_object(found.object_box[f]) & np.isnan(true.object_box[t, 0])
    else:
        human, object_ = human_iou >= 0.5, object_box & (found.object[f] == true.object[t])
        both_without = (found.object[f] < 0) & (true.object[t] < 0)
    # That someone else in the picture acts without an object makes no real person's lack right.
    is_on_another = on_person[f] | np.isin(f, f[human])
    object_ = object_ | (both_without & (human | ~is_on_another))
    verb, iou = found.verb[f] == true.verb[t], (human_iou + object_iou) / 2
    return Agreement(f, t, human, object_box, object_, verb, iou)[human | object_]
