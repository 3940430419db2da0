"""What DVC cannot see by itself, as one small file for each stage to depend on.

DVC would notice a replaced picture only by hashing every video, and a new Oraq not at all. So this
step always runs, and rewrites a stage's file only when that stage has a reason to run again. The
files hold the settings too, without their secrets, which DVC's own `params` would copy to dvc.lock.
"""

import json

from oraq_data.files import write_file
from oraq_data.progress import console
from oraq_data.readers import locate, read_records
from oraq_data.readers.split import SplitFiles
from oraq_data.secrets import redact
from oraq_pipeline.build import Build
from oraq_pipeline.ingest.drawn import draw_if_needed
from oraq_pipeline.stages import STAGES
from oraq_pipeline.workspace import last_build, outputs


def run(build: Build) -> None:
    find_splits(build)
    last_build.keep(build)
    changed = {}
    for name, stage in STAGES.items():
        settings = getattr(build.settings, name, None)
        state = {
            "version": stage.VERSION,
            "settings": settings and settings.model_dump(),
            "inputs": stage.inputs(build) if hasattr(stage, "inputs") else None,
        }
        text = json.dumps(redact(state), indent=1)
        path = build.folder / "survey" / f"{name}.json"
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


def find_splits(build: Build) -> list[SplitFiles]:
    """The download's splits, once it is sure that the build will delete nothing of the user's."""
    outputs.check_inputs(build, [build.root])
    outputs.check_outputs(build)
    draw_if_needed(build)
    splits = [locate(build.card, build.root, split) for split in build.card.splits]
    for split in splits:
        outputs.check_inputs(build, [*split.labels, *split.extra, *split.folders.all])
    return splits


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
