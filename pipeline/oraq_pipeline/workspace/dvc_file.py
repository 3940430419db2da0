"""Bringing Oraq's stages in a dvc.yaml up to date, and leaving the rest of it to the user."""

from typing import Any

from oraq_data.errors import OraqError
from oraq_pipeline.workspace.yaml_edit import edited, values_of

Stage = dict[str, Any]
Entry = str | dict[str, Any]  # of `deps` or `outs`: a path, or a path with its flags


def merged(text: str, template: str) -> str:
    """The dvc.yaml `text`, with all that the stages of the dvc.yaml `template` need."""
    document = values_of(text)
    stages = document["stages"] = document.get("stages") or {}
    for name, ours in values_of(template)["stages"].items():
        if name not in stages:
            stages[name] = ours
        elif _is_ours(stages[name], ours):
            _update(name, stages[name]["do"], ours["do"])
        else:
            raise OraqError(
                f"dvc.yaml has a stage `{name}` that is not Oraq's, and Oraq needs that name. "
                "Rename the stage, or name a new folder."
            )
    return edited(text, document)


def _path(entry: Entry) -> str:
    return entry if isinstance(entry, str) else next(iter(entry))


def _is_ours(stage: Any, ours: Stage) -> bool:
    """By what it runs or, since the user may have wrapped the command, by what it makes."""
    body = stage.get("do") if isinstance(stage, dict) else None
    if not isinstance(body, dict):
        return False
    made = set(map(_path, body.get("outs") or [])) & set(map(_path, ours["do"]["outs"]))
    return bool(made) or ours["do"]["cmd"] in str(body.get("cmd"))


def _update(name: str, body: Stage, ours: Stage) -> None:
    for key, value in ours.items():
        if key == "cmd":
            body.setdefault(key, value)
        elif isinstance(value, list):
            body[key] = _with_entries(body.get(key) or [], value)
        else:
            body[key] = value
    # DVC copies a stage's params into dvc.lock, passwords included. The survey tracks them.
    tracked = f"datasets.${{key}}.{name}"
    if tracked in (body.get("params") or []):
        body["params"].remove(tracked)
        if not body["params"]:
            del body["params"]


def _with_entries(theirs: list[Entry], ours: list[Entry]) -> list[Entry]:
    entries = {_path(entry): entry for entry in theirs}
    for entry in ours:
        path = _path(entry)
        present = entries.setdefault(path, entry)
        if isinstance(entry, dict):
            flags = present[path] if isinstance(present, dict) else None
            entries[path] = {path: {**(flags or {}), **entry[path]}}
    return list(entries.values())
