"""Boxes and captions on pictures, for previews, reports and predictions.

Each person has a rounded box in a colour of their own, which their links and captions share.
Every object has a square box in yellow.
"""

import math
import re
from collections.abc import Sequence

from PIL import Image, ImageDraw

from oraq_data.formats.jsonl import Detection
from oraq_data.pictures.fonts import Run, length, runs, write
from oraq_data.pictures.pairs import merge_detections
from oraq_data.pictures.placement import Placer, Point
from oraq_data.records import Box, Label

# White text reads on each, and none is near the objects' yellow.
PEOPLE = ("#1b6ed6", "#d7263d", "#13884f", "#8e3bc4", "#0b8793", "#d1308f", "#8a4b1f", "#3b3b98")
OBJECT = "#ffd60a"
VERBS_SHOWN, PAIRS_SHOWN = 4, 16
MARGIN = 3  # pixels beside a caption's text
DRAWING_MARK = "Drawn by Oraq"  # a file's comment, by which Oraq knows that it may replace it


def caption(label: Label, score: float | None = None) -> str:
    """Such as "sit, ride horse 0.91". The object tells what V-COCO's roles would."""
    verbs = list(dict.fromkeys(re.sub(r"(?<=.)_(obj|instr)$", "", verb) for verb in label.verbs))
    words = [", ".join(verbs[:VERBS_SHOWN])]
    if len(verbs) > VERBS_SHOWN:
        words.append(f"+{len(verbs) - VERBS_SHOWN}")
    words.append(label.object or "")
    if score is not None:
        words.append(f"{score:.2f}" if score >= 0.095 else f"{score:.3f}")
    return " ".join(word for word in words if word).replace("_", " ")


def draw_detections(
    image: Image.Image,
    rows: Sequence[Detection],
    at_least: int = 0,
    bystanders: Sequence[Box] = (),
) -> Image.Image:
    """As `draw_labels`, with one box for each person and object, and one caption for each pair."""
    rows = sorted(rows, key=lambda row: -row.score)
    captioned: list[tuple[Label, str]] = []
    repeats: list[tuple[Label, str]] = []
    said: set[tuple[Box | None, str, str | None]] = set()
    for label, row in merge_detections(rows):
        # A person who holds three cups has three links, and is said to once.
        statements = {(label.human_box, verb, label.object) for verb in label.verbs}
        if statements and statements <= said:
            repeats.append((label, ""))
        else:
            captioned.append((label, caption(label, rows[row].score)))
        said |= statements
    # One person's many links must not crowd another person out.
    shown = [*captioned, *repeats][:PAIRS_SHOWN]
    labels, captions = [label for label, _ in shown], [text for _, text in shown]
    return draw_labels(image, labels, captions, at_least, bystanders)


def draw_labels(
    image: Image.Image,
    labels: Sequence[Label],
    captions: Sequence[str],
    at_least: int = 0,
    bystanders: Sequence[Box] = (),
    colours: Sequence[str] | None = None,
) -> Image.Image:
    """A copy of `image`, enlarged until its long side is `at_least`, with each label on it.

    Earlier captions get the better places. `bystanders` are not drawn, but their faces are spared.
    `colours` has one for each label's person, or for its object if it has no person.
    """
    zoom = max(1.0, at_least / max(image.size))
    size = round(image.width * zoom), round(image.height * zoom)
    canvas = image.resize(size, Image.Resampling.BILINEAR)
    scale = math.sqrt(canvas.width * canvas.height)
    pen, stroke = ImageDraw.Draw(canvas), max(2, round(scale / 240))

    def on_canvas(box: Box | None) -> Box | None:
        if not box:
            return None
        x1, x2 = sorted(min(max(zoom * x, 0), size[0] - 1) for x in box[::2])
        y1, y2 = sorted(min(max(zoom * y, 0), size[1] - 1) for y in box[1::2])
        return x1, y1, x2, y2

    labels = [
        Label(on_canvas(old.human_box), on_canvas(old.object_box), old.object) for old in labels
    ]
    # From the left, so that neighbours differ, and two drawings of one picture tend to agree.
    people = sorted({label.human_box for label in labels if label.human_box})
    objects = sorted({label.object_box for label in labels if label.object_box})
    of_person = {person: PEOPLE[number % len(PEOPLE)] for number, person in enumerate(people)}
    of_object = dict.fromkeys(objects, OBJECT)
    for label, colour in zip(labels, colours, strict=True) if colours else ():
        if label.human_box:
            of_person[label.human_box] = colour
        elif label.object_box:
            of_object[label.object_box] = colour
    for box, colour in of_object.items():
        _outline(pen, box, colour, "black" if colour == OBJECT else "white", stroke, radius=0)
    for box in people:
        _outline(pen, box, of_person[box], "white", stroke, radius=5 * stroke)

    font_size = max(11, round(scale / 42))
    placer = Placer(size, round(1.35 * font_size))
    placer.spare_bystanders(filter(None, map(on_canvas, bystanders)))
    watched = {label.object_box for label in labels if label.object == "person"}
    placer.spare_people({*people, *filter(None, watched)})
    placer.spare_objects(objects)
    for label in labels:
        if label.human_box and label.object_box:
            _link(pen, _ends(label), of_person[label.human_box], stroke)
            placer.spare_link(*_ends(label))

    placed = []
    for label, text in zip(labels, captions, strict=True):
        if not text or not label.boxes:
            continue
        colour = of_person[label.human_box] if label.human_box else of_object[label.boxes[0]]
        pieces = _shortened(text, font_size, canvas.width - 2 * MARGIN)
        if place := placer.place(length(pieces) + 2 * MARGIN, _anchor(label)):
            pen.line(_leader(place, label), fill=colour, width=stroke // 2)
            placed.append((pieces, colour, place))
    # Captions come last, so that no line crosses them.
    for pieces, colour, place in placed:
        _write_caption(pen, pieces, colour, place, font_size)
    return canvas


def _outline(
    pen: ImageDraw.ImageDraw, box: Box, colour: str, rim: str, stroke: int, radius: int
) -> None:
    """The rim keeps it visible on a background of its own colour."""
    x1, y1, x2, y2 = map(round, box)
    radius = min(radius, (x2 - x1) // 3, (y2 - y1) // 3)
    pen.rounded_rectangle((x1 - 1, y1 - 1, x2 + 1, y2 + 1), radius, outline=rim, width=2)
    pen.rounded_rectangle((x1, y1, x2, y2), radius, outline=colour, width=stroke)


def _ends(label: Label) -> list[Point]:
    """The person's trunk, which is below the face, and the object's centre."""
    return [
        ((box[0] + box[2]) / 2, box[1] + depth * (box[3] - box[1]))
        for box, depth in ((label.human_box, 0.6), (label.object_box, 0.5))
        if box
    ]


def _anchor(label: Label) -> Point:
    """What a caption points at: the middle of a link, a lone person, or a lone object's top."""
    ends = _ends(label)
    if label.object_box and not label.human_box:
        return ends[0][0], label.object_box[1]
    return (ends[0][0] + ends[-1][0]) / 2, (ends[0][1] + ends[-1][1]) / 2


def _leader(place: Box, label: Label) -> list[Point]:
    """From a caption to its anchor. One above a person stops at their box, short of the face."""
    x, y = _anchor(label)
    if label.human_box and place[3] <= label.human_box[1] < y:
        x, y = (label.human_box[0] + label.human_box[2]) / 2, label.human_box[1]
    return [(min(max(x, place[0]), place[2]), min(max(y, place[1]), place[3])), (x, y)]


def _link(pen: ImageDraw.ImageDraw, ends: list[Point], colour: str, stroke: int) -> None:
    pen.line(ends, fill="white", width=stroke + 2)
    pen.line(ends, fill=colour, width=stroke)
    pen.circle(ends[0], 2 * stroke, fill=colour, outline="white")
    pen.circle(ends[1], 1.5 * stroke, fill=OBJECT, outline="black")


def _shortened(text: str, font_size: int, room: float) -> list[Run]:
    pieces = runs(text, font_size)
    while text and (width := length(pieces)) > room:
        text = text[: max(0, int(len(text) * room / width) - 1)]
        pieces = runs(f"{text}…", font_size)
    return pieces


def _write_caption(
    pen: ImageDraw.ImageDraw, pieces: list[Run], colour: str, place: Box, font_size: int
) -> None:
    left, top, right, bottom = place
    ink = "black" if colour == OBJECT else "white"
    pen.rectangle((left, top, right - 1, bottom - 1), fill=colour)
    write(pen, pieces, left + MARGIN, top + font_size, ink)


def contact_sheet(pictures: Sequence[Image.Image], columns: int = 4) -> Image.Image:
    width = max(picture.width for picture in pictures) + 6
    height = max(picture.height for picture in pictures) + 6
    columns = min(columns, len(pictures))
    rows = math.ceil(len(pictures) / columns)
    sheet = Image.new("RGB", (columns * width, rows * height), "white")
    for number, picture in enumerate(pictures):
        sheet.paste(picture, (number % columns * width + 3, number // columns * height + 3))
    return sheet
