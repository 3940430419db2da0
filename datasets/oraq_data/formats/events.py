"""A video's events, and their CSV file."""

import csv
import io
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from oraq_data.files import claim, first_bytes
from oraq_data.formats.spreadsheet import inert
from oraq_data.vocabulary import Task


class Event(NamedTuple):
    """One person doing one thing with one object, or one object being active, without a break."""

    video: str
    start: float  # seconds
    end: float
    human_track: int | None
    verb: str | None
    object: str | None
    object_track: int | None
    score: float  # the mean, over the frames in which it reached the threshold
    first_frame: int
    last_frame: int


COLUMNS: dict[Task, tuple[str, ...]] = {
    "hoi": Event._fields,
    "active": ("video", "start", "end", "object_track", "score", "first_frame", "last_frame"),
}


def as_csv(events: Iterable[Event], task: Task) -> str:
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(COLUMNS[task])
    for event in events:
        values = (getattr(event, column) for column in COLUMNS[task])
        writer.writerow(inert(value) if isinstance(value, str) else value for value in values)
    return text.getvalue()


def claim_events(path: Path) -> Path:
    headers = tuple(as_csv([], task).encode() for task in COLUMNS)
    return claim(
        path, "a file of events that Oraq wrote", lambda old: first_bytes(old).startswith(headers)
    )
