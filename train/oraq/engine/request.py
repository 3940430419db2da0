"""What the user asked for: a configuration, and which of its settings were the user's choice.

A recipe's own settings may give way to a dataset. The user's are obeyed or refused.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path, PurePath
from typing import Any, Self

from oraq.checkpoints.fetch import fetch_model
from oraq.checkpoints.migrations import was_fast
from oraq.checkpoints.model_file import CHECKPOINT, ModelInfo, read_header, read_info
from oraq.config.migrations import migrate_settings
from oraq.config.parse import parse_config
from oraq.config.recipe import configure, load_recipe, merged, recipe_defaults
from oraq.config.registry import LOSSES, STUDENTS, TEACHERS
from oraq.config.schema import Config, Recipe, StudentConfig
from oraq_data.errors import OraqError
from oraq_data.formats.manifest import Manifest
from oraq_data.progress import console
from oraq_data.settings import Settings, flatten, overlay

SWITCHED_OFF: tuple[Any, ...] = (0, None, "none", "zero", [])


@dataclass(frozen=True)
class Request:
    config: Config
    recipe: Recipe
    chosen: Mapping[str, Any]  # in the user's recipe file or on the command line, by dotted key
    default_folder: Path

    def adapted(self, key: str, value: Any, reason: str) -> Self:
        """With a setting that the dataset needs, unless the user chose another."""
        if key in self.chosen:
            raise OraqError(
                f"{key} is {self.chosen[key]}, but {reason}. Use --set {key}={str(value).lower()}."
            )
        console.print(f"Using {key}={str(value).lower()}, since {reason}.")
        values = overlay(self.config.model_dump(), {key: value})
        return replace(self, config=parse_config(values, (), "The adapted recipe"))


def make_request(
    manifest: Manifest, recipe: str | None, changes: Mapping[str, Any], out: Path | None = None
) -> Request:
    """Later wins: the recipe, the card, the model of `init`, the user's file, then `changes`."""
    task = manifest.vocabulary.task
    changes = {
        key: str(value) if isinstance(value, PurePath) else value
        for key, value in flatten(overlay({}, changes)).items()
    }
    loaded = load_recipe(recipe or manifest.recipe, task)
    version = manifest.format_version
    card = {name: migrate_settings(lines, version) for name, lines in manifest.settings.items()}
    chosen = loaded.settings | changes
    init = chosen.get("init")
    model = read_info(fetch_model(str(init))) if init else None
    folder = out or Path("runs", f"{manifest.dataset}-{loaded.name}")
    origin, kind = (init, model.student.kind) if model else (folder, _student_in(folder))
    if loaded.base == "fast" and was_fast(kind) and (recipe or not model):
        console.print(
            f"{origin} is of the earlier `fast`, now called `paired`, so this run uses that. "
            "Today's `fast` needs another --out, and cannot start from such a model."
        )
        loaded = loaded.model_copy(update={"base": "paired"})
        card["paired"] = card.pop("fast", {})
    inherited: dict[str, Any] = {}
    if model:
        if model.vocabulary.task != task:
            raise OraqError(f"{init} was trained for another task than {manifest.dataset}'s.")
        if recipe is None and model.recipe:
            loaded, chosen = model.recipe, changes
            inherited = dict(loaded.settings)
        inherited |= flatten({"student": model.student.model_dump(exclude={"dropout"})})
        inherited["image_size"] = model.image_size

    defaults = recipe_defaults(loaded.base, task, card)
    if model:
        _check_init(str(init), model, loaded, merged([defaults, chosen]), chosen)
    defaults = merged([defaults, inherited])
    config = configure(loaded, defaults, chosen)
    if config.patience and not manifest.val_split:
        raise OraqError(
            f"patience needs a val split, since the test split may decide nothing, and "
            f"{manifest.dataset} has none to spare. Hold one out: `oraq-pipeline add "
            f"{manifest.dataset} ROOT --set holdout.val=0.1`, then `dvc repro`."
        )
    # A run's config.yaml lists every setting, also those that had no effect on it.
    stated = loaded.settings if loaded.from_run else {}
    _refuse_ignored(config, chosen, _baseline(config, merged([defaults, stated])))
    return Request(config, loaded, chosen, Path("runs", f"{manifest.dataset}-{loaded.name}"))


def _student_in(folder: Path) -> str:
    """The kind of student that a run's folder has a checkpoint of, if any."""
    if not (folder / CHECKPOINT).exists():
        return ""
    return str(read_header(folder / CHECKPOINT, "checkpoint")["config"]["student"]["kind"])


def _baseline(config: Config, defaults: dict[str, Any]) -> dict[str, Any]:
    """The value that each of `config`'s settings would have had without the user."""
    values: dict[str, Any] = {}
    for name, field in Config.model_fields.items():
        part = getattr(config, name)
        if isinstance(part, Settings):
            values |= {f"{name}.{key}": f.default for key, f in type(part).model_fields.items()}
        else:
            values[name] = field.default
    return values | flatten(defaults)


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


def _refuse_ignored(config: Config, chosen: Mapping[str, Any], before: Mapping[str, Any]) -> None:
    """To switch off what is off already, or to repeat the recipe's value, asks for nothing."""
    after = flatten(config.model_dump())
    for prefix, reason in _unread(config).items():
        for key in chosen:
            is_unread = key == prefix or key.startswith(f"{prefix}.")
            if is_unread and after.get(key) not in (before.get(key), *SWITCHED_OFF):
                raise OraqError(f"{key} would have no effect, since {reason}.")


def _unread(config: Config) -> dict[str, str]:
    """The settings, or sections, that others have switched off; each with the reason."""
    unread = STUDENTS.load(config.student.kind).unread_settings(config)
    unread |= LOSSES.load(config.loss.kind).unread_settings(config)
    unread |= TEACHERS.load(config.teacher.kind).unread_settings(config)
    if config.detect.nms is None:
        unread["detect.nms_by"] = "detect.nms is null"
    if not config.stitch.probability:
        unread["stitch"] = "stitch.probability is 0"
    if not config.teacher.enabled:
        unread["teacher"] = unread["distill"] = "teacher.enabled is false"
    elif not config.distill.weight:
        unread["distill"] = "distill.weight is 0"
    if not {"wandb", "mlflow"} & set(config.runtime.loggers):
        unread["runtime.project"] = "runtime.loggers has neither wandb nor mlflow"
    for key in ("cosine_layers", "attention_layers"):
        if getattr(config.distill, key) > config.student.decoder_layers:
            unread[f"distill.{key}"] = f"there are {config.student.decoder_layers} decoder layers"
    return unread
