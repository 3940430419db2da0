"""The manifest: all that passes from the pipeline to training."""

import json
from pathlib import Path, PurePosixPath
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError, field_validator

from oraq_data.errors import OraqError, explain
from oraq_data.vocabulary import Vocabulary

# Covers the manifest and every file that it lists.
FORMAT_VERSION = 1


class _Frozen(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class File(_Frozen):
    path: str  # below the manifest's `root`
    size: int
    sha256: str

    @field_validator("path")
    @classmethod
    def _stays_inside(cls, path: str) -> str:
        parts = PurePosixPath(path)
        if parts.is_absolute() or ".." in parts.parts or ":" in path or "\\" in path:
            raise ValueError(f"{path!r} leads outside the dataset's folder")
        return path


class Split(_Frozen):
    images: int
    labels: str  # the label source, as results record it
    truth: File | None = None  # what `oraq_data.scoring.load_scorer` reads; None for training


class Manifest(_Frozen):
    format_version: int = FORMAT_VERSION
    dataset: str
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
        try:
            content = json.loads(path.read_bytes())
            version = content["format_version"]
        except (ValueError, KeyError, TypeError):
            raise OraqError(f"{path} is not an Oraq manifest. `dvc repro` writes one.") from None
        if version != FORMAT_VERSION:
            raise OraqError(
                f"{path} has format version {version}, and this Oraq reads {FORMAT_VERSION}. "
                "Upgrade Oraq."
            )
        try:
            return cls.model_validate(content)
        except ValidationError as error:
            raise OraqError(
                f"{path} is damaged. Delete it and run `dvc repro`.\n{explain(error)}"
            ) from None
