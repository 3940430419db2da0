"""What a `Detector` returns for a picture."""

from collections.abc import Iterable
from typing import Any, SupportsIndex, overload

from PIL import Image

from oraq.inference.sources import Source, decode
from oraq.inference.threshold import shown_from
from oraq_data.formats.jsonl import Detection
from oraq_data.pictures.drawing import draw_detections

BYSTANDERS_FROM = 100  # of a picture's best rows


class Found(list[Detection]):
    """A picture's detections, best first. It keeps the picture, or its path, to draw on."""

    def __init__(self, rows: Iterable[Detection], source: Source, threshold: float | None) -> None:
        super().__init__(rows)
        self._source, self._threshold = source, threshold

    @overload
    def __getitem__(self, index: SupportsIndex) -> Detection: ...
    @overload
    def __getitem__(self, index: slice) -> "Found": ...

    def __getitem__(self, index: SupportsIndex | slice) -> "Detection | Found":
        """A slice, such as the best three, turns into dicts and draws itself too."""
        if isinstance(index, slice):
            return Found(super().__getitem__(index), self._source, self._threshold)
        return super().__getitem__(index)

    def to_dicts(self) -> list[dict[str, Any]]:
        """Plain values, which `json.dumps` takes."""
        return [row.to_dict() for row in self]

    def draw(self, min_score: float | None = None) -> Image.Image:
        """A copy of the picture, with the detections from `min_score`.

        The default is the `min_score` that the detector was called with, or else its threshold.
        """
        threshold = self._threshold if min_score is None else min_score
        least = shown_from(threshold, max((row.score for row in self), default=0))
        shown = [row for row in self if row.score >= least]
        # Weaker detections still tell where people are, whose faces captions should spare.
        people = {row.human_box for row in self[:BYSTANDERS_FROM] if row.human_box}
        return draw_detections(decode(self._source), shown, bystanders=list(people))
