"""Models and checkpoints of earlier format versions, brought to today's as they are read."""

import re
import uuid
from typing import Any

import torch

from oraq.config.migrations import migrate_config
from oraq.models.pretrained import Weights

RECIPE_OF_STUDENT = {
    "qpic": "doq",
    "cdn": "doq-cdn",
    "hotr": "doq-hotr",
    "paired": "paired",
    "detr": "kad-detr",
    "primed": "paired",
    "dino": "kad",
}
BATCH_NORM_EPSILON = 1e-5

# Version 1's names, as patterns that are applied in turn.
_RENAMES: tuple[tuple[str, Any], ...] = (
    (r"^learner\.", ""),
    (r"^average\.", "ema."),
    (r"^reweighting\.", "criterion.reweighting."),
    (r"\bbackbone\.swin\.layers\.", "backbone.model.layers_"),
    (r"\bbackbone\.swin\.", "backbone.model."),
    (r"\bbackbone\.stem\.", "backbone.model.conv1."),
    (r"\bbackbone\.stages\.(\d)", lambda found: f"backbone.model.layer{int(found[1]) + 1}"),
    (r"\.convs\.(\d)", lambda found: f".conv{int(found[1]) + 1}"),
    (r"\.shortcut\.", ".downsample.0."),
    (r"\bslots\b", "detector_queries"),
    (r"\bslot_(decoder|class_head|box_head)\.", r"detector_\1."),
    (r"\bverb_odds$", "verb_prior"),
    (r"\bactivity$", "class_activeness"),
    (r"\blevels\b", "level_embedding"),
    (r"\bnoiser\.", "denoising."),
    (r"\bmixers\.", "self_attention."),
)


def was_fast(student: str) -> bool:
    """Whether this student is one that the recipe `fast` once had, and `paired` now has."""
    return RECIPE_OF_STUDENT.get(student) == "paired"


def migrate_header(header: dict[str, Any], kind: str, version: int) -> dict[str, Any]:
    if version > 1:
        return header
    if kind == "model":
        student = migrate_config({"student": header["student"]}, version)["student"]
        recipe = _likely_recipe(header)
        return {**header, "student": student, "recipe": {"name": recipe, "base": recipe}}
    return {
        **header,
        "config": migrate_config(header["config"], version),
        "phase": int(header["in_last_phase"]),
        "run_id": uuid.uuid4().hex,
        # Version 1 recorded neither the classes nor the starting files, which go unchecked.
        "vocabulary": None,
        "start": {},
        "extensions": [],
    }


def migrate_tensors(tensors: Weights, version: int) -> Weights:
    if version > 1:
        return tensors
    migrated = {}
    for name, tensor in tensors.items():
        for pattern, replacement in _RENAMES:
            name = re.sub(pattern, replacement, name)
        # It stored each frozen BatchNorm as its convolution's scale and shift.
        if found := re.fullmatch(r"(.*\.)(?:conv(\d)|downsample\.0)\.(scale|shift)", name):
            norm = found[1] + (f"bn{found[2]}" if found[2] else "downsample.1")
            migrated[f"{norm}.{'weight' if found[3] == 'scale' else 'bias'}"] = tensor
            migrated[f"{norm}.running_mean"] = torch.zeros_like(tensor)
            migrated[f"{norm}.running_var"] = torch.full_like(tensor, 1 - BATCH_NORM_EPSILON)
        else:
            migrated[name] = tensor
    return migrated


def _likely_recipe(header: dict[str, Any]) -> str:
    """Version 1 did not record a model's recipe, but its student tells it."""
    recipe = RECIPE_OF_STUDENT[header["student"]["kind"]]
    if header["student"]["backbone"] == "tiny" and recipe != "paired":
        return "demo"
    return "qpic" if recipe == "doq" and not header["prior_models"] else recipe
