import sys
from collections import Counter, defaultdict
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from oraq_data.card import load_card
from oraq_data.formats.detections import ABSENT, NO_BOX, Detections
from oraq_data.readers import locate, read_records
from oraq_data.scoring import match
from oraq_data.scoring.diagnosis import HIT, KINDS, Diagnosis
from oraq_data.scoring.evaluation import Evaluation
from oraq_data.scoring.precision import overlap
from oraq_data.scoring.truth import IGNORED, Truth
from oraq_data.vocabulary import Vocabulary
from support import run

VOCABULARY = Vocabulary(
    task="hoi", objects=["person", "ball"], verbs=["hold_obj", "kick_obj", "hit_instr"]
)
ANN, BOB, CAT, BALL, BAT, AWAY = ((x, 0, x + 10, 10) for x in range(0, 120, 20))


def diagnose(protocol, found, true):
    truth = Truth(protocol, ["a", "b"], Detections.from_rows([(*row, 1) for row in true]))
    return Diagnosis(Evaluation(Detections.from_rows(found), truth, VOCABULARY, {}))


def kinds_of(diagnosis):
    """In the order of the detections."""
    kinds = diagnosis.kind[np.argsort(diagnosis.matching.row)]
    return ["hit" if kind == HIT else KINDS[kind] for kind in kinds]


def spoil(kind, found, row, others):
    """Give the row that error, unless its image has no room for it."""
    if kind in ("human_box", "both_boxes"):
        found.human_box[row] += 5000
    if kind in ("object_box", "both_boxes"):
        found.object_box[row] += 5000
    if kind == "verb":
        found.verb[row] = min(set(range(117)) - set(found.verb[others]))
    if kind == "association":
        its_own = others[overlap(found.human_box[others], found.human_box[row], pad=1) > 0.3]
        for other in others:
            if overlap(found.object_box[its_own], found.object_box[other], pad=1).max() < 0.3:
                found.object_box[row], found.object[row] = (
                    found.object_box[other],
                    found.object[other],
                )
                return True
        return False
    return True


def test_errors_planted_on_hico_dets_labels(test_data, tmp_path):
    run(sys.executable, test_data / "tools/lay_out_hico.py", tmp_path, 0)
    card, rng = load_card("hico"), np.random.default_rng(0)
    files, vocabulary = locate(card, tmp_path, "test", with_images=False), card.vocabulary()
    truth = Truth.of(files, read_records(files))
    # Of two labels that are the very same, the protocol lets only one be found.
    truth = replace(
        truth, rows=truth.rows[np.unique(match(truth.rows, truth, vocabulary).taken)[1:]]
    )
    labels = len(truth.rows)
    right = replace(truth.rows, score=rng.uniform(0.5, 1, labels))
    assert match(right, truth, vocabulary).mean_ap() == 100

    # One error an image. Each label has a spare row, for the errors that come on top of a hit.
    right = Detections.join([right, replace(right, score=right.score - 0.2)])
    found, planted = right[np.arange(2 * labels)], defaultdict(list)
    for others in np.split(np.arange(labels), np.flatnonzero(np.diff(truth.rows.image)) + 1):
        kind, row = rng.choice(KINDS), rng.choice(others)
        row += labels if kind in ("duplicate", "both_boxes") else 0
        if spoil(kind, found, row, others):
            planted[kind].append(row)
    rows = np.setdiff1d(np.arange(labels), planted["missed"])
    rows = np.concatenate([rows, planted["duplicate"], planted["both_boxes"]])

    diagnosis = Diagnosis(Evaluation(found[rows], truth, vocabulary, {}))
    errors, as_it_is = diagnosis.errors(), diagnosis.matching.mean_ap()
    assert min(map(len, planted.values())) > 100
    assert {kind: error.detections for kind, error in errors.items()} == {
        kind: len(planted[kind]) for kind in KINDS
    }
    assert diagnosis.with_fixed(diagnosis.kinds) == 100
    for kind in KINDS:
        mended, its_truth = found[np.setdiff1d(rows, planted[kind])], truth
        if kind == "missed":
            its_truth = replace(truth, rows=truth.rows[np.delete(np.arange(labels), planted[kind])])
        elif kind not in ("duplicate", "both_boxes"):
            mended = Detections.join([mended, right[np.array(planted[kind])]])
        gain = match(mended, its_truth, vocabulary).mean_ap() - as_it_is
        assert errors[kind].gain == pytest.approx(gain), kind
        assert gain > 0.1


@pytest.mark.parametrize("protocol", ["hico", "hoia", "vcoco"])
def test_each_kind_under_each_protocol(protocol):
    true = [(0, ANN, BALL, 1, 0), (0, BOB, BAT, 1, 0), (1, ANN, BALL, 1, 1)]
    if protocol == "vcoco":
        true = [
            row
            for image, human, box, _, verb in true
            for row in ((image, human, NO_BOX, ABSENT, ABSENT), (image, human, box, ABSENT, verb))
        ]
    cases = {
        "hit": (ANN, BALL, 1, 0),
        "duplicate": (ANN, BALL, 1, 0),
        "human_box": (AWAY, BALL, 1, 0),
        "object_box": (ANN, AWAY, 1, 0),
        "both_boxes": (AWAY, AWAY, 1, 0),
        "association": (ANN, BAT, 1, 0),
        "verb": (BOB, BAT, 1, 1),
    }
    found = [(0, *case, 1 - n / 10) for n, case in enumerate(cases.values())]
    diagnosis = diagnose(protocol, found, true)
    assert kinds_of(diagnosis) == list(cases)
    assert diagnosis.missed.tolist() == [False, False, True]
    # V-COCO does not ask what the object is.
    misnamed = diagnose(protocol, [(0, ANN, BALL, 0, 0, 1)], true)
    assert kinds_of(misnamed) == ["hit" if protocol == "vcoco" else "object_box"]


def test_roles_without_an_object_and_people_who_do_nothing():
    def person(box):
        return 0, box, NO_BOX, ABSENT, ABSENT

    true = [person(ANN), (0, ANN, NO_BOX, ABSENT, 2), person(BOB), (0, BOB, BALL, ABSENT, 0)]
    cases = {
        "verb": (ANN, NO_BOX, ABSENT, 0),
        "object_box": (BOB, NO_BOX, ABSENT, 0),
        "human_box": (AWAY, NO_BOX, ABSENT, 2),
        "association": (CAT, BALL, 1, 0),
    }
    found = [(0, *case, 0.5) for case in cases.values()]
    assert kinds_of(diagnose("vcoco", found, [*true, person(CAT)])) == list(cases)


def test_a_fixed_detection_takes_over_from_a_hit_with_a_lower_score():
    found = [(0, ANN, AWAY, 1, 0, 0.9), (0, AWAY, AWAY, 1, 0, 0.5), (0, ANN, BALL, 1, 0, 0.1)]
    errors = diagnose("hoia", found, [(0, ANN, BALL, 1, 0)]).errors()
    assert errors["object_box"].gain == pytest.approx(100 - 100 / 3)
    assert errors["both_boxes"].gain == pytest.approx(50 - 100 / 3)


def test_a_fixed_detection_finds_one_more_label_before_it_takes_over_another():
    # The first is closest to the label that the last has found, with the lowest score of all.
    found = [(0, ANN, AWAY, 1, 0, 0.9), (0, ANN, BALL, 1, 0, 0.1)]
    diagnosis = diagnose("hoia", found, [(0, ANN, BALL, 1, 0), (0, ANN, BAT, 1, 1)])
    assert diagnosis.errors()["missed"] == (0, 0)
    assert diagnosis.errors()["object_box"] == (1, 75)


def test_active_objects():
    true = [(0, NO_BOX, box, ABSENT, ABSENT) for box in (ANN, BOB, CAT)]
    true.append((0, NO_BOX, BAT, ABSENT, IGNORED))
    boxes = ANN, ANN, (26, 0, 36, 10), AWAY, BAT
    found = [(0, NO_BOX, box, ABSENT, ABSENT, 1 - n / 10) for n, box in enumerate(boxes)]
    diagnosis = diagnose("coco", found, true)
    assert kinds_of(diagnosis) == ["hit", "duplicate", "object_box", "object_box"]
    errors = diagnosis.errors()
    assert list(errors) == ["duplicate", "object_box", "missed"]
    assert errors["missed"] == pytest.approx((1, 100 * (51 - 34) / 101))
    assert errors["object_box"] == pytest.approx((2, 100 * 33 * (2 / 3) / 101))


places = st.sampled_from([ANN, (2, 0, 12, 10), (4, 0, 14, 10), BOB, BALL])
rows = st.tuples(st.integers(0, 1), places, places, st.integers(0, 1), st.integers(0, 1))


@pytest.mark.parametrize("protocol", ["hico", "hoia", "coco"])
@given(
    true=st.lists(rows, min_size=1, max_size=6),
    found=st.lists(st.tuples(rows, st.integers(0, 9)), max_size=15),
)
def test_each_false_alarm_has_one_kind_and_fixing_all_gives_100(protocol, true, found):
    diagnosis = diagnose(protocol, [(*row, score) for row, score in found], true)
    counts = Counter({kind: error.detections for kind, error in diagnosis.errors().items()})
    assert counts.total() - counts["missed"] + diagnosis.matching.hit.sum() == len(found)
    assert diagnosis.with_fixed(diagnosis.kinds) == pytest.approx(100)
    assert min(error.gain for error in diagnosis.errors().values()) > -1e-9
