"""What released versions stored opens with the same results. README.md says how it was made."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from oraq.data.dataset import Dataset
from oraq_data.errors import OraqError
from oraq_pipeline.build import TABLES, Build, vectors_of
from oraq_pipeline.stages import descriptions
from support import log_of, oraq, oraq_pipeline

STORED = Path(__file__).with_name("1")
EXPECTED = json.loads((STORED / "expected.json").read_text())
RESUME = "train", "--shards", "manifests/demo.json", "--out", "runs/unfinished"
# The command that began the unfinished run, with the settings under today's names.
BEGUN_WITH = (
    "--recipe doq-cdn --epochs 4 --batch-size 4 --image-size 64 --precision fp32"
    " --set student.backbone=tiny --set student.weights=null --set student.width=32"
    " --set student.heads=2 --set student.feedforward=32 --set student.encoder_layers=1"
    " --set student.decoder_layers=2 --set student.queries=8 --set student.dropout=0"
    " --set optimizer.reweighted=0.25 --set optimizer.ema=0.9"
)


@pytest.fixture(autouse=True)
def workspace(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(STORED, tmp_path / "workspace"))


@pytest.mark.parametrize("student", EXPECTED["detections"])
def test_a_model_of_every_student_gives_its_detections(student):
    expected = EXPECTED["detections"][student]
    manifest = "manifests/demo.json" if "verb" in expected[0] else "manifests/demo-active.json"
    model = f"models/{student}.safetensors"
    oraq("evaluate", model, "--shards", manifest, "--precision", "fp32", "--detections", "found")
    rows = [json.loads(line) for line in Path("found").read_text().splitlines()]
    for row, stored in zip(rows[:4], expected, strict=True):
        assert row.keys() == stored.keys()
        for key, value in stored.items():
            if key.endswith("_box"):
                # Version 1 did not clip its boxes to the picture.
                assert row[key] == pytest.approx(np.clip(value, 0, [288, 192] * 2), abs=0.02)
            else:
                assert row[key] == pytest.approx(value, abs=1e-5)

    oraq("train", "--shards", manifest, "--init", model, "--batch-size", 4, "--steps", 1)
    (run,) = Path("runs").glob("demo*")
    assert log_of(run)[0]["gradient_norm"] > 0


@pytest.mark.parametrize(
    "options",
    [BEGUN_WITH.split(), ["--recipe", "runs/unfinished/config.yaml", "--set", "steps=null"]],
    ids=["the same command", "its config.yaml"],
)
def test_a_checkpoint_resumes_as_if_never_stopped(options):
    oraq(*RESUME, *options)
    run = Path("runs/unfinished")
    assert [entry["resumed_from"] for entry in log_of(run, "resumed_from")] == [3]
    assert [entry["loss"] for entry in log_of(run)] == pytest.approx(EXPECTED["losses"], rel=1e-4)


def test_a_checkpoint_without_its_classes_takes_them_from_its_model():
    shutil.copy("models/cdn.safetensors", "runs/unfinished/model.safetensors")
    manifest = Path("manifests/demo.json")
    content = json.loads(manifest.read_text())
    content["vocabulary"]["verbs"].reverse()
    manifest.write_text(json.dumps(content))
    with pytest.raises(OraqError, match="the classes, their order"):
        oraq(*RESUME, *BEGUN_WITH.split())


@pytest.mark.parametrize("name", ["demo", "demo-active"])
def test_a_build_opens_whole(name):
    dataset, build = Dataset(Path(f"manifests/{name}.json")), Build.open(name)
    assert len(dataset.read(range(10))) == 10
    assert len(dataset.labels.objects) == len(build.read("annotations"))
    assert dataset.priors["neighbors"].shape == (10, 7)
    np.testing.assert_array_equal(dataset.priors["words"], vectors_of(build.read("words")))
    for table in TABLES:
        assert " rows" in oraq_pipeline("inspect", name, table)


def test_cached_descriptions_are_not_asked_for_again(capfd):
    build = Build.open("demo-active")
    before = build.read("descriptions")["description"]
    descriptions.run(build)
    assert "about 0 classes" in capfd.readouterr().err
    assert build.read("descriptions")["description"] == before
