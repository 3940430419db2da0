"""Tracks and events against drawn truth, and `predict` on videos."""

import csv
import json
import re
import sys
import weakref
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageColor

from drawn_video import VOCABULARY, Play, judge
from oraq.inference.detector import Detector
from oraq.inference.video import frames as decoding
from oraq.inference.video.drawing import colour_of
from oraq.inference.video.frames import Detected
from oraq.inference.video.tracked import Follower, TrackedVideo
from oraq_data.errors import OraqError
from oraq_data.formats.detections import ABSENT, NO_BOX, Detections
from oraq_data.formats.events import as_csv
from oraq_data.pictures.video import read_video
from oraq_data.vocabulary import Vocabulary
from support import REPOSITORY, TINY, oraq, settings, write_picture
from videos import write_video

ACTIVE = Vocabulary(task="active", objects=["thing"])
LEFT, RIGHT, CUP = (20, 60, 120, 400), (400, 60, 500, 400), (200, 300, 260, 360)


def follow(found, rate=10, vocabulary=VOCABULARY, threshold=0.5):
    """`found` has each frame's detections, or their rows: boxes, object, verb and score."""
    picture = Image.new("RGB", (720, 480), "white")

    def detected(number, rows):
        if not isinstance(rows, Detections):
            rows = Detections.from_rows([(0, *row) for row in rows])
        return Detected(number, number / rate, (number + 1) / rate, picture.size, rows, picture)

    follower = Follower("a.mp4", vocabulary, threshold, None)
    frames = list(follower.follow(detected(*numbered) for numbered in enumerate(found)))
    return frames, follower.finder.events()


def active(box, score=0.9):
    return NO_BOX, box, ABSENT, ABSENT, score


def test_people_who_cross_keep_their_identity_and_their_events_are_found():
    plays = map(Play, (0, 1, 102, 108))  # in the last two, a hidden person's track is easily stolen
    verdicts = [judge(play, *follow(play.flickering(10))) for play in plays]
    people, kept, acts, found, events = np.sum(verdicts, axis=0)
    assert kept == people == 12
    assert found >= 0.9 * acts
    assert events <= 1.1 * acts


@pytest.mark.parametrize(
    ("seen", "spans"),
    [
        ("..##########..", [(0.2, 1.2)]),
        ("#####.....#####", [(0, 1.5)]),
        ("#####" + "." * 12 + "#####", [(0, 0.5), (1.7, 2.2)]),
        ("#####" + "-" * 12 + "#####", [(0, 2.2)]),  # weak detections bridge a longer gap
        ("-" * 20, []),
        ("..##..", []),
        ("##" + "......#" * 5, []),
        ("##......########......#", [(0.8, 1.6)]),
    ],
)
def test_an_event_is_steady_against_flicker(seen, spans):
    rows = {"#": [active(CUP)], "-": [active(CUP, 0.3)], ".": []}
    _, events = follow([rows[mark] for mark in seen], vocabulary=ACTIVE)
    assert [(event.start, event.end) for event in events] == spans


def test_a_track_has_its_first_frame_and_a_blip_has_none_even_at_a_low_rate():
    frames, (event,) = follow([[active(LEFT), active(CUP)], [active(CUP)]], 0.2, ACTIVE)
    assert [[row.object_track for row in one.detections] for one in frames] == [[None, 1], [1]]
    assert (event.start, event.end, event.last_frame) == (0, 10, 1)


def test_an_object_that_is_swung_about_stays_one():
    shifts = 90 * np.sin(np.maximum(0, np.arange(150) / 30 - 2) * 4)
    found = [[active(np.add(CUP, [shift, 0, shift, 0]))] for shift in shifts]
    assert [event[1:3] for event in follow(found, 30, ACTIVE)[1]] == [(0, 5)]


def test_a_person_is_the_same_as_subject_and_as_object_and_a_verb_needs_no_object():
    rows = [(LEFT, RIGHT, 0, 0, 0.9), (RIGHT, CUP, 1, 0, 0.8), (RIGHT, NO_BOX, ABSENT, 1, 0.7)]
    assert [event[3:7] for event in follow([rows] * 4)[1]] == [
        (1, "hold", "person", 2),
        (2, "lift", None, None),
        (2, "hold", "ball", 3),
    ]


def test_without_a_threshold_the_videos_best_score_sets_one():
    found = [[active(CUP, 0.1)]] * 5 + [[active(CUP, 0.01)]] * 20
    assert [event[1:3] for event in follow(found, 10, ACTIVE, None)[1]] == [(0, 0.5)]


@pytest.mark.parametrize("vocabulary", [VOCABULARY, ACTIVE])
def test_a_track_keeps_its_colour_when_another_comes_before_it(vocabulary):
    def row(box):
        return active(box) if vocabulary is ACTIVE else (box, NO_BOX, ABSENT, 0, 0.9)

    frames, _ = follow([[row(RIGHT)]] * 2 + [[row(LEFT), row(RIGHT)]] * 2, vocabulary=vocabulary)
    first, second = (ImageColor.getrgb(colour_of(track)) for track in (1, 2))
    assert [frame.draw().getpixel((RIGHT[0] + 1, 350)) for frame in frames] == [first] * 4
    assert frames[-1].draw().getpixel((LEFT[0] + 1, 350)) == second != first


def test_users_names_stay_text(monkeypatch):
    verb, noun = '=HYPERLINK("x"),\n+1;=1', "@茶碗 $x$ <b>{0}"
    vocabulary = Vocabulary(task="hoi", objects=["person", noun], verbs=[verb])
    frames, events = follow([[(LEFT, CUP, 1, 0, 0.9)]] * 4, vocabulary=vocabulary)
    text = as_csv([events[0]._replace(video=" -1+1.mp4")], "hoi")
    (row,) = csv.DictReader(text.splitlines(keepends=True))
    assert (row["video"], row["object"]) == ("' -1+1.mp4", f"'{noun}")
    assert row["verb"].replace("'", "") == verb
    for delimiter in ",;\t":  # spreadsheets differ by country
        lines = csv.reader(text.splitlines(keepends=True), delimiter=delimiter)
        assert not [cell for line in lines for cell in line if re.match(r"\s*[=+@-]", cell)]

    written = []
    monkeypatch.setattr(
        "oraq_data.pictures.drawing.write", lambda _, runs, *rest: written.extend(runs)
    )
    frames[0].draw()
    assert "".join(piece for piece, _ in written) == f"#1 {verb} {noun} #2".replace("\n", "U+000A")


@pytest.fixture(scope="module")
def models(manifests, tmp_path_factory):
    paths = {}
    for task, recipe in (("hoi", "qpic"), ("active", "kad-detr")):
        out = tmp_path_factory.mktemp(task)
        options = "--recipe", recipe, "--steps", 0, "--out", out, *settings(TINY)
        oraq("train", "--shards", manifests[task], *options)
        paths[task] = out / "model.safetensors"
    return paths


def rows_of(path):
    return [json.loads(line) for line in Path(path).read_text().splitlines()]


@pytest.mark.parametrize("task", ["hoi", "active"])
def test_predict_on_a_folder_of_photographs_and_videos_twice(task, models, here):
    write_picture(Path("in/a.jpg"))
    write_video(Path("in/day/b.mp4"), [0, 0.1, 0.5, 0.6, 1.2], turn=(90, False))
    outputs = "--out", "found.jsonl", "--events", "events.csv", "--draw", "in/drawn"
    for _ in range(2):  # its own files are replaced, and its drawings are no input
        said = oraq("predict", models[task], "in", "--fps", 2, *outputs)
        assert "in 1 image and 3 frames of 1 video" in said

    rows = rows_of("found.jsonl")
    of_video = [row for row in rows if row["image"] == "day/b.mp4"]
    added = {"frame", "time", "object_track"} | ({"human_track"} if task == "hoi" else set())
    assert of_video[0].keys() - rows[0].keys() == added
    assert {(row["frame"], row["time"]) for row in of_video} == {(0, 0), (2, 0.5), (4, 1.2)}
    event = next(csv.DictReader(Path("events.csv").read_text().splitlines()))
    assert (event["video"], event["start"], "verb" in event) == ("day/b.mp4", "0.0", task == "hoi")
    assert int(event["object_track"]) in {row["object_track"] for row in of_video}
    drawn = list(read_video(Path("in/drawn/day/b.mp4.drawn.mp4")))
    assert [(one.time, one.header.size) for one in drawn] == [
        (pytest.approx(time), (540, 720)) for time in (0, 0.5, 1.2)
    ]
    oraq("predict", models[task], "in/day", "--out", "alone.jsonl")
    oraq("predict", models[task], "in/day", "--out", "alone.jsonl", "--min-score", 1)
    assert not rows_of("alone.jsonl")


def test_a_frame_has_the_detections_of_its_picture(models, here):
    detector = Detector.load(models["hoi"], precision="fp32")
    path = write_video(Path("a.mp4"), np.arange(5) / 5, turn=(270, False))
    for frame, picture in zip(TrackedVideo(detector, path), read_video(path), strict=True):
        best = detector(picture.displayed())[0]
        assert frame.detections[0].score == pytest.approx(best.score, rel=1e-5)
        assert frame.detections[0].human_box == pytest.approx(best.human_box, abs=0.01)


def test_only_a_few_frames_are_held_at_once(models, here, monkeypatch):
    alive = weakref.WeakValueDictionary()

    def noted(*arguments):
        for picture in read_video(*arguments):
            alive[picture.number] = picture
            yield picture

    monkeypatch.setattr(decoding, "read_video", noted)
    monkeypatch.setattr(Detector, "batch_limit", lambda *_: 2)
    path = write_video(Path("a.mp4"), np.arange(40) / 10)
    held = [len(alive) for _ in TrackedVideo(Detector.load(models["active"]), path)]
    assert len(held) == 40
    assert 0 < max(held) <= 12


def test_each_bad_video_is_named_and_the_rest_is_written(models, here):
    for name in ("cut", "good"):
        write_video(Path(f"in/{name}.mp4"), np.arange(12) / 4, "mpeg4")
    Path("in/cut.mp4").write_bytes(Path("in/cut.mp4").read_bytes()[:-200])
    Path("in/bad.mov").write_text("words")
    theirs = write_video(Path("drawn/good.mp4.drawn.mp4"), [0]).read_bytes()
    outputs = "--out", "found.jsonl", "--events", "events.csv", "--draw", "drawn"
    faults = "(?s)bad.mov cannot be read.*cut.mp4 is damaged from.*good.mp4 is not drawn"
    with pytest.raises(OraqError, match=faults):
        oraq("predict", models["active"], "in", *outputs)

    last = {row["image"]: row["frame"] for row in rows_of("found.jsonl")}
    assert 2 < last["cut.mp4"] < last["good.mp4"] == 11
    assert len(list(read_video(Path("drawn/cut.mp4.drawn.mp4")))) == last["cut.mp4"] + 1
    assert "cut.mp4" in Path("events.csv").read_text()
    assert Path("drawn/good.mp4.drawn.mp4").read_bytes() == theirs


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["a.mp4", "--events", "mine.csv"], "not a file of events that Oraq wrote"),
        (["a.mp4", "--events", "out"], "Give each its own file"),
        (["a.mp4", "--fps", 0], "more than 0"),
        (["a.mp4", "--fps", "nan"], "more than 0"),
        (["a.mp4", "--draw", "drawn", "--attention"], "for photographs"),
        (["a.mp4", "--format", "coco"], "coco is for photographs"),
        (["a.mp4", "--boxes", "boxes.json"], "--boxes is for photographs"),
        (["a.jpg", "--events", "events.csv"], "--events is for videos"),
    ],
)
def test_wrong_options_stop_before_the_model_loads(arguments, message, here):
    for name in ("a.mp4", "a.jpg", "mine.csv"):
        Path(name).write_text("mine")
    with pytest.raises(OraqError, match=message):
        oraq("predict", "absent.safetensors", "--out", "out", *arguments)


def test_without_the_extra_it_is_named_and_photographs_are_still_done(models, here, monkeypatch):
    write_picture(Path("in/a.jpg"))
    write_video(Path("in/b.mp4"), [0])
    monkeypatch.setitem(sys.modules, "trackers", None)
    with pytest.raises(OraqError, match="`video` extra"):
        oraq("predict", "absent.safetensors", "in/b.mp4", "--out", "found.jsonl")
    with pytest.raises(OraqError, match=r"b\.mp4 is left out.*`video` extra"):
        oraq("predict", models["active"], "in", "--out", "found.jsonl")
    assert {row["image"] for row in rows_of("found.jsonl")} == {"a.jpg"}


@pytest.mark.parametrize("format", ["coco", "label-studio"])
def test_prelabels_pass_over_a_folders_videos(format, models, here, capsys):
    write_picture(Path("in/a.jpg"))
    write_video(Path("in/b.mp4"), [0])
    said = oraq("predict", models["hoi"], "in", "--out", "labels.json", "--format", format)
    assert "for 1 picture" in said
    assert "a.jpg" in Path("labels.json").read_text()
    assert "b.mp4" in capsys.readouterr().err


def test_the_docs_examples(models, here, capsys):
    page = (REPOSITORY / "docs/video.md").read_text()
    Path("model.safetensors").symlink_to(models["hoi"])
    write_video(Path("clip.mp4"), [0, 0.2, 0.4])
    oraq(*re.search(r"^oraq (predict .*)", page, re.MULTILINE)[1].split())
    header, first, *_ = Path("events.csv").read_text().splitlines()
    assert header in page
    exec(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1], {})
    assert " ".join(next(csv.reader([first]))[1:6]) in capsys.readouterr().out
