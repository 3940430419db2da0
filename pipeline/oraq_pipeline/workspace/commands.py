"""Making a workspace, and adding a dataset to it."""

import re
import subprocess
from pathlib import Path
from typing import Any

from oraq_data.card import PriorsPreset, built_in, load_card
from oraq_data.errors import OraqError
from oraq_data.files import read_text, write_file
from oraq_data.readers import check_problems, read_records
from oraq_data.secrets import redact
from oraq_data.settings import read_yaml
from oraq_pipeline.build import PARAMS, Build, read_params
from oraq_pipeline.params import NAME_PATTERN, Params, preset
from oraq_pipeline.stages import survey
from oraq_pipeline.workspace import dvc_file
from oraq_pipeline.workspace.yaml_edit import edited, values_of

TEMPLATES = Path(__file__).parents[1] / "templates"
IGNORED = ("/data/", "/manifests/", "/runs/")
MAX_NAME = 100  # characters; it becomes part of longer file names


def init(folder: Path) -> None:
    """Set `folder` up, or bring its stages up to date. All that is the user's stays."""
    from dvc.repo import Repo

    if (folder / PARAMS).exists() and not _lists_datasets(folder / PARAMS):
        raise OraqError(
            f"{folder / PARAMS} belongs to another project, and Oraq needs that file. "
            "Name a new folder."
        )
    stages, text = folder / "dvc.yaml", read_text(TEMPLATES / "dvc.yaml")
    if stages.exists() and read_text(stages).strip():
        read_yaml(stages)  # for its plain refusal of a file that is not valid
        text = dvc_file.merged(read_text(stages), template=text)
    _save(stages, text)
    for name, target in (("params.yaml", "params.yaml"), ("main.py", "train/main.py")):
        if not (folder / target).exists():
            write_file(folder / target, (TEMPLATES / name).read_bytes())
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


def _lists_datasets(params: Path) -> bool:
    datasets = read_yaml(params).get("datasets")
    return isinstance(datasets, dict) and all(
        isinstance(section, dict) and "ingest" in section for section in datasets.values()
    )


def _save(path: Path, text: str) -> None:
    """A user's file keeps its links and its permissions, and is left alone if nothing changes."""
    if not path.exists():
        write_file(path, text)
    elif read_text(path) != text:
        mode = path.stat().st_mode
        write_file(path.resolve(), text)
        path.chmod(mode)


def add(
    name: str,
    root: Path,
    priors: PriorsPreset | None,
    card: str | None,
    changes: dict[str, Any],
    skip_bad: bool,
) -> list[str]:
    """Check the folder, enable it in params.yaml, and return what there is to say about it."""
    if not re.fullmatch(NAME_PATTERN, name) or len(name) > MAX_NAME or name == "cache":
        raise OraqError(
            f"{name!r} cannot name a dataset: use up to {MAX_NAME} letters, digits, - and _, "
            "and not `cache`."
        )
    known = read_params().datasets.get(name)
    if not known and re.fullmatch(r"\d[\d_]*[eE]-?\d[\d_]*", name):
        raise OraqError(
            f"{name!r} cannot name a dataset: `dvc exp run` takes it for a number. Start the "
            "name with a letter."
        )
    text = read_text(PARAMS)
    document = values_of(text)
    if known:
        card, changes = card or known.ingest.card, {**known.ingest.set, **changes}
        skip_bad |= known.ingest.skip_bad
    card = card or name
    source = {
        "root": _portable(root),
        "card": card if card in built_in() else _portable(Path(card)),
    }
    default = load_card(card, changes).priors
    # A name that the user wrote without quotes may be read as a number.
    key = next((key for key in document["datasets"] if str(key) == name), name)
    section = document["datasets"].setdefault(key, {})
    section["ingest"] = {**source, **({"set": changes} if changes else {}), "skip_bad": skip_bad}
    if priors or not known:
        for stage, lines in preset(priors or default).items():
            # A stage whose source stays keeps the user's other lines.
            if stage not in section or section[stage].get("source") != lines.get("source"):
                section[stage] = lines

    build = Build(name, Params.checked(document, str(PARAMS)))
    report = _check_folder(build) + [f"The build needs {need}." for need in _needs(build)]
    _save(PARAMS, edited(text, document))
    return redact(report)


def _portable(path: Path) -> str:
    path = path.expanduser().absolute()
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)


def _check_folder(build: Build) -> list[str]:
    splits = survey.find_splits(build)
    lines = [f"{s.name}: {len(read_records(s)):,} images in {s.description}" for s in splits]
    check_problems(splits, build.settings.ingest.skip_bad, "add --skip-bad")
    return lines


def _needs(build: Build) -> list[str]:
    settings, needs = build.settings, []
    if settings.scenes.source == "places365":
        needs.append(f"Places365's weights, from {settings.scenes.weights}")
    if settings.words.source == "clip":
        needs.append(f"{build.params.clip}, from huggingface.co")
    if settings.descriptions.source == "openai" and not settings.descriptions.base_url:
        needs.append("OPENAI_API_KEY, or a compatible server as descriptions.base_url")
    return needs + survey.forecast(build)
