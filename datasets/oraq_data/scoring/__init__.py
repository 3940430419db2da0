"""The datasets' own scoring protocols, on whole columns at a time."""

from dataclasses import replace

import numpy as np

from oraq_data.formats.detections import Detections
from oraq_data.scoring import active, hoi, roles
from oraq_data.scoring.matching import Matching
from oraq_data.scoring.precision import Scores
from oraq_data.scoring.truth import Truth
from oraq_data.vocabulary import Vocabulary

SCORERS = {
    "hico": hoi.score_hico,
    "hoia": hoi.score_hoia,
    "vcoco": roles.score_roles,
    "coco": active.score_boxes,
}
MATCHERS = {
    "hico": hoi.match_hico,
    "hoia": hoi.match_hoia,
    "vcoco": roles.match_roles,
    "coco": active.match_boxes,
}


def score(found: Detections, truth: Truth, vocabulary: Vocabulary) -> Scores:
    """Score the rows as given. Their `image` is a position in `truth.images`."""
    scores = SCORERS[truth.protocol](found, truth, vocabulary)
    return replace(scores, images_with_detections=len(np.unique(found.image)))


def match(found: Detections, truth: Truth, vocabulary: Vocabulary) -> Matching:
    """The hits at IoU 0.5: those behind `map`, `role_map` or `ap50`."""
    return MATCHERS[truth.protocol](found, truth, vocabulary)


def match_headline(found: Detections, truth: Truth, vocabulary: Vocabulary) -> Matching:
    """The hits behind the first figure of `score`, which for active objects is over ten IoUs."""
    if truth.protocol == "coco":
        return active.match_at_each_iou(found, truth)
    return match(found, truth, vocabulary)
