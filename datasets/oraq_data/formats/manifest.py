"""The manifest: all that passes from the pipeline to training."""

import hashlib
import os
from pathlib import Path
from typing import Any, Self

from pydantic import Field, field_validator

from oraq_data.errors import OraqError
from oraq_data.files import check_version, leads_outside, read_json, sha256
from oraq_data.progress import console
from oraq_data.settings import Settings
from oraq_data.vocabulary import Vocabulary

# Covers the manifest and every file that it lists.
FORMAT_VERSION = 2
# The folder of a build's cached features, and the list of its files. The manifest names neither:
# features are found by the content of their pictures, so they fit any build that has those.
FEATURES, FEATURES_LIST = "features", "features.json"
FEATURES_FILE = r"[0-9a-f]{16}-[0-9a-f]{16}\.(tar|parquet)"


class File(Settings):
    path: str  # below the manifest's `root`
    size: int
    sha256: str = Field(pattern="^[0-9a-f]{64}$")

    @field_validator("path")
    @classmethod
    def _stays_inside(cls, path: str) -> str:
        if leads_outside(path) or ":" in path:
            raise ValueError(f"{path!r} leads outside the dataset's folder")
        return path

    def is_in(self, folder: Path, *, checksum: bool) -> bool:
        path = folder / self.path
        if not path.is_file() or path.stat().st_size != self.size:
            return False
        return not checksum or sha256(path) == self.sha256


class Split(Settings):
    images: int
    labels: str  # the label source, as results record it
    truth: File | None = None  # a packed `Truth`; None for training
    # Counts that a reader of its scores must know, such as `also_in_train`. Results repeat them.
    caveats: dict[str, int] = {}


class Manifest(Settings):
    format_version: int = FORMAT_VERSION
    dataset: str = Field(pattern=r"^[\w-]+$")
    root: str  # the dataset's folder, relative to the manifest; --data-root replaces it
    vocabulary: Vocabulary
    recipe: str  # the paper's recipe for this dataset
    # Settings that the papers change for this dataset: recipe name, or "*", to dotted keys.
    settings: dict[str, dict[str, Any]] = {}
    # Whether test images are part of COCO's training set, which DETR's weights have seen.
    test_images_in_coco: bool = False
    splits: dict[str, Split]  # "train", and at least one that can be scored
    test_split: str  # whose score is a run's result
    val_split: str | None = None  # which may choose a checkpoint and a threshold
    shards: list[File]
    index: File
    annotations: File
    priors: File
    prior_models: dict[str, str]  # what made each prior that was built
    per_image_priors: list[str] = []  # those with a row for each image, rather than each class
    descriptions: File | None = None  # their table, for a student that reads the sentences
    detector_classes: dict[str, str | None] = {}  # the card's: by object, the detector's class

    @classmethod
    def read(cls, path: Path) -> Self:
        if not path.is_file():
            raise OraqError(
                f"{path} has not been built. Run `dvc repro`, after "
                f"`oraq-pipeline add {path.stem} ROOT` if the dataset is new."
            )
        content = read_json(path)
        if not isinstance(content, dict) or "format_version" not in content:
            raise OraqError(f"{path} is not an Oraq manifest. `dvc repro` writes one.")
        check_version(path, content["format_version"], FORMAT_VERSION)
        manifest = cls.checked(content, str(path))
        if "val_split" not in content and "val" in manifest.splits.keys() - {manifest.test_split}:
            return manifest.model_copy(update={"val_split": "val"})  # format version 1
        return manifest

    @property
    def files(self) -> list[File]:
        truths = [split.truth for split in self.splits.values() if split.truth]
        tables = [self.index, self.annotations, *filter(None, [self.descriptions])]
        return [*tables, self.priors, *truths, *self.shards]

    def is_in(self, folder: Path) -> bool:
        """Whether `folder` holds this build. Shards are too large to hash, so sizes must do."""
        shards = {shard.path for shard in self.shards}
        return all(file.is_in(folder, checksum=file.path not in shards) for file in self.files)

    def usual_folder(self, path: Path) -> Path:
        return Path(os.path.normpath(path.parent / self.root))

    def kept_folder(self, path: Path) -> Path:
        """Where the pipeline links this build's files, so that they outlive a failed rebuild."""
        listed = "".join(f"{file.path} {file.sha256}\n" for file in self.files)
        key = hashlib.sha256(listed.encode()).hexdigest()[:16]
        return self.usual_folder(path).parent / "cache" / "builds" / f"{self.dataset}-{key}"

    def folder(self, path: Path) -> Path:
        """The folder to read the build from. `path` is this manifest's file."""
        usual, kept = self.usual_folder(path), self.kept_folder(path)
        if not kept.is_dir() or self.is_in(usual):
            return usual
        console.print(
            f"{usual} no longer matches {path}, as after a `dvc repro` that did not finish. "
            f"Reading the last finished build, from {kept}."
        )
        return kept
