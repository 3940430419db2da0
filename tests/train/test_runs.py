"""A run's folder, resuming it, and what happens when it is stopped."""

import json
import math
import os
import resource
import signal
import sys
import time
from random import Random

import pytest
import torch
from safetensors.torch import load_file

import downloads
from learners import RECIPES
from oraq.config.schema import OptimizerConfig
from oraq.engine.schedule import Schedule
from oraq.engine.trainer import Trainer
from oraq.losses.hoi import HoiCriterion
from oraq.models.student import Phase
from oraq_data.errors import OraqError
from stand_in import build_stand_in
from support import MAIN, TINY, log_of, oraq, run, settings, spawn, tiny, wait_for


@pytest.fixture
def options(manifests, tmp_path):
    def options(out, student="qpic", **changes):
        recipe, task = RECIPES[student]
        return (
            "--shards",
            manifests[task],
            "--recipe",
            recipe,
            "--out",
            tmp_path / out,
            *settings(tiny(recipe, task) | changes),
        )

    return options


def weights(out):
    return load_file(out / "model.safetensors")


def assert_same_run(a, b):
    torch.testing.assert_close(weights(a), weights(b), rtol=0, atol=0)
    assert [(e["step"], e["loss"]) for e in log_of(a)] == [
        (e["step"], e["loss"]) for e in log_of(b)
    ]


def test_what_a_run_leaves(options, tmp_path, curves):
    printed = oraq("train", *options("run", epochs=4))
    out = tmp_path / "run"
    assert "known_object_map" in printed
    assert [entry["epoch"] for entry in log_of(out, "metrics")] == [1, 2, 3, 4]
    assert [entry["lr"] for entry in log_of(out)] == pytest.approx([1e-4] * 18 + [1e-5] * 6)
    assert 0 < log_of(out)[0]["data_wait"] < 1
    metrics = json.loads((out / "metrics.json").read_text())
    assert (metrics["images"], metrics["labels"]) == (7, "test.json (pairs)")
    assert metrics["prior_models"] == {"words": "random", "neighbors": "random"}
    assert metrics["per_class"]
    assert "<html" in (out / "report.html").read_text()
    assert (out / "curves.png").stat().st_size > 10_000
    assert b"student/verb" in next((out / "tensorboard").iterdir()).read_bytes()
    assert not any("teacher" in name for name in weights(out))

    oraq(
        "train", *options("again")[:2], "--recipe", out / "config.yaml", "--out", tmp_path / "again"
    )
    assert_same_run(out, tmp_path / "again")


@pytest.mark.parametrize("student", RECIPES)
def test_resuming_gives_the_same_bits(options, tmp_path, student):
    changes = {"epochs": 2, "optimizer.reweighted": 0.5 * (student == "cdn")}
    oraq("train", *options("whole", student, **changes))
    for steps in (2, 6, 8, None):
        oraq(
            "train",
            *options(
                "pieces", student, steps=steps, **changes, **{"runtime.workers": int(steps == 8)}
            ),
        )
    assert_same_run(tmp_path / "whole", tmp_path / "pieces")
    assert [entry["resumed_from"] for entry in log_of(tmp_path / "pieces", "resumed_from")] == [
        2,
        6,
        8,
    ]


def test_cdns_last_phase_trains_only_decoders_and_heads_with_class_weights(options, tmp_path):
    changes = {"epochs": 2, "optimizer.reweighted": 0.5}
    oraq("train", *options("run", "cdn", steps=6, **changes))
    before = weights(tmp_path / "run")
    oraq("train", *options("run", "cdn", **changes))
    moved = {
        name.split(".")[0]
        for name, after in weights(tmp_path / "run").items()
        if not torch.equal(after, before[name])
    }
    assert moved == {
        "decoder",
        "interaction_decoder",
        "object_head",
        "verb_head",
        "human_box_head",
        "object_box_head",
    }
    oraq("train", *options("plain", "cdn", epochs=2))
    plain, weighted = (log_of(tmp_path / out)[6] for out in ("plain", "run"))
    assert weighted["student.human_l1"] == plain["student.human_l1"]
    assert weighted["student.object_class"] != plain["student.object_class"]
    assert weighted["student.verb"] != plain["student.verb"]


def test_kills_at_random_moments_change_nothing(options, tmp_path):
    changes, out, rng = (
        {"epochs": 20, "runtime.checkpoint_seconds": 0.1},
        tmp_path / "killed",
        Random(0),
    )
    oraq("train", *options("whole", **changes))
    for number in (signal.SIGKILL, signal.SIGTERM, signal.SIGKILL):
        reached = len(log_of(out))
        job = spawn(sys.executable, MAIN, *options("killed", **changes, **{"runtime.workers": 1}))
        wait_for(lambda: len(log_of(out)) > reached + 8)  # noqa: B023
        time.sleep(rng.uniform(0, 0.3))
        os.killpg(job.pid, number)
        assert job.wait(60) == (-number if number == signal.SIGKILL else 128 + number)
        if number == signal.SIGTERM:
            stopped_at = len(log_of(out))
    oraq("train", *options("killed", **changes))
    assert_same_run(tmp_path / "whole", out)
    assert stopped_at in [entry["resumed_from"] for entry in log_of(out, "resumed_from")]
    assert not list(out.glob(".*partial"))


def test_another_run_in_the_same_folder_is_refused(options, tmp_path):
    oraq("train", *options("run", steps=1))
    before = {path: path.read_bytes() for path in (tmp_path / "run").glob("*.*")}
    with pytest.raises(OraqError, match="seed was 42 and is now 1"):
        oraq("train", *options("run", steps=2, seed=1))
    assert before == {path: path.read_bytes() for path in before}
    oraq("train", *options("run", steps=2, epochs=3), "--micro-batch", 1)
    assert len(log_of(tmp_path / "run")) == 2


def test_a_full_disk_leaves_the_last_checkpoint_whole(options, tmp_path):
    oraq("train", *options("run", steps=1))
    before = (checkpoint := tmp_path / "run/checkpoint.safetensors").read_bytes()

    def shrink_the_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (len(before) // 2,) * 2)

    output = run(
        sys.executable, MAIN, *options("run", steps=2), fails=True, preexec_fn=shrink_the_disk
    )
    assert "The last checkpoint is whole" in output
    assert checkpoint.read_bytes() == before
    assert not list(checkpoint.parent.glob(".*partial"))


@pytest.mark.parametrize("what", ["loss student.verb", "gradient"])
def test_what_is_not_finite_never_reaches_the_weights(options, monkeypatch, what):
    terms, step, states = HoiCriterion.branch_losses, Trainer.step, []

    def poisoned(*arguments, **keywords):
        found = terms(*arguments, **keywords)
        if len(states) == 2:
            zero = found["verb"] - found["verb"].detach()
            found["verb"] = zero.sqrt() if what == "gradient" else found["verb"] + torch.nan
        return found

    def recorded(trainer, *arguments):
        report = step(trainer, *arguments)
        states.append({name: tensor.clone() for name, tensor in trainer.state().items()})
        return report

    monkeypatch.setattr(HoiCriterion, "branch_losses", poisoned)
    monkeypatch.setattr(Trainer, "step", recorded)
    with pytest.raises(
        OraqError, match=rf"At step 3, the {what} is not finite.*train_\d+\.jpg, train_"
    ):
        oraq("train", *options("run"))
    torch.testing.assert_close(states[2], states[1], rtol=0, atol=0)


def test_the_update_is_clipped_adamw(options, monkeypatch):
    accumulate, shadows = Trainer.accumulate, []

    def beside_plain_adamw(trainer, *arguments):
        accumulate(trainer, *arguments)
        ours = trainer.gradients.parameters
        if not shadows:
            copies = {name: parameter.detach().clone() for name, parameter in ours.items()}
            groups = [
                {"params": [p], "lr": 1e-5 if "backbone" in n else 1e-4} for n, p in copies.items()
            ]
            shadows.extend([ours, copies, torch.optim.AdamW(groups, weight_decay=1e-4)])
        for name, copy in shadows[1].items():
            copy.grad = ours[name].grad.clone()
        torch.nn.utils.clip_grad_norm_(shadows[1].values(), 0.1)
        shadows[2].step()

    monkeypatch.setattr(Trainer, "accumulate", beside_plain_adamw)
    oraq("train", *options("run", steps=4))
    torch.testing.assert_close(shadows[0], shadows[1], rtol=0, atol=1e-6)


def test_the_ema_is_the_average_that_its_decay_gives(options, tmp_path, monkeypatch):
    monkeypatch.setattr("oraq.engine.ema.WARMUP", 2)
    expected = None
    for steps in range(4):
        oraq("train", *options("run", steps=steps, **{"optimizer.ema": 0.8}))
        current = load_file(tmp_path / "run/checkpoint.safetensors")["student.queries"]
        decay = 0.8 * (1 - math.exp(-steps / 2))
        expected = decay * expected + (1 - decay) * current if steps else current
    torch.testing.assert_close(weights(tmp_path / "run")["queries"], expected, atol=1e-6, rtol=0)
    assert (expected - current).abs().max() > 1e-5


@pytest.mark.parametrize(("epochs", "dropped_from"), [(80, 60), (12, 9), (1, 1)])
def test_the_drop_moves_with_the_epochs(epochs, dropped_from):
    schedule = Schedule(OptimizerConfig(lr=1), epochs, 5, [Phase(0)])
    factors = [schedule.lr(5 * epoch + 4) for epoch in range(epochs)]
    assert factors == [1] * dropped_from + [0.1] * (epochs - dropped_from)


def test_bf16_follows_float32s_loss_curve(options, tmp_path):
    for precision in ("fp32", "bf16"):
        oraq(
            "train",
            *options(precision, precision=precision, steps=30, **{"runtime.score_every": 99}),
        )
    exact, rounded = (
        [entry["loss"] for entry in log_of(tmp_path / out)] for out in ("fp32", "bf16")
    )
    assert rounded != exact
    assert rounded == pytest.approx(exact, rel=0.05)


def test_vcoco_results_record_that_cocos_weights_saw_the_test_images(tmp_path, capfd):
    downloads.vcoco(tmp_path / "vcoco")
    manifest = build_stand_in(tmp_path, "vcoco", tmp_path / "vcoco")
    for out, changes in (("coco", {"image_size": 64, "batch_size": 2}), ("clean", TINY)):
        oraq(
            "train", "--shards", manifest, "--out", tmp_path / out, "--steps", 1, *settings(changes)
        )
        assert ("holds V-COCO's test images" in capfd.readouterr().err) == (out == "coco")
        evaluated = oraq(
            "evaluate", tmp_path / out / "model.safetensors", "--shards", manifest, "--json"
        )
        capfd.readouterr()
        for text in ((tmp_path / out / "metrics.json").read_text(), evaluated):
            assert json.loads(text)["pretraining_saw_test_images"] == (out == "coco")
