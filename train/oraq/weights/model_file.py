"""A model is one safetensors file: the student alone, with its settings and label names inside."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import safetensors.torch
import torch
from safetensors import SafetensorError, safe_open
from torch import Tensor, nn

from oraq.config import DetectConfig, Recipe, StudentConfig
from oraq.models import build_student
from oraq.models.student import Student
from oraq.weights.migrations import migrate_header
from oraq_data.errors import OraqError
from oraq_data.files import check_version, write_file
from oraq_data.secrets import redact
from oraq_data.settings import Settings
from oraq_data.vocabulary import Vocabulary

FORMAT_VERSION = 2

Weights = dict[str, Tensor]


class ModelInfo(Settings):
    student: StudentConfig
    detect: DetectConfig
    image_size: int
    vocabulary: Vocabulary
    recipe: Recipe | None = None
    started_from: str | None = None
    seen_coco: bool = False  # whether the weights that it started from were trained on COCO
    prior_models: dict[str, str] = {}  # of the priors that it was trained with


def pack(tensors: Mapping[str, Tensor], kind: str, header: Mapping[str, Any]) -> bytes:
    text = json.dumps({"format_version": FORMAT_VERSION, "kind": kind, **redact(dict(header))})
    plain = {name: tensor.detach().cpu().contiguous() for name, tensor in tensors.items()}
    return safetensors.torch.save(plain, metadata={"oraq": text})


def read_header(path: Path, kind: str) -> dict[str, Any]:
    if not path.is_file():
        raise OraqError(
            f"There is no {kind} at {path}. Training writes model.safetensors into --out."
        )
    try:
        with safe_open(path, "pt") as file:
            header: dict[str, Any] = json.loads(file.metadata()["oraq"])
        version, found = header.pop("format_version"), header.pop("kind")
    except (SafetensorError, KeyError, TypeError, ValueError, RecursionError):
        raise OraqError(
            f"{path} is not an Oraq {kind}, or is cut off. A released QPIC, DOQ or CDN checkpoint "
            "needs `oraq convert` first."
        ) from None
    check_version(path, version, FORMAT_VERSION)
    if found != kind:
        raise OraqError(f"{path} is a {found}, not a {kind}.")
    return migrate_header(header, kind, version)


def save_model(path: Path, student: Student, info: ModelInfo) -> None:
    write_file(path, pack(student.state_dict(), "model", info.model_dump()))


def read_info(path: Path) -> ModelInfo:
    return ModelInfo.checked(read_header(path, "model"), str(path))


def load_model(path: Path) -> tuple[Student, ModelInfo]:
    info = read_info(path)
    with torch.random.fork_rng(devices=[]):
        student = build_student(info.student, info.vocabulary)
    load_exactly(student, safetensors.torch.load_file(path), str(path))
    return student, info


def load_exactly(module: nn.Module, weights: Mapping[str, Tensor], source: str) -> None:
    """Every tensor, of the right shape, and no others; or a message that names the difference."""
    wanted = module.state_dict()
    faults = [f"{name} is missing" for name in wanted if name not in weights]
    faults += [f"{name} has no place" for name in weights if name not in wanted]
    faults += [
        f"{name} is {list(weights[name].shape)}, not {list(tensor.shape)}"
        for name, tensor in wanted.items()
        if name in weights and weights[name].shape != tensor.shape
    ]
    if faults:
        more = f"; and {len(faults) - 4} more" * (len(faults) > 4)
        raise OraqError(f"{source} does not fit the student: {'; '.join(faults[:4])}{more}.")
    module.load_state_dict(weights)
