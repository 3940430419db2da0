"""Models and checkpoints of earlier format versions, brought to today's as they are read."""

from typing import Any

RECIPE_OF_STUDENT = {
    "qpic": "doq",
    "cdn": "doq-cdn",
    "hotr": "doq-hotr",
    "paired": "fast",
    "detr": "kad-detr",
    "primed": "fast",
    "dino": "kad",
}


def migrate_header(header: dict[str, Any], kind: str, version: int) -> dict[str, Any]:
    if version == 1 and kind == "model":
        # Version 1 did not record the recipe, but the student tells it.
        student = header["student"]
        name = RECIPE_OF_STUDENT[student["kind"]]
        if student["backbone"] == "tiny" and name != "fast":
            name = "demo"
        elif name == "doq" and not header["prior_models"]:
            name = "qpic"
        return {**header, "recipe": {"name": name, "base": name}}
    if version == 1:
        # Nor did it record the classes or the starting files, which are then not compared.
        return {**header, "vocabulary": None, "start": {}, "extensions": []}
    return header
