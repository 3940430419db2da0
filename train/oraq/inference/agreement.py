"""How well an int8 model gives the float model's best detections."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from oraq_data.formats.detections import Detections
from oraq_data.scoring.precision import overlap

BEST = 10  # detections of each picture
SAME_BOX = 0.5  # IoU, as in scoring
LEAST_FOUND, MOST_SCORE_CHANGE = 0.75, 0.3


class Agreement(NamedTuple):
    compared: int
    found: int  # with the same verb, object and boxes
    score_change: float  # of those that were found, as a share of their scores

    @property
    def is_good(self) -> bool:
        """A model that detects nothing in the pictures has shown nothing."""
        enough = max(1, LEAST_FOUND * self.compared)
        return self.found >= enough and self.score_change <= MOST_SCORE_CHANGE

    def __str__(self) -> str:
        return (
            f"int8 gives {self.found} of the float model's {self.compared} best detections, with "
            f"scores that differ by {self.score_change:.1%}"
        )


def compare(pictures: Iterable[tuple[Detections, Detections]]) -> Agreement:
    """From each picture's detections in float, and in int8."""
    compared, scores, changes = 0, [], []
    for exact, rounded in pictures:
        for row in range(min(BEST, len(exact))):
            compared += 1
            same = (rounded.verb == exact.verb[row]) & (rounded.object == exact.object[row])
            same &= _same_box(rounded.human_box, exact.human_box[row])
            same &= _same_box(rounded.object_box, exact.object_box[row])
            if same.any():
                scores.append(exact.score[row])
                changes.append(np.abs(rounded.score[same] - exact.score[row]).min())
    return Agreement(compared, len(scores), sum(changes) / sum(scores) if scores else 0)


def _same_box(boxes: NDArray[np.floating], box: NDArray[np.floating]) -> NDArray[np.bool_]:
    if np.isnan(box[0]):
        return np.isnan(boxes[:, 0])
    return overlap(boxes, box, pad=1) >= SAME_BOX
