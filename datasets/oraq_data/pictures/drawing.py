"""Boxes and captions on pictures, for previews, reports and predictions."""

import math
from collections.abc import Sequence

from PIL import Image, ImageDraw

from oraq_data.pictures.fonts import runs
from oraq_data.records import Label

PALETTE = ("#d7263d", "#1b6ed6", "#13884f", "#c2570c", "#8e3bc4", "#0b8793", "#c2187a", "#6b6b12")


def caption(label: Label) -> str:
    words = [", ".join(label.verbs), label.object or ""]
    return " ".join(word for word in words if word).replace("_", " ")


def draw_labels(
    image: Image.Image, labels: Sequence[Label], captions: Sequence[str], at_least: int = 0
) -> Image.Image:
    """A copy of `image`, enlarged until its long side is `at_least`, with each label on it."""
    zoom = max(1.0, at_least / max(image.size))
    canvas = image.resize((round(image.width * zoom), round(image.height * zoom)))
    pen, unit = ImageDraw.Draw(canvas), max(1, round(max(canvas.size) / 320))
    font_size = max(11, round(max(canvas.size) / 45))
    anchors = []
    for number, label in enumerate(labels):
        colour = PALETTE[number % len(PALETTE)]
        boxes = [[v * zoom for v in box] for box in (label.human_box, label.object_box) if box]
        for box in boxes:
            pen.rectangle(box, outline=colour, width=unit)
        centres = [((x1 + x2) / 2, (y1 + y2) / 2) for x1, y1, x2, y2 in boxes]
        if len(centres) == 2:
            pen.line(centres, fill=colour, width=unit)
            for centre in centres:
                pen.circle(centre, 2 * unit, fill=colour)
        anchors.append((min(box[0] for box in boxes), min(box[1] for box in boxes), colour))

    # Captions come last, so that no line crosses them, and each steps below those in its way.
    taken: list[tuple[float, float, float, float]] = []
    for (x, y, colour), text in zip(anchors, captions, strict=True):
        pieces = runs(text, font_size)
        width = sum(font.getlength(piece) for piece, font in pieces) + 4
        height = round(1.4 * font_size)
        x, y = max(0, min(x, canvas.width - width)), max(0, y - height)
        while any(x < r and lt < x + width and y < b and t < y + height for lt, t, r, b in taken):
            y += height
        if text:
            taken.append((x, y, x + width, y + height))
            pen.rectangle(taken[-1], fill=colour)
        for piece, font in pieces:
            # Fonts differ in height, so the pieces share a baseline.
            pen.text((x + 2, y + 1.05 * font_size), piece, fill="white", font=font, anchor="ls")
            x += font.getlength(piece)
    return canvas


def contact_sheet(pictures: Sequence[Image.Image], columns: int = 4) -> Image.Image:
    width = max(picture.width for picture in pictures) + 6
    height = max(picture.height for picture in pictures) + 6
    columns = min(columns, len(pictures))
    rows = math.ceil(len(pictures) / columns)
    sheet = Image.new("RGB", (columns * width, rows * height), "white")
    for number, picture in enumerate(pictures):
        sheet.paste(picture, (number % columns * width + 3, number // columns * height + 3))
    return sheet
