"""Making a workspace, and adding a dataset to it."""

import io
import re
import subprocess
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML

from oraq_data.card import PriorsPreset, built_in, load_card
from oraq_data.errors import OraqError
from oraq_data.files import read_text, write_file
from oraq_data.readers import locate, read_records
from oraq_data.records import refuse
from oraq_pipeline import survey
from oraq_pipeline.build import PARAMS, Build, read_params
from oraq_pipeline.params import NAME_PATTERN, Params, preset

TEMPLATES = Path(__file__).with_name("templates")
IGNORED = ("/data/", "/manifests/", "/runs/")


def init(folder: Path) -> None:
    """Set `folder` up, or bring its stages up to date. Its params and data are left alone."""
    from dvc.repo import Repo

    stages = folder / "dvc.yaml"
    if stages.exists() and "oraq-pipeline run" not in read_text(stages):
        raise OraqError(f"{stages} belongs to another project. Name a new folder.")
    write_file(stages, (TEMPLATES / "dvc.yaml").read_bytes())
    for name, target in (("params.yaml", "params.yaml"), ("main.py", "train/main.py")):
        if not (folder / target).exists():
            write_file(folder / target, (TEMPLATES / name).read_bytes())
    ignore = folder / ".gitignore"
    lines = read_text(ignore).splitlines() if ignore.exists() else []
    write_file(ignore, "\n".join([*lines, *(line for line in IGNORED if line not in lines), ""]))
    if not (folder / ".git").exists():
        subprocess.run(["git", "init", "--quiet"], cwd=folder, check=True)
    if not (folder / ".dvc").exists():
        with Repo.init(str(folder)) as repo, repo.config.edit() as config:
            config["core"].update(analytics=False, check_update=False)
            # Copies would double the disk that shards take.
            config["cache"]["type"] = "reflink,hardlink,copy"


def add(
    name: str,
    root: Path,
    priors: PriorsPreset | None,
    card: str | None,
    changes: dict[str, Any],
    skip_bad: bool,
) -> list[str]:
    """Check the folder, enable it in params.yaml, and return what there is to say about it."""
    if not re.match(NAME_PATTERN, name) or name == "cache":
        raise OraqError(f"{name!r} cannot name a dataset: use letters, digits, - and _.")
    known = read_params().datasets.get(name)
    yaml = YAML()  # keeps the user's comments
    document = yaml.load(read_text(PARAMS))
    if known:
        card, changes = card or known.ingest.card, {**known.ingest.set, **changes}
        skip_bad |= known.ingest.skip_bad
    card = card or name
    source = {
        "root": _portable(root),
        "card": card if card in built_in() else _portable(Path(card)),
    }
    default = load_card(card, changes).priors
    section = document["datasets"].setdefault(name, {})
    section["ingest"] = {**source, **({"set": changes} if changes else {}), "skip_bad": skip_bad}
    if priors or not known:
        for stage, lines in preset(priors or default).items():
            # A stage whose source stays keeps the user's other lines.
            if stage not in section or section[stage].get("source") != lines.get("source"):
                section[stage] = lines
    document["datasets"].fa.set_block_style()
    yaml.dump(document, text := io.StringIO())

    build = Build(name, Params.checked(YAML(typ="safe").load(text.getvalue()), str(PARAMS)))
    report = _check_folder(build)
    write_file(PARAMS, text.getvalue())
    return report + [f"The build needs {need}." for need in _needs(build)]


def _portable(path: Path) -> str:
    path = path.expanduser().absolute()
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)


def _check_folder(build: Build) -> list[str]:
    survey.draw_if_needed(build)
    splits = [locate(build.card, build.root, split) for split in build.card.splits]
    lines = [f"{s.name}: {len(read_records(s)):,} images in {s.description}" for s in splits]
    if not build.settings.ingest.skip_bad:
        problems = (problem for split in splits for problem in split.problems)
        refuse(problems, "Mend them, or leave them out with --skip-bad.")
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
