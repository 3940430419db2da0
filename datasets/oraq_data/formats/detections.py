"""Detections as columns: what a model gives, and what a scorer takes."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

ABSENT = -1
NO_BOX = (np.nan, np.nan, np.nan, np.nan)


@dataclass(frozen=True)
class Detections:
    """One row a detection. Boxes are pixel x1, y1, x2, y2, and NaN where there is none."""

    image: NDArray[np.integer]  # [N] position in a list of image names that travels beside it
    human_box: NDArray[np.floating]  # [N, 4]
    object_box: NDArray[np.floating]  # [N, 4]
    object: NDArray[np.integer]  # [N] position in the vocabulary, or ABSENT
    verb: NDArray[np.integer]  # [N] likewise
    score: NDArray[np.floating]  # [N]

    def __len__(self) -> int:
        return len(self.score)

    def __getitem__(self, rows: NDArray[Any]) -> Self:
        return type(self)(*(getattr(self, column.name)[rows] for column in fields(self)))

    def by_image(self) -> Self:
        """The one order for scoring, so that ties fall the same way however the rows came."""
        if (np.diff(self.image) >= 0).all():
            return self
        return self[np.argsort(self.image, kind="stable")]

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        return cls(
            *(np.concatenate([getattr(p, column.name) for p in parts]) for column in fields(cls))
        )

    @classmethod
    def from_rows(cls, rows: Sequence[tuple[Any, ...]]) -> Self:
        """From tuples in the order of the fields."""
        columns = [[row[position] for row in rows] for position in range(len(fields(cls)))]
        image, human_box, object_box, noun, verb, score = columns
        return cls(
            np.array(image, dtype=np.int32),
            np.array(human_box, dtype=np.float64).reshape(-1, 4),
            np.array(object_box, dtype=np.float64).reshape(-1, 4),
            np.array(noun, dtype=np.int32),
            np.array(verb, dtype=np.int32),
            np.array(score, dtype=np.float64),
        )
