"""Pictures go through a model in batches, and are decoded beside it, with unchanged results."""

import json
import threading
from pathlib import Path

import pytest

from oraq import Detector
from oraq.inference.batches import group_by_size, map_ahead
from oraq_data.errors import OraqError
from oraq_data.synthetic.scenes import draw_scene
from support import REPOSITORY, oraq

MODEL = REPOSITORY / "tests/stored/1/models/qpic.safetensors"


def test_batches_hold_one_size_and_a_power_of_two():
    sizes = [(4, 3)] * 3 + [(3, 4)] + [(4, 3)] * 8
    batches = group_by_size(sizes, lambda size: 6)
    assert batches == [[3], [0, 1, 2, 4], [5, 6, 7, 8], [9, 10], [11]]


def test_work_goes_on_beside_the_caller_but_only_so_far_ahead():
    taken, last_is_done = [], threading.Event()

    def items():
        for number in range(100):
            taken.append(number)
            yield number

    def double(number):
        if number == 3:
            last_is_done.set()
        return 2 * number

    with map_ahead(double, items(), threads=2, ahead=3) as doubled:
        assert next(doubled) == 0
        assert last_is_done.wait(30)
        assert taken == [0, 1, 2, 3]
        assert list(doubled) == list(range(2, 200, 2))


def test_batches_give_each_picture_its_own_result_in_order(here, monkeypatch):
    # The first two sizes give one input size.
    sizes = [(288, 192), (144, 96), (96, 160)] * 4
    paths = [Path(f"{number:02}.png") for number in range(len(sizes))]
    for path, size in zip(paths, sizes, strict=True):
        draw_scene(path.name, look_alikes=False)[0].resize(size).save(path)
    detector = Detector.load(MODEL, precision="fp32")
    alone = [row for path in paths for row in detector(path)]

    batches, run = [], Detector.run
    monkeypatch.setattr(Detector, "run", lambda self, x: batches.append(len(x)) or run(self, x))
    monkeypatch.setattr(Detector, "window", 7)
    listed = [row for rows in detector(paths) for row in rows]
    Path("05a.png").write_text("no picture")
    with pytest.raises(OraqError, match=r"05a\.png"):
        oraq("predict", MODEL, ".", "--out", "found.jsonl", "--precision", "fp32")
    assert batches == [2, 4, 1, 2, 2, 1] * 2

    written = [json.loads(line) for line in Path("found.jsonl").read_text().splitlines()]
    for expected, row, line in zip(alone, listed, written, strict=True):
        assert (row.image, row.verb) == (expected.image, expected.verb)
        assert row.score == pytest.approx(expected.score, abs=1e-6)
        assert row.human_box == pytest.approx(expected.human_box, abs=0.01)
        assert (line["image"], line["score"]) == (row.image, row.score)
    with pytest.raises(OraqError, match=r"05a\.png"):
        detector([*paths, "05a.png"])
