"""`oraq info`: what a model says of itself. Only its header is read, so torch is not imported."""

import json
from pathlib import Path
from typing import Any

from safetensors import SafetensorError, safe_open

from oraq.checkpoints.fetch import fetch_model
from oraq.config.migrations import FORMAT_VERSION
from oraq.config.schema import Recipe
from oraq.inference.onnx_file import ExportInfo, is_onnx, read_onnx_header, require_extra
from oraq.inference.threshold import WITHOUT_THRESHOLD
from oraq_data.errors import OraqError
from oraq_data.files import check_version
from oraq_data.records import name_some

CLASSES_SHOWN = 30


class Header(ExportInfo):
    student: dict[str, Any] = {}  # unchecked, since a plug-in's need not be installed
    package: str | None = None
    recipe: Recipe | None = None
    seed: int | None = None
    epoch: float | None = None
    scores: dict[str, dict[str, float]] = {}


def summarize(source: str | Path) -> dict[str, Any]:
    """What an older or a converted model did not record is None."""
    path = fetch_model(source)
    if is_onnx(path):
        require_extra(f"Reading {path}", "onnx")
        values, form = read_onnx_header(path), "onnx"
    else:
        values, form = _safetensors_header(path), "safetensors"
    check_version(path, values.get("format_version", 1), FORMAT_VERSION)
    header = Header.checked(values, str(path))
    vocabulary, combinations = header.vocabulary, None
    if vocabulary.combinations is not None:
        verbs, objects = vocabulary.verbs, vocabulary.objects
        combinations = [[verbs[verb], objects[noun]] for verb, noun in vocabulary.combinations]
    return {
        "format": form,
        **vocabulary.model_dump(include={"task", "objects", "verbs"}),
        "combinations": combinations,
        "recipe": header.recipe and header.recipe.name,
        "recipe_settings": header.recipe.settings if header.recipe else {},
        **header.model_dump(exclude={"vocabulary", "recipe"}),
    }


def as_text(summary: dict[str, Any]) -> str:
    lines = describe(summary, CLASSES_SHOWN)
    width = max(map(len, lines))
    return "\n".join(f"{key:<{width}}  {value}" for key, value in lines.items())


def describe(summary: dict[str, Any], classes_shown: int) -> dict[str, str]:
    lines = {
        "task": {"hoi": "human-object interactions", "active": "active objects"}[summary["task"]]
    }
    if summary["task"] == "hoi":
        for key in ("verbs", "objects"):
            lines[key] = f"{len(summary[key]):,}: {name_some(summary[key], classes_shown)}"
        if summary["combinations"] is not None:
            lines["combinations"] = f"{len(summary['combinations']):,}"
    student = summary["student"]
    frozen = " and ".join(filter(None, (student.get("detector"), student.get("language"))))
    lines["student"] = f"{student.get('kind')} on {frozen or student.get('backbone')}"
    if summary["package"]:
        lines["student"] += f", from the plug-in {summary['package']}"
    lines["recipe"] = _or_unknown(summary["recipe"])
    lines["seed"] = _or_unknown(summary["seed"])
    if summary["epoch"] is not None:
        lines["epoch"] = f"{summary['epoch']:.4g}"
    lines["image size"] = str(summary["image_size"])
    nms = summary["detect"]["nms"]
    lines["NMS"] = "none" if nms is None else f"{nms:g}"
    lines["threshold"] = f"none, so {WITHOUT_THRESHOLD}"
    if summary["threshold"] is not None:
        lines["threshold"] = f"{summary['threshold']:.3g}"
        if summary["threshold_split"]:
            lines["threshold"] += f", for the best F1 on {summary['threshold_split']} images"
    for split, metrics in summary["scores"].items():
        scores = ", ".join(f"{name} {value:.2f}" for name, value in metrics.items())
        lines[f"{split} scores"] = scores or "none, as it had no labels"
    if not summary["scores"]:
        lines["scores"] = _or_unknown(None)
    return lines | _origin(summary)


def _origin(summary: dict[str, Any]) -> dict[str, str]:
    lines = {"started from": summary["started_from"] or "random weights"}
    if summary["seen_coco"]:
        lines["started from"] += ", which was trained on COCO"
    if priors := summary["prior_models"]:
        lines["priors"] = ", ".join(f"{prior} by {model}" for prior, model in priors.items())
    lines["made by"] = f"Oraq {summary['oraq_version'] or ''}".strip()
    if summary["commit"]:
        lines["made by"] += f", in a workspace at commit {summary['commit']}"
    lines["format"] = summary["format"]
    if pictures := summary["calibration_pictures"]:
        lines["format"] += (
            f", in int8, calibrated on {pictures} pictures. The threshold and the scores are the "
            "float model's"
        )
    return lines


def _or_unknown(value: object) -> str:
    return "not recorded" if value is None else str(value)


def _safetensors_header(path: Path) -> dict[str, Any]:
    if not path.is_file():
        raise OraqError(f"There is no model at {path}. Give a model.safetensors or its export.")
    try:
        with safe_open(path, "numpy") as file:
            header: dict[str, Any] = json.loads(file.metadata()["oraq"])
        kind = header["kind"]
    except (SafetensorError, KeyError, TypeError, ValueError, RecursionError):
        raise OraqError(
            f"{path} is not an Oraq model, or is cut off. A released QPIC, DOQ or CDN checkpoint "
            "needs `oraq convert` first."
        ) from None
    if kind != "model":
        raise OraqError(f"{path} is a {kind}, not a model.")
    return header
