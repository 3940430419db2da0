"""What the user asked for: a configuration, and which of its settings were the user's choice.

A recipe's own settings may give way to a dataset. The user's are obeyed or refused.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

from oraq.config import Config, Recipe, StudentConfig
from oraq.recipe import load_recipe, merged, recipe_defaults
from oraq.weights.model_file import ModelInfo, read_info
from oraq_data.errors import OraqError
from oraq_data.manifest import Manifest
from oraq_data.progress import console
from oraq_data.settings import flatten, overlay

SWITCHED_OFF = (0, None, "none", "zero")


@dataclass(frozen=True)
class Request:
    config: Config
    recipe: Recipe
    chosen: Mapping[str, Any]  # in the user's recipe file or on the command line, by dotted key

    def adapted(self, key: str, value: Any, reason: str) -> Self:
        """With a setting that the dataset needs, unless the user chose another."""
        if key in self.chosen:
            raise OraqError(
                f"{key} is {self.chosen[key]}, but {reason}. Use --set {key}={str(value).lower()}."
            )
        console.print(f"Using {key}={str(value).lower()}, since {reason}.")
        values = overlay(self.config.model_dump(), {key: value})
        return replace(self, config=Config.model_validate(values))


def make_request(manifest: Manifest, recipe: str | None, changes: Mapping[str, Any]) -> Request:
    """Later wins: the recipe, the card, the model of `init`, the user's file, then `changes`."""
    task, changes = manifest.vocabulary.task, flatten(overlay({}, changes))
    loaded = load_recipe(recipe or manifest.recipe, task)
    chosen = loaded.settings | changes
    inherited: dict[str, Any] = {}
    if init := chosen.get("init"):
        model = read_info(Path(str(init)))
        if model.vocabulary.task != task:
            raise OraqError(f"{init} was trained for another task than {manifest.dataset}'s.")
        if recipe is None and model.recipe:
            loaded, chosen = model.recipe, changes
            inherited = dict(loaded.settings)
        inherited |= flatten({"student": model.student.model_dump(exclude={"dropout"})})
        inherited["image_size"] = model.image_size

    defaults = recipe_defaults(loaded.base, task, manifest.settings)
    if init:
        _check_init(str(init), model, loaded, merged([defaults, chosen]), chosen)
    source = f"The recipe {loaded.name}, with these options,"
    config = Config.checked(merged([defaults, inherited, chosen]), source)
    # A run's config.yaml lists every setting, also those that had no effect on it.
    is_complete = "runtime.score_every" in loaded.settings and "seed" in loaded.settings
    stated = loaded.settings if is_complete and loaded.base is None else {}
    _refuse_ignored(config, chosen, Config.checked(merged([defaults, inherited, stated]), source))
    return Request(config, loaded, chosen)


def _check_init(
    path: str, model: ModelInfo, recipe: Recipe, values: dict[str, Any], chosen: Mapping[str, Any]
) -> None:
    kind = flatten(values).get("student.kind", StudentConfig().kind)
    is_its_recipe = model.recipe is not None and model.recipe.name == recipe.name
    if kind != model.student.kind and ("student.kind" in chosen or not is_its_recipe):
        raise OraqError(
            f"{path} is a {model.student.kind} model, but the recipe {recipe.name}, with these "
            f"options, trains a {kind} student. Leave out --recipe to use the model's own."
        )
    if chosen.get("student.weights", model.student.weights) != model.student.weights:
        raise OraqError("A run starts from --init or from student.weights. Give only one of them.")


def _refuse_ignored(config: Config, chosen: Mapping[str, Any], unchanged: Config) -> None:
    """To switch off what is off already, or to repeat the recipe's value, asks for nothing."""
    before, after = flatten(unchanged.model_dump()), flatten(config.model_dump())
    for prefix, reason in _unread(config).items():
        for key in chosen:
            is_unread = key == prefix or key.startswith(f"{prefix}.")
            if is_unread and after.get(key) not in (before.get(key), *SWITCHED_OFF):
                raise OraqError(f"{key} would have no effect, since {reason}.")


def _unread(config: Config) -> dict[str, str]:
    """The settings, or sections, that others have switched off; each with the reason."""
    unread = {}
    if not config.fast_path and config.precision == "bf16":
        unread["precision"] = "fast_path=false always computes in float32"
    if config.detect.nms is None:
        unread["detect.nms_by"] = "detect.nms is null"
    if not config.optimizer.reweighted:
        unread["loss.reweight_objects"] = "optimizer.reweighted is 0"
    if not config.stitch.probability:
        unread["stitch"] = "stitch.probability is 0"
    if not config.teacher.enabled:
        unread["teacher"] = unread["distill"] = "teacher.enabled is false"
    elif not config.distill.weight:
        unread["distill"] = "distill.weight is 0"
    if not (config.teacher.descriptions or config.teacher.images):
        unread["teacher.fusion"] = "the teacher reads no descriptions or images"
    for key in ("cosine_layers", "attention_layers"):
        if getattr(config.distill, key) > config.student.decoder_layers:
            unread[f"distill.{key}"] = f"there are {config.student.decoder_layers} decoder layers"
    return unread
