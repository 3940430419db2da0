"""Several ranks, and several nodes, under the real torchrun."""

import json
import subprocess
import sys

import psutil
import pytest
import torch
from safetensors.torch import load_file

import downloads
from learners import RECIPES, Trial
from oraq.checkpoints.model_file import read_info
from oraq.data.collate import Collator
from oraq.data.sampler import Sampler
from stand_in import build_stand_in
from support import (
    TINY,
    free_port,
    log_of,
    oraq,
    run,
    settings,
    spawn,
    torchrun,
    wait_for,
    write_json,
)

EXACT = TINY | {"student.dropout": 0}


def on_loopback(ranks):
    return "--nproc-per-node", ranks, "--master-addr", "127.0.0.1", "--master-port", free_port()


def gradients(out):
    """After one step, Adam's first moment is a tenth of the gradient."""
    state = load_file(out / "checkpoint.safetensors")
    return (
        torch.cat([state[name].flatten() for name in sorted(state) if name.endswith("exp_avg")])
        * 10
    )


def test_two_ranks_make_the_update_of_one_even_when_one_has_no_pairs(tmp_path):
    downloads.hoia(root := tmp_path / "hoia")
    records = [downloads.pair_record(f"trainval_{n}.png", verb=2) for n in range(2)]
    records[1]["hoi_annotation"] = []
    write_json(root / "annotations/train_2019.json", records)
    changes = EXACT | {"batch_size": 2, "optimizer.clip": 1e9, "augment.crop_probability": 0}
    options = "--shards", build_stand_in(tmp_path, "hoia", root), "--steps", 1, *settings(changes)
    run(*torchrun(on_loopback(2), *options, "--out", tmp_path / "two"))
    for micro_batch in (1, 2):
        oraq(
            "train",
            *options,
            "--micro-batch",
            micro_batch,
            "--out",
            one := tmp_path / str(micro_batch),
        )
        alone, shared = (
            {k: v for k, v in log_of(out)[0].items() if "." in k} for out in (one, tmp_path / "two")
        )
        assert shared == pytest.approx(alone, rel=1e-4)
        assert (gradients(tmp_path / "two") - gradients(one)).norm() < 1e-4 * gradients(one).norm()


@pytest.mark.parametrize("student", RECIPES)
def test_micro_batches_add_up_to_the_batch(manifests, student):
    without_noise = {"student.denoising_queries": 0} if student == "dino" else {}
    trial, sums = Trial(manifests, student, without_noise), []
    sampler = Sampler(trial.dataset, trial.config)
    for micro_batch in (4, 1):
        trial.gradients.zero()
        trial.totals, batches = Collator(sampler, micro_batch=micro_batch)[0]
        for trial.batch in batches:
            trial.backward()
        sums.append(torch.cat([trial.gradients.flat, trial.gradients.loss_sums]))
    assert (sums[0] - sums[1]).norm() < 1e-4 * sums[0].norm()


@pytest.mark.parametrize(
    ("task", "ranks", "workers", "batch"), [("hoi", 3, 1, 2), ("active", 2, 3, 4)]
)
def test_resuming_on_other_ranks_gives_the_same_losses_and_score(
    manifests, tmp_path, task, ranks, workers, batch
):
    options = (
        "--shards",
        manifests[task],
        *settings(EXACT | {"batch_size": batch, "runtime.score_every": 1}),
    )
    oraq("train", *options, "--steps", 14, "--out", alone := tmp_path / "alone")
    oraq("train", *options, "--steps", 10, "--out", out := tmp_path / "shared")
    run(
        *torchrun(
            on_loopback(ranks),
            *options,
            "--steps",
            14,
            "--out",
            out,
            "--set",
            f"runtime.workers={workers}",
        )
    )
    assert [e["loss"] for e in log_of(out)] == pytest.approx(
        [e["loss"] for e in log_of(alone)], rel=1e-3
    )

    found = tmp_path / "found.jsonl"
    by_one = json.loads(
        oraq(
            "evaluate",
            out / "model.safetensors",
            *options[:2],
            "--precision",
            "fp32",
            "--json",
            "--detections",
            found,
        )
    )
    metrics = json.loads((out / "metrics.json").read_text())
    assert (metrics["step"], metrics["per_class"]) == (14, by_one["per_class"])
    assert all(by_one[key] == metrics[key] for key in by_one.keys() & metrics.keys())
    images = [json.loads(line)["image"] for line in found.read_text().splitlines()]
    assert [images.count(f"test_{n:05d}.jpg") for n in range(7)] == [len(images) // 7] * 7


def test_two_nodes_fail_together_and_stop_early_together(tmp_path):
    card = {"drawn": {"train": 24, "test": 3}, "holdout": {"val": 0.1}}
    manifest = build_stand_in(tmp_path, "demo", tmp_path / "drawn", **card)

    def nodes(patience):
        changes = {"epochs": 9999, "patience": patience, "runtime.checkpoint_seconds": 0}
        options = (
            "--shards",
            manifest,
            *settings(TINY | changes),
        )
        cluster = "--nnodes", 2, *on_loopback(1)
        # A folder each: the nodes share no disk.
        commands = [
            torchrun([*cluster, "--node-rank", n], *options, "--out", tmp_path / str(n))
            for n in (0, 1)
        ]
        return [spawn(*command, stderr=subprocess.PIPE, text=True) for command in commands]

    first, second = nodes(None)
    wait_for(lambda: len(log_of(tmp_path / "0")) > 3)
    for process in [*psutil.Process(second.pid).children(recursive=True), second]:
        process.kill()
    second.communicate()
    assert "Another rank has stopped" in first.communicate(timeout=120)[1]
    assert first.returncode != 0

    for node in nodes(1):
        print(node.communicate(timeout=120)[1], file=sys.stderr)
        assert node.returncode == 0
    metrics = json.loads((tmp_path / "0/metrics.json").read_text())
    assert metrics["stopped_early"]
    assert read_info(tmp_path / "0/best.safetensors").epoch == metrics["best"]["epoch"]
    assert not (tmp_path / "1").exists()
    steps = metrics["step"]
    assert [entry["step"] for entry in log_of(tmp_path / "0")] == list(range(1, steps + 1))
    assert log_of(tmp_path / "0", "resumed_from")
