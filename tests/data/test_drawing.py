"""Who is who in a drawing, and where its captions lie."""

from itertools import combinations

import numpy as np
import pytest
from PIL import Image, ImageColor

from oraq_data.formats.jsonl import Detection
from oraq_data.pictures import drawing
from oraq_data.pictures.drawing import OBJECT, PEOPLE, caption, draw_detections, draw_labels
from oraq_data.pictures.pairs import merge_detections
from oraq_data.records import NOWHERE, Label

BLANK = Image.new("RGB", (640, 480), "grey")
RIDER, HORSE = (100, 50, 200, 300), (60, 200, 300, 420)


@pytest.fixture
def written(monkeypatch):
    """Each caption that is drawn, as its text and its box."""
    captions = []

    def note(pen, pieces, colour, place, font_size):
        captions.append(("".join(piece for piece, _ in pieces), place))

    monkeypatch.setattr(drawing, "_write_caption", note)
    return captions


def row(human_box, object_box, verb, score):
    boxes = {"human_box": human_box, "object_box": object_box}
    return Detection(image="", **boxes, object="horse", verb=verb, score=score)


def touch(a, b):
    return a[0] < b[2] and b[0] < a[2] and a[1] < b[3] and b[1] < a[3]


def test_people_and_objects_look_different():
    labels = [Label(RIDER, HORSE, "horse"), Label((400, 50, 500, 300), HORSE, "horse")]
    picture = draw_labels(BLANK, labels, ["", ""])
    edges = [picture.getpixel(point) for point in ((150, 50), (450, 50), (180, 420), (60, 420))]
    assert edges == [ImageColor.getrgb(colour) for colour in (*PEOPLE[:2], OBJECT, OBJECT)]
    assert picture.getpixel(RIDER[:2]) == BLANK.getpixel((0, 0))  # a rounded corner


def test_a_pair_has_one_caption_and_a_person_one_box(written):
    shifted, other_horse = (104, 54, 204, 306), (350, 200, 600, 420)
    rows = [
        row(RIDER, HORSE, "ride_instr", 0.9),
        row(shifted, HORSE, "ride_instr", 0.8),
        row(shifted, (62, 204, 302, 424), "sit_instr", 0.7),
        row(shifted, other_horse, "look_obj", 0.05),
        row(shifted, (500, 20, 600, 100), "look_obj", 0.04),
    ]
    assert [pair.label.human_box for pair in merge_detections(rows)] == [RIDER] * 3
    draw_detections(BLANK, rows[::-1])
    assert [text for text, _ in written] == ["ride, sit horse 0.90", "look horse 0.050"]


def test_one_persons_many_links_crowd_no_one_out(written):
    rows = [row(RIDER, (30 * n, 400, 30 * n + 20, 420), "ride", 0.9) for n in range(20)]
    draw_detections(BLANK, [*rows, row((400, 50, 500, 300), HORSE, "feed", 0.5)])
    assert [text for text, _ in written] == ["ride horse 0.90", "feed horse 0.50"]


@pytest.mark.parametrize("seed", range(5))
def test_in_a_crowd_captions_cover_no_face_and_no_caption(seed, written):
    corners = np.random.default_rng(seed).uniform((0, 0), (560, 260), (14, 2)).tolist()
    labels = [
        Label((x, y, x + 80, y + 220), (x + 30, y, x + 50, y + 30), "cell_phone", ("hold", "look"))
        for x, y in corners
    ]
    draw_labels(BLANK, labels, [caption(label) for label in labels])
    places = [place for _, place in written]
    assert len(places) == 14
    assert not any(touch(a, b) for a, b in combinations(places, 2))
    assert not any(touch(place, (x, y, x + 80, y + 55)) for place in places for x, y in corners)
    assert all(min(place) >= 0 and place[2] <= 640 and place[3] <= 480 for place in places)


def test_a_bystanders_face_is_spared(written):
    label = Label(RIDER, HORSE, "horse", ("ride",))
    draw_labels(BLANK, [label], ["ride horse"])
    left, top, right, bottom = written[0][1]
    draw_labels(BLANK, [label], ["ride horse"], bystanders=[(left, top, right, bottom + 100)])
    assert not touch(written[0][1], written[1][1])


@pytest.mark.parametrize("size", [(1, 1), (40, 30), (300, 4), (120, 90)])
def test_what_does_not_fit_is_shortened_or_left_out(size, written):
    labels = [Label((0, 0, *size), box, None) for box in (NOWHERE, (9, 9, 2, 2), None) * 5]
    drawn = draw_labels(Image.new("RGB", size), labels, ["a long caption " * 9] * 15)
    assert drawn.size == size
    assert bool(written) == (size[1] >= 30)
    assert all(text.endswith("…") and place[2] <= size[0] for text, place in written)
    assert not any(touch(a[1], b[1]) for a, b in combinations(written, 2))
