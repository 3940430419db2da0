"""The report's figures, which the page and `--json` share."""

from collections import Counter
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from oraq.inference.results import as_dict
from oraq_data.scoring.diagnosis import HIT, KINDS, MISSED, OBJECT_BOX, VERB, Diagnosis
from oraq_data.scoring.evaluation import Evaluation
from oraq_data.scoring.precision import Array, best_in_group
from oraq_data.scoring.thresholds import Curve, OperatingPoint

CURVE_POINTS = 200


class ClassRow(NamedTuple):
    name: str
    ap: float | None  # None for a class without labels
    labels: int
    found_at_any_score: int
    hits: int  # this and the next are at the threshold
    false_alarms: int


class Confusion(NamedTuple):
    labelled: str
    detected: str
    detections: int


class SizeRow(NamedTuple):
    """The labels whose box has a side, as the root of its area, from `low` up to `high` pixels."""

    low: int
    high: int
    labels: int
    recall: float  # at the threshold
    recall_at_any_score: float


def sides(boxes: Array) -> Array:
    """The root of each box's area, and 0 where there is no box."""
    area = np.nan_to_num((boxes[:, 2:] - boxes[:, :2]).clip(min=0).prod(axis=1))
    side: Array = np.sqrt(area)
    return side


class Findings:
    def __init__(self, evaluation: Evaluation) -> None:
        self.evaluation, self.scores = evaluation, evaluation.scores()
        self.diagnosis = Diagnosis(evaluation)
        self.matching = self.diagnosis.matching
        self.curve, self.errors = Curve.of(self.matching), self.diagnosis.errors()
        self.is_stored = evaluation.about.get("threshold") is not None
        self.point = self._operating_point()
        self.kept = self.matching.score >= self.point.threshold  # for each entry of the matching

    def _operating_point(self) -> OperatingPoint:
        """At the model's own threshold, or else at one that suits these detections."""
        if self.is_stored:
            return self.curve.at(self.evaluation.about["threshold"])
        if best := self.curve.best():
            return best
        # Nothing is right, so keep as many detections as there are labels.
        leading = np.sort(self.matching.score)[::-1][: max(self.curve.labels, 1)]
        return self.curve.at(float(leading[-1]) if len(leading) else 0.0)

    @cached_property
    def all_fixed(self) -> float:
        return self.diagnosis.with_fixed(self.diagnosis.kinds)

    def curve_points(self) -> list[OperatingPoint]:
        """From the lowest threshold up, at even steps of both the score and the recall."""
        curve = self.curve
        if not len(curve.scores):
            return []
        by_score = np.linspace(curve.scores[-1], curve.scores[0], CURVE_POINTS // 2)
        hits = np.linspace(0, curve.hits[-1], CURVE_POINTS // 2)
        by_recall = curve.scores[np.searchsorted(curve.hits, hits)]
        return [curve.at(threshold) for threshold in np.union1d(by_score, by_recall).tolist()]

    def false_alarms(self) -> dict[str, int]:
        """By kind, at the threshold."""
        counts = Counter(self.diagnosis.kind[self.kept].tolist())
        return {KINDS[kind]: counts[kind] for kind in self.diagnosis.kinds if kind != MISSED}

    def classes(self) -> list[ClassRow]:
        """The worst first, and last those that have false alarms but no labels."""
        matching, aps = self.matching, self.matching.class_aps()
        labels, found, hits, false_alarms = (
            Counter(classes.tolist())
            for classes in (
                matching.true_classes,
                matching.classes[matching.hit],
                matching.classes[matching.hit & self.kept],
                matching.classes[~matching.hit & self.kept],
            )
        )
        rows = [
            ClassRow(matching.name(c), aps.get(c), labels[c], found[c], hits[c], false_alarms[c])
            for c in sorted({*labels, *false_alarms})
        ]
        return sorted(
            rows, key=lambda row: (not row.labels, row.ap, -row.labels, -row.false_alarms)
        )

    def confusions(self) -> dict[str, list[Confusion]]:
        """What the false alarms at the threshold were labelled as, the most frequent first."""
        agreement, vocabulary = self.diagnosis.agreement, self.evaluation.vocabulary
        if vocabulary.task == "active":
            return {}
        kind = self.diagnosis.kind[agreement.entry]
        on_pair = agreement.human & agreement.object
        confusions = {"verb": self._confused("verb", vocabulary.verbs, (kind == VERB) & on_pair)}
        if self.evaluation.truth.protocol != "vcoco":  # which ignores an object's class
            misnamed = agreement.human & agreement.object_box & ~agreement.object
            confusions["object"] = self._confused("object", vocabulary.objects, misnamed)
        return confusions

    def _confused(self, column: str, names: list[str], among: Array) -> list[Confusion]:
        diagnosis, evaluation = self.diagnosis, self.evaluation
        is_false_alarm = self.kept & (diagnosis.kind != HIT)
        agreement = diagnosis.agreement[among & is_false_alarm[diagnosis.agreement.entry]]
        # Of a pair's several labels, the one that was not found is likeliest to be the one meant.
        is_unfound = diagnosis.found_at[agreement.label] < self.point.threshold
        agreement = agreement[best_in_group(agreement.entry, agreement.closeness + 4 * is_unfound)]
        labelled = getattr(evaluation.truth.rows, column)[agreement.label]
        detected = getattr(evaluation.found, column)[self.matching.row[agreement.entry]]
        counts = Counter(zip(labelled.tolist(), detected.tolist(), strict=True))
        names = [*names, "no object"]  # which ABSENT selects
        return [Confusion(names[a], names[b], count) for (a, b), count in counts.most_common()]

    def wrong_boxes(self) -> dict[str, int]:
        """For active objects: the wrong boxes at the threshold, by whether a label is near."""
        wrong = np.flatnonzero(self.kept & (self.diagnosis.kind == OBJECT_BOX))
        loose = int(np.isin(wrong, self.diagnosis.agreement.entry).sum())
        return {"loose": loose, "elsewhere": len(wrong) - loose}

    def recall_by_size(self) -> dict[str, list[SizeRow]]:
        true = self.evaluation.truth.rows[self.matching.true_row]
        by_size = {"object": self._by_size(true.object_box), "human": self._by_size(true.human_box)}
        return {side: rows for side, rows in by_size.items() if rows}

    def _by_size(self, boxes: Array) -> list[SizeRow]:
        """In doubling steps, which suit a thumbnail and a photograph of 24 megapixels alike."""
        side, found_at = sides(boxes), self.diagnosis.found_at[self.matching.true_row]
        step = np.log2(side.clip(min=8)).astype(int)
        rows = []
        for power in np.unique(step[side > 0]).tolist():
            scores = found_at[(step == power) & (side > 0)]
            recall = 100 * float(np.mean(scores >= self.point.threshold))
            at_any_score = 100 * float(np.isfinite(scores).mean())
            low = 2**power if power > 3 else 0
            rows.append(SizeRow(low, 2 ** (power + 1), len(scores), recall, at_any_score))
        return rows

    def as_dict(self) -> dict[str, Any]:
        def plain(tables: dict[str, Any]) -> dict[str, Any]:
            return {key: [row._asdict() for row in rows] for key, rows in tables.items()}

        peak = self.curve.peak()
        figures = as_dict(self.scores, self.evaluation.about) | {
            "errors_metric": self.matching.metric,
            "errors": {
                kind: {"count": count, "gain": gain} for kind, (count, gain) in self.errors.items()
            },
            "all_fixed": self.all_fixed if self.diagnosis.has_labels else None,
            "at_threshold": self.point._asdict() | {"false_alarms": self.false_alarms()},
            "at_best_f1": peak and peak._asdict(),
            **plain({"curve": self.curve_points(), "classes": self.classes()}),
            "confusions": plain(self.confusions()),
            "recall_by_size": plain(self.recall_by_size()),
        }
        if self.evaluation.vocabulary.task == "active":
            figures["wrong_boxes"] = self.wrong_boxes()
        return figures
