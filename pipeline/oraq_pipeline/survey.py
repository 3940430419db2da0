"""What DVC cannot see by itself, as one small file for each stage to depend on.

DVC would notice a replaced picture only by hashing every video, and a new Oraq not at all. So this
step always runs, and rewrites a stage's file only when that stage has a reason to run again.
"""

import json
import shutil

from oraq_data import demo
from oraq_data.errors import OraqError
from oraq_data.files import write_file
from oraq_data.progress import console
from oraq_data.readers import locate, read_records
from oraq_pipeline.build import Build
from oraq_pipeline.stages import STAGES


def run(build: Build) -> None:
    draw_if_needed(build)
    changed = {}
    for name, stage in STAGES.items():
        settings = getattr(build.settings, name, None)
        state = {
            "version": stage.VERSION,
            "settings": settings and settings.model_dump(),
            "inputs": stage.inputs(build) if hasattr(stage, "inputs") else None,
        }
        text, path = json.dumps(state, indent=1), build.folder / "survey" / f"{name}.json"
        if not path.exists() or path.read_text() != text:
            changed[path] = text
        pending = path in changed or not build.table_path(name).exists()
        if pending and hasattr(stage, "check"):
            stage.check(build)
    if {path.stem for path in changed} & {"descriptions", "prior_images"}:
        for line in forecast(build):
            console.print(f"{build.name} needs {line}")
    for path, text in changed.items():
        write_file(path, text)


def draw_if_needed(build: Build) -> None:
    """A drawn dataset has no download, so Oraq makes its folder."""
    stamp, wanted = build.root / "drawn.json", json.dumps([demo.VERSION, build.card.drawn])
    if not build.card.drawn or (stamp.exists() and stamp.read_text() == wanted):
        return
    if stamp.exists():
        shutil.rmtree(build.root / "images", ignore_errors=True)
    elif build.root.exists() and any(build.root.iterdir()):
        raise OraqError(f"{build.name} is drawn, and {build.root} is not empty. Name a new folder.")
    write_file(stamp, "unfinished")
    demo.draw_dataset(build.card, build.root)
    write_file(stamp, wanted)


def forecast(build: Build) -> list[str]:
    """What the priors of a build will ask for, at most: the cache may hold some of it."""
    settings, needs = build.settings, []
    if settings.descriptions.source == settings.prior_images.source == "none":
        return []
    classes = len(build.card.objects) or len(
        {
            label.object
            for split in build.card.splits
            for record in read_records(locate(build.card, build.root, split))
            for label in record.labels
            if label.object
        }
    )
    if settings.descriptions.source != "none":
        needs.append(
            f"{classes:,} requests to {settings.descriptions.model_name}, "
            f"for {settings.descriptions.count} descriptions a class"
        )
    images = classes * settings.descriptions.count * settings.prior_images.count
    if settings.prior_images.source == "diffusers":
        needs.append(f"{images:,} images from {settings.prior_images.model}")
    elif settings.prior_images.source == "crops":
        needs.append(f"up to {images:,} crops of its training images")
    return needs
