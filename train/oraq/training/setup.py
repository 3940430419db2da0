"""Putting a run's parts together, and saying beforehand what would go wrong."""

import os

import numpy as np
import torch

from oraq.config import Config
from oraq.hardware import uses_bf16
from oraq.models.backbones import Block
from oraq.models.coco import in_coco
from oraq.models.colours import Colours
from oraq.models.teacher import priors_read
from oraq.models.transformer import EncoderLayer
from oraq.request import Request
from oraq.stream.dataset import Dataset
from oraq.training.learner import Learner
from oraq.training.ranks import Ranks
from oraq_data.errors import OraqError

CROWDED_SHARE = 0.1
SWITCHES = {
    "neighbors": ("doq", "stitch.probability=0"),
    "words": ("doq", "teacher.words=zero"),
    "descriptions": ("full", "teacher.descriptions=0"),
    "prior_images": ("full", "teacher.images=0"),
}


def fit_to_dataset(request: Request, dataset: Dataset) -> Request:
    """Change those of the recipe's settings that this dataset cannot meet."""
    config, vocabulary = request.config, dataset.manifest.vocabulary
    for name, built in built_vectors(dataset).items():
        if config.teacher.enabled and getattr(config.teacher, name) > built:
            reason = f"the build has at most {built} {name} a class"
            request = request.adapted(f"teacher.{name}", built, reason)
    strangers = vocabulary.objects - in_coco(vocabulary).keys()
    is_frozen = config.student.kind == "hotr" and config.student.freeze_detector
    if is_frozen and strangers and not config.init:
        reason = f"COCO's DETR knows no {min(strangers)}"
        request = request.adapted("student.freeze_detector", False, reason)
    return request


def built_vectors(dataset: Dataset) -> dict[str, int]:
    """How many of each class's descriptions and images there are, where those were built."""
    priors = {"descriptions": dataset.priors.descriptions, "images": dataset.priors.prior_images}
    return {name: vectors.shape[1] for name, vectors in priors.items() if vectors is not None}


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
