from dataclasses import replace

import numpy as np
import pytest

from oraq_data.errors import OraqError
from oraq_data.formats.detections import ABSENT, NO_BOX, Detections
from oraq_data.scoring import match
from oraq_data.scoring.evaluation import Evaluation
from oraq_data.scoring.thresholds import Curve
from oraq_data.scoring.truth import IGNORED, Truth
from oraq_data.vocabulary import Vocabulary

VOCABULARY = Vocabulary(task="hoi", objects=["person", "ball"], verbs=["hold", "kick"])
BOX, FAR = (0, 0, 10, 10), (50, 50, 60, 60)


def evaluation_of(scores, hits, labels):
    """Image n has one label, and each hit is on an image of its own."""
    true = [(image, BOX, BOX, 1, 0, 1) for image in range(labels)]
    images = np.maximum(np.cumsum(hits) - 1, 0)
    found = [
        (image, BOX, BOX if hit else FAR, 1, 0, score)
        for image, hit, score in zip(images, hits, scores, strict=True)
    ]
    truth = Truth("hico", list(map(str, range(labels))), Detections.from_rows(true))
    return Evaluation(Detections.from_rows(found), truth, VOCABULARY, {"split": "test"})


def curve_of(scores, hits, labels):
    return Curve.of(evaluation_of(scores, hits, labels).match())


def test_roles_count_neither_bystanders_nor_point_nor_actions_without_a_role():
    verbs = ["stand", "hold_obj", "point_instr", "cut_obj"]
    true = [(0, FAR, NO_BOX, ABSENT, IGNORED, 1), (0, BOX, NO_BOX, ABSENT, ABSENT, 1)]
    true += [(0, BOX, BOX, ABSENT, verb, 1) for verb in range(3)]
    found = [(0, FAR, BOX, 1, 1, 0.9), *((0, BOX, BOX, 1, verb, 0.5) for verb in range(4))]
    truth = Truth("vcoco", ["a"], Detections.from_rows(true))
    vocabulary = VOCABULARY.model_copy(update={"verbs": verbs})
    matching = match(Detections.from_rows(found), truth, vocabulary)
    assert (matching.row.tolist(), matching.taken.tolist()) == ([2, 4], [3, -1])
    assert (matching.true_row.tolist(), matching.mean_ap()) == ([3], 100)


def test_the_curve_keeps_ties_together():
    curve = curve_of([0.9, 0.5, 0.5, 0.1], [True, True, False, False], labels=5)
    assert curve.at(0.5) == pytest.approx((0.5, 3, 2, 200 / 3, 40, 50))
    assert curve.at(0.51)[1:3] == (1, 1)
    assert curve.at(0.95).f1 == 0
    assert curve.peak() == pytest.approx((0.3, 3, 2, 200 / 3, 40, 50))


def test_the_best_threshold_parts_hits_from_false_alarms_however_low_the_scores():
    best = curve_of([3e-4, 2.1e-4, 2e-4, 1e-5], [True, True, False, False], labels=2).best()
    assert (best.f1, len(str(best.threshold)) <= len("0.000205")) == (100, True)
    assert curve_of([0.9], [False], labels=1).best() is None
    assert curve_of([], [], labels=1).best() is None


def test_the_best_threshold_of_a_small_split_carries_over_better_than_its_peak():
    rng = np.random.default_rng(0)

    def drawn(labels):
        hits = np.arange(10 * labels) < 0.7 * labels
        return curve_of(rng.normal(2.5 * hits), hits, labels)

    large, small = drawn(2000), [drawn(20) for _ in range(60)]
    steady = np.array([large.at(curve.best().threshold).f1 for curve in small])
    lucky = np.array([large.at(curve.peak().threshold).f1 for curve in small])
    assert np.mean(large.peak().f1 - steady) < 0.7 * np.mean(large.peak().f1 - lucky)


def test_an_evaluation_moves_with_its_workspace(tmp_path):
    evaluation = evaluation_of([0.9, 0.5], [False, True], labels=2)
    replace(evaluation, manifest=tmp_path / "a/m.json").write(tmp_path / "a/run/evaluation.npz")
    (tmp_path / "a").rename(tmp_path / "b")
    read = Evaluation.read(tmp_path / "b/run")
    assert (read.scores(), read.about) == (evaluation.scores(), evaluation.about)
    assert read.manifest == tmp_path / "b/m.json"


def test_an_evaluation_that_is_missing_damaged_or_pickled_is_refused(tmp_path):
    evaluation, path = evaluation_of([0.9], [True], labels=1), tmp_path / "evaluation.npz"
    with pytest.raises(OraqError, match="`oraq train` command again"):
        Evaluation.read(tmp_path)
    for change in ({"image": np.array([1])}, {"score": np.array([0.9], dtype=object)}):
        replace(evaluation, found=replace(evaluation.found, **change)).write(path)
        with pytest.raises(OraqError, match="damaged"):
            Evaluation.read(path)
    evaluation.write(path)
    for content in (path.read_bytes()[:-40], b"", b"text"):
        path.write_bytes(content)
        with pytest.raises(OraqError, match="damaged"):
            Evaluation.read(path)
