"""What the `fast` recipe's frozen models see in each picture. `oraq features` does the work."""

import json
import re
import subprocess
import sys
from pathlib import Path
from typing import Any, Literal

from oraq_data.errors import OraqError
from oraq_data.files import walk, write_file
from oraq_data.formats.manifest import FEATURES, FEATURES_FILE, FEATURES_LIST
from oraq_data.settings import Settings, flatten
from oraq_pipeline.build import Build
from oraq_pipeline.stages.base import Output, Stage
from oraq_pipeline.workspace.signatures import has_keys

RECIPE = "fast"
FILE_SETTINGS = ("student.detector", "student.language", "student.boxes")


def _is_ours(path: Path) -> bool:
    is_list = path.name == FEATURES_LIST and has_keys("files")(path)
    return is_list or bool(re.fullmatch(FEATURES_FILE, path.name))


class CachedFeatures(Stage):
    class Config(Settings):
        source: Literal["auto", "none"] = "auto"  # auto builds them if the card's recipe is `fast`

    config: Config
    reads_tables = ("index",)
    # The command reads the manifest, and priors.tar is what puts this stage after that one.
    reads_files = ("vocabulary.json", "priors.tar")
    # They persist, so that new pictures are the only ones that a rebuild looks at.
    makes_files = (Output(f"data/{{dataset}}/{FEATURES}", _is_ours, is_folder=True, persist=True),)

    def inputs(self, build: Build) -> object:
        if not self._is_wanted(build):
            return None
        settings = self._settings(build)
        files = {
            key: _sizes(Path(str(settings[key]))) for key in FILE_SETTINGS if settings.get(key)
        }
        return [settings, files, build.card.detector_classes]

    def requirements(self, build: Build) -> list[str]:
        if not self._is_wanted(build) or self._settings(build).keys() & set(FILE_SETTINGS):
            return []
        return ["DETR and SigLIP 2 from huggingface.co, 1.7 GB, which it runs once on each picture"]

    def run(self, build: Build) -> None:
        if not self._is_wanted(build):
            # Those of an earlier build stay: they took long, and can never be served wrongly.
            if not (listing := build.folder / FEATURES / FEATURES_LIST).exists():
                write_file(listing, json.dumps({"files": []}))
            return
        command = ["features", "--shards", str(build.manifest_path), "--in-build"]
        if subprocess.run([sys.executable, "-m", "oraq", *command], check=False).returncode:
            raise OraqError(
                f"The features of {build.name} were not finished. `dvc repro` goes on from there. "
                f"To build without them, set {build.setting('cached_features.source')} to none."
            )

    def _is_wanted(self, build: Build) -> bool:
        return self.config.source == "auto" and build.card.recipe == RECIPE

    def _settings(self, build: Build) -> dict[str, Any]:
        lines = build.card.settings
        return flatten(lines.get("*", {})) | flatten(lines.get(RECIPE, {}))


def _sizes(path: Path) -> list[tuple[str, int, int]]:
    """Tells that a model's files may have changed. The command then goes by their content."""
    files = [Path(folder, name) for folder, names in walk(path) for name in names]
    statuses = [(file.name, file.stat()) for file in ([path] if path.is_file() else files)]
    return [(name, status.st_size, int(status.st_mtime)) for name, status in statuses]
