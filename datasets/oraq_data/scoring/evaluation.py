"""A split's detections with its labels, in one file: all that reports and comparisons need."""

import json
import os
import zipfile
import zlib
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, Self

import numpy as np

from oraq_data.errors import OraqError
from oraq_data.files import check_version, writing
from oraq_data.formats.detections import ABSENT, Detections
from oraq_data.formats.manifest import FORMAT_VERSION
from oraq_data.scoring import SCORERS, match, match_headline, score
from oraq_data.scoring.matching import Matching
from oraq_data.scoring.precision import Scores
from oraq_data.scoring.truth import IGNORED, Truth
from oraq_data.vocabulary import Vocabulary

FILE_NAME = "evaluation.npz"  # in a run's folder
DAMAGE = (
    ValueError,
    LookupError,
    TypeError,
    EOFError,
    MemoryError,
    RecursionError,
    zipfile.BadZipFile,
    zlib.error,
)


@dataclass(frozen=True)
class Evaluation:
    found: Detections  # in the frame of the labels; `image` is a position in `truth.images`
    truth: Truth
    vocabulary: Vocabulary
    about: dict[str, Any]  # what stands beside the scores in metrics.json
    manifest: Path | None = None  # of the build that has the pictures

    def scores(self) -> Scores:
        return score(self.found, self.truth, self.vocabulary)

    def match(self) -> Matching:
        return match(self.found, self.truth, self.vocabulary)

    def match_headline(self) -> Matching:
        return match_headline(self.found, self.truth, self.vocabulary)

    def write(self, path: Path) -> None:
        # Relative, so that a workspace can be moved, and a shared run names no one's home.
        manifest = self.manifest and os.path.relpath(self.manifest.resolve(), path.resolve().parent)
        header = {
            "format_version": FORMAT_VERSION,
            "vocabulary": self.vocabulary.model_dump(),
            "about": self.about,
            "manifest": manifest,
        }
        with writing(path) as file:
            np.savez(
                file,
                header=np.frombuffer(json.dumps(header).encode(), dtype=np.uint8),
                truth=np.frombuffer(self.truth.to_bytes(), dtype=np.uint8),
                **vars(self.found),
            )

    @classmethod
    def read(cls, path: Path) -> Self:
        """From the file, or from the run's folder that holds it."""
        if path.is_dir() and not (path / FILE_NAME).exists():
            raise OraqError(
                f"{path} has no {FILE_NAME}, which a run writes as it ends. If it is a run's "
                "folder, give its `oraq train` command again: that finishes the run and scores it."
            )
        path = path / FILE_NAME if path.is_dir() else path
        if not path.is_file():
            raise OraqError(f"There is no {path}. Name a run's folder.")
        try:
            return cls._unpack(path)
        except DAMAGE:
            raise OraqError(
                f"{path} is damaged, or is not the {FILE_NAME} of a run. Name a run's folder; "
                "its `oraq train` command writes the file again."
            ) from None

    @classmethod
    def _unpack(cls, path: Path) -> Self:
        with path.open("rb") as file, np.load(file, allow_pickle=False) as arrays:
            header = json.loads(arrays["header"].tobytes())
            check_version(path, header["format_version"], FORMAT_VERSION)
            found = Detections(*(arrays[column.name] for column in fields(Detections)))
            truth = Truth.from_bytes(arrays["truth"].tobytes())
        vocabulary = Vocabulary.checked(header["vocabulary"], str(path))
        if truth.protocol not in SCORERS:
            raise ValueError("unknown protocol")
        for rows in (found, truth.rows):
            _check_rows(rows, len(truth.images), vocabulary)
        manifest = header["manifest"] and (path.resolve().parent / header["manifest"]).resolve()
        return cls(found, truth, vocabulary, dict(header["about"]), manifest)


def _check_rows(rows: Detections, images: int, vocabulary: Vocabulary) -> None:
    for boxes in (rows.human_box, rows.object_box):
        if boxes.shape != (len(rows), 4) or boxes.dtype.kind != "f":
            raise ValueError("not boxes")
    if rows.score.ndim != 1 or not np.isfinite(rows.score).all():
        raise ValueError("not scores")
    for column, lowest, end in (
        (rows.image, 0, images),
        (rows.object, ABSENT, len(vocabulary.objects)),
        (rows.verb, IGNORED, len(vocabulary.verbs)),
    ):
        if column.shape != (len(rows),) or column.dtype.kind != "i":
            raise ValueError("not positions")
        if ((column < lowest) | (column >= end)).any():
            raise ValueError("a position is out of range")
