"""What a diffusion model's index and file names tell, before any weights are fetched."""

import inspect
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from oraq_data.errors import OraqError
from oraq_data.files import read_json

INDEX = "model_index.json"
# Such as model.safetensors, model.fp16.safetensors or model.fp16-00001-of-00002.safetensors
_WEIGHTS = re.compile(r"[^.]+(?:\.(\w+)(?:-\d+-of-\d+)?)?\.safetensors")
_WITHOUT_WEIGHTS = re.compile("Tokenizer|Processor|FeatureExtractor|Scheduler")
# The arguments that mark a pipeline which starts from a picture, or makes no picture.
_OTHER_TASKS = {"strength", "mask_image", "controlnet_conditioning_scale", "num_frames"}


def unavailable(model: str, reason: object) -> OraqError:
    return OraqError(
        f"The diffusion model {model} could not be loaded: {reason}\nCheck the connection, set "
        "prior_images.model in params.yaml to its folder, or set prior_images.source to `crops`."
    )


def _unusable(model: str, reason: str) -> OraqError:
    return OraqError(
        f"The diffusion model {model} cannot be used: {reason}. Name another as prior_images.model "
        "in params.yaml, or set prior_images.source to `crops`."
    )


def read_model(model: str) -> tuple[dict[str, Any], list[Path]]:
    """The model's index, and the names of its files."""
    from huggingface_hub import hf_hub_download, list_repo_files

    if Path(model).is_dir():
        if not Path(model, INDEX).is_file():
            raise _unusable(model, f"it has no {INDEX}, so it is not in diffusers' layout")
        return read_json(Path(model, INDEX)), _files_in(Path(model))
    try:
        index = Path(hf_hub_download(model, INDEX))
    except (OSError, ValueError) as error:
        raise unavailable(model, error) from None
    try:
        files = [Path(name) for name in list_repo_files(model)]
    except Exception as error:  # the hub's transport has its own classes for a failed connection
        files = _files_in(index.parent)  # offline, diffusers loads an earlier download
        if not any(file.suffix == ".safetensors" for file in files):
            raise unavailable(model, error) from None
    return read_json(index), files


def _files_in(folder: Path) -> list[Path]:
    return [path.relative_to(folder) for path in (*folder.glob("*"), *folder.glob("*/*"))]


def find_variant(model: str, index: dict[str, Any], files: list[Path]) -> str | None:
    """The `variant` to load, if some part of the model has no weights under their plain name."""
    shared: set[str] | None = None
    for part, entry in index.items():
        if part.startswith("_") or not isinstance(entry, list) or entry[0] is None:
            continue
        # A part without a folder is loaded from the top one.
        names = [file.name for file in files if file.parent.name == part]
        names = names or [file.name for file in files if not file.parent.name]
        is_network = any(name == "config.json" or name.endswith(".bin") for name in names)
        variants = {found[1] for name in names if (found := _WEIGHTS.fullmatch(name))}
        if None in variants or _WITHOUT_WEIGHTS.search(str(entry[-1])):
            continue
        if variants:
            shared = variants if shared is None else shared & variants
        elif is_network or INDEX in names:
            raise _unusable(model, f"its {part} has no safetensors weights")
    if shared is None:
        return None
    if not shared:
        raise _unusable(model, "its parts' weights have no variant in common")
    return next(name for name in ("fp32", "bf16", "fp16", *sorted(shared)) if name in shared)


def check_call(model: str, index: dict[str, Any], arguments: Sequence[str]) -> None:
    import diffusers

    name = index.get("_class_name")
    if not isinstance(name, str) or not hasattr(diffusers, name):
        raise _unusable(model, f"diffusers {diffusers.__version__} has no pipeline {name}")
    pipeline = getattr(diffusers, name)
    parameters = inspect.signature(pipeline.__call__).parameters
    if lacking := [argument for argument in arguments if argument not in parameters]:
        raise _unusable(model, f"{name} does not take {', '.join(lacking)}")
    required = {
        key
        for key, parameter in parameters.items()
        if parameter.default is parameter.empty and parameter.kind < parameter.VAR_POSITIONAL
    }
    if others := (required - {"self", *arguments}) | (_OTHER_TASKS & parameters.keys()):
        raise _unusable(model, f"{name} takes {min(others)}, so it is no text-to-image pipeline")
