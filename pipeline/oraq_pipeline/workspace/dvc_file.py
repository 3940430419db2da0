"""Writing Oraq's stages into a dvc.yaml, and leaving the rest of it to the user."""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from oraq_data.errors import OraqError
from oraq_data.files import read_text
from oraq_data.settings import read_yaml
from oraq_pipeline.build import Build
from oraq_pipeline.stages import load_stage, plug_ins, stage_names
from oraq_pipeline.stages.base import Output, Stage
from oraq_pipeline.workspace.yaml_edit import edited, values_of

DVC_FILE = Path("dvc.yaml")
HEADER = """\
# `oraq-pipeline init .` writes these stages, and keeps your own. docs/pipeline.md describes them.
stages:
"""

Datasets = Mapping[str, Iterable[str]]  # the names of each one's sections in params.yaml
Definition = dict[str, Any]  # of a stage, as dvc.yaml has it
Entry = str | dict[str, Any]  # of `deps` or `outs`: a path, or a path with its flags


def updated(path: Path, datasets: Datasets) -> str:
    """What the dvc.yaml at `path` should hold, whether or not there is one yet."""
    if not path.exists() or not read_text(path).strip():
        return generated(datasets)
    read_yaml(path)  # for its plain refusal of a file that is not valid
    return _merged(read_text(path), generated(datasets))


def generated(datasets: Datasets) -> str:
    """Built-in stages run for every dataset, and a plug-in prior for those that enable it."""
    enabled: dict[str, list[str]] = {}
    for dataset, sections in datasets.items():
        for name in plug_ins(sections):
            enabled.setdefault(name, []).append(str(dataset))
    blocks = []
    for name in stage_names(enabled):
        if name in enabled:
            blocks.append(_block(load_stage(name), json.dumps(enabled[name]), "${item}"))
        else:
            blocks.append(_block(load_stage(name), "${datasets}", "${key}"))
    return HEADER + "\n".join(blocks)


def _block(stage: Stage, foreach: str, dataset: str) -> str:
    lines = [
        f"  {stage.name}:",
        f"    foreach: {foreach}",
        "    do:",
        f"      cmd: oraq-pipeline run {stage.name} {dataset}",
    ]
    if stage.always_runs:
        lines.append("      always_changed: true")
    else:
        tables = [f"tables/{table}.parquet" for table in stage.reads_tables]
        lines.append("      deps:")
        for file in (f"survey/{stage.name}.json", *stage.reads_files, *tables):
            lines.append(f"        - data/{dataset}/{file}")
    lines.append("      outs:")
    for output in stage.outputs:
        lines.append(f"        - {output.path.format(dataset=dataset)}{_flags(output)}")
    return "\n".join(lines) + "\n"


def _flags(output: Output) -> str:
    flags = []
    if not output.cache:
        flags.append("cache: false")
    if output.persist:
        flags.append("persist: true")
    return f": {{{', '.join(flags)}}}" if flags else ""


def check_plug_ins(build: Build) -> None:
    """DVC has read dvc.yaml before the survey runs, so it is too late to mend it here."""
    if not DVC_FILE.is_file():
        return
    stages = values_of(read_text(DVC_FILE))["stages"]
    listed = {
        name
        for name, definition in stages.items()
        if _is_plug_in(name, definition) and build.name in map(str, definition["foreach"])
    }
    enabled = set(plug_ins(build.settings))
    if differing := sorted(listed ^ enabled):
        raise OraqError(
            f"params.yaml and dvc.yaml differ on whether {build.name} has the prior "
            f"{differing[0]}. Run `oraq-pipeline init .` to bring dvc.yaml up to date."
        )


def _is_plug_in(name: str, definition: Any) -> bool:
    return f"data/${{item}}/survey/{name}.json" in _paths(definition, "deps")


def _merged(text: str, ours: str) -> str:
    """The dvc.yaml `text`, with all that the stages of the dvc.yaml `ours` need."""
    document = values_of(text)
    stages = document["stages"] = document.get("stages") or {}
    needed = values_of(ours)["stages"]
    for name, definition in needed.items():
        if name not in stages:
            stages[name] = definition
        elif _is_ours(stages[name], definition):
            _update(name, stages[name]["do"], definition["do"])
        else:
            raise OraqError(
                f"dvc.yaml has a stage `{name}` that is not Oraq's, and Oraq needs that name. "
                "Rename the stage, or name a new folder."
            )
    for name, definition in stages.items():
        # A prior that no dataset enables keeps its stage, to which the user may have added.
        if _is_plug_in(name, definition):
            definition["foreach"] = needed[name]["foreach"] if name in needed else []
    return edited(text, document)


def _path(entry: Entry) -> str:
    return entry if isinstance(entry, str) else next(iter(entry))


def _paths(definition: Any, key: str) -> set[str]:
    """The `deps` or `outs` of a stage that runs for each of several datasets."""
    body = definition.get("do") if isinstance(definition, dict) else None
    if not isinstance(body, dict):
        return set()
    return {_path(entry) for entry in body.get(key) or []}


def _is_ours(definition: Any, ours: Definition) -> bool:
    """By what it makes or runs. The user may have wrapped the command."""
    if _paths(definition, "outs") & _paths(ours, "outs"):
        return True
    body = definition.get("do") if isinstance(definition, dict) else None
    return isinstance(body, dict) and ours["do"]["cmd"] in str(body.get("cmd"))


def _update(name: str, body: Definition, ours: Definition) -> None:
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
