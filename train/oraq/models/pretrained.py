"""Reading weights from files and from the hub, and loading them without loss. No code is run."""

import argparse
import pickle
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import safetensors.torch
import torch
from huggingface_hub import hf_hub_download
from safetensors import SafetensorError
from torch import Tensor, nn

from oraq_data.errors import OraqError
from oraq_data.vocabulary import phrase

Weights = dict[str, Tensor]
FAULTS_SHOWN = 4


def fetch_weights(source: str) -> Weights:
    """From a file, or from the hub repository of that name."""
    try:
        path = source if Path(source).is_file() else hf_hub_download(source, "model.safetensors")
    except (OSError, ValueError) as error:
        raise OraqError(
            f"The weights {source} are neither a file nor to be had from huggingface.co: "
            f"{str(error).splitlines()[0]}\nCheck the connection, or --set student.weights=FILE."
        ) from None
    weights, _ = read_checkpoint(Path(path))
    return weights


def read_checkpoint(path: Path) -> tuple[Weights, dict[str, Any]]:
    """The tensors, and the options of the run that made them."""
    if not path.is_file():
        raise OraqError(f"There is no checkpoint at {path}.")
    try:
        if path.suffix == ".safetensors":
            return safetensors.torch.load_file(path), {}
        with torch.serialization.safe_globals([argparse.Namespace]):
            saved = torch.load(path, map_location="cpu", weights_only=True)
        weights = dict(saved.get("model", saved.get("state_dict", saved)))
    except pickle.UnpicklingError as error:
        code = re.search(r"GLOBAL (\S+)", str(error))
        reason = f"it would run {code[1]} when loaded" if code else "it is not a checkpoint"
        raise OraqError(f"{path} is refused: {reason}.") from None
    except (RuntimeError, SafetensorError, AttributeError, EOFError, KeyError, TypeError) as error:
        raise OraqError(f"{path} is not a checkpoint, or is cut off: {error!r:.200}") from None
    if not all(isinstance(value, Tensor) for value in weights.values()):
        raise OraqError(f"{path} has no weights under `model`.")
    return weights, getattr(saved.get("args"), "__dict__", {})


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
    if len(faults) > FAULTS_SHOWN:
        faults[FAULTS_SHOWN:] = [f"and {len(faults) - FAULTS_SHOWN} more"]
    if faults:
        raise OraqError(f"{source} does not fit the student: {'; '.join(faults)}.")
    module.load_state_dict(weights)


def copy_rows_by_name(
    fresh: Tensor, names: list[str], trained: Tensor, trained_names: list[str]
) -> Tensor:
    """`fresh`, a tensor with one row a class, with the rows of the classes that `trained` has."""
    if fresh.shape[1:] != trained.shape[1:]:
        return trained  # for load_exactly to name
    rows = {phrase(name): row for name, row in zip(trained_names, trained, strict=True)}
    return torch.stack(
        [rows.get(phrase(name), row) for name, row in zip(names, fresh, strict=True)]
    )
