"""From a recipe, a dataset's card and the user's own settings to one configuration."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from oraq.config.migrations import FORMAT_VERSION, is_version_1, migrate_config
from oraq.config.parse import parse_config
from oraq.config.schema import Config, Recipe
from oraq_data.errors import OraqError
from oraq_data.files import check_version
from oraq_data.settings import flatten, overlay, read_yaml
from oraq_data.vocabulary import Task

RECIPES = Path(__file__).with_name("recipes")
MAX_DEPTH = 8

CardSettings = Mapping[str, Mapping[str, Any]]  # by a recipe's name, or "*"


def built_in() -> list[str]:
    return sorted(path.stem for path in RECIPES.glob("*.yaml"))


def load_config(
    recipe: str,
    task: Task,
    card: CardSettings | None = None,
    changes: Mapping[str, Any] | None = None,
) -> Config:
    """The card's settings come after the built-in recipes, and before the user's own."""
    loaded = load_recipe(recipe, task)
    defaults = recipe_defaults(loaded.base, task, card or {})
    return configure(loaded, defaults, overlay(overlay({}, loaded.settings), changes or {}))


def configure(recipe: Recipe, defaults: Mapping[str, Any], chosen: Mapping[str, Any]) -> Config:
    """`chosen` over `defaults`. Only the latter may hold settings of another kind of student."""
    strict = flatten(overlay({}, chosen))
    if recipe.from_run and strict.get("student.kind") != recipe.settings.get("student.kind"):
        # Another student than the run's, which need not read all of the run's settings.
        strict = {key: value for key, value in strict.items() if key not in recipe.settings}
    source = f"The recipe {recipe.name}, with these options,"
    return parse_config(merged([defaults, chosen]), strict.keys(), source)


def load_recipe(recipe: str, task: Task) -> Recipe:
    chain = _chain(recipe, task)
    bases = [name for name, _ in chain if name in built_in()]
    settings = merged([values for _, values in chain[len(bases) :]])
    version = 1 if is_version_1(settings) else settings.pop("format_version", None)
    if version is not None:
        check_version(Path(recipe), version, FORMAT_VERSION)
        settings = migrate_config(settings, version)
    return Recipe(
        name=Path(recipe).stem,
        base=bases[-1] if bases else None,
        settings=flatten(settings),
        from_run=version is not None,
    )


def recipe_defaults(base: str | None, task: Task, card: CardSettings) -> dict[str, Any]:
    """A built-in recipe's settings for one dataset."""
    if unknown := card.keys() - {"*", *built_in()}:
        raise OraqError(
            f"The dataset's card has settings for {min(unknown)!r}, which is none of the recipes "
            f"({', '.join(built_in())}). Mend the card, and run `dvc repro`."
        )
    chain = _chain(base, task) if base else []
    of_card: dict[str, Any] = {}
    for name, values in chain:
        # What the card says for a recipe holds for those built on it only in the sections that
        # they leave alone: `kad`'s backbone must not reach `kad-detr`, which has its own student.
        inherited = {section: lines for section, lines in of_card.items() if section not in values}
        of_card = overlay(inherited, card.get(name, {}))
    return merged([*(values for _, values in chain), card.get("*", {}), of_card])


def merged(layers: list[Mapping[str, Any]]) -> dict[str, Any]:
    values: dict[str, Any] = {}
    for layer in layers:
        values = overlay(values, layer)
    return values


def _chain(recipe: str, task: Task, depth: int = 0) -> list[tuple[str, dict[str, Any]]]:
    """The recipe after its bases. Its `hoi` or `active` section counts for that task alone."""
    path = RECIPES / f"{recipe}.yaml" if recipe in built_in() else Path(recipe)
    if not path.is_file():
        raise OraqError(f"{recipe!r} is neither a file nor a recipe ({', '.join(built_in())}).")
    if depth > MAX_DEPTH:
        raise OraqError(f"The recipe {recipe} is its own base.")
    values = overlay({}, read_yaml(path))
    sections = {name: values.pop(name, None) or {} for name in ("hoi", "active")}
    if not isinstance(sections[task], dict):
        raise OraqError(f"In {path}, `{task}` should hold settings.")
    values = overlay(values, sections[task])
    base = values.pop("base", None)
    bases = _chain(str(base), task, depth + 1) if base else []
    return [*bases, (recipe, values)]
