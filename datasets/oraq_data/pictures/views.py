"""From a detection's frame, the file's pixels as displayed, to the frame of the labels."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from oraq_data.formats.detections import Detections
from oraq_data.pictures.frames import Size
from oraq_data.pictures.images import Header

# The EXIF orientations that are undone by mirroring x, by mirroring y, and then by swapping them.
MIRROR_X, MIRROR_Y, SWAP = (2, 3, 6, 7), (3, 4, 7, 8), (5, 6, 7, 8)


class View(NamedTuple):
    """One picture, as it is displayed and as it was labelled."""

    displayed: Size
    labelled: Size
    turn: int = 1  # the EXIF orientation, if the labels are on the pixels as they are stored

    @classmethod
    def of(cls, header: Header, labelled: Size, apply_exif: bool) -> Self:
        return cls(header.displayed_size, labelled, 1 if apply_exif else header.orientation)


@dataclass(frozen=True)
class Views:
    """The views of a split's images, as columns. Sizes are NaN where nothing tells them."""

    displayed: NDArray[np.float64]  # [images, 2]
    labelled: NDArray[np.float64]  # [images, 2]
    turn: NDArray[np.int64]  # [images]

    @classmethod
    def of(cls, views: Sequence[View | None]) -> Self:
        sizes, turn = np.full((2, len(views), 2), np.nan), np.ones(len(views), dtype=np.int64)
        for image, view in enumerate(views):
            if view:
                sizes[0, image], sizes[1, image], turn[image] = view
        return cls(sizes[0], sizes[1], turn)

    def into_labels(self, found: Detections) -> Detections:
        return replace(
            found,
            human_box=self.carry(found.human_box, found.image),
            object_box=self.carry(found.object_box, found.image),
        )

    def carry(
        self, boxes: NDArray[np.floating], image: NDArray[np.integer]
    ) -> NDArray[np.floating]:
        """[N, 4] boxes, each in the displayed pixels of its `image`, in the frame of the labels."""
        resized = (np.nan_to_num(self.displayed - self.labelled) != 0).any(axis=1)
        rows = np.flatnonzero((resized | (self.turn != 1))[image])
        if not len(rows):
            return boxes
        turn, size = self.turn[image[rows]], self.displayed[image[rows]]
        corners = boxes[rows].astype(np.float64).reshape(-1, 2, 2)  # [N, corner, axis]
        for axis, orientations in enumerate((MIRROR_X, MIRROR_Y)):
            mirrored = np.isin(turn, orientations)
            corners[mirrored, :, axis] = size[mirrored, axis, None] - corners[mirrored, ::-1, axis]
        swapped = np.isin(turn, SWAP)
        corners[swapped], size[swapped] = corners[swapped, :, ::-1], size[swapped, ::-1]
        carried = boxes.astype(np.float64)
        carried[rows] = (corners * (self.labelled[image[rows]] / size)[:, None]).reshape(-1, 4)
        return carried
