"""V-COCO's official role AP."""

from dataclasses import replace

import numpy as np

from oraq_data.formats.detections import Detections
from oraq_data.scoring.matching import Matching, first_claims
from oraq_data.scoring.precision import (
    Array,
    Scores,
    all_point,
    best_in_group,
    candidates,
    means,
    overlap_of,
)
from oraq_data.scoring.truth import IGNORED, Truth
from oraq_data.vocabulary import Vocabulary

POINT = "point_instr"  # published figures leave it out
NOBODY = -1
DETECTIONS_AT_ONCE = 50_000  # each is paired with every person of its image


def has_role(verb: str) -> bool:
    return verb.endswith(("_obj", "_instr"))


def owners(true: Detections) -> Array:
    """For each row of the truth, the row of its person."""
    return np.maximum.accumulate(np.where(true.verb < 0, np.arange(len(true)), 0))


def nearest_people(found: Detections, true: Detections) -> tuple[Array, Array]:
    """The row of the person whom each detection overlaps most, however little, and that IoU."""
    people = np.flatnonzero(true.verb < 0)
    person, iou = np.full(len(found), NOBODY), np.zeros(len(found))
    for rows in np.array_split(np.arange(len(found)), len(found) // DETECTIONS_AT_ONCE + 1):
        f, t = candidates(found.image[rows], true.image[people])
        f, t = rows[f], people[t]
        human = overlap_of(found.human_box, f, true.human_box, t, pad=1)
        nearest = best_in_group(f, human)
        person[f[nearest]], iou[f[nearest]] = t[nearest], human[nearest]
    return person, iou


def says_no_object(boxes: Array) -> Array:
    says_none: Array = (np.nan_to_num(boxes) == 0).all(axis=1)
    return says_none


def _scenarios(found: Detections, truth: Truth, vocabulary: Vocabulary) -> list[Matching]:
    """Scenarios 1 and 2, over all roles."""
    true, verbs = truth.rows, vocabulary.verbs
    roles = [verb for verb, name in enumerate(verbs) if has_role(name)]
    person, human_iou = nearest_people(found, true)
    is_ignored = np.isin(person, np.flatnonzero(true.verb == IGNORED))

    is_role = np.isin(true.verb, roles)
    acting, labels = np.flatnonzero(human_iou >= 0.5), np.flatnonzero(is_role)
    f, t = candidates(
        person[acting] * len(verbs) + found.verb[acting],
        owners(true)[labels] * len(verbs) + true.verb[labels],
    )
    last = best_in_group(f, t)  # of a role that is given twice
    f, t = acting[f[last]], labels[t[last]]
    agrees = overlap_of(found.object_box, f, true.object_box, t, pad=1) >= 0.5
    no_role = np.isnan(true.object_box[t, 0])

    def claims(right: Array) -> Array:
        return first_claims(f[right], t[right], found.score)

    first = Matching.ranked(
        "role_map",
        all_point,
        verbs.__getitem__,
        found=found,
        classes=found.verb,
        taken=claims(agrees | (no_role & says_no_object(found.object_box[f]))),
        true=true,
        true_classes=true.verb,
    )
    counted = np.isin(found.verb, roles) & ~is_ignored
    first = first.with_detections(counted[first.row]).with_labels(is_role)
    taken = claims(agrees | no_role)[first.row]
    return [first, replace(first, metric="role_map_scenario_2", taken=taken)]


def match_roles(found: Detections, truth: Truth, vocabulary: Vocabulary) -> Matching:
    matching = _scenarios(found, truth, vocabulary)[0]
    if POINT not in vocabulary.verbs:
        return matching
    point = vocabulary.verbs.index(POINT)
    matching = matching.with_detections(matching.classes != point)
    return matching.with_labels(matching.true_classes != point)


def score_roles(found: Detections, truth: Truth, vocabulary: Vocabulary) -> Scores:
    scenarios = {
        matching.metric: matching.by_name(matching.class_aps())
        for matching in _scenarios(found, truth, vocabulary)
    }
    groups = {key: [ap for v, ap in aps.items() if v != POINT] for key, aps in scenarios.items()}
    groups |= {f"{key}_with_point": list(aps.values()) for key, aps in scenarios.items()}
    return Scores(means(groups), scenarios["role_map"])
