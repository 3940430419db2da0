"""Making a workspace, and adding a dataset to it."""

import os
import re
import subprocess
from pathlib import Path
from typing import Any

from oraq_data.card import PriorsPreset, built_in, load_card
from oraq_data.errors import OraqError
from oraq_data.files import read_text, write_file
from oraq_data.readers import SplitFiles, check_problems, read_records
from oraq_data.secrets import redact
from oraq_data.settings import Settings, read_yaml
from oraq_pipeline.build import PARAMS, Build, read_params
from oraq_pipeline.params import NAME_PATTERN, Params, preset
from oraq_pipeline.stages import load_plug_in, plug_ins, survey
from oraq_pipeline.workspace import dvc_file, own_card
from oraq_pipeline.workspace.exports import Exports
from oraq_pipeline.workspace.yaml_edit import edited, values_of

TEMPLATES = Path(__file__).parents[1] / "templates"
IGNORED = ("/data/", "/manifests/*.json", "/runs/")
MAX_NAME = 100  # characters; it becomes part of longer file names


def init(folder: Path) -> None:
    """Set `folder` up, or bring its stages up to date. All that is the user's stays."""
    from dvc.repo import Repo

    stages = folder / dvc_file.DVC_FILE
    _save(stages, dvc_file.updated(stages, _datasets(folder / PARAMS)))
    for template, target in (("params.yaml", "params.yaml"), ("main.py", "train/main.py")):
        if not (folder / target).exists():
            write_file(folder / target, (TEMPLATES / template).read_bytes())
    if not os.path.lexists(folder / "manifests"):
        write_file(folder / "manifests/README.md", (TEMPLATES / "manifests.md").read_bytes())
    ignore = folder / ".gitignore"
    text = read_text(ignore) if ignore.exists() else ""
    if missing := [line for line in IGNORED if line not in text.splitlines()]:
        if text and not text.endswith("\n"):
            text += "\n"
        _save(ignore, text + "".join(f"{line}\n" for line in missing))
    if not (folder / ".git").exists():
        subprocess.run(["git", "init", "--quiet"], cwd=folder, check=True)
    if not (folder / ".dvc").exists():
        with Repo.init(str(folder)) as repo, repo.config.edit() as config:
            config["core"].update(analytics=False, check_update=False)
            # Copies would double the disk that shards take.
            config["cache"]["type"] = "reflink,hardlink,copy"


def _datasets(params: Path) -> dict[str, Any]:
    """Their sections, still unchecked: a faulty setting must not stop an upgrade."""
    if not params.exists():
        return {}
    datasets = read_yaml(params).get("datasets")
    if not isinstance(datasets, dict) or not all(
        isinstance(sections, dict) and "ingest" in sections for sections in datasets.values()
    ):
        raise OraqError(
            f"{params} belongs to another project, and Oraq needs that file. Name a new folder."
        )
    return datasets


def _save(path: Path, text: str) -> None:
    """A user's file keeps its links and its permissions, and is left alone if nothing changes."""
    if not path.exists():
        write_file(path, text)
    elif read_text(path) != text:
        mode = path.stat().st_mode
        write_file(path.resolve(), text)
        path.chmod(mode)


def add_labels(
    name: str,
    root: Path,
    exports: Exports,
    priors: PriorsPreset | None,
    plug_in_priors: list[str],
    changes: dict[str, Any],
    skip_bad: bool,
) -> list[str]:
    """As `add`, with a card that is written from the labels. `changes` go into that card."""
    _check_name(name)
    path = own_card.card_path(name)
    if known := read_params().datasets.get(name):
        if Path(known["ingest"].card) != path:
            raise OraqError(
                f"{name} has the card {known['ingest'].card}, which Oraq did not write. List the "
                "labels in that card, or add them under another name."
            )
        changes = known["ingest"].set | changes
        skip_bad |= known["ingest"].skip_bad
    folder = Path(os.path.abspath(root.expanduser()))  # noqa: PTH100 (a link keeps its name)
    text, report = own_card.draft(path, folder, exports, changes, skip_bad)
    earlier = read_text(path) if path.exists() else None
    _save(path, text)
    try:
        needs = add(name, root, priors, plug_in_priors, str(path), {}, skip_bad, is_drafted=True)
    except BaseException:
        if earlier is None:
            path.unlink()
        else:
            _save(path, earlier)
        raise
    return redact(report) + needs


def _check_name(name: str) -> None:
    if not re.fullmatch(NAME_PATTERN, name) or len(name) > MAX_NAME or name == "cache":
        raise OraqError(
            f"{name!r} cannot name a dataset: use up to {MAX_NAME} letters, digits, - and _, "
            "and not `cache`."
        )


def add(
    name: str,
    root: Path,
    priors: PriorsPreset | None,
    plug_in_priors: list[str],
    card: str | None,
    changes: dict[str, Any],
    skip_bad: bool,
    *,
    is_drafted: bool = False,
) -> list[str]:
    """Check the folder, enable it in params.yaml, and return what there is to say about it.

    A card that `is_drafted` holds the earlier changes, and its labels have been checked.
    """
    _check_name(name)
    known = read_params().datasets.get(name)
    if not known and re.fullmatch(r"\d[\d_]*[eE]-?\d[\d_]*", name):
        raise OraqError(
            f"{name!r} cannot name a dataset: `dvc exp run` takes it for a number. Start the "
            "name with a letter."
        )
    text = read_text(PARAMS)
    document = values_of(text)
    if known:
        card = card or known["ingest"].card
        changes = changes if is_drafted else known["ingest"].set | changes
        skip_bad |= known["ingest"].skip_bad
    card = card or name
    ingest: dict[str, Any] = {
        "root": _portable(root),
        "card": card if card in built_in() else _portable(Path(card)),
    }
    if changes:
        ingest["set"] = changes
    ingest["skip_bad"] = skip_bad
    default = load_card(card, changes).priors
    # A name that the user wrote without quotes may be read as a number.
    key = next((key for key in document["datasets"] if str(key) == name), name)
    section = document["datasets"].setdefault(key, {})
    section["ingest"] = ingest
    if priors or not known:
        for stage, lines in preset(priors or default).items():
            # A stage whose source stays keeps the user's other lines.
            if stage not in section or section[stage].get("source") != lines.get("source"):
                section[stage] = lines
    for prior in plug_in_priors:
        config = load_plug_in(prior).Config
        if prior not in section:
            section[prior] = _defaults(prior, config)

    build = Build(name, Params.checked(document, str(PARAMS)))
    # Before the slow part, and before anything is saved, since a stage's name may be taken.
    stages = None
    if plug_ins(section):
        stages = dvc_file.updated(dvc_file.DVC_FILE, build.params.datasets)
    splits = survey.find_splits(build)
    report = [] if is_drafted else _check_labels(build, splits)
    report += [f"The build needs {need}." for need in _needs(build)]
    _save(PARAMS, edited(text, document))
    if stages:
        _save(dvc_file.DVC_FILE, stages)
    return redact(report)


def _defaults(prior: str, config: type[Settings]) -> dict[str, Any]:
    if required := [key for key, field in config.model_fields.items() if field.is_required()]:
        raise OraqError(
            f"The prior {prior} has no default for {', '.join(required)}. Add the dataset without "
            f"it, write its `{prior}` section in params.yaml, and run `oraq-pipeline init .`."
        )
    return config().model_dump(mode="json", by_alias=True)


def _portable(path: Path) -> str:
    path = path.expanduser().absolute()
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)


def _check_labels(build: Build, splits: list[SplitFiles]) -> list[str]:
    lines = [f"{s.name}: {len(read_records(s)):,} images in {s.description}" for s in splits]
    check_problems(splits, build.settings["ingest"].skip_bad, "add --skip-bad")
    for name, role in build.card.held_out.items():
        share = getattr(build.card.holdout, role)
        lines.append(f"{name}: about {100 * share:g}% of train, which the build holds out")
    return lines


def _needs(build: Build) -> list[str]:
    stages = build.stages.values()
    requirements = [need for stage in stages for need in stage.requirements(build)]
    return requirements + [work for stage in stages for work in stage.workload(build)]
