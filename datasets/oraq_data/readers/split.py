"""What every reader is given: a split's files, and the checks that all formats share."""

import math
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from oraq_data.card import BoxFrame, Card, Source
from oraq_data.errors import OraqError
from oraq_data.files import leads_outside, read_json
from oraq_data.records import Box, Problem

MALFORMED = (LookupError, ValueError, TypeError, AttributeError, OverflowError)
MAX_LABELS = 2_000  # an image; HICO-DET's busiest has 255


@dataclass
class SplitFiles:
    card: Card
    root: Path
    name: str
    source: Source
    labels: list[Path]
    extra: list[Path]
    images: Path
    problems: list[Problem] = field(default_factory=list)
    tool_frame: BoxFrame | None = None  # where the labels name the tool that made them

    def __post_init__(self) -> None:
        self._folder = Path(os.path.relpath(self.images, self.root)).as_posix()

    @property
    def description(self) -> str:
        first = self.labels[0]
        return (
            f"{first.name if len(self.labels) == 1 else first.parent.name} ({self.source.format})"
        )

    def load(self, path: Path, *keys: str) -> Any:
        """A JSON label file: an object with a list under each of `keys` or, without any, a list."""
        content = read_json(path)
        lists = [content.get(k) for k in keys] if keys and isinstance(content, dict) else [content]
        if isinstance(content, dict) != bool(keys) or not all(isinstance(x, list) for x in lists):
            needed = f"the lists {', '.join(keys)}" if keys else "a list"
            raise OraqError(f"{path} is not {self.source.format}: it should hold {needed}.")
        return content

    @contextmanager
    def entry(self, name: object) -> Iterator[None]:
        """Note what is wrong with one entry and go on, so that one pass finds every fault."""
        try:
            yield
        except MALFORMED as error:
            fault = f"{error} is missing" if isinstance(error, KeyError) else str(error)
            detail = f"{fault}, in {self.description}"
            self.problems.append(Problem(str(name), "bad label", detail, fatal=True))

    def path(self, name: str) -> str:
        """Where the image `name` lies, below the root."""
        if leads_outside(name):
            raise ValueError("its name leads outside the image folder")
        return f"{self._folder}/{name}".replace("\\", "/")

    def box(self, corners: Sequence[Any]) -> Box:
        if len(corners) != 4:
            raise ValueError(f"the box {corners} does not have four numbers")
        x1, y1, x2, y2 = (float(value) - self.source.origin for value in corners)
        if not math.isfinite(x1 + y1 + x2 + y2) or x2 < x1 or y2 < y1:
            raise ValueError(f"the box from {x1:g}, {y1:g} to {x2:g}, {y2:g} is impossible")
        return x1, y1, x2, y2

    def sized_box(self, xywh: Sequence[Any]) -> Box:
        x, y, width, height = map(float, xywh)
        return self.box((x, y, x + width, y + height))


def class_name(classes: dict[int, str], number: Any, kind: str) -> str:
    if int(number) not in classes:
        raise ValueError(f"the card has no {kind} with the id {number}")
    return classes[int(number)]


def within_limit(labels: Sequence[Any]) -> Sequence[Any]:
    if len(labels) > MAX_LABELS:
        raise ValueError(f"its {len(labels):,} labels pass the limit of {MAX_LABELS:,}")
    return labels


def stated_size(entry: dict[str, Any]) -> tuple[int, int] | None:
    if entry.get("width") and entry.get("height"):
        return int(entry["width"]), int(entry["height"])
    return None
