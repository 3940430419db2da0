"""From a recipe, a dataset's card and the command line to one configuration."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from oraq.config import Config
from oraq_data.errors import OraqError
from oraq_data.settings import overlay, read_yaml
from oraq_data.vocabulary import Task

RECIPES = Path(__file__).with_name("recipes")
MAX_DEPTH = 8


def built_in() -> list[str]:
    return sorted(path.stem for path in RECIPES.glob("*.yaml"))


def load_config(
    recipe: str,
    task: Task,
    by_dataset: Mapping[str, Mapping[str, Any]] | None = None,
    changes: Mapping[str, Any] | None = None,
) -> Config:
    """The card's settings come after the built-in recipes, and before the user's own."""
    chain = _chain(recipe, task)
    ours = [(name, values) for name, values in chain if name in built_in()]
    of_card = [(by_dataset or {}).get(name, {}) for name in ("*", *(name for name, _ in ours))]
    theirs = [values for _, values in chain[len(ours) :]]
    merged: dict[str, Any] = {}
    for values in (*(values for _, values in ours), *of_card, *theirs, changes or {}):
        merged = overlay(merged, values)
    return Config.checked(merged, f"The recipe {recipe}, with these options,")


def _chain(recipe: str, task: Task, depth: int = 0) -> list[tuple[str, dict[str, Any]]]:
    """The recipe after its bases. Its `hoi` or `active` section counts for that task alone."""
    path = RECIPES / f"{recipe}.yaml" if recipe in built_in() else Path(recipe)
    if not path.is_file():
        raise OraqError(f"{recipe!r} is neither a file nor a recipe ({', '.join(built_in())}).")
    if depth > MAX_DEPTH:
        raise OraqError(f"The recipe {recipe} is its own base.")
    values = read_yaml(path)
    sections = {name: values.pop(name, None) or {} for name in ("hoi", "active")}
    if not isinstance(sections[task], dict):
        raise OraqError(f"In {path}, `{task}` should hold settings.")
    values = overlay(overlay({}, values), sections[task])
    base = values.pop("base", None)
    return [*(_chain(str(base), task, depth + 1) if base else []), (recipe, values)]
