"""What released versions stored opens with the same results. README.md says how it was made."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from oraq import Detector
from oraq.data.dataset import Dataset
from oraq_data.errors import OraqError
from oraq_pipeline.build import Build, vectors_of
from support import REPOSITORY, log_of, oraq, oraq_pipeline, run, settings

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
    (tuned,) = Path("runs").glob("demo*")
    assert log_of(tuned)[0]["gradient_norm"] > 0


@pytest.mark.parametrize(
    "options",
    [BEGUN_WITH.split(), ["--recipe", "runs/unfinished/config.yaml", "--set", "steps=null"]],
    ids=["the same command", "its config.yaml"],
)
def test_a_checkpoint_resumes_as_if_never_stopped(options):
    oraq(*RESUME, *options)
    out = Path("runs/unfinished")
    assert [entry["resumed_from"] for entry in log_of(out, "resumed_from")] == [3]
    assert [entry["loss"] for entry in log_of(out)] == pytest.approx(EXPECTED["losses"], rel=1e-4)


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
    for table in Path("data", name, "tables").iterdir():
        assert " rows" in oraq_pipeline("inspect", name, table.stem)


def test_cached_descriptions_are_not_asked_for_again(capfd):
    build = Build.open("demo-active")
    before = build.read("descriptions")["description"]
    build.stages["descriptions"].run(build)
    assert "about 0 classes" in capfd.readouterr().err
    assert build.read("descriptions")["description"] == before


START_AND_GO_ON = """
import shutil, sys
from oraq.cli import app
app([*sys.argv[1:], "--steps", "1", "--out", "run"], standalone_mode=False)
shutil.copytree("run", "unbroken")
app([*sys.argv[1:], "--steps", "3", "--out", "unbroken"], standalone_mode=False)
"""


@pytest.mark.parametrize(("recipe", "backbone"), [("qpic", "resnet50"), ("kad", "swin-t")])
def test_the_large_backbones_that_version_1_trains_open(recipe, backbone):
    """Such files are too large to keep, so its code makes them here, from Git's history."""
    archive = subprocess.run(["git", "archive", "5d26bd6"], cwd=REPOSITORY, capture_output=True)
    if archive.returncode:
        pytest.skip("needs the repository's history")
    subprocess.run(["tar", "--extract", "--one-top-level=old"], input=archive.stdout, check=True)
    manifest = f"manifests/demo{'-active' if recipe == 'kad' else ''}.json"
    changes = {"student.backbone": backbone, "student.encoder_layers": 1, "student.queries": 20}
    changes |= {"student.decoder_layers": 1, "student.dropout": 0, "teacher.enabled": False}
    options = "--shards", manifest, "--recipe", recipe, "--image-size", 64, "--batch-size", 2
    train = "train", *options, "--precision", "fp32", *settings(changes)
    old = os.environ | {"PYTHONPATH": "old/datasets:old/train"}
    run(sys.executable, "-c", START_AND_GO_ON, *train, env=old)

    assert Detector.load("run/model.safetensors").info.student.backbone == backbone
    oraq(*train, "--steps", 3, "--out", "run")
    ours, theirs = ([e["loss"] for e in log_of(Path(out))] for out in ("run", "unbroken"))
    # Swin's attention has since been mended, at the image's edges.
    assert ours == pytest.approx(theirs, rel=0.1 if backbone == "swin-t" else 1e-3)
