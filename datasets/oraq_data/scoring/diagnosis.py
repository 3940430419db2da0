"""Each error's kind, and what fixing a kind would gain.

After Zhu et al., "Diagnosing Human-Object Interaction Detectors" (arXiv:2308.08529).
"""

from collections.abc import Collection
from dataclasses import replace
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment

from oraq_data.scoring.agreement import find_agreement
from oraq_data.scoring.evaluation import Evaluation
from oraq_data.scoring.matching import NO_LABEL
from oraq_data.scoring.precision import Array, rank_by_class

KINDS = "duplicate", "human_box", "object_box", "both_boxes", "association", "verb", "missed"
DUPLICATE, HUMAN_BOX, OBJECT_BOX, BOTH_BOXES, ASSOCIATION, VERB, MISSED = range(len(KINDS))
HIT = -1
ACTIVE_KINDS = DUPLICATE, OBJECT_BOX, MISSED
# The worth of finding one more label, beside that of finding one by a better score, at most 1.
ONE_MORE_LABEL = 1000


class Error(NamedTuple):
    detections: int  # or labels, for `missed`
    gain: float  # in points of the matching's metric


class Diagnosis:
    def __init__(self, evaluation: Evaluation) -> None:
        self.matching = matching = evaluation.match()
        self.agreement, on_person = find_agreement(evaluation.found, evaluation.truth, matching)
        self._is_active = evaluation.truth.protocol == "coco"
        self.kinds = ACTIVE_KINDS if self._is_active else tuple(range(len(KINDS)))
        self.kind = self._classify(on_person)  # of each entry of the matching, or HIT

        # By position in `truth.rows`: the score of the label's hit, or minus infinity.
        self.found_at = np.full(len(evaluation.truth.rows), -np.inf)
        self.found_at[matching.taken[matching.hit]] = matching.score[matching.hit]

    def _classify(self, on_person: Array) -> Array:
        agreement = self.agreement

        def some(entries: Array) -> Array:
            agrees = np.zeros(len(on_person), dtype=bool)
            agrees[agreement.entry[entries]] = True
            return agrees

        is_pair, on_object = agreement.human & agreement.object, some(agreement.object)
        in_order = {
            HIT: self.matching.hit,
            DUPLICATE: some(is_pair & agreement.verb),
            VERB: some(is_pair),
            ASSOCIATION: on_person & on_object,
            OBJECT_BOX: on_person | self._is_active,
            HUMAN_BOX: on_object,
        }
        return np.select(list(in_order.values()), list(in_order), BOTH_BOXES)

    def errors(self) -> dict[str, Error]:
        """Each kind's gain is that of fixing it alone, so the gains do not add up."""
        counts = np.bincount(self.kind[self.kind != HIT], minlength=len(KINDS))
        counts[MISSED] = self.missed.sum()
        as_it_is = self.matching.mean_ap() or 0.0
        return {
            KINDS[kind]: Error(
                int(counts[kind]),
                self.with_fixed([kind]) - as_it_is if counts[kind] and self.has_labels else 0.0,
            )
            for kind in self.kinds
        }

    @property
    def has_labels(self) -> bool:
        return len(self.matching.true_row) > 0

    @cached_property
    def missed(self) -> Array:
        """For each label of the matching, whether it stays unfound with every detection fixed."""
        labels = self.matching.true_row
        missed: Array = np.isinf(self.found_at[labels])
        missed &= ~np.isin(labels, self._corrections(self.kinds)[1])
        return missed

    def with_fixed(self, kinds: Collection[int]) -> float:
        """The metric if those errors were fixed.

        A wrong detection keeps its score and becomes a hit on a label with which it shares a box.
        It is dropped if there is none to be had. A missed label no longer counts.
        """
        matching = self.matching
        entries, labels = self._corrections(kinds)
        kept = ~np.isin(self.kind, list(kinds)) & ~np.isin(matching.taken, labels)
        kept[entries] = True
        classes, taken = matching.classes.copy(), matching.taken.copy()
        classes[entries] = matching.true_classes[np.searchsorted(matching.true_row, labels)]
        taken[entries] = labels
        fixed = replace(matching, classes=classes, taken=taken).with_detections(kept)
        if len(entries):
            fixed = fixed.with_detections(rank_by_class(fixed.classes, fixed.score))
        if MISSED in kinds:
            fixed = fixed.with_labels(~self.missed)
        if (mean_ap := fixed.mean_ap()) is not None:
            return mean_ap
        return 0.0 if len(fixed.row) else 100.0  # no label is left

    def _corrections(self, kinds: Collection[int]) -> tuple[Array, Array]:
        """Which detections of those kinds become hits, and on which labels.

        They find as many more labels as they can, and take over those that a lower score found.
        """
        agreement, scores = self.agreement, self.matching.score
        kind = self.kind[agreement.entry]
        usable = np.isin(kind, list(set(kinds) - {DUPLICATE}))
        usable &= (kind != VERB) | (agreement.human & agreement.object)
        usable &= scores[agreement.entry] > self.found_at[agreement.label]
        agreement = agreement[usable]
        if not usable.any():
            return agreement.entry, agreement.label

        # Ranks, since scores may be on any scale. Closeness decides ties alone.
        in_order = np.sort(scores)
        rank = np.searchsorted(in_order, scores)[agreement.entry]
        rank_to_beat = np.searchsorted(in_order, self.found_at)[agreement.label]
        worth = (rank - rank_to_beat + agreement.closeness / 8) / len(scores)
        worth += ONE_MORE_LABEL * np.isinf(self.found_at[agreement.label])
        image = self.matching.image[agreement.entry]
        chosen = _best_assignment(image, agreement.label, agreement.entry, worth)
        return agreement.entry[chosen], agreement.label[chosen]


def _best_assignment(image: Array, label: Array, entry: Array, worth: Array) -> Array:
    """The pairings of the greatest worth together, among which no label or entry comes twice."""
    order, chosen = np.argsort(image, kind="stable"), []
    starts = np.flatnonzero(np.diff(image[order], prepend=-1))
    rows, columns = _number_in_image(image, label), _number_in_image(image, entry)
    for start, end in pairwise([*starts, len(order)]):
        pairings = order[start:end]
        row, column = rows[pairings], columns[pairings]
        shape = row.max() + 1, column.max() + 1
        worths, positions = np.zeros(shape), np.full(shape, NO_LABEL)
        worths[row, column], positions[row, column] = worth[pairings], pairings
        chosen.append(positions[linear_sum_assignment(worths, maximize=True)])
    assigned = np.concatenate(chosen)
    return assigned[assigned != NO_LABEL]


def _number_in_image(image: Array, ids: Array) -> Array:
    """Number the distinct ids of each image from 0."""
    span = int(ids.max()) + 1
    distinct, number = np.unique(image.astype(np.int64) * span + ids, return_inverse=True)
    first = np.searchsorted(distinct, distinct // span * span)
    within: Array = number - first[number]
    return within
