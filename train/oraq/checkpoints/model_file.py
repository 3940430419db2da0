"""A model is one safetensors file: the student alone, with its settings and class names inside."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import safetensors.torch
import torch
from pydantic import SerializeAsAny
from safetensors import SafetensorError, safe_open
from torch import Tensor

from oraq.checkpoints.migrations import migrate_header, migrate_tensors
from oraq.config.migrations import FORMAT_VERSION
from oraq.config.parse import parse_student
from oraq.config.schema import DetectConfig, Recipe, StudentConfig
from oraq.frozen.extractor import Extractor
from oraq.frozen.info import FROZEN, FrozenInfo
from oraq.frozen.live import LiveStudent
from oraq.frozen.origin import Frozen
from oraq.models.pretrained import Weights, load_exactly
from oraq.models.student import Student, build_student
from oraq_data.errors import OraqError
from oraq_data.files import check_version, write_file
from oraq_data.secrets import redact
from oraq_data.settings import Settings
from oraq_data.vocabulary import Vocabulary

CHECKPOINT = "checkpoint.safetensors"


class ModelInfo(Settings):
    student: SerializeAsAny[StudentConfig]
    package: str | None = None  # the plug-in that the student comes from
    frozen: FrozenInfo | None = None  # the models under a student that reads their features
    detect: DetectConfig
    image_size: int
    vocabulary: Vocabulary
    recipe: Recipe | None = None
    started_from: str | None = None
    seen_coco: bool = False  # whether the weights that it started from were trained on COCO
    prior_models: dict[str, str] = {}  # of the priors that it was trained with
    oraq_version: str | None = None
    commit: str | None = None  # the workspace's
    seed: int | None = None
    epoch: float | None = None  # of training, after which these weights were taken
    threshold: float | None = None  # the score from which detections gave the best F1
    threshold_split: str | None = None  # the split, or the splits, on which it was chosen
    scores: dict[str, dict[str, float]] = {}  # of these weights, by split and then by metric


def pack(tensors: Mapping[str, Tensor], kind: str, header: Mapping[str, Any]) -> bytes:
    text = json.dumps({"format_version": FORMAT_VERSION, "kind": kind, **redact(dict(header))})
    plain = {name: tensor.detach().cpu().contiguous() for name, tensor in tensors.items()}
    return safetensors.torch.save(plain, metadata={"oraq": text})


def read_header(path: Path, kind: str) -> dict[str, Any]:
    header, version = _stored_header(path, kind)
    return migrate_header(header, kind, version)


def read_tensors(path: Path, kind: str) -> Weights:
    """Without those of any frozen models, which `oraq.frozen.origin` reads."""
    _, version = _stored_header(path, kind)
    with safe_open(path, "pt") as file:
        names = [name for name in file.offset_keys() if not name.startswith(FROZEN)]
        return migrate_tensors({name: file.get_tensor(name) for name in names}, version)


def _stored_header(path: Path, kind: str) -> tuple[dict[str, Any], int]:
    if not path.is_file():
        raise OraqError(
            f"There is no {kind} at {path}. Training writes model.safetensors into --out."
        )
    try:
        with safe_open(path, "pt") as file:
            header: dict[str, Any] = json.loads(file.metadata()["oraq"])
        version, stored_kind = header.pop("format_version"), header.pop("kind")
    except (SafetensorError, KeyError, TypeError, ValueError, RecursionError):
        raise OraqError(
            f"{path} is not an Oraq {kind}, or is cut off. A released QPIC, DOQ or CDN checkpoint "
            "needs `oraq convert` first."
        ) from None
    check_version(path, version, FORMAT_VERSION)
    if stored_kind != kind:
        raise OraqError(f"{path} is a {stored_kind}, not a {kind}.")
    return header, version


def save_model(path: Path, weights: Weights, info: ModelInfo) -> None:
    write_file(path, pack(weights, "model", info.model_dump()))


def read_info(path: Path) -> ModelInfo:
    header = read_header(path, "model")
    student = parse_student(header["student"], str(path), header.get("package"))
    return ModelInfo.checked({**header, "student": student}, str(path))


def load_model(path: Path) -> tuple[Student, ModelInfo]:
    """A student that takes pictures, with its frozen models if it has any."""
    info = read_info(path)
    student = student_with(read_tensors(path, "model"), info, str(path))
    if info.frozen:
        student = LiveStudent(student, Extractor(info.frozen, Frozen(info.frozen, path).weights()))
    return student, info


def student_with(weights: Weights, info: ModelInfo, source: str) -> Student:
    # Building a student draws random weights, which must not move the caller's generator.
    with torch.random.fork_rng(devices=[]):
        student = build_student(info.student, info.vocabulary)
    load_exactly(student, weights, source)
    return student
