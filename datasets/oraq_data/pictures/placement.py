"""Where captions go: near what they name, and on no other caption, no face and no small object."""

import math
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from oraq_data.records import Box

Point = tuple[float, float]

CELLS_A_CAPTION = 3  # in its height
POINTS_A_LINK = 8
# What it costs to cover something, in the cells of distance that are worth going to avoid it.
WHOLE_OBJECT, WHOLE_PERSON, WHOLE_LINK = 60, 30, 10
BYSTANDERS_CELL, CELL_BESIDE_A_CAPTION = 2, 0.15


def face_zone(person: Box) -> Box:
    """Where a face can be: the top quarter of a standing person, and over half of a portrait."""
    x1, y1, x2, y2 = person
    width, height = x2 - x1, y2 - y1
    return x1, y1, x2, y1 + min(max(0.25 * height, 0.6 * width), 0.6 * height)


class Placer:
    """Keeps the picture as a coarse grid, so that every place can be weighed at once."""

    def __init__(self, size: tuple[int, int], caption_height: int) -> None:
        self._size, self._height = size, caption_height
        self._cell = math.ceil(caption_height / CELLS_A_CAPTION)
        shape = math.ceil(size[1] / self._cell), math.ceil(size[0] / self._cell)
        self._cost, self._faces, self._taken = np.zeros((3, *shape))

    def spare_people(self, people: Iterable[Box]) -> None:
        for person in people:
            self._spare(person, WHOLE_PERSON)
            self._cells(self._faces, face_zone(person))[:] = 1

    def spare_bystanders(self, people: Iterable[Box]) -> None:
        """These are less certain, and may be anywhere, so their faces are only costly."""
        for person in people:
            cells = self._cells(self._cost, face_zone(person))
            np.maximum(cells, BYSTANDERS_CELL, out=cells)

    def spare_objects(self, objects: Iterable[Box]) -> None:
        for box in objects:
            self._spare(box, WHOLE_OBJECT)

    def spare_link(self, start: Point, end: Point) -> None:
        for x, y in np.linspace(start, end, POINTS_A_LINK).tolist():
            self._spare((x - 1, y - 1, x + 1, y + 1), WHOLE_LINK / POINTS_A_LINK)

    def place(self, width: float, near: Point) -> Box | None:
        """The box for the next caption, or None if earlier ones leave no room."""
        cell, (right, bottom) = self._cell, self._size
        lefts = np.arange(0, right - width + 1e-6, cell)
        tops = np.arange(0, bottom - self._height + 1e-6, cell)[:, None]
        if not lefts.size or not tops.size:
            return None
        span = math.ceil(self._height / cell), math.ceil(width / cell)
        cost, faces, taken = (
            _window_sums(grid, span)[: tops.size, : lefts.size]
            for grid in (self._cost, self._faces, self._taken)
        )
        if taken.all():
            return None
        # Where faces fill the picture, a caption covers as little of them as it can.
        faces[taken > 0] = np.inf
        cost[faces > faces.min()] = np.inf

        across, down = (
            np.abs(lefts + width / 2 - near[0]),
            np.abs(tops + self._height / 2 - near[1]),
        )
        gap = np.hypot(np.maximum(across - width / 2, 0), down)
        cost += (gap + 0.2 * across) / cell
        row, column = np.unravel_index(cost.argmin(), cost.shape)
        left, top = float(lefts[column]), float(tops[row, 0])
        box = left, top, left + width, top + self._height
        self._cells(self._taken, box)[:] = 1
        around = left - cell, top - cell, box[2] + cell, box[3] + cell
        self._cells(self._cost, around)[:] += CELL_BESIDE_A_CAPTION
        return box

    def _spare(self, box: Box, cost: float) -> None:
        cells = self._cells(self._cost, box)
        cells += cost / max(cells.size, 1)

    def _cells(self, grid: NDArray[np.float64], box: Box) -> NDArray[np.float64]:
        x1, y1, x2, y2 = (max(0, value) / self._cell for value in box)
        return grid[math.floor(y1) : math.ceil(y2), math.floor(x1) : math.ceil(x2)]


def _window_sums(grid: NDArray[np.float64], span: tuple[int, int]) -> NDArray[np.float64]:
    rows, columns = span
    totals = np.zeros((grid.shape[0] + 1, grid.shape[1] + 1))
    totals[1:, 1:] = grid.cumsum(axis=0).cumsum(axis=1)
    strips = totals[rows:] - totals[:-rows]
    return strips[:, columns:] - strips[:, :-columns]
