"""What `oraq score` reads, and what it refuses."""

import json
import shutil
from pathlib import Path
from random import Random

import numpy as np
import pytest
import yaml
from PIL import Image, ImageOps

from oraq_data.errors import OraqError
from oraq_data.formats.detections import NO_BOX, Detections
from oraq_data.pictures.images import Header
from oraq_data.pictures.views import View, Views
from support import oraq, write_json, write_picture

SIZE = 1200, 1100  # so that boxes from 0 to 1000 lie inside
OBJECTS, VERBS = (
    {1: "person", 2: "hair drier", 3: "mug", 4: "pan"},
    {1: "hold", 2: "wash", 3: "dry"},
)
NAMES = ["café.jpg", *(f"{number:03d}.jpg" for number in range(1, 8))]


def right_row(number):
    x, y = (Random(f"{number}{axis}").randint(10, 60) for axis in "xy")
    return {
        "image": NAMES[number],
        "human_box": [3 * x, y, 3 * x + 250, y + 500],
        "object_box": [x + 200, 4 * y, x + 480, 4 * y + 290],
        "object": OBJECTS[2 + number % 2],
        "verb": VERBS[1 + number % 2],
        "score": 0.9,
    }


ROWS = [right_row(number) for number in range(len(NAMES))]
ROW = ROWS[0]


def as_pairs(row, boxes="annotations", relations="hoi_annotation", subject=1):
    noun, verb = (
        {name: id_ for id_, name in classes.items()}[row[key]]
        for key, classes in (("object", OBJECTS), ("verb", VERBS))
    )
    return {
        "file_name": row["image"],
        boxes: [
            {"bbox": row["human_box"], "category_id": subject},
            {"bbox": row["object_box"], "category_id": noun},
        ],
        relations: [{"subject_id": 0, "object_id": 1, "category_id": verb, "score": 0.9}],
    }


def as_ppdm(row, subject=1):
    return as_pairs(row, "predictions", "hoi_prediction", subject)


def sized(box):
    return [box[0], box[1], box[2] - box[0], box[3] - box[1]]


def centred(box):
    return [(box[0] + box[2]) / 2, (box[1] + box[3]) / 2, *sized(box)[2:]]


def normalised(box, whole):
    return [whole * value / side for value, side in zip(box, SIZE * 2, strict=True)]


def with_boxes(change):
    return [row | {key: change(row[key]) for key in ("human_box", "object_box")} for row in ROWS]


def write_labels(rows=ROWS, **stated):
    write_json(Path("set/hoi.json"), [as_pairs(row) | stated for row in rows])


@pytest.fixture(autouse=True)
def dataset(here):
    """The same pictures with two cards, hoi.yaml and active.yaml."""
    write_picture(here / "set/test" / NAMES[0], SIZE)
    for name in NAMES[1:]:
        shutil.copy(here / "set/test" / NAMES[0], here / "set/test" / name)
    write_labels()
    images = [{"id": 100 + n, "file_name": name} for n, name in enumerate(NAMES)]
    boxes = [{"image_id": 100 + n, "bbox": sized(row["object_box"])} for n, row in enumerate(ROWS)]
    write_json(here / "set/active.json", {"images": images, "annotations": boxes})
    for task, format_ in (("hoi", "pairs"), ("active", "coco")):
        source = {"format": format_, "labels": f"{task}.json", "images": "test"}
        card = {"task": task, "splits": {"train": source, "test": source}}
        classes = {"objects": OBJECTS, "verbs": VERBS} if task == "hoi" else {}
        Path(f"{task}.yaml").write_text(yaml.safe_dump(card | classes))


def lines(rows):
    return "\n\n".join(
        row if isinstance(row, str) else json.dumps(row, ensure_ascii=False) for row in rows
    )


def printed(text, *options, task="hoi", **saving):
    Path("found").write_text(text, **{"encoding": "utf-8"} | saving)
    return oraq("score", "found", "--dataset", f"{task}.yaml", "--root", "set", *options)


def headline(text, **options):
    return next(iter(json.loads(printed(text, "--json", **options)).values()))


def refused(text, message, **options):
    with pytest.raises(OraqError, match=message):
        printed(text, **options)


@pytest.mark.parametrize(
    ("changes", "saving"),
    [
        ({}, {}),
        ({"object": 2, "verb": 1}, {}),
        ({"object": "2", "verb": "1", "score": "0.5"}, {}),
        ({"object": "Hair_drier", "image": "C:\\data\\cafe\u0301.jpg", "extra": 1}, {}),
        ({}, {"encoding": "utf-8-sig", "newline": "\r\n"}),
        ({}, {"encoding": "utf-16", "newline": "\r\n"}),
    ],
)
def test_every_spelling_gives_the_same_score(changes, saving):
    assert headline(lines([ROW | changes, *ROWS[1:]]), **saving) == 100


@pytest.mark.parametrize(
    ("row", "message"),
    [
        (ROW | {"verb": "juggle"}, "verb 'juggle' is neither"),
        (ROW | {"verb": 0}, "verb 0 is neither .* from 1 to 3"),
        (ROW | {"image": "new.jpg"}, "'new.jpg' is not among .* on the test images alone"),
        (ROW | {"human_box": None}, "human_box is missing"),
        (ROW | {"object_box": [5, 6, 2, 2]}, "ends before it starts"),
        (ROW | {"object_box": [5, 6, 7]}, "length 4"),
        (ROW | {"object_box": [5, "nan", 7, 8]}, "not finite"),
        (ROW | {"human_box": [5, 6, "inf", 8]}, "not finite"),
        (ROW | {"score": "nan"}, "not a finite"),
        (ROW | {"score": float("nan")}, "NaN is not a finite"),
        ('{"image": "a", ', "JSON object"),
    ],
)
def test_a_bad_row_is_named_by_its_line(row, message):
    refused(lines([ROW, row, ROW]), f"line 3: .*{message}")


@pytest.mark.parametrize("text", ["\n", "[]"])
def test_an_empty_file_is_not_scored_as_zero(text):
    refused(text, "holds no detections")


@pytest.mark.parametrize("start", ["", '{"extra": '])
def test_deep_nesting_gets_a_message(start):
    refused(start + "[" * 100_000, "nested too deeply")


def test_rows_may_span_lines_as_jq_prints_them():
    assert headline("\n".join(json.dumps(row, indent=2) for row in ROWS)) == 100


def test_a_list_of_rows():
    assert headline(json.dumps(ROWS, indent=1)) == 100
    refused(json.dumps([ROW, ROW | {"verb": "juggle"}]), "entry 2: the verb 'juggle'")


@pytest.mark.parametrize(
    "image",
    [
        lambda n: {"image_id": 100 + n},
        lambda n: {"image_id": NAMES[n]},
        lambda n: {"image_id": n or "café"},
        lambda n: {"image_id": 107 - n, "file_name": NAMES[n]},
    ],
)
def test_coco_results(image):
    results = [
        {**image(n), "category_id": 7, "bbox": sized(row["object_box"]), "score": 0.5}
        for n, row in enumerate(ROWS)
    ]
    assert headline(json.dumps(results), task="active") == pytest.approx(100)
    refused(json.dumps(results), "COCO's results .* human-object pairs")
    for change, reading in ((list, "x1, y1, x2, y2 in pixels"), (centred, "centre x")):
        for result, row in zip(results, ROWS, strict=True):
            result["bbox"] = change(row["object_box"])
        refused(json.dumps(results), f"seem to be {reading}", task="active")


def test_ppdm_results():
    assert headline(json.dumps(list(map(as_ppdm, ROWS)))) == 100
    # Those whose subject is a mug are all of one class.
    results = [as_ppdm(row, subject=3 if n % 2 else 1) for n, row in enumerate(ROWS)]
    assert headline(json.dumps(results)) == 50
    refused(json.dumps(results[1::2]), "no subject in the file is a person, whose id is 1")
    del results[2]["predictions"][1]
    refused(json.dumps(results), "entry 3: .*002.jpg has 1 predictions")


@pytest.mark.parametrize(
    ("change", "reading"),
    [
        (lambda box: normalised(box, 1), "x2, y2 from 0 to 1\\."),
        (lambda box: normalised(box, 100), "x2, y2 from 0 to 100\\."),
        (lambda box: [normalised(box, 1000)[n] for n in (1, 0, 3, 2)], "y2, x2 from 0 to 1000"),
        (sized, "x, y, width, height in pixels"),
    ],
)
def test_boxes_in_another_form_are_refused_by_its_name(change, reading):
    refused(lines(with_boxes(change)), f"seem to be .*{reading}")


def test_boxes_that_cannot_be_pixels_are_refused_though_they_fit_nothing():
    refused(lines(with_boxes(lambda box: [0, 0.9, 0.1, 1.02])), "they are normalised")
    beyond = ROW | {"human_box": [1100, 0, 1400, 50], "object_box": [0, -90, 50, 10]}
    refused(lines([*ROWS, beyond, beyond]), "4 of its 20 boxes lie mostly outside")
    assert headline(lines([*ROWS, beyond | {"score": 0.1}])) == 100
    assert headline(lines(with_boxes(lambda box: [900, 900, 1000, 1000]))) == 0


@pytest.mark.parametrize(("key", "shift"), [("object", -1), ("object", 1), ("verb", 1)])
def test_shifted_ids_are_refused_but_wrong_names_are_scored(key, shift):
    classes = OBJECTS if key == "object" else VERBS
    ids = {name: id_ + shift for id_, name in classes.items()}
    refused(lines([row | {key: ids[row[key]]} for row in ROWS]), f"{key} ids seem to")
    assert headline(lines([row | {key: classes[ids[row[key]]]} for row in ROWS])) == 0


def test_boxes_are_the_files_pixels_and_without_the_files_the_labels():
    halved = with_boxes(lambda box: [value / 2 for value in box])
    write_labels(halved, width=600, height=550)
    assert headline(lines(ROWS)) == 100
    refused(lines(halved), "in the frame of the labels")
    shutil.rmtree("set/test")
    assert headline(lines(halved)) == 100


def test_oraqs_own_rows_are_never_taken_for_something_else():
    rows = [
        row | {"score": 0.5} for row in with_boxes(lambda box: np.round(normalised(box, 100), 3))
    ]
    text = "".join(
        json.dumps(r, separators=",:", default=list, ensure_ascii=False) + "\n" for r in rows
    )
    assert headline(text) == 0
    refused(text.replace(",", ", "), "from 0 to 100")


@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_box_is_carried_onto_the_stored_pixels(orientation):
    stored = Image.new("L", (40, 30))
    stored.paste(255, (3, 5, 14, 11))
    stored.getexif()[0x0112] = orientation
    found = Detections.from_rows([(1, NO_BOX, ImageOps.exif_transpose(stored).getbbox(), 0, 0, 1)])
    views = Views.of([None, View.of(Header(stored.size, orientation), (80, 90), apply_exif=False)])
    assert views.into_labels(found).object_box.tolist() == [[6, 15, 28, 33]]


def test_another_folders_picture_is_not_scored_as_a_test_image():
    rows = [row | {"image": f"test/{row['image']}"} for row in ROWS]
    other = ROWS[1] | {"image": "train/001.jpg"}
    refused(lines([*rows, other]), "'test/001.jpg' and 'train/001.jpg' would both")
    write_picture(Path("set/train/001.jpg"), SIZE, "red")
    refused(lines([other]), "set/train/001.jpg, which is another picture than .*test/001.jpg")
    shutil.copy("set/test/001.jpg", "set/train")
    assert headline(lines([other])) > 0


def test_the_longest_common_tail_decides():
    names = ["x.jpg", "a/x.jpg", "b/a/x.jpg", "b/x.jpg", "a/y.jpg", "b/y.jpg"]
    rows = [row | {"image": name} for row, name in zip(ROWS, names, strict=False)]
    write_labels(rows)
    assert headline(lines([row | {"image": f"/copy/{row['image']}"} for row in rows])) == 100
    refused(lines([ROW | {"image": "y.jpg"}]), "may be 'a/y.jpg' or 'b/y.jpg'")


def test_a_file_that_covers_some_images_says_so():
    assert "only 3 of the 8 have detections" in printed(lines(ROWS[:3]))
    assert "only" not in printed(lines(ROWS))
    assert json.loads(printed(lines(ROWS[:3]), "--json"))["images_with_detections"] == 3


def test_ties_fall_the_same_way_in_any_order_of_images():
    rows = [ROW | {"human_box": [900, 900, 1000, 1000]}, *ROWS[1:]]
    assert headline(lines(rows)) == headline(lines(rows[::-1])) < 100
