"""A frame's detections, drawn so that each track keeps its colour."""

from collections.abc import Sequence

from PIL import Image

from oraq.data.layout import Size
from oraq_data.formats.jsonl import VideoDetection
from oraq_data.pictures.drawing import PAIRS_SHOWN, PEOPLE, caption, draw_labels
from oraq_data.pictures.pairs import merge_detections
from oraq_data.records import Box, Label

DRAWN_SIZE = 720
UNTRACKED = "#666666"


def draw_frame(picture: Image.Image, size: Size, rows: Sequence[VideoDetection]) -> Image.Image:
    """`rows` come best first, in pixels of `size`, which may be larger than the picture."""
    zoom = picture.width / size[0]

    def scaled(box: Box | None) -> Box | None:
        return box and (zoom * box[0], zoom * box[1], zoom * box[2], zoom * box[3])

    drawn = []
    for pair, position in merge_detections(rows)[:PAIRS_SHOWN]:
        row = rows[position]
        # No scores, and the verbs in a fixed order, or a caption would change with every frame.
        verbs = tuple(sorted(pair.verbs))
        label = Label(scaled(pair.human_box), scaled(pair.object_box), pair.object, verbs)
        words = _number(row.human_track), caption(label), _number(row.object_track)
        text = " ".join(filter(None, words))
        track = row.human_track if row.human_box else row.object_track
        drawn.append((track or 0, label, text))
    drawn.sort(key=lambda entry: (not entry[0], entry[0]))  # likewise, for the captions' places
    return draw_labels(
        picture,
        [label for _, label, _ in drawn],
        [text for _, _, text in drawn],
        DRAWN_SIZE,
        colours=[colour_of(track) for track, _, _ in drawn],
    )


def colour_of(track: int) -> str:
    return PEOPLE[(track - 1) % len(PEOPLE)] if track else UNTRACKED


def _number(track: int | None) -> str:
    return f"#{track}" if track else ""
