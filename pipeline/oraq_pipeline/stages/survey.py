"""What DVC cannot see by itself, as one small file for each stage to depend on.

DVC would notice a replaced picture only by hashing every video, and a new Oraq not at all. So this
step always runs, and rewrites a stage's file only when that stage has a reason to run again. The
files hold the settings too, without their secrets, which DVC's own `params` would copy to dvc.lock.
"""

import json

from oraq_data.errors import OraqError
from oraq_data.files import write_file
from oraq_data.progress import console
from oraq_data.readers import locate
from oraq_data.readers.split import SplitFiles
from oraq_data.secrets import redact
from oraq_pipeline.build import Build
from oraq_pipeline.ingest.drawn import draw_if_needed
from oraq_pipeline.stages.base import Output, Stage
from oraq_pipeline.workspace import dvc_file, last_build, outputs
from oraq_pipeline.workspace.signatures import has_keys


class Survey(Stage):
    always_runs = True
    makes_files = (
        Output(
            "data/{dataset}/survey",
            has_keys("version", "settings", "inputs"),
            is_folder=True,
            persist=True,
            cache=False,
        ),
    )

    def run(self, build: Build) -> None:
        dvc_file.check_plug_ins(build)
        find_splits(build)
        last_build.keep(build)
        changed = {}
        for stage in build.stages.values():
            if stage.always_runs:
                continue
            _check_tables_are_made(stage, build)
            text = _state(stage, build)
            path = build.folder / "survey" / f"{stage.name}.json"
            if not path.exists() or path.read_text() != text:
                changed[path] = text
            if path in changed or not all(build.table_path(t).exists() for t in stage.tables):
                stage.check(build)
        # New descriptions mean new pictures too, so all of the work is named.
        if any(build.stages[path.stem].workload(build) for path in changed):
            for stage in build.stages.values():
                for work in stage.workload(build):
                    console.print(f"{build.name} needs {work}")
        for path, text in changed.items():
            write_file(path, text)


def _state(stage: Stage, build: Build) -> str:
    settings = None if stage.config is None else stage.config.model_dump(mode="json")
    state = {"version": stage.version, "settings": settings, "inputs": stage.inputs(build)}
    return json.dumps(redact(state), indent=1)


def _check_tables_are_made(stage: Stage, build: Build) -> None:
    for table in stage.reads_tables:
        if table not in build.tables:
            raise OraqError(
                f"The prior {stage.name} reads the table {table!r}, which no stage of {build.name} "
                f"makes. Enable the prior that does: `oraq-pipeline add {build.name} ROOT --prior "
                f"{table}`."
            )


def find_splits(build: Build) -> list[SplitFiles]:
    """The download's splits, once it is sure that the build will delete nothing of the user's."""
    outputs.check_inputs(build, [build.root])
    outputs.check_outputs(build)
    draw_if_needed(build)
    splits = [locate(build.card, build.root, split) for split in build.card.splits]
    for split in splits:
        outputs.check_inputs(build, [*split.labels, *split.extra, *split.folders.all])
    return splits
