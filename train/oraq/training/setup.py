"""Putting a run's parts together, and saying beforehand what would go wrong."""

import os

import torch

from oraq.config import Config
from oraq.hardware import uses_bf16
from oraq.models.backbones import Block
from oraq.models.colours import Colours
from oraq.models.teacher import priors_read
from oraq.models.transformer import EncoderLayer
from oraq.stream.dataset import Dataset
from oraq.training.learner import Learner
from oraq.training.ranks import Ranks
from oraq_data.errors import OraqError

SWITCHES = {
    "neighbors": ("doq", "stitch.probability=0"),
    "words": ("doq", "teacher.words=zero"),
    "descriptions": ("full", "teacher.descriptions=0"),
    "prior_images": ("full", "teacher.images=0"),
}


def priors_used(config: Config, dataset: Dataset) -> dict[str, str]:
    """What made each prior that this run reads. Stops if one of them was not built."""
    manifest, stitch = dataset.manifest, config.stitch
    names = priors_read(config.teacher, manifest.vocabulary)
    names += ["neighbors"] * bool(stitch.probability and stitch.context and stitch.diversity)
    if missing := [name for name in names if name not in manifest.prior_models]:
        preset = max(SWITCHES[name][0] for name in missing)
        switches = " ".join(f"--set {SWITCHES[name][1]}" for name in missing)
        raise OraqError(
            f"The recipe reads priors that were not built: {', '.join(missing)}. Run "
            f"`oraq-pipeline add {manifest.dataset} ROOT --priors {preset}` (or `light`), then "
            f"`dvc repro`; or do without them: {switches}"
        )
    return {name: manifest.prior_models[name] for name in names}


def build_learner(config: Config, dataset: Dataset, device: torch.device) -> Learner:
    """With random weights, which are the same on every rank."""
    torch.manual_seed(config.seed)
    bf16 = uses_bf16(config.precision if config.fast_path else "fp32", device)
    return Learner(config, dataset.manifest.vocabulary, dataset.priors, bf16)


def compile_layers(learner: Learner, backend: str = "inductor") -> None:
    """Layer by layer, so that like layers share one compilation, for images of any size."""
    torch._dynamo.config.recompile_limit = 64
    for module in learner.student.modules():
        if isinstance(module, Colours | Block | EncoderLayer):
            module.compile(dynamic=True, backend=backend)


def idle_gpus(ranks: Ranks, config: Config) -> str | None:
    used, present = int(os.environ.get("LOCAL_WORLD_SIZE", 1)), torch.cuda.device_count()
    if ranks.count > config.batch_size:
        return f"A batch of {config.batch_size} leaves some of the {ranks.count} ranks idle."
    if used < present:
        return f"This run uses {used} of {present} GPUs. For all: torchrun --nproc-per-node gpu"
    return None
