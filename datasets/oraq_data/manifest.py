"""The manifest: all that passes from the pipeline to training."""

from pathlib import Path
from typing import Any, Self

from pydantic import Field, field_validator

from oraq_data.errors import OraqError
from oraq_data.files import check_version, leads_outside, read_json
from oraq_data.settings import Settings
from oraq_data.vocabulary import Vocabulary

# Covers the manifest and every file that it lists.
FORMAT_VERSION = 2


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
    test_split: str
    shards: list[File]
    index: File
    annotations: File
    priors: File
    prior_models: dict[str, str]  # what made each prior that was built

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
        return cls.checked(content, str(path))
