import json

import pytest

from oraq_data.card import load_card
from oraq_data.errors import OraqError
from oraq_data.jsonl import encode, named, read_detections

CARD, IMAGES = load_card("hico"), ["other.jpg", "val/café.jpg"]
ROW = {
    "image": "val/café.jpg",
    "human_box": [1, 2, 3, 4],
    "object_box": [5, 6, 7.5, 8],
    "object": "hair drier",
    "verb": "hold",
    "score": 0.5,
}


def read(tmp_path, *rows, encoding="utf-8", newline="\n"):
    text = "\n\n".join(
        row if isinstance(row, str) else json.dumps(row, ensure_ascii=False) for row in rows
    )
    (tmp_path / "found.jsonl").write_text(text + "\n", encoding, newline=newline)
    return read_detections(tmp_path / "found.jsonl", CARD, IMAGES)


@pytest.mark.parametrize(
    ("changes", "saving"),
    [
        ({}, {}),
        ({"object": 89, "verb": 37}, {}),
        ({"object": "89", "verb": "37", "score": "0.5"}, {}),
        ({"object": "Hair_drier", "image": "C:\\data\\cafe\u0301.jpg", "extra": 1}, {}),
        ({}, {"encoding": "utf-8-sig", "newline": "\r\n"}),
        ({}, {"encoding": "utf-16", "newline": "\r\n"}),
    ],
)
def test_every_spelling_gives_the_same_row(changes, saving, tmp_path):
    found, vocabulary = read(tmp_path, ROW | changes, **saving), CARD.vocabulary()
    assert json.loads(encode(named(found, IMAGES, vocabulary), vocabulary)) == ROW


@pytest.mark.parametrize(
    ("row", "message"),
    [
        (ROW | {"verb": "juggle"}, "verb 'juggle' is neither"),
        (ROW | {"verb": 0}, "verb 0 is neither"),
        (ROW | {"image": "new.jpg"}, "'new.jpg' is not among"),
        (ROW | {"human_box": None}, "human_box is missing"),
        (ROW | {"object_box": [5, 6, 2, 2]}, "ends before it starts"),
        (ROW | {"object_box": [5, 6, 7]}, "length 4"),
        (ROW | {"score": "nan"}, "not a finite"),
        ('{"image": "a", ', "JSON object"),
    ],
)
def test_a_bad_row_is_named_by_its_line(row, message, tmp_path):
    with pytest.raises(OraqError, match=f"line 3: .*{message}"):
        read(tmp_path, ROW, row, ROW)


def test_an_empty_file_is_not_scored_as_zero(tmp_path):
    with pytest.raises(OraqError, match="holds no detections"):
        read(tmp_path)
