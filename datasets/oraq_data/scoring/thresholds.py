"""Precision, recall and F1 against the lowest score that is kept, and the threshold to use."""

import math
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from oraq_data.scoring.matching import Matching
from oraq_data.scoring.precision import Array


class OperatingPoint(NamedTuple):
    """What a threshold gives, over all classes together. Shares are percentages."""

    threshold: float
    detections: int
    hits: int
    precision: float
    recall: float
    f1: float


@dataclass(frozen=True)
class Curve:
    """One entry for each distinct score, from the highest down."""

    scores: Array
    detections: Array  # how many have at least that score
    hits: Array  # of those
    labels: int

    @classmethod
    def of(cls, matching: Matching) -> Self:
        # Labels go to the best-scored detection, so no threshold changes the hits above it.
        order = np.argsort(-matching.score)
        scores, hits = matching.score[order], np.cumsum(matching.hit[order])
        last = np.flatnonzero(np.diff(scores, append=-np.inf))
        return cls(scores[last], last + 1, hits[last], len(matching.true_row))

    @property
    def f1(self) -> Array:
        f1: Array = 200 * self.hits / (self.detections + self.labels)
        return f1

    def at(self, threshold: float) -> OperatingPoint:
        kept = len(self.scores) - int(np.searchsorted(self.scores[::-1], threshold))
        if not kept:
            return OperatingPoint(threshold, 0, 0, 0.0, 0.0, 0.0)
        detections, hits = int(self.detections[kept - 1]), int(self.hits[kept - 1])
        precision, recall = 100 * hits / detections, 100 * hits / max(self.labels, 1)
        f1 = 200 * hits / (detections + self.labels)
        return OperatingPoint(threshold, detections, hits, precision, recall, f1)

    def peak(self) -> OperatingPoint | None:
        """The highest F1 on these very images. None without a hit."""
        return self._keeping(int(self.f1.argmax())) if self.hits.any() else None

    def best(self) -> OperatingPoint | None:
        """The threshold to use on other images. None without a hit.

        On a small split the peak is a matter of a few lucky hits, so this is the middle of the
        thresholds that come near it. The larger the split, the nearer they must come.
        """
        if not self.hits.any():
            return None
        f1 = self.f1 / 100
        peak = int(f1.argmax())
        error = math.sqrt(2 * f1[peak] * (1 - f1[peak]) / (self.detections[peak] + self.labels))
        if not error:
            return self._keeping(peak)
        # An F1 one standard error below the peak has 1/e of its weight. Thresholds are spread
        # by the logarithm of the count, or the long tail of low scores would win.
        weights = np.exp((f1 - f1[peak]) / error) / self.detections
        votes = np.cumsum(np.where(self.hits > 0, weights, 0))
        return self._keeping(int(np.searchsorted(votes, votes[-1] / 2)), give_or_take=0.02)

    def _keeping(self, entry: int, give_or_take: float = 0) -> OperatingPoint:
        """The shortest number that keeps what `entry` does, give or take that share of it."""
        lowest_kept, wanted = float(self.scores[entry]), self.detections[entry]
        if entry + 1 < len(self.scores):
            next_lower = float(self.scores[entry + 1])
        else:
            next_lower = lowest_kept - abs(lowest_kept) / 10
        for digits in range(2, 17):
            point = self.at(float(f"{(lowest_kept + next_lower) / 2:.{digits}g}"))
            if abs(point.detections - wanted) <= give_or_take * wanted:
                return point
        return self.at(lowest_kept)
