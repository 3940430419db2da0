"""Putting a run's parts together, and saying beforehand what would go wrong."""

import math
import os
import subprocess
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path

import numpy as np
import torch

from oraq.checkpoints.fetch import fetch_model
from oraq.checkpoints.model_file import ModelInfo, read_info, read_tensors
from oraq.config.registry import STUDENTS, TEACHERS
from oraq.config.schema import Config
from oraq.data.dataset import Dataset
from oraq.distillation.teachers import Prior
from oraq.engine.cached import frozen_of, with_widths
from oraq.engine.distributed import World
from oraq.engine.model import TrainingModel
from oraq.engine.request import Request
from oraq.frozen.origin import Frozen
from oraq.models.student import Student
from oraq_data.errors import OraqError
from oraq_data.secrets import redact

CROWDED_SHARE = 0.1  # of the training images, that may have more labels than there are queries
PRESETS = {"neighbors": "doq", "words": "doq", "descriptions": "full", "prior_images": "full"}


def fit_to_dataset(request: Request, dataset: Dataset) -> Request:
    """Change those of the recipe's settings that this dataset cannot meet."""
    config = request.config
    for key, built in built_vectors(config, dataset).items():
        if getattr(config.teacher, key) > built:
            reason = f"the build has at most {built} {key} a class"
            request = request.adapted(f"teacher.{key}", built, reason)
    student = STUDENTS.load(config.student.kind)
    for key, (value, reason) in student.adaptations(config, dataset.manifest.vocabulary).items():
        request = request.adapted(key, value, reason)
    if frozen := frozen_of(config):
        images = len(dataset.images_of("train"))
        if config.batch_size > images:
            request = request.adapted("batch_size", images, f"there are {images} training images")
        request = replace(request, config=with_widths(request.config, frozen))
    return _with_enough_steps(request, len(dataset.images_of("train")))


def _with_enough_steps(request: Request, images: int) -> Request:
    config = request.config
    epochs = math.ceil(config.min_steps / max(1, images // config.batch_size))
    if epochs <= config.epochs or "epochs" in request.chosen:
        return request
    request = request.adapted("epochs", epochs, f"min_steps is {config.min_steps}")
    if "runtime.score_every" in request.chosen:
        return request
    # As many scores as it would have had, since each can take longer than such a short epoch.
    every = math.ceil(config.runtime.score_every * epochs / config.epochs)
    runtime = config.runtime.model_copy(update={"score_every": every})
    return replace(request, config=request.config.model_copy(update={"runtime": runtime}))


def built_vectors(config: Config, dataset: Dataset) -> dict[str, int]:
    """For each of the teacher's settings that counts a prior's vectors, how many were built."""
    read = TEACHERS.load(config.teacher.kind).vectors_read(config.teacher)
    if not config.teacher.enabled:
        return {}
    priors = dataset.priors
    return {key: priors[name].shape[1] for key, name in read.items() if name in priors}


def labels_beyond_queries(request: Request, dataset: Dataset, may_stop: bool) -> int:
    """A query finds one label. Stops if that holds back many images, rather than an odd few."""
    queries, counts = request.config.student.queries, dataset.label_counts("train")
    crowded = counts > queries
    if may_stop and crowded.mean() > CROWDED_SHARE and "student.queries" not in request.chosen:
        enough = int(np.quantile(counts, 0.99, method="higher"))
        raise OraqError(
            f"{crowded.sum():,} of the {len(counts):,} training images have more labels than the "
            f"student's {queries} queries can find. Use --set student.queries={enough}, and a "
            "detect.top_k that is at least as large."
        )
    return int((counts[crowded] - queries).sum())


def check_device(config: Config, device: torch.device) -> None:
    for name in ("cuda_graphs", "cudnn_fusion"):
        if getattr(config.runtime, name) and device.type != "cuda":
            raise OraqError(f"runtime.{name} needs a GPU, and this run has none.")


def priors_used(config: Config, dataset: Dataset) -> dict[str, str]:
    """What made each prior that this run reads. Stops if one of them was not built."""
    manifest = dataset.manifest
    switches: dict[str, str] = {}
    if config.teacher.enabled:
        switches |= TEACHERS.load(config.teacher.kind).priors_read(config.teacher)
    if config.stitch.reads_neighbors and STUDENTS.load(config.student.kind).reads_pixels:
        switches["neighbors"] = "stitch.probability=0"
    if missing := [name for name in switches if name not in manifest.prior_models]:
        options = [f"--prior {name}" for name in missing if name not in PRESETS]
        if presets := [PRESETS[name] for name in missing if name in PRESETS]:
            options.append(f"--priors {max(presets)}")
        alternative = " (or `light`)" if presets else ""
        without = " ".join(f"--set {switches[name]}" for name in missing)
        raise OraqError(
            f"The recipe reads priors that were not built: {', '.join(missing)}. Run "
            f"`oraq-pipeline add {manifest.dataset} ROOT {' '.join(options)}`{alternative}, then "
            f"`dvc repro`; or do without them: {without}"
        )
    return {name: manifest.prior_models[name] for name in switches}


def build_model(config: Config, dataset: Dataset) -> TrainingModel:
    """With random weights, which are the same on every rank."""
    manifest = dataset.manifest
    priors = {
        name: Prior(torch.from_numpy(array), per_image=name in manifest.per_image_priors)
        for name, array in dataset.priors.items()
    }
    torch.manual_seed(config.seed)
    return TrainingModel(config, manifest.vocabulary, priors, dataset.training_counts)


def load_start(student: Student, config: Config) -> bool:
    """Load the weights that a run starts from, and return whether they have seen COCO."""
    if not config.init:
        return student.load_pretrained(config.optimizer)
    path = fetch_model(config.init)
    info = read_info(path)
    student.load_model(read_tensors(path, "model"), info.vocabulary, redact(config.init))
    return info.seen_coco


def model_info(
    request: Request,
    dataset: Dataset,
    frozen: Frozen | None,
    seen_coco: bool,
    prior_models: dict[str, str],
) -> ModelInfo:
    """What is known of a run's model before its first step."""
    config = request.config
    start = frozen.info.detector.source if frozen else config.student.weights
    return ModelInfo(
        student=config.student,
        package=STUDENTS.package(config.student.kind),
        frozen=frozen.info if frozen else None,
        detect=config.detect,
        image_size=config.image_size,
        vocabulary=dataset.manifest.vocabulary,
        recipe=request.recipe.for_model(),
        started_from=redact(config.init or start),
        seen_coco=seen_coco,
        prior_models=prior_models,
        oraq_version=version("oraq"),
        commit=workspace_commit(dataset.path.parent),
        seed=config.seed,
    )


def workspace_commit(folder: Path) -> str | None:
    """With "-dirty" if tracked files have changed. None outside Git, or before a first commit."""
    command = ["git", "describe", "--always", "--dirty", "--abbrev=40", "--exclude=*"]
    try:
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True)
    except (OSError, subprocess.CalledProcessError):
        return None
    return done.stdout.strip()


def idle_gpus(world: World, config: Config) -> str | None:
    used, present = int(os.environ.get("LOCAL_WORLD_SIZE", 1)), torch.cuda.device_count()
    if world.size > config.batch_size:
        return f"A batch of {config.batch_size} leaves some of the {world.size} ranks idle."
    if used < present:
        return f"This run uses {used} of {present} GPUs. For all: torchrun --nproc-per-node gpu"
    return None
