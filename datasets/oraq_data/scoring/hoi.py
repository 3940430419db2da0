"""HICO-DET's and HOI-A's mean average precision."""

from functools import partial

import numpy as np

from oraq_data.formats.detections import Detections
from oraq_data.scoring.matching import Matching, first_claims
from oraq_data.scoring.precision import (
    Array,
    Scores,
    all_point,
    best_in_group,
    candidates,
    eleven_point,
    means,
    overlap_of,
)
from oraq_data.scoring.truth import Truth
from oraq_data.vocabulary import Vocabulary

PADS = {"hico": 1, "hoia": 0}  # HICO-DET counts both edge pixels of a box


def _interaction(verb: Array | int, noun: Array | int, vocabulary: Vocabulary) -> Array:
    """One number for a verb with its object, or with none."""
    return (np.asarray(noun, dtype=np.int64) + 1) * len(vocabulary.verbs) + verb


def _name(interaction: int, vocabulary: Vocabulary) -> str:
    noun, verb = divmod(interaction, len(vocabulary.verbs))
    if noun == 0:
        return vocabulary.verbs[verb]
    return f"{vocabulary.verbs[verb]} {vocabulary.objects[noun - 1]}"


def _matches(
    found: Detections, true: Detections, vocabulary: Vocabulary, pad: int
) -> tuple[Array, Array, Array]:
    """Each detection and truth of one image and class whose boxes agree, and how well."""
    classes = (len(vocabulary.objects) + 1) * len(vocabulary.verbs)

    def keys(rows: Detections) -> Array:
        interaction = _interaction(rows.verb, rows.object, vocabulary)
        return rows.image.astype(np.int64) * classes + interaction

    f, t = candidates(keys(found), keys(true))
    human_iou = overlap_of(found.human_box, f, true.human_box, t, pad=pad, strict=True)
    object_iou = overlap_of(found.object_box, f, true.object_box, t, pad=pad, strict=True)
    quality = np.where(true.object[t] < 0, human_iou, np.minimum(human_iou, object_iou))
    close = quality >= 0.5
    return f[close], t[close], quality[close]


def match_hico(found: Detections, truth: Truth, vocabulary: Vocabulary) -> Matching:
    true = truth.rows
    f, t, quality = _matches(found, true, vocabulary, PADS["hico"])
    # A detection has one choice: if its best truth is taken, it is a false positive.
    chosen = best_in_group(f, quality)
    return Matching.ranked(
        "map",
        eleven_point,
        partial(_name, vocabulary=vocabulary),
        found=found,
        classes=_interaction(found.verb, found.object, vocabulary),
        taken=first_claims(f[chosen], t[chosen], found.score),
        true=true,
        true_classes=_interaction(true.verb, true.object, vocabulary),
    )


def score_hico(found: Detections, truth: Truth, vocabulary: Vocabulary) -> Scores:
    true, matching = truth.rows, match_hico(found, truth, vocabulary)
    object_classes = len(vocabulary.objects) + 1
    found_objects = found.image.astype(np.int64) * object_classes + found.object
    true_objects = true.image.astype(np.int64) * object_classes + true.object
    shown = np.isin(found_objects, true_objects, kind="sort")
    default = matching.class_aps()
    known_object = matching.with_detections(shown[matching.row]).class_aps()

    groups = {}
    subsets = [("rare", "non_rare", truth.rare), ("unseen", "seen", truth.unseen)]
    for key, precisions in (("map", default), ("known_object_map", known_object)):
        groups[key] = list(precisions.values())
        for inside, outside, members in subsets:
            if labels := {int(_interaction(verb, noun, vocabulary)) for verb, noun in members}:
                groups[f"{key}_{inside}"] = [ap for c, ap in precisions.items() if c in labels]
                groups[f"{key}_{outside}"] = [ap for c, ap in precisions.items() if c not in labels]
    return Scores(means(groups), matching.by_name(default))


def match_hoia(found: Detections, truth: Truth, vocabulary: Vocabulary) -> Matching:
    # One detection takes every free truth that it matches, and counts once.
    f, t, _ = _matches(found, truth.rows, vocabulary, PADS["hoia"])
    return Matching.ranked(
        "map",
        all_point,
        vocabulary.verbs.__getitem__,
        found=found,
        classes=found.verb,
        taken=first_claims(f, t, found.score),
        true=truth.rows,
        true_classes=truth.rows.verb,
    )


def score_hoia(found: Detections, truth: Truth, vocabulary: Vocabulary) -> Scores:
    matching = match_hoia(found, truth, vocabulary)
    per_class = matching.by_name(matching.class_aps())
    return Scores(means({"map": list(per_class.values())}), per_class)
