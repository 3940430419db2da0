"""What the val split decides, and that the test split decides nothing."""

import json

import numpy as np
import pytest
import torch
from safetensors.torch import load_file

import oraq
from oraq.checkpoints.model_file import read_info
from oraq.data.dataset import Dataset
from oraq.engine.scoring import Scorer
from oraq_data.errors import OraqError
from oraq_data.pictures.images import read_header
from oraq_data.scoring.evaluation import Evaluation
from oraq_data.scoring.precision import Scores
from oraq_data.scoring.truth import Truth
from stand_in import build_stand_in
from support import TINY, log_of, write_json

DRAWN = {"train": 12, "test": 3}


@pytest.fixture(scope="module")
def validated(tmp_path_factory):
    folder = tmp_path_factory.mktemp("validated")
    return build_stand_in(folder, "demo", folder / "drawn", drawn=DRAWN, holdout={"val": 0.3})


@pytest.fixture(autouse=True)
def without_reports(monkeypatch):
    """They take longer than these runs do."""
    monkeypatch.setattr("oraq.engine.ending.write_run_report", lambda *_, **__: None)


def train(manifest, out, recipe="qpic", **changes):
    return oraq.train(manifest, recipe, out, TINY | {"runtime.loggers": []} | changes)


def script_val(monkeypatch, by_step):
    """Give the val split these scores. Returns the list of the splits that get scored."""
    on_split, scored = Scorer.on_split, []

    class Scripted(Evaluation):
        def scores(self):
            return Scores({"map": by_step(self.about["step"])}, {})

    def scripted(scorer, split):
        evaluation = on_split(scorer, split)
        scored.append(split)
        if split != "val":
            return evaluation
        step = int(next(iter(scorer.trainer.optimizer.state.values()))["step"])
        return Scripted(**vars(evaluation) | {"about": evaluation.about | {"step": step}})

    monkeypatch.setattr(Scorer, "on_split", scripted)
    return scored


def same_weights(one, other):
    one, other = load_file(one), load_file(other)
    return all(torch.equal(one[name], other[name]) for name in one)


def test_val_chooses_the_best_and_stops_the_run_also_across_resumes(validated, here, monkeypatch):
    # An epoch is one step. The second is the best until the sixth, which patience never sees.
    def broken_once(step):
        if step == 2 and not (here / "broke").exists():
            (here / "broke").touch()
            raise KeyboardInterrupt
        return [10, 30, 20, 30, 25, 40, 35][step - 1]

    scored = script_val(monkeypatch, broken_once)
    changes = {"epochs": 7, "patience": 3, "batch_size": 8}
    with pytest.raises(KeyboardInterrupt):
        train(validated, "run", **changes)
    train(validated, "two", steps=2, **changes)
    for expected in (["val"] * 4 + ["test"], ["val", "test"]):
        scored.clear()
        result = train(validated, "run", **changes)
        assert scored == expected
        assert (result.metrics["step"], result.metrics["stopped_early"]) == (5, True)
        assert result.metrics["best"] == {"epoch": 2, "val": {"map": 30}}
        assert same_weights(result.best, "two/model.safetensors")
        assert not same_weights(result.best, result.model)
    logged = [(entry["split"], entry["epoch"]) for entry in log_of(here / "run", "metrics")]
    assert logged == [*(("val", epoch) for epoch in range(1, 6)), ("test", 5)]
    assert read_info(result.best).scores == {"val": {"map": 30}}
    assert read_info(result.model).scores["test"]["map"] == result.metrics["map"]

    longer = train(validated, "run", **changes | {"patience": None})
    assert (longer.metrics["step"], longer.metrics["best"]["epoch"]) == (7, 6)
    (here / "two/best.safetensors").write_bytes(longer.best.read_bytes())
    with pytest.raises(OraqError, match="was not written on the way to this run's checkpoint"):
        train(validated, "two", **changes)


def test_another_training_split_has_another_digest(manifests, validated):
    assert Dataset(manifests["hoi"]).training_digest != Dataset(validated).training_digest


def test_patience_is_refused_without_a_val_split(manifests, here):
    with pytest.raises(OraqError, match=r"patience needs a val split.*holdout\.val"):
        train(manifests["hoi"], "run", patience=2)


def label_the_middles(path, side, name):
    """An untrained model's boxes lie there, so that its scores depend on these labels."""
    labels = json.loads(path.read_text())
    labels["categories"], labels["annotations"] = [{"id": 1, "name": name}], []
    for image in labels["images"]:
        size = np.array(read_header(path.parents[1] / "images" / image["file_name"]).size)
        box = [*(1 - side) / 2 * size, *side * size]
        labels["annotations"].append({"image_id": image["id"], "category_id": 1, "bbox": box})
    write_json(path, labels)


@pytest.mark.parametrize(
    ("val", "enough", "chosen_on"), [(0, 1, "train"), (0.3, 1, "val"), (0.3, 100, "val and train")]
)
def test_other_test_labels_change_no_weight_threshold_or_checkpoint(
    here, monkeypatch, val, enough, chosen_on
):
    monkeypatch.setattr("oraq.engine.scoring.ENOUGH_LABELS", enough)
    card = {"drawn": DRAWN, "holdout": {"val": val}}
    build_stand_in(here, "demo-active", here / "drawn", **card)
    label_the_middles(here / "drawn/annotations/train.json", 0.5, "ball")
    changes, results = {"epochs": 3, "batch_size": 8, "patience": 1 if val else None}, []
    for out, side, name in (("before", 0.5, "ball"), ("after", 0.1, "anvil")):
        label_the_middles(here / "drawn/annotations/test.json", side, name)
        manifest = build_stand_in(here, "demo-active", here / "drawn", **card)
        results.append(train(manifest, out, "kad-detr", **changes))

    before, after = results
    assert before.metrics["ap"] != after.metrics["ap"]
    assert all(before.metrics[key] == after.metrics[key] for key in ("step", "training_data"))
    assert same_weights(before.model, after.model)
    one, other = (read_info(r.model).model_dump(exclude={"scores": {"test"}}) for r in results)
    assert one == other
    assert before.metrics["at_threshold"]["f1"] > 0
    assert one["threshold_split"] == chosen_on
    if val:
        assert before.best.read_bytes() == after.best.read_bytes()
        assert read_info(before.best).threshold_split == chosen_on
    else:
        assert not (here / "before/best.safetensors").exists()
    assert Evaluation.read(after.folder).scores().metrics == read_info(after.model).scores["test"]


@pytest.mark.parametrize("task", ["hoi", "active"])
def test_training_labels_are_scored_as_the_test_labels_are(manifests, task):
    dataset = Dataset(manifests[task])
    truth, images = dataset.truth("test"), dataset.images_of("test")
    records = [dataset.record(image) for image in images]
    ours = Truth.of_records(truth.protocol, records, dataset.manifest.vocabulary)
    assert ours.images == truth.images
    for name, column in vars(truth.rows).items():
        np.testing.assert_allclose(getattr(ours.rows, name), column, rtol=1e-6)
    assert dataset.only(images[2:4]).images_of("test").tolist() == images[2:4].tolist()
