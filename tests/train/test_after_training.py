"""What can be asked of a finished model: its threshold, other settings, other classes, `info`."""

import json
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import onnx
import pytest
from PIL import Image

from oraq import Detector
from oraq.checkpoints.model_file import load_model, save_model
from oraq.inference import predict
from oraq.inference.onnx_file import pack_header
from oraq.inference.subset import ClassSubset
from oraq_data.errors import OraqError
from oraq_data.formats.detections import ABSENT, NO_BOX, Detections
from oraq_data.scoring import score
from oraq_data.scoring.truth import Truth
from oraq_data.synthetic.scenes import draw_scene
from oraq_data.vocabulary import Vocabulary
from support import REPOSITORY, oraq, run

STORED = REPOSITORY / "tests/stored/1"
OLD, OLD_EXPORT = STORED / "models/qpic.safetensors", STORED / "qpic.onnx"
PICTURE = draw_scene("a", look_alikes=False)[0]
RECORDED = {"seed": 7, "threshold_split": "val", "scores": {"val": {"map": 12.345}}}


@pytest.fixture(scope="module")
def scores():
    return [row.score for row in Detector.load(OLD, precision="fp32")(PICTURE)]


@pytest.fixture(scope="module", params=["safetensors", "onnx"])
def model(request, scores, tmp_path_factory):
    """With a threshold that three of PICTURE's detections reach."""
    path = tmp_path_factory.mktemp("model") / "model"
    student, info = load_model(OLD)
    info = info.model_copy(update={"threshold": (scores[2] + scores[3]) / 2, **RECORDED})
    if request.param == "onnx":
        exported = onnx.load(OLD_EXPORT)
        onnx.helper.set_model_props(exported, {"oraq": pack_header(info.model_dump())})
        path.write_bytes(exported.SerializeToString())
    else:
        save_model(path, student.state_dict(), info)
    return path


@pytest.fixture
def predicted(here, monkeypatch):
    """Gives the rows that `predict` writes, and those that it draws."""
    PICTURE.save("a.png")

    def predicted(model, *options):
        drawn = []

        def note(picture, rows, *_):
            drawn.extend(rows)
            return Image.new("RGB", (8, 8))

        monkeypatch.setattr(predict, "draw_detections", note)
        options = "--out", "found", "--draw", "drawn", "--precision", "fp32", *options
        oraq("predict", model, "a.png", *options)
        return list(map(json.loads, Path("found").read_text().splitlines())), drawn

    return predicted


def test_the_threshold_decides_what_is_drawn_and_not_what_is_written(model, scores, predicted):
    assert list(map(len, predicted(model))) == [len(scores), 3]
    assert list(map(len, predicted(model, "--min-score", sum(scores[4:6]) / 2))) == [5, 5]
    detector = Detector.load(model, precision="fp32")
    assert len(detector(PICTURE)) == len(scores)
    assert len(detector(PICTURE, min_score=detector.threshold)) == 3


def test_a_model_without_a_threshold_draws_its_best_and_says_so(scores, predicted, capsys):
    assert Detector.load(OLD).threshold is None
    _, drawn = predicted(OLD)
    assert scores[0] < 0.3
    assert [row.score for row in drawn] == [s for s in scores if s >= 0.75 * scores[0]]
    assert "has no threshold" in capsys.readouterr().err


def test_nms_and_the_image_size_change_after_training(model, scores, predicted, manifests):
    assert len(predicted(model, "--nms", 0.1)[0]) < len(predicted(model, "--nms", 1)[0])
    larger = Detector.load(model, precision="fp32", image_size=96)
    assert min(larger.prepare(PICTURE).shape[:2]) == 96
    written = [row["score"] for row in predicted(model, "--image-size", 96)[0]]
    assert written == [row.score for row in larger(PICTURE)] != pytest.approx(scores)
    options = "--shards", manifests["hoi"], "--nms", 0.1, "--image-size", 96, "--json"
    evaluated = json.loads(oraq("evaluate", model, *options))
    assert (evaluated["nms"], evaluated["image_size"]) == (0.1, 96)
    for wrong in ({"nms": 70}, {"nms": float("nan")}, {"image_size": 0}):
        with pytest.raises(OraqError, match=", not "):
            Detector.load(model, **wrong)


def test_info_needs_no_torch(model):
    code = "import sys; from oraq.cli import app; app(standalone_mode=False); "
    code += "assert 'torch' not in sys.modules"
    told = json.loads(run(sys.executable, "-c", code, "info", model, "--json"))
    assert told.items() >= RECORDED.items()
    assert told["threshold"] == Detector.load(model).threshold
    assert (told["recipe"], told["verbs"][0]) == ("demo", "hold")
    assert told["combinations"][0] == ["hold", "ball"]
    text = " ".join(oraq("info", model).split())
    assert all(part in text for part in ("seed 7", "val scores map 12.35", "best F1 on val"))


def test_info_on_older_models_and_on_other_files():
    for old in (OLD, OLD_EXPORT):
        assert "threshold none, so" in " ".join(oraq("info", old).split())
    for path, fault in (
        (STORED / "runs/unfinished/checkpoint.safetensors", "is a checkpoint"),
        (STORED / "params.yaml", "not an Oraq model"),
        (STORED, "no model at"),
    ):
        with pytest.raises(OraqError, match=fault):
            oraq("info", path)


def test_evaluate_takes_some_of_the_classes_in_any_order(manifests, here):
    student, info = load_model(OLD)
    weights, whole = student.state_dict(), info.vocabulary
    info = info.model_copy(update={"detect": info.detect.model_copy(update={"top_k": None})})
    save_model(Path("whole"), weights, info)
    for name in ("verb_head.weight", "verb_head.bias"):
        weights[name] = weights[name][[2, 0]]
    pairs = [([2, 0].index(verb), noun) for verb, noun in whole.combinations if verb in (2, 0)]
    part = whole.model_copy(update={"verbs": ["Kick", "hold"], "combinations": pairs})
    save_model(Path("part"), weights, info.model_copy(update={"vocabulary": part}))

    tables, rows = {}, {}
    for name in ("whole", "part"):
        options = "--shards", manifests["hoi"], "--detections", "found", "--precision", "fp32"
        tables[name] = oraq("evaluate", name, *options)
        found = map(json.loads, Path("found").read_text().splitlines())
        rows[name] = {(r["image"], *r["human_box"], r["verb"], round(r["score"], 3)) for r in found}
    assert rows["part"] == {row for row in rows["whole"] if row[5] in ("kick", "hold")} != set()
    assert "Only the model's classes" in tables["part"]
    assert "Only" not in tables["whole"]


@pytest.mark.parametrize("protocol", ["hico", "hoia", "vcoco"])
def test_a_model_that_is_perfect_on_its_own_classes_scores_100(protocol):
    objects, verbs = ["person", "cup", "hair_drier"], ["hold_obj", "wash_obj", "lift_obj"]
    dataset = Vocabulary(task="hoi", objects=objects, verbs=verbs)
    model = Vocabulary(
        task="hoi", objects=["Hair drier", "human"], person=1, verbs=["lift obj", "hold obj"]
    )
    human, thing = (0, 0, 50, 90), (40, 40, 70, 70)
    labels = [(0, human, thing, 2, verb, 1) for verb in range(3)]
    if protocol == "vcoco":
        labels.insert(0, (0, human, NO_BOX, ABSENT, ABSENT, 1))
    else:
        labels.append((0, human, thing, 1, 0, 1))
    truth = Truth(protocol, ["a"], Detections.from_rows(labels))
    found = Detections.from_rows([(0, human, thing, 0, verb, 0.5) for verb in range(2)])

    subset = ClassSubset.of(model, dataset, "kitchen")
    restricted, about = subset.restrict(truth)
    assert about["subset"]["labels_scored"] == 2
    metrics = score(subset.translate(found), restricted, dataset).metrics
    assert next(iter(metrics.values())) == pytest.approx(100)
    with pytest.raises(OraqError, match="no label of the model's"):
        subset.restrict(replace(truth, rows=truth.rows[np.flatnonzero(truth.rows.verb == 1)]))
    with pytest.raises(OraqError, match="lacks cup, wash_obj"):
        ClassSubset.of(dataset, model, "kitchen")
