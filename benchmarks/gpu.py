"""Check and time the GPU path, without downloads: gpu.py [--hico ROOT]"""

import argparse
import re
import sys
import tempfile
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import torch
from torch.profiler import ProfilerActivity, profile

from oraq.engine.trainer import Trainer
from stand_in import build_stand_in, invent_hico
from steps import Bench

EXACT = {"student.dropout": 0, "batch_size": 4, "image_size": 384}
GRAPHS = {"runtime.cuda_graphs": True}
FUSED = {**GRAPHS, "runtime.cudnn_fusion": True}
COMPILED = {**GRAPHS, "runtime.compile": True}
RESIZED = {**FUSED, "runtime.device_resize": True}
LOSS_TOLERANCE, GRADIENT_TOLERANCE = 0.05, 0.5
STUDENTS = ("doq", "doq-cdn", "doq-hotr", "kad-detr", "kad")


class Outcome(NamedTuple):
    losses: torch.Tensor
    gradients: dict[str, torch.Tensor]  # by module


def outcome(manifest: Path, recipe: str, changes: dict[str, Any]) -> Outcome:
    """Of three batches, twice over: the second time, a graph replays with other inputs between."""
    without_noise = {"student.denoising_queries": 0} if recipe == "kad" else {}
    bench = Bench(manifest, {**EXACT, **without_noise, "runtime.workers": 0, **changes}, recipe)
    found, losses = bench.trainer.gradients, []
    with bench.fed([0, 1, 2] * 2) as steps:
        for step in steps:
            bench.trainer.accumulate(*step)
            losses.append(found.loss_sums.sum().item())
        by_module = defaultdict(list)
        for name, parameter in found.parameters.items():
            by_module[".".join(name.split(".")[:2])].append(parameter.grad.flatten().cpu())
    return Outcome(torch.tensor(losses), {k: torch.cat(v) for k, v in by_module.items()})


def check(title: str, run: Callable[[], Outcome], expected: Outcome) -> bool:
    try:
        found = run()
    except Exception as error:  # one variant's failure must not end the others
        print(f"FAIL: {title}: {error!r}")
        return False
    loss_gap = ((found.losses - expected.losses).abs() / expected.losses).max().item()
    gaps = {
        name: ((found.gradients[name] - gradient).norm() / gradient.norm()).nan_to_num(9).item()
        for name, gradient in expected.gradients.items()
        if gradient.any()
    }
    worst = max(gaps, key=gaps.__getitem__)
    passed = loss_gap < LOSS_TOLERANCE and gaps[worst] < GRADIENT_TOLERANCE
    print(
        f"{'ok' if passed else 'FAIL'}: {title}: losses differ by {loss_gap:.2%}, "
        f"and the gradient of {worst} by {gaps[worst]:.0%}"
    )
    return passed


def check_all(hico: Path, active: Path, with_compile: bool) -> bool:
    passed = True
    for recipe in STUDENTS:
        manifest = active if recipe.startswith("kad") else hico
        exact = outcome(manifest, recipe, {"precision": "fp32"})
        variants = {"bf16": {}, "bf16, graphs and cuDNN's fusion": FUSED}
        if recipe == "doq":
            variants["the same, resized on the GPU"] = RESIZED
        if with_compile and recipe == "doq":
            variants["bf16, graphs and compiled"] = COMPILED
        for title, changes in variants.items():
            passed &= check(
                f"{recipe}, {title}", partial(outcome, manifest, recipe, changes), exact
            )
    return passed


def show_profile(bench: Bench, count: int = 5) -> None:
    trainer: Trainer = bench.trainer
    with bench.fed(list(range(count))) as steps:
        ready = list(steps)
        with profile(activities=[ProfilerActivity.CUDA]) as recorded:
            for step in ready:
                trainer.step(*step)
            torch.cuda.synchronize()
    events = sorted(recorded.key_averages(), key=lambda event: -event.self_device_time_total)
    waits = sum(event.count for event in events if "Synchronize" in event.key) - 1
    busy = sum(event.self_device_time_total for event in events) / count / 1000
    print(
        f"A step keeps the GPU busy for {busy:.1f} ms, and waits for it {waits / count:.1f} times."
    )
    for event in events[:30]:
        name = re.sub(r"void |at::native::|\(anonymous namespace\)::", "", event.key)[:130]
        took = event.self_device_time_total / count / 1000
        print(f"{took:6.2f} ms {event.count // count:5d}× {name}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hico", type=Path, help="a HICO-DET folder, in place of invented images")
    parser.add_argument("--steps", type=int, default=64)
    parser.add_argument("--skip", nargs="*", default=[], choices=["checks", "compile", "baselines"])
    given = parser.parse_args()
    if not torch.cuda.is_available():
        sys.exit("There is no GPU here.")
    sys.stdout.reconfigure(line_buffering=True)  # type: ignore[union-attr]
    print(torch.cuda.get_device_name(), "with torch", torch.__version__)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        hico = build_stand_in(folder, "hico", given.hico or invent_hico(folder / "hico", 2048))
        active = build_stand_in(
            folder, "demo-active", folder / "active", drawn={"train": 32, "test": 4}
        )
        passed = "checks" in given.skip or check_all(hico, active, "compile" not in given.skip)
        variants = {
            "graphs and cuDNN's fusion": (FUSED, given.steps),
            "the same, resized on the GPU": (RESIZED, given.steps),
            "default": ({}, given.steps // 2),
        }
        if "compile" not in given.skip:
            variants["graphs and compiled"] = COMPILED, given.steps
        if "baselines" not in given.skip:
            variants["the first, without the teacher"] = (
                {**FUSED, "teacher.enabled": False},
                given.steps,
            )
            variants["float32"] = {"precision": "fp32"}, given.steps // 8
        for title, (changes, steps) in variants.items():
            torch.cuda.empty_cache()
            torch.cuda.reset_peak_memory_stats()
            bench = Bench(hico, changes)
            print(f"{title}:", ", ".join(f"{k} {v:.4g}" for k, v in bench.measure(steps).items()))
            if changes is FUSED:
                show_profile(bench)
            del bench
    sys.exit(not passed)


if __name__ == "__main__":
    main()
