"""100 Days of Hands: one entry a hand, with the nameless object that it holds."""

from collections.abc import Iterator
from typing import Any

from oraq_data.errors import OraqError
from oraq_data.files import read_json
from oraq_data.readers.split import SplitFiles, stated_size, within_limit
from oraq_data.records import Label, Record


def read(files: SplitFiles) -> Iterator[Record]:
    frames = read_json(files.labels[0])
    if not isinstance(frames, dict):
        raise OraqError(f"{files.labels[0]} is not 100doh: it should map file names to hands.")
    for name, hands in frames.items():
        with files.entry(name):
            labels = [_held(files, hand) for hand in within_limit(hands) if hand.get("obj_bbox")]
            if files.card.merge_duplicates:
                labels = list(dict.fromkeys(labels))
            yield Record(name, files.path(name), labels, stated_size(hands[0]) if hands else None)


def _held(files: SplitFiles, hand: dict[str, Any]) -> Label:
    sides = {"x1": "width", "y1": "height", "x2": "width", "y2": "height"}
    corners = [float(hand["obj_bbox"][key]) * float(hand[side]) for key, side in sides.items()]
    return Label(None, files.box(corners), None)
