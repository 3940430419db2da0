"""A run is everything that shaped it, and its folder is its own."""

import json
import shutil
import signal
import sys

import pytest
import torch
import yaml
from safetensors.torch import load_file

from oraq_data.errors import OraqError
from support import MAIN, TINY, TWO_STAGE, log_of, oraq, settings, spawn, wait_for


@pytest.fixture
def train(manifests, here):
    def train(*options, manifest=manifests["hoi"], **changes):
        return oraq("train", "--shards", manifest, *options, *settings(TINY | changes))

    return train


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_reordered_classes_do_not_resume(train, manifests, here):
    train("--out", "run", steps=1)
    content = json.loads(manifests["hoi"].read_text())
    content["vocabulary"]["verbs"].reverse()
    content["root"] = str(manifests["hoi"].parent / content["root"])
    (other := here / "demo.json").write_text(json.dumps(content))
    with pytest.raises(OraqError, match="holds another run: the classes, their order"):
        train("--out", "run", manifest=other, steps=1)


@pytest.mark.parametrize(
    ("shorter", "message"),
    [
        ({"epochs": 1}, "has taken 12 steps, and this one would end after 6"),
        ({"epochs": 4, "steps": 11}, "has taken 12 steps"),
        ({"epochs": 2}, "learning rates of 4 epochs, not 2"),
        ({"epochs": 9, "steps": 12}, "learning rates of 4 epochs, not 9"),
    ],
)
def test_a_run_never_reports_anothers_score(train, here, shorter, message):
    train("--out", "run", epochs=4, steps=12)
    before = files_in(here / "run")
    with pytest.raises(OraqError, match=message):
        train("--out", "run", **shorter)
    assert files_in(here / "run") == before


def test_a_lengthened_run_says_so(train, here):
    for epochs in (1, 2, 2):
        train("--out", "run", epochs=epochs)
    metrics = json.loads((here / "run/metrics.json").read_text())
    assert (metrics["step"], metrics["extended_from"]) == (12, [{"step": 6, "epochs": 1}])


def test_init_counts_by_its_content(train, here):
    for seed in (1, 2):
        train("--out", seed, steps=0, seed=seed)
    train("--out", "run", "--init", "1/model.safetensors", steps=1)
    shutil.copy("1/model.safetensors", "moved.safetensors")
    train("--out", "run", "--init", "moved.safetensors", steps=2)
    shutil.copy("2/model.safetensors", "moved.safetensors")
    with pytest.raises(OraqError, match="the file behind init is not the one"):
        train("--out", "run", "--init", "moved.safetensors", steps=2)


@pytest.mark.parametrize(
    "name", ["model.safetensors", "best.safetensors", "config.yaml", "report.html", "tensorboard"]
)
def test_the_users_files_are_not_replaced(train, here, name):
    (here / "mine").mkdir()
    (here / "mine" / name).write_text("mine")
    for _ in range(2):
        with pytest.raises(OraqError, match=f"holds {name}, and no checkpoint"):
            train("--out", "mine", steps=1)
    assert files_in(here / "mine") == {here / "mine" / name: b"mine"}


def test_a_run_without_steps_or_a_checkpoint_can_be_run_again(train, here):
    for _ in range(2):
        train("--out", "run", steps=0)
    for name in ("checkpoint.safetensors", "model.safetensors", "metrics.json"):
        (here / "run" / name).unlink()
    train("--out", "run", steps=1, seed=7)
    assert len(log_of(here / "run")) == 1


def test_convert_and_preview_replace_only_their_own(train, manifests, here):
    train("--out", "run", steps=0)
    with pytest.raises(OraqError, match="is not a model converted from"):
        oraq("convert", "a.pth", "--dataset", "hico", "--out", "run/model.safetensors")
    preview = "preview", "--shards", manifests["hoi"], "--batches", 1, "--out", "sheets"
    for _ in range(2):
        oraq(*preview)
    (here / "sheets/step-1.jpg").write_text("a photograph")
    with pytest.raises(OraqError, match="is not one of Oraq's previews"):
        oraq(*preview)


def test_ctrl_c_saves(manifests, here):
    changes = TINY | {"epochs": 9999, "runtime.score_every": 9999}
    job = spawn(
        sys.executable, MAIN, "--shards", manifests["hoi"], "--out", "run", *settings(changes)
    )
    wait_for(lambda: log_of(here / "run"))
    job.send_signal(signal.SIGINT)
    assert job.wait(60) == 130
    state = load_file(here / "run/checkpoint.safetensors")
    assert state["optimizer.student.queries.step"] == len(log_of(here / "run"))


def test_init_inherits_the_size_and_the_recipe(train, manifests, here):
    (here / "mine.yaml").write_text("base: paired\nbatch_size: 3\nseed: 5\n")
    train("--recipe", "mine.yaml", "--out", "first", steps=0, **TWO_STAGE)
    (here / "mine.yaml").unlink()
    oraq("train", "--shards", manifests["hoi"], "--init", "first/model.safetensors", "--steps", 0)
    config = yaml.safe_load((here / "runs/demo-mine/config.yaml").read_text())
    assert [config[key] for key in ("image_size", "epochs", "batch_size", "seed")] == [
        64,
        12,
        3,
        42,
    ]
    assert (config["student"]["kind"], config["teacher"]["enabled"]) == ("paired", False)
    with pytest.raises(OraqError, match=r"is a paired model, but the recipe doq-cdn.* a cdn"):
        train("--recipe", "doq-cdn", "--init", "first/model.safetensors")


def test_the_last_phase_thaws_nothing(manifests, here):
    options = "--shards", manifests["hoi"], "--recipe", "paired", "--out", "run", "--epochs", 1
    changes = {"image_size": 32, "batch_size": 12, "optimizer.reweighted": 1}
    oraq("train", *options, *settings(changes))
    trained = {
        name.split(".")[2]
        for name in load_file(here / "run/checkpoint.safetensors")
        if name.startswith("optimizer.")
    }
    assert trained == {"decoder", "verb_head", "class_shift"}


def test_averaged_weights_follow_the_buffers_too(train, here, monkeypatch):
    from oraq.models.students.qpic import Qpic

    build, encode = Qpic.__init__, Qpic.encode

    def with_a_norm(student, *arguments):
        build(student, *arguments)
        student.norm = torch.nn.BatchNorm1d(1, affine=False, momentum=1)

    def counting(student, images):
        student.norm(torch.tensor([[6.0], [8.0]]))
        return encode(student, images)

    monkeypatch.setattr(Qpic, "__init__", with_a_norm)
    monkeypatch.setattr(Qpic, "encode", counting)
    train("--out", "run", steps=2, **{"optimizer.ema": 0.9})
    saved = load_file(here / "run/model.safetensors")
    assert saved["norm.running_mean"].item() == pytest.approx(7, abs=0.01)
    assert saved["norm.num_batches_tracked"] == 2
