"""The speed-ups that are checked, and how a set of them becomes a run's settings."""

from collections.abc import Collection

import torch

from oraq.accelerate.apply import default_tricks
from oraq.config.schema import Config
from oraq.hardware import uses_bf16

# Each is tried on top of the earlier ones that were right and faster. The slowest to try is last.
SPEED_UPS = ("folding", "bf16", "graphs", "fusion", "device_resize", "compilation")
FUSION = ["fuse", "products"]
RUNTIME_SETTINGS = {
    "graphs": "cuda_graphs",
    "fusion": "cudnn_fusion",
    "device_resize": "device_resize",
    "compilation": "compile",
}


def why_not(name: str, others: Collection[str], device: torch.device) -> str | None:
    """Why a speed-up cannot be tried beside `others`, if it cannot."""
    if name == "bf16" and not uses_bf16("auto", device):
        return "the hardware has no bf16"
    if name == "graphs" and device.type != "cuda":
        return "it needs a GPU"
    if name == "fusion" and "folding" not in others:
        return "it needs folding"
    if name == "fusion" and device.type == "cuda" and "bf16" not in others:
        return "on a GPU it needs bf16"
    return None


def unchecked(device: torch.device) -> set[str]:
    """What a run uses without a check: PyTorch's eager path on a GPU, and all that a CPU has."""
    names = {"folding", "fusion"} if device.type == "cpu" else {"folding"}
    return names | {"bf16"} if uses_bf16("auto", device) else names


def with_choices(names: Collection[str], config: Config, device: torch.device) -> set[str]:
    """`names`, but for the speed-ups that the configuration itself turns on or off."""
    choices = {name: getattr(config.runtime, key) for name, key in RUNTIME_SETTINGS.items()}
    if device.type == "cpu":
        del choices["fusion"]  # that setting is cuDNN's
    choices["bf16"] = {"auto": None, "bf16": True, "fp32": False}[config.precision]
    chosen = {name for name, choice in choices.items() if choice}
    return chosen | {name for name in names if choices.get(name) is None}


def applied(names: Collection[str], config: Config) -> Config:
    """The configuration with exactly these speed-ups."""
    switches = {key: name in names for name, key in RUNTIME_SETTINGS.items()}
    del switches["cudnn_fusion"]  # the trainer gets that as a trick
    precision = "bf16" if "bf16" in names else "fp32"
    runtime = config.runtime.model_copy(update=switches)
    return config.model_copy(update={"runtime": runtime, "precision": precision})


def tricks(names: Collection[str], device: torch.device) -> list[str]:
    """Those of accelerate/apply.py that these speed-ups stand for."""
    chosen = []
    if "folding" in names:
        chosen += [trick for trick in default_tricks(device) if trick not in FUSION]
    if "fusion" in names:
        chosen += FUSION if device.type == "cpu" else ["fuse"]
    return chosen
