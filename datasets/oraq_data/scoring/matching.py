"""Which detections are hits: what every protocol decides, and what all figures follow from."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from oraq_data.formats.detections import Detections
from oraq_data.scoring.precision import Array, best_in_group, rank_by_class

NO_LABEL = -1


@dataclass(frozen=True)
class Matching:
    """The detections and labels that a protocol counts. No label is taken twice.

    A class is a number of the protocol's own. One without labels has no AP.
    """

    metric: str  # the figure that `mean_ap` gives, as `score` names it
    average: Callable[[Array, int], float]  # a class's AP, from its ranked hits and its labels
    name: Callable[[int], str]  # of a class

    # One entry a detection, by class and then by falling score.
    row: Array  # its position in the detections that were matched
    classes: Array
    image: Array
    score: Array
    taken: Array  # the position in `truth.rows` of the label that it hits, or NO_LABEL

    # One entry a label, in the order of `truth.rows`.
    true_row: Array
    true_classes: Array
    true_image: Array

    @classmethod
    def ranked(
        cls,
        metric: str,
        average: Callable[[Array, int], float],
        name: Callable[[int], str],
        *,
        found: Detections,
        classes: Array,
        taken: Array,
        true: Detections,
        true_classes: Array,
    ) -> Self:
        """From columns in the order of `found` and `true`, all of whose rows count."""
        row = rank_by_class(classes, found.score)
        detections = row, classes[row], found.image[row], found.score[row], taken[row]
        labels = np.arange(len(true)), true_classes, true.image
        return cls(metric, average, name, *detections, *labels)

    @property
    def hit(self) -> Array:
        hit: Array = self.taken != NO_LABEL
        return hit

    def with_detections(self, kept: Array) -> Self:
        columns = "row", "classes", "image", "score", "taken"
        return replace(self, **{name: getattr(self, name)[kept] for name in columns})

    def with_labels(self, kept: Array) -> Self:
        columns = "true_row", "true_classes", "true_image"
        return replace(self, **{name: getattr(self, name)[kept] for name in columns})

    def class_aps(self) -> dict[int, float]:
        present, counts = np.unique(self.true_classes, return_counts=True)
        starts = np.searchsorted(self.classes, present, side="left")
        ends = np.searchsorted(self.classes, present, side="right")
        hit = self.hit
        return {
            int(label): self.average(hit[start:end], int(count))
            for label, count, start, end in zip(present, counts, starts, ends, strict=True)
        }

    def mean_ap(self) -> float | None:
        """None without labels."""
        aps = list(self.class_aps().values())
        return float(np.mean(aps)) if aps else None

    def by_name(self, aps: Mapping[int, float]) -> dict[str, float]:
        return {self.name(label): ap for label, ap in aps.items()}


def first_claims(found: Array, true: Array, scores: Array) -> Array:
    """Of the (found, true) matches, give each label to its best-scored detection.

    The result has each detection's label. Of several, one stands for all.
    """
    taken = np.full(len(scores), NO_LABEL)
    first = best_in_group(true, scores[found])
    taken[found[first]] = true[first]
    return taken


def claims_in_turn(found: Array, true: Array) -> dict[int, int]:
    """Go through the (found, true) matches in order, and keep those of which both are free."""
    claims: dict[int, int] = {}
    taken: set[int] = set()
    for detection, label in zip(found.tolist(), true.tolist(), strict=True):
        if label not in taken and detection not in claims:
            claims[detection] = label
            taken.add(label)
    return claims
