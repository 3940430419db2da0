"""One trial, in a process of its own, so that a crash or a hang ends nothing else.

`python -m oraq.check.trial JOB` does what the JSON file says, and writes its result beside it.
"""

import json
import os
import sys
import time
from collections import defaultdict
from pathlib import Path
from typing import Any, Literal

import safetensors.torch
import torch
import yaml

from oraq.accelerate.process import tune_process
from oraq.check import speed_ups
from oraq.check.compare import LOSS
from oraq.checkpoints.model_file import ModelInfo, save_model
from oraq.config.migrations import FORMAT_VERSION
from oraq.config.parse import parse_config
from oraq.config.schema import Config
from oraq.data.dataset import Dataset
from oraq.data.sampler import Sampler
from oraq.engine.api import train
from oraq.engine.distributed import World
from oraq.engine.logging import read_log
from oraq.engine.model import TrainingModel
from oraq.engine.prefetch import prefetching
from oraq.engine.schedule import Schedule
from oraq.engine.setup import build_model
from oraq.engine.trainer import Trainer
from oraq.hardware import default_device
from oraq.models.pretrained import Weights
from oraq_data.errors import OraqError, plain_errors
from oraq_data.settings import Settings, overlay

BATCHES = [0, 1]
TIMED_STEPS, TIMED_SECONDS = 40, 5  # whichever ends first


class Job(Settings):
    kind: Literal["steps", "resume", "ranks"]
    manifest: str
    config: dict[str, Any]
    speed_ups: list[str]


def random_model(config: Config, dataset: Dataset) -> TrainingModel:
    """The same weights in every process. None is zero, which would hide what lies behind it."""
    model = build_model(config, dataset)
    model.student.backbone.start_from_scratch()
    for parameter in model.parameters():
        if not parameter.any():
            torch.nn.init.normal_(parameter, std=0.02)
    return model


def take_steps(job: Job, config: Config, out: Path) -> dict[str, float]:
    """Save the losses and each module's gradient, and return the speed."""
    dataset, world = Dataset(Path(job.manifest), config.runtime), World(default_device())
    model = random_model(config, dataset)
    sampler = Sampler(dataset, config, model.student.backbone.strides[-1])
    phases = model.student.phases(config.optimizer, config.epochs)
    schedule = Schedule(config.optimizer, config.epochs, sampler.steps_per_epoch, phases)
    trainer = Trainer(model, schedule, world, speed_ups.tricks(job.speed_ups, world.device))

    # On a GPU, twice over: the second time, a graph replays with other inputs between.
    compared = BATCHES * (2 if world.device.type == "cuda" else 1)
    timed = (BATCHES * TIMED_STEPS)[: TIMED_STEPS + 1]
    with prefetching(sampler, compared + timed, world, model.student.memory_factor) as steps:
        batches = [next(steps) for _ in compared]
        results = _losses_and_gradients(trainer, list(zip(compared, batches, strict=True)))
        if not job.speed_ups:
            # How far a rounding of the weights moves each gradient, as bf16 may move it too.
            for parameter in model.parameters():
                parameter.data.copy_(parameter.bfloat16())
            rounded = _losses_and_gradients(trainer, list(zip(compared, batches, strict=True)))
            safetensors.torch.save_file(rounded, out.with_suffix(".rounded"))
        safetensors.torch.save_file(results, out.with_suffix(".tensors"))

        trainer.step(timed[0], next(steps)).read()
        began, count = time.perf_counter(), 0
        for number, step in zip(timed[1:], steps, strict=True):
            report, count = trainer.step(number, step), count + 1
            if time.perf_counter() - began > TIMED_SECONDS:
                break
        report.read()
        seconds = (time.perf_counter() - began) / count
    return {"images_per_second": config.batch_size / seconds}


def _losses_and_gradients(trainer: Trainer, steps: list[tuple[int, Any]]) -> Weights:
    """Each step's loss, and the last one's gradient by module."""
    losses = []
    for number, step in steps:
        trainer.accumulate(number, step)
        losses.append(trainer.gradients.loss_sums.sum().cpu())
    by_module = defaultdict(list)
    for name, parameter in trainer.gradients.parameters.items():
        assert parameter.grad is not None
        depth = 4 if name.startswith("student.backbone.") else 2
        by_module[".".join(name.split(".")[:depth])].append(parameter.grad.flatten().cpu())
    return {LOSS: torch.stack(losses)} | {k: torch.cat(parts) for k, parts in by_module.items()}


def write_start(job: Job, config: Config, folder: Path) -> Path:
    """A recipe that starts from random weights in a file, so that nothing is downloaded."""
    dataset = Dataset(Path(job.manifest))
    student = random_model(config, dataset).student
    vocabulary, model = dataset.manifest.vocabulary, folder / "start.safetensors"
    info = ModelInfo(
        student=config.student, detect=config.detect, image_size=64, vocabulary=vocabulary
    )
    save_model(model, student.state_dict(), info)
    settings = {"format_version": FORMAT_VERSION, **config.model_dump(), "init": str(model)}
    settings["runtime"]["cudnn_fusion"] = "fusion" in job.speed_ups and torch.cuda.is_available()
    (folder / "recipe.yaml").write_text(yaml.safe_dump(settings))
    return folder / "recipe.yaml"


def resume(job: Job, config: Config, out: Path) -> dict[str, float]:
    """Train, score and save; then the same in two parts, which must give the same losses."""
    recipe = write_start(job, config, out.parent)
    for name, steps in (("whole", 3), ("parts", 1), ("parts", 3)):
        train(job.manifest, recipe, out.with_name(name), {"steps": steps})
    _compare_runs(out.with_name("parts"), out.with_name("whole"), "resuming")
    return {}


def ranks(job: Job, out: Path) -> dict[str, float]:
    """Under torchrun, after `resume`: its steps again, shared among the ranks."""
    result = train(job.manifest, out.with_name("recipe.yaml"), out.with_name("ranks"), {"steps": 3})
    if result.metrics:
        _compare_runs(result.folder, out.with_name("whole"), "sharing the batch")
    return {}


def _compare_runs(run: Path, expected: Path, what: str) -> None:
    ours, theirs = (
        torch.tensor([entry["loss"] for entry in read_log(folder) if "loss" in entry])
        for folder in (run, expected)
    )
    if not torch.allclose(ours, theirs, rtol=0.05):
        raise OraqError(f"{what} changed the losses from {theirs.tolist()} to {ours.tolist()}")


def main(path: Path) -> None:
    job = Job.model_validate_json(path.read_text())
    data_root = {"runtime.data_root": os.environ["ORAQ_CHECK_DATA_ROOT"] or None}
    config = parse_config(overlay(job.config, data_root), (), str(path))
    config = speed_ups.applied(job.speed_ups, config)
    out = path.with_suffix(".result")
    if job.kind == "ranks":
        result = ranks(job, out)
    else:
        result = (take_steps if job.kind == "steps" else resume)(job, config, out)
    out.write_text(json.dumps(result))


if __name__ == "__main__":
    tune_process()
    with plain_errors():
        main(Path(sys.argv[1]))
