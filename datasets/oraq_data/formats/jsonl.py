"""Detections as JSON Lines, the form in which they pass to and from other programs."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from oraq_data.files import claim, first_bytes
from oraq_data.formats.detections import Detections
from oraq_data.records import Box
from oraq_data.vocabulary import Task, Vocabulary

DECIMALS = 3  # of a box's pixels, as a detector gives them


class Detection(msgspec.Struct, kw_only=True, gc=False):
    image: str
    human_box: Box | None = None
    object_box: Box | None = None
    object: str | int | None = None
    verb: str | int | None = None
    score: float

    def to_dict(self) -> dict[str, Any]:
        return msgspec.structs.asdict(self)


class VideoDetection(Detection, kw_only=True, gc=False):
    """Its `image` is the video. A box that is too weak or too brief to follow has no track."""

    frame: int  # from 0
    time: float  # in seconds
    human_track: int | None = None
    object_track: int | None = None


def named(found: Detections, images: Sequence[str], vocabulary: Vocabulary) -> list[Detection]:
    # ABSENT picks the last entry.
    objects, verbs = [*vocabulary.objects, None], [*vocabulary.verbs, None]

    def boxes(column: NDArray[np.floating]) -> list[Any]:
        return [None if math.isnan(box[0]) else tuple(box) for box in column.tolist()]

    return [
        Detection(
            image=images[image],
            human_box=human_box,
            object_box=object_box,
            object=objects[noun],
            verb=verbs[verb],
            score=score,
        )
        for image, human_box, object_box, noun, verb, score in zip(
            found.image.tolist(),
            boxes(found.human_box),
            boxes(found.object_box),
            found.object.tolist(),
            found.verb.tolist(),
            found.score.tolist(),
            strict=True,
        )
    ]


def encode(rows: Sequence[Detection], vocabulary: Vocabulary) -> bytes:
    return _encode(rows, vocabulary.task)


def _encode(rows: Sequence[Detection], task: Task) -> bytes:
    if task == "active":
        return msgspec.json.Encoder().encode_lines([_as_active(row) for row in rows])
    return msgspec.json.Encoder().encode_lines(rows)


def _as_active(row: Detection) -> dict[str, Any]:
    fields = {"image": row.image, "object_box": row.object_box, "score": row.score}
    if isinstance(row, VideoDetection):
        fields |= {"frame": row.frame, "time": row.time, "object_track": row.object_track}
    return fields


def is_written_by_oraq(path: Path) -> bool:
    """Whether the first line is, byte for byte, what a detector's row is written as."""
    line = first_bytes(path, 2**16).partition(b"\n")[0] + b"\n"
    kind = VideoDetection if b',"frame":' in line else Detection
    try:
        row = msgspec.json.decode(line, type=kind)
    except (ValueError, RecursionError):
        return False
    corners = np.array([*(row.human_box or ()), *(row.object_box or ())])
    return (
        line in (_encode([row], "hoi"), _encode([row], "active"))
        and bool((corners == corners.round(DECIMALS)).all())
        and float(np.float32(row.score)) == row.score
    )


def claim_detections(path: Path) -> Path:
    return claim(path, "a file of detections that Oraq wrote", is_written_by_oraq)
