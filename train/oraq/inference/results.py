"""What commands print: scores as a table or as JSON, and never into a stream of data."""

import json
import os
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from oraq_data.files import is_stream
from oraq_data.records import name_some
from oraq_data.scoring.precision import Scores

LEGEND = {
    "role_map": "Scenario 1, without point_instr, as papers report it",
    "role_map_scenario_2": "Scenario 2, without point_instr",
    "role_map_with_point": "Scenario 1, with point_instr: the official mean",
    "role_map_scenario_2_with_point": "Scenario 2, with point_instr",
    "ap": "class-agnostic, IoU 0.50 to 0.95",
}
CAVEATS = {
    "also_in_train": "Images that are in the training split too: {:,}.",
    "bad_records": "Images with a bad label or picture, which still count: {:,}.",
}


def as_dict(scores: Scores, about: Mapping[str, Any]) -> dict[str, Any]:
    details = {
        "images_with_detections": scores.images_with_detections,
        "per_class": scores.per_class,
    }
    return {**scores.metrics, **about, **details}


def as_json(scores: Scores, about: Mapping[str, Any]) -> str:
    return json.dumps(as_dict(scores, about), indent=1)


def as_table(scores: Scores, about: Mapping[str, Any]) -> str:
    width = max(map(len, scores.metrics), default=0)
    lines = [
        f"  {name:<{width}}  {value:6.2f}  {LEGEND.get(name, '')}".rstrip()
        for name, value in scores.metrics.items()
    ]
    heading = "{dataset}, {images:,} {split} images, labels from {labels}".format_map(about)
    covered = scores.images_with_detections
    if covered < about["images"]:
        heading += f"; only {covered:,} of the {about['images']:,} have detections"
    lines = lines or ["  The split has no labels to score against."]
    caveats = [words.format(about[key]) for key, words in CAVEATS.items() if about.get(key)]
    if subset := about.get("subset"):
        caveats.append(
            f"Only the model's classes were scored: {subset['labels_scored']:,} of the "
            f"{subset['labels_in_split']:,} labels. Verbs: {name_some(subset['verbs'], 10)}. "
            f"Objects: {name_some(subset['objects'], 10)}."
        )
    return "\n".join([heading, *lines, *caveats])


def show(scores: str, beside: Path | None) -> None:
    """Print to standard output, unless the data `beside` them went there."""
    is_taken = beside and is_stream(beside) and os.path.samestat(beside.stat(), os.fstat(1))
    print(scores, file=sys.stderr if is_taken else sys.stdout)


def report_written(message: str, out: Path) -> None:
    print(message, file=sys.stderr if is_stream(out) else sys.stdout)
