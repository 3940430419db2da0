"""100 Days of Hands: one entry a hand, with the nameless object that it holds."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from oraq_data.errors import OraqError
from oraq_data.files import read_json
from oraq_data.readers.base import Reader
from oraq_data.readers.split import SplitFiles
from oraq_data.readers.values import stated_size
from oraq_data.records import Label, Record


class DohReader(Reader):
    task = "active"

    def read(self, files: SplitFiles, path: Path) -> Iterator[Record]:
        frames = read_json(path)
        if not isinstance(frames, dict):
            raise OraqError(f"{path} is not 100doh: it should map file names to hands.")
        for number, (name, hands) in enumerate(frames.items(), start=1):
            with files.entry(f"image {number}"):
                record = files.record(name)
                with files.entry(record):
                    record.labels = files.each(hands, partial(_held, files))
                    if files.card.merge_duplicates:
                        record.labels = list(dict.fromkeys(record.labels))
                    record.size = stated_size(hands[0]) if hands else None
                yield record


def _held(files: SplitFiles, hand: dict[str, Any]) -> Label | None:
    if not hand.get("obj_bbox"):
        return None
    sides = {"x1": "width", "y1": "height", "x2": "width", "y2": "height"}
    corners = [float(hand["obj_bbox"][key]) * float(hand[side]) for key, side in sides.items()]
    return Label(None, files.box(corners), None)
