"""What every kind of frozen detector gives."""

from typing import NamedTuple

from torch import Tensor


class RawDetections(NamedTuple):
    """Each picture's Q detections, before those of one object are merged."""

    boxes: Tensor  # [B, Q, 4] normalised cx, cy, w, h
    probabilities: Tensor  # [B, Q, classes]; each row sums to at most 1
    embeddings: Tensor  # [B, Q, width]
