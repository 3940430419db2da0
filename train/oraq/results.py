"""Scores, as a table or as JSON."""

import json
from collections.abc import Mapping
from typing import Any

from oraq_data.scoring.precision import Scores

LEGEND = {
    "role_map": "Scenario 1, without point_instr, as papers report it",
    "role_map_scenario_2": "Scenario 2, without point_instr",
    "role_map_with_point": "Scenario 1, with point_instr: the official mean",
    "role_map_scenario_2_with_point": "Scenario 2, with point_instr",
    "ap": "class-agnostic, IoU 0.50 to 0.95",
}


def as_json(scores: Scores, about: Mapping[str, Any]) -> str:
    return json.dumps({**scores.metrics, **about, "per_class": scores.per_class}, indent=1)


def as_table(scores: Scores, about: Mapping[str, Any]) -> str:
    width = max(map(len, scores.metrics), default=0)
    lines = [
        f"  {name:<{width}}  {value:6.2f}  {LEGEND.get(name, '')}".rstrip()
        for name, value in scores.metrics.items()
    ]
    heading = "{dataset}, {images:,} {split} images, labels from {labels}".format_map(about)
    return "\n".join([heading, *(lines or ["  The split has no labels to score against."])])
