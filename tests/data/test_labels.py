"""Labels are read as their makers mean them, and those that cannot be right stop the command."""

from random import Random

import numpy as np
import pytest
from PIL import Image, ImageDraw
from scipy.ndimage import binary_dilation

import downloads
from downloads import coco, pair_record
from oraq_data.card import Card, load_card
from oraq_data.errors import OraqError
from oraq_data.readers import check_problems, locate, read_records
from oraq_data.readers.polygons import touches
from support import write_json, write_picture

HOI = {"task": "hoi", "objects": ["person", "cup", "ball"], "verbs": ["hold", "drink from"]}


def read(root, content, format="pairs", labels="train.json", images="images", **lines):
    if content is not None:
        write_json(root / "train.json", content)
    source = {"format": format, "labels": labels, "images": images}
    task = {"task": "active"} if format == "coco" else HOI
    card = Card.checked({**task, "splits": {"train": source, "test": source}, **lines}, "The card")
    files = locate(card, root, "train", with_images=False)
    return files, read_records(files)


def published(name, root, split="train"):
    files = locate(load_card(name), root, split)
    return files, read_records(files)


def pairs(count=4, **changes):
    return [pair_record(f"{n}.jpg", **changes) for n in range(count)]


def swapped():
    relation = {"subject_id": 1, "object_id": 0, "category_id": 1}
    return [record | {"hoi_annotation": [relation]} for record in pairs()]


def boxes(*each, size=(640, 480)):
    return coco({f"{n}.jpg": [box] for n, box in enumerate(each)}, width=size[0], height=size[1])


@pytest.mark.parametrize(
    ("content", "lines", "likely"),
    [
        (pairs(human_box=(0.1, 0.1, 0.5, 0.9)), {}, "from 0 to 1"),
        (pairs(object_box=(0.7, 0.6, 0.2, 0.2)), {}, "from 0 to 1"),
        (boxes([0.8, 0.5, 0.4, 0.9]), {"format": "coco"}, "from 0 to 1"),
        (pairs(2, object_box=(40, 9, 20, 20)) + pairs(8)[2:], {}, "x, y, width, height"),
        (swapped(), {}, "subject and object are swapped"),
        (pairs(), {"objects": ["cup", "ball", "person"]}, "the card's ids"),
        (pairs(), {"combinations": {"cup": ["drink from"]}}, "too narrow"),
        (pairs(verb=0), {}, "numbers its names from 1"),
        ([{"file_name": "a.jpg", "box_annotations": []}], {}, "SWiG-HOI"),
        ([{"image": "a.jpg"}], {}, "does not seem to be in this format"),
        (boxes(*[[400, 99, 600, 300]] * 2, [5, 5, 9, 9]), {"format": "coco"}, "x1, y1, x2, y2"),
        (boxes(*[[560, 99, 140, 80]] * 2, [50, 50, 9, 9]), {"format": "coco"}, "centre"),
        (boxes(*([n * 7.5, 20, 25, 60] for n in range(10))), {"format": "coco"}, "percent"),
    ],
)
@pytest.mark.parametrize("skip_bad", [False, True])
def test_a_misread_file_stops_with_its_likely_format(content, lines, likely, skip_bad, tmp_path):
    files, _ = read(tmp_path, content, **lines)
    with pytest.raises(OraqError, match=likely) as refused:
        check_problems([files], skip_bad, "add --skip-bad")
    assert "skip" not in str(refused.value)
    assert "\n" not in str(refused.value)


def test_small_pictures_and_boxes_at_the_edge_are_no_other_format(tmp_path):
    small = boxes(*([n * 7.5, 2, 25, 60] for n in range(10)), size=(96, 64))
    for content in (small, boxes(*[[560, 9, 90, 80]] * 4)):
        check_problems([read(tmp_path, content, "coco")[0]], False, "")


def test_a_few_wrong_pairs_stop_training_but_not_scoring(tmp_path):
    files, _ = read(tmp_path, swapped()[:1] + pairs()[1:])
    with pytest.raises(OraqError, match=r"(?s)0\.jpg: the subject.*leave them out: so\."):
        check_problems([files], False, "so")
    check_problems([files], False, "", only_scoring=True)


def test_one_file_for_both_splits_is_refused_without_its_pictures(tmp_path):
    train, _ = read(tmp_path, pairs())
    read_records(test := locate(train.card, tmp_path, "test", with_images=False))
    with pytest.raises(OraqError, match="the splits are the same"):
        check_problems([train, test], True, "")


def test_classes_by_name_and_ids_as_floats(tmp_path):
    records = [pair_record("a.jpg", "Drink_From", "CUP"), pair_record("b.jpg", 2.0, "2.0")]
    records += [pair_record("c.jpg", noun=2.5), pair_record("d.jpg"), pair_record("\ud800.jpg")]
    records[3]["hoi_annotation"][0]["object_id"] = None
    files, found = read(tmp_path, records, optional_object=True)
    assert [r.labels[0][2:4] for r in found] == [("cup", ("drink from",))] * 2 + [(None, ("hold",))]
    assert [problem.image for problem in files.problems] == ["c.jpg", "record 5"]
    assert all(problem.detail.encode() for problem in files.problems)


@pytest.mark.parametrize(
    ("objects", "expected"),
    [
        ([], ["cup", "Tea_Pot", "cup", None]),
        (["tea pot", "cup"], ["cup", "tea pot", "cup", None]),
        (["mug", "tea pot"], ["mug", "tea pot"]),
        (["tea pot", "mug"], []),
    ],
)
def test_cocos_categories_say_what_its_ids_mean(objects, expected, tmp_path):
    content = coco({"a.jpg": [[5, 5, 9, 9]] * (len(expected) or 1)})
    content["categories"].append({"id": 2, "name": "Tea_Pot"})
    for annotation, category in zip(content["annotations"], [1, 2.0, "cup", None], strict=False):
        annotation.update(category_id=category, image_id=0.0)
    files, (record,) = read(tmp_path, content, "coco", objects=objects)
    if expected:
        assert ([label.object for label in record.labels], files.problems) == (expected, [])
    else:
        assert "no category called 'cup'" in files.problems[0].detail


@pytest.mark.parametrize("columns", [{"object": [0], "verb": [1]}, {}])
def test_upts_lists_say_what_its_numbers_mean(columns, tmp_path):
    content = {
        "filenames": ["a.jpg"],
        "annotation": [
            {"boxes_h": [[1, 1, 9, 9]], "boxes_o": [[2, 2, 9, 9]], "hoi": [0]} | columns
        ],
        "objects": ["ball", "cup", "person"],
        "verbs": ["drink_from", "hold"],
        "correspondence": [[0, 0, 1], [1, 1, 0]],
    }
    combinations = {"cup": ["drink from"], "ball": ["hold"]}
    _, (record,) = read(tmp_path, content, "hico-upt", combinations=combinations)
    assert record.labels[0][2:4] == ("ball", ("hold",))


@pytest.mark.parametrize(
    "labels", ["*/?.json", "[ab]/[12].json", "**/?.json", ["a/1.json", "b/2.json"], "absolute"]
)
def test_every_file_of_a_pattern_is_read(labels, tmp_path):
    root = tmp_path / "root"
    write_json(root / "a/1.json", coco({"1.jpg": []}))
    write_json(tmp_path / "elsewhere/2.json", coco({"2.jpg": []}))
    (root / "b").symlink_to(tmp_path / "elsewhere")
    for name in "xy":
        (root / "a" / name).symlink_to(root)
    _, records = read(root, None, "coco", f"{root}/*/*.json" if labels == "absolute" else labels)
    assert [(record.name, record.id) for record in records] == [("1.jpg", None), ("2.jpg", None)]


def test_files_that_are_different_datasets_are_refused(tmp_path):
    for name in ("old", "new"):
        write_json(tmp_path / f"{name}.json", pairs())
    with pytest.raises(OraqError, match=r"new\.json and .*old\.json both list 0\.jpg"):
        read(tmp_path, None, labels="*.json")
    with pytest.raises(OraqError, match=r"lacks odl\.json"):
        read(tmp_path, None, labels=["old.json", "new.json", "odl.json"])
    both = [{"format": "pairs", "labels": f"{name}.json", "images": "."} for name in ("old", "new")]
    with pytest.raises(OraqError, match="two layouts"):
        read(tmp_path, None, splits={"train": both, "test": both})


def test_meccanos_next_active_objects_are_another_dataset(tmp_path):
    downloads.meccano(tmp_path)
    name = "instances_meccano_train.json"
    write_json(tmp_path / "MECCANO_NAO_bounding_box_annotations" / name, coco({}))
    assert len(published("meccano", tmp_path)[1]) == 3
    write_json(tmp_path / "other" / name, coco({}))
    with pytest.raises(OraqError, match=r"home/labels.* and .*other"):
        published("meccano", tmp_path)


def test_pictures_are_looked_up_in_every_folder(tmp_path):
    for name in ("day1/0.jpg", "day2/1.jpg", "day1/2.jpg", "day2/2.jpg", "spare/0.jpg"):
        write_picture(tmp_path / name)
    files, records = read(tmp_path, pairs(3), images=["day*", "spare"])
    assert [record.path for record in records[:2]] == ["day1/0.jpg", "day2/1.jpg"]
    assert [(problem.image, problem.fatal) for problem in files.problems] == [("2.jpg", True)]


@pytest.mark.parametrize(
    "given",
    [
        "..\\..\\media\\upload\\1\\a b.jpg",
        "C:\\photos\\1\\a b.jpg",
        "/data/upload/1/a b.jpg",
        "/data/local-files/?d=photos/1/a%20b.jpg",
        "https://bucket.invalid/1/a%20b.jpg?X-Amz-Signature=secret/x",
    ],
)
def test_a_labelling_tools_paths(given, tmp_path):
    assert read(tmp_path, [pair_record(given)])[1][0].name == "a b.jpg"
    for name in ("a b.jpg", "1/a b.jpg"):
        write_picture(tmp_path / "images" / name)
    files, (record,) = read(tmp_path, [pair_record(given)])
    assert (record.name, record.path, files.problems) == ("1/a b.jpg", "images/1/a b.jpg", [])


def test_a_missing_picture_is_not_replaced_by_a_namesake(tmp_path):
    for name in ("0.jpg", "clip/1.jpg"):
        write_picture(tmp_path / "images" / name)
    assert read(tmp_path, [pair_record("clip/0.jpg")])[1][0].path == "images/clip/0.jpg"


def test_ego4d_takes_each_video_from_the_best_download_that_has_it(tmp_path):
    with pytest.raises(OraqError, match="--version v1"):
        published("ego4d", tmp_path)
    frame = {"frame_number": 910, "clip_frame_number": 130}
    clips = [{"video_uid": v, "clip_uid": v.upper(), "pnr_frame": frame} for v in "abc"]
    write_json(tmp_path / "v1/annotations/fho_scod_train.json", {"clips": clips})
    videos = ["v2/full_scale/a.mp4", "v1/clips/B.mp4", "v2/video_540ss/c.mp4"]
    for name in [*videos, "v1/full_scale/manifest.csv", "v1/clips/A.mp4", "v2/video_540ss/b.mp4"]:
        write_json(tmp_path / name, "")
    records = published("ego4d", tmp_path)[1]
    assert [(r.path, r.frame) for r in records] == list(zip(videos, (910, 130, 910), strict=True))
    assert records[1].name == "b/910.jpg"


def mask(id_, class_id, *lefts, contact=None, worn=None):
    squares = [[[x, 0], [x + 20, 0], [x + 20, 20], [x, 20]] for x in lefts]
    links = {"in_contact_object": contact, "on_which_hand": worn}
    return {"id": id_, "class_id": class_id, "segments": squares, **links}


def visor(root, masks, split="train", name="a.jpg"):
    frames = [{"image": {"name": name}, "annotations": masks}]
    write_json(root / f"annotations/{split}/P01_01.json", {"video_annotations": frames})
    (root / "rgb_frames" / split).mkdir(parents=True)
    files, records = published("epic", root, split)
    return files, [[(la.object, la.object_box[0::2]) for la in r.labels] for r in records]


POTATOES = mask("p", 30, 30, 60, 900)


@pytest.mark.parametrize(
    ("masks", "expected"),
    [
        ([mask("h", 300, 0, contact="p")], [("potato", (30, 50))]),
        ([mask("h", 300, 500, contact="p")], []),
        (
            [mask("h", 300, 0, contact="p"), mask("i", 301, 890, contact="p")],
            [("potato", (30, 50)), ("potato", (900, 920))],
        ),
        (
            [mask("h", 301, 110, contact="g"), mask("g", 60, 85, contact="p", worn=["rigth hand"])],
            [("potato", (60, 80))],
        ),
        ([mask("g", 303, 0, contact="p", worn=["left hand"])], [("potato", (30, 50))]),
        ([mask("h", 300, 200, contact="g"), mask("g", 304, 210)], [("glove", (210, 230))]),
    ],
)
def test_visors_active_objects_touch_a_hand_or_a_worn_glove(masks, expected, tmp_path):
    assert visor(tmp_path, [POTATOES, *masks])[1] == [expected]


@pytest.mark.parametrize(
    ("split", "hand"),
    [
        ("train", mask("h", 300, 0, contact="inconclusive")),
        ("val", mask("g", 60, 0, contact="none-of-the-above", worn=["left hand"])),
        ("val", mask("g", 60, 0, contact="p", worn=["left hand", "rigth hand"])),
    ],
)
def test_visors_frames_of_unknown_contact_are_left_out(split, hand, tmp_path):
    files, frames = visor(tmp_path, [POTATOES, hand], split)
    assert (frames, [problem.kind for problem in files.problems]) == ([], ["unknown contact"])
    assert [record.name for record in files.left_out] == ["a.jpg"]


def test_visors_corrections_are_applied(tmp_path):
    name, contacts = next(iter(load_card("epic").contact_corrections.items()))
    masks = [mask(contacts["right hand"], 4, 20), mask("h", 301, 0, contact="no such mask")]
    assert visor(tmp_path, masks, name=name)[1] == [[("knife", (20, 40))]]


def test_touching_is_as_on_whole_dilated_masks():
    def grown(polygon):
        ImageDraw.Draw(canvas := Image.new("1", (120, 120))).polygon(polygon.ravel().tolist(), 1)
        return binary_dilation(np.asarray(canvas), iterations=5)

    random, answers = Random(0), []
    for _ in range(200):
        corners = np.array([random.randrange(5, 110) for _ in range(12)], dtype=float)
        one, other = corners.reshape(2, 3, 2)
        answers.append(touches(one, [other]))
        assert answers[-1] == (grown(one) & grown(other)).any()
    assert 20 < sum(answers) < 180


def test_a_card_may_give_each_of_many_objects_every_verb():
    objects, verbs = [f"o{n}" for n in range(1000)], [f"v{n}" for n in range(400)]
    lines = {"objects": objects, "verbs": verbs, "person": "o0", "any_object": verbs}
    card = Card.checked({**load_card("demo").model_dump(), "combinations": {}, **lines}, "The card")
    assert len(card.vocabulary().combinations) == 400_000
