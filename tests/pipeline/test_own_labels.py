"""`add --labels`: the exports of labelling tools become a dataset, without writing a card."""

import json
from pathlib import Path

import pytest

from downloads import coco
from labelled import (
    KETTLE,
    MUG,
    PERSON,
    cvat_box,
    holding,
    region,
    relation,
    task,
    write_cvat,
    write_every_format,
    write_photo,
)
from oraq_data.errors import OraqError
from oraq_data.readers import locate, read_records
from oraq_data.readers.holdout import video_of
from oraq_pipeline.build import Build
from support import oraq_pipeline, run_stages, write_json

NAMES = [f"{number}.png" for number in range(8)]


@pytest.fixture(autouse=True)
def workspace(here):
    Path("params.yaml").write_text("cluster: {workers: 0}\ndatasets: {}\n")
    for number, name in enumerate(NAMES):
        write_photo(Path("own/photos", name), 20 + number)


def add(labels, label_format, *options, root="own"):
    files = [word for path in labels.split() for word in ("--labels", path)]
    return oraq_pipeline("add", "small", root, *files, "--format", label_format, *options)


def add_tasks(*tasks, file="a.json", options=()):
    """After the first picture's, the others are ordinary tasks."""
    write_json(Path("own", file), [*tasks, *map(holding, NAMES[1:])])
    return add(file, "label-studio", *options)


def add_cvat(boxes, *options, meta=""):
    usual = cvat_box("person", PERSON, 1) + cvat_box("mug", MUG, 1, verb="hold")
    write_cvat("own/a.xml", dict.fromkeys(NAMES, usual) | {NAMES[0]: boxes}, meta)
    return add("a.xml", "cvat", *options)


def labels():
    build = Build.open("small")
    records = read_records(locate(build.card, build.root, "train"))
    return {record.name: [label[:4] for label in record.labels] for record in records}


@pytest.mark.parametrize(
    "formats",
    [
        {"pairs.json": "pairs", "tasks.json": "label-studio", "groups.xml": "cvat"},
        {"coco.json": "coco", "box-tasks.json": "label-studio", "boxes.xml": "cvat"}
        | {"data.yaml": "yolo", "labels": "yolo"},
    ],
    ids=["hoi", "active"],
)
def test_every_format_gives_the_same_tables(formats):
    write_every_format(Path("all"))
    builds = []
    for file, label_format in formats.items():
        Path("cards/small.yaml").unlink(missing_ok=True)
        add(file, label_format, root="all")
        build = run_stages("ingest")
        images = build.read("images").drop_columns("image_id").sort_by("image").to_pylist()
        annotations = build.read("annotations").drop_columns("image_id").sort_by("image")
        builds.append((images, annotations.to_pylist(), build.vocabulary))
        assert not len(build.read("problems"))
    images, annotations, vocabulary = builds[0]
    assert len(images) == 8
    assert {image["split"] for image in images} == {"train", "val", "test"}
    assert (len(annotations), annotations[0]["object_box"]) == (10, list(MUG))
    assert vocabulary.objects[-2:] == ["kettle", "mug"]
    for other in builds[1:]:
        assert other == builds[0]


def test_a_corrected_export_replaces_labels_and_brings_a_verb():
    add_cvat(cvat_box("person", PERSON, 1) + cvat_box("mug", MUG, 1, verb="hold"))
    card = Path("cards/small.yaml")
    card.write_text(card.read_text() + "title: Mine  # stays\n")
    write_photo(Path("own/more/1.png"), 77)
    unconfirmed = {"data": {"image": "photos/2.png"}, "predictions": [{"result": []}]}
    second = [holding("photos/0.png", "dry"), holding("more/1.png", "Hold"), unconfirmed]
    write_json(Path("own/b.json"), second)
    printed = add("b.json", "label-studio")
    assert "new: dry" in printed
    assert "pre-labels that nobody submitted, left out: 1" in printed
    assert "keep the last one's labels: 1" in printed
    found = labels()
    assert len(found) == 9
    assert found["photos/0.png"] == [(PERSON, MUG, "mug", ("dry",))]
    assert found["2.png"] == found["more/1.png"] == [(PERSON, MUG, "mug", ("hold",))]
    assert run_stages("ingest").vocabulary.verbs == ["hold", "dry"]
    assert "title: Mine  # stays" in card.read_text()


def test_rounds_tell_namesakes_apart_and_forget_corrected_faults():
    write_json(Path("own/a.json"), [holding("0.png", ""), *map(holding, NAMES[1:])])
    write_json(Path("own/b.json"), [holding("0.png")])
    add("a.json b.json", "label-studio")
    write_photo(Path("own/more/1.png"), 77)
    write_json(Path("own/c.json"), [holding("1.png", "dry")])
    with pytest.raises(OraqError, match=r"could be .*more/1\.png or .*photos/1\.png"):
        add("c.json", "label-studio")
    add("c.json", "label-studio", "--images", "more")
    found = labels()
    assert (found["photos/1.png"][0][3], found["more/1.png"][0][3]) == (("hold",), ("dry",))


def test_cvat_videos_of_any_length_stay_whole():
    for video in range(5):
        frames = [f"frame_{number:06}" for number in range(2 + video)]
        for number, frame in enumerate(frames):
            write_photo(Path(f"own/{video}/images/{frame}.PNG"), 10 * video + number)
        write_cvat(f"own/{video}/annotations.xml", dict.fromkeys(frames, cvat_box("mug", MUG)))
    add(" ".join(f"{video}/annotations.xml" for video in range(5)), "cvat")
    build = Build.open("small")
    records = read_records(locate(build.card, build.root, "train"))
    assert len(records) == 20
    assert {video_of(build.card, record) for record in records} == {f"{n}/images" for n in range(5)}


def test_pre_labelled_pictures_are_not_taken_for_their_namesakes():
    add_tasks(holding("0.png"))
    write_photo(Path("new/0.png"), 77)
    write_json(Path("b.json"), [holding("/data/local-files/?d=new/0.png", "dry")])
    add("b.json", "label-studio")
    found = labels()
    assert (found["photos/0.png"][0][3], found["../new/0.png"][0][3]) == (("hold",), ("dry",))


def test_labels_beside_the_dataset_move_with_the_workspace():
    write_json(Path("export.json"), [holding(name) for name in NAMES])
    add("export.json", "label-studio")
    assert "labels: ../export.json" in Path("cards/small.yaml").read_text()
    assert list(labels()) == NAMES
    Path("cards/small.yaml").unlink()
    Path("linked").symlink_to("own/photos")
    add("export.json", "label-studio", root="linked")
    assert list(labels()) == NAMES


@pytest.mark.parametrize(
    ("direction", "subjects"), [("right", [PERSON]), ("left", [KETTLE]), ("bi", [PERSON, KETTLE])]
)
def test_the_arrow_decides_only_between_people(direction, subjects):
    boxes = region("a", "person", PERSON), region("b", "person", KETTLE), region("m", "mug", MUG)
    arrows = [relation("a", "b", "help", direction=direction)]
    arrows.append(relation("m", "a", "hold", "wash", direction=direction))
    add_tasks(task("0.png", *boxes, *arrows))
    *between_people, with_mug = labels()["0.png"]
    assert [label[0] for label in between_people] == subjects
    assert with_mug == (PERSON, MUG, "mug", ("hold", "wash"))


def test_the_picture_is_told_from_a_tasks_other_data():
    fields = [{"image": "0.png", "thumbnail": "1.png"}, {"photo": "1.png", "from": "www.imgs.org"}]
    tasks = [holding("") | {"data": data} for data in fields]
    write_json(Path("own/a.json"), [*tasks, *map(holding, NAMES[2:])])
    add("a.json", "label-studio")
    assert list(labels()) == NAMES
    with pytest.raises(OraqError, match="task 1: its data name 2 pictures"):
        add_tasks(holding("") | {"data": {"before": "0.png", "after": "1.png"}})
    with pytest.raises(OraqError, match=r"task 1: Invalid IPv6 URL"):
        add_tasks(holding("http://[photos/0.png"))


def test_one_of_several_annotations_counts():
    def annotated(name, *versions):
        annotations = [holding(name, verb, **more)["annotations"][0] for verb, more in versions]
        return {"data": {"image": name}, "annotations": annotations}

    early, late = {"updated_at": "2025-01-01T10:00:00Z"}, {"updated_at": "2025-01-02T09:00:00Z"}
    tasks = [
        annotated("0.png", ("wash", late), ("typo", early)),
        annotated("1.png", ("dry", early | {"ground_truth": True}), ("typo", late)),
        annotated("2.png", ("dry", early), ("typo", late | {"was_cancelled": True})),
    ]
    write_json(Path("own/a.json"), [*tasks, *map(holding, NAMES[3:])])
    assert "annotators disagree, which the build lists as a problem: 2" in add(
        "a.json", "label-studio"
    )
    assert [labels()[name][0][3] for name in NAMES[:3]] == [("wash",), ("dry",), ("dry",)]
    assert "typo" not in Path("cards/small.yaml").read_text()


def test_shapes_become_the_upright_box_around_them():
    turned = region("a", "mug", (100, 50, 160, 70), rotation=90)
    outline = {"id": "b", "type": "polygon", "value": {"points": [[10, 10], [30, 20], [20, 50]]}}
    name = {"id": "b", "type": "labels", "value": {"labels": ["mug"]}}
    write_json(Path("own/a.json"), [task(each, turned, outline, name) for each in NAMES])
    add("a.json", "label-studio")
    assert [label[1] for label in labels()["0.png"]] == [(80, 50, 100, 110), (30, 20, 90, 100)]
    boxes = cvat_box("mug", (100, 50, 160, 70), extra='rotation="90"')
    boxes += '<ellipse label="mug" cx="50" cy="60" rx="30" ry="10" rotation="90"/>'
    boxes += cvat_box("mug", MUG, active="false")
    write_cvat("own/b.xml", {"0": boxes})
    add("b.xml", "cvat")
    assert [label[1] for label in labels()["0.png"]] == [(120, 30, 140, 90), (40, 30, 60, 90)]


def test_cvats_coco_export_has_turned_boxes_and_unlabelled_pictures():
    content = coco(
        {name: [[100, 50, 60, 20]] * (name < "5") for name in NAMES}, width=300, height=200
    )
    for annotation in content["annotations"]:
        annotation["attributes"] = {"occluded": False, "rotation": 90.0}
    write_json(Path("own/a.json"), content)
    assert "left out since `skip_empty` is true: 3" in add("a.json", "coco")
    assert labels() == {name: [(None, (120, 30, 140, 90), "cup", ())] for name in NAMES[:5]}


def test_a_yolo_exports_lists_of_pictures_are_no_labels_and_its_classes_need_names():
    Path("own/data.yaml").write_text("names: {0: 7, 1: }")
    Path("own/Night shift.txt").write_text("data/obj_Night shift_data/0.png\n")
    for name in NAMES:
        Path("own/photos", name).with_suffix(".txt").write_text("0 0.5 0.5 0.1 0.1")
    with pytest.raises(OraqError, match="class 1 is None, which is no name"):
        add("data.yaml", "yolo")
    Path("own/data.yaml").write_text("names: {0: 7}")
    assert "objects: 7 (8)" in add("data.yaml", "yolo")


def test_the_subject_need_not_be_called_person():
    def works(name, *ends):
        boxes = region("w", "worker", PERSON), region("m", "mug", MUG)
        return task(name, *boxes, relation(*ends, "hold"))

    write_json(
        Path("own/a.json"), [works(name, *"wm") for name in NAMES[1:]] + [works("0.png", *"mw")]
    )
    assert "subject: worker" in add("a.json", "label-studio")
    assert labels()["0.png"] == [(PERSON, MUG, "mug", ("hold",))]
    Path("cards/small.yaml").unlink()
    write_json(Path("own/a.json"), [works(n, *"wm"[:: (-1) ** i]) for i, n in enumerate(NAMES)])
    with pytest.raises(OraqError, match="unclear which class does the acting"):
        add("a.json", "label-studio")
    assert "subject: mug" in add("a.json", "label-studio", "--set", "person=mug")


def test_a_cvat_group_pairs_each_object_by_its_own_verbs():
    boxes = cvat_box("mug", MUG, 4, verb="hold; wash") + cvat_box("person", PERSON, 4, verb="none")
    boxes += cvat_box("kettle", KETTLE, 4, verb="fill") + cvat_box("mug", KETTLE, verb="hold")
    default = "<attribute><name>verb</name><default_value>hold</default_value></attribute>"
    label = f"<label><name>mug</name><attributes>{default}</attributes></label>"
    add_cvat(boxes, meta=f"<job><labels>{label}</labels></job>")
    assert labels()["0.png"] == [
        (PERSON, MUG, "mug", ("hold", "wash")),
        (PERSON, KETTLE, "kettle", ("fill",)),
    ]


def test_cvat_check_boxes_are_verbs_and_a_half_done_task_teaches_no_emptiness():
    boxes = cvat_box("person", PERSON, 1, hold="true", wash="false", occluded="true")
    boxes += cvat_box("mug", MUG, 1)
    write_cvat("own/a.xml", dict.fromkeys(NAMES[:5], boxes) | dict.fromkeys(NAMES[5:], ""))
    assert "left out since `skip_empty` is true: 3" in add("a.xml", "cvat")
    assert labels() == {name: [(PERSON, MUG, "mug", ("hold",))] for name in NAMES[:5]}


@pytest.mark.parametrize(
    ("boxes", "message"),
    [
        ([("person", 1, "hold, fill"), ("mug", 1, ""), ("kettle", 1, "")], "who does what"),
        ([("person", 1, "hold"), ("mug", 1, "wash")], "who does what"),
        ([("person", 1, ""), ("mug", 1, "")], "has no verb"),
        ([("person", 0, ""), ("mug", 0, "hold")], "in no group with a person"),
        ([("person", 0, "hold")], "but no object"),
    ],
)
def test_an_unclear_cvat_group_stops(boxes, message):
    with pytest.raises(OraqError, match=f"0.png: .*{message}"):
        add_cvat("".join(cvat_box(name, MUG, group, verb=verb) for name, group, verb in boxes))
    assert not Path("cards/small.yaml").exists()


@pytest.mark.parametrize(
    ("content", "label_format", "message"),
    [
        ('<!DOCTYPE a [<!ENTITY b "c">]><annotations>&b;</annotations>', "cvat", "DOCTYPE"),
        ("<annotations>" + "<a>" * 40, "cvat", "nested more than 32"),
        ("<annotations><image", "cvat", "not valid XML.*line 1"),
        ("<annotations><track/></annotations>", "cvat", "CVAT for images"),
        ("<annotation/>", "cvat", "is not cvat"),
        ("PK\x03\x04", "cvat", "is a zip"),
        ([{"image": "0.png", "annotator": 1}], "label-studio", "JSON-MIN"),
        ({"images": [], "annotations": []}, "label-studio", "is not label-studio"),
        ([holding("elsewhere.png")], "label-studio", "None of the pictures"),
        ("classes = 1", "yolo", "no list of classes"),
        ([holding("0.png")], "coco", "is not coco"),
        ([holding("0.png")], "pairs", "No interaction can be read"),
    ],
)
def test_a_file_that_is_something_else_is_named(content, label_format, message):
    Path("own/a").write_text(content if isinstance(content, str) else json.dumps(content))
    with pytest.raises(OraqError, match=message):
        add("a", label_format)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("0 150 100 30 20", "in pixels"),
        ("0 0.5 0.5 0.1 0.1 0.93", "predictions"),
        ("1 0.5 0.5 0.1 0.1", "no class has the id 1"),
        ("0 0,5 0,5 0,1 0,1", "not numbers"),
    ],
)
def test_yolo_lines_that_mean_something_else_stop(line, message):
    Path("own/photos/classes.txt").write_text("mug\n")
    for name in NAMES:
        Path("own/photos", name).with_suffix(".txt").write_text(line)
    with pytest.raises(OraqError, match=message):
        add("photos", "yolo", "--skip-bad")


def test_pairs_with_ids_keep_the_names_that_the_user_gives_them():
    boxes = [{"bbox": MUG, "category_id": 7}, {"bbox": PERSON, "category_id": 0}]
    hold = {"subject_id": 1, "object_id": 0, "category_id": 3}
    entries = [{"file_name": n, "annotations": boxes, "hoi_annotation": [hold]} for n in NAMES]
    write_json(Path("own/a.json"), entries)
    add("a.json", "pairs")
    card = Path("cards/small.yaml")
    card.write_text(card.read_text().replace("object 7", "mug").replace("verb 3", "hold"))
    add("a.json", "pairs")
    assert labels()["0.png"] == [(PERSON, MUG, "mug", ("hold",))]


def test_nothing_is_replaced_by_mistake():
    add_tasks(holding("0.png"))
    before = Path("cards/small.yaml").read_text()
    write_json(Path("own/b.json"), [task("0.png", region("m", "mug", MUG))])
    with pytest.raises(OraqError, match="has boxes, but no interactions"):
        add("b.json", "label-studio")
    with pytest.raises(OraqError, match="no-such-prior"):
        add_tasks(holding("0.png", "dry"), options=("--prior", "no-such-prior"))
    assert Path("cards/small.yaml").read_text() == before
    Path("cards/small.yaml").write_text("task: hoi\n")
    with pytest.raises(OraqError, match="not a card that Oraq wrote"):
        add("a.json", "label-studio")


def test_swig_is_read_by_its_own_ids():
    boxes = [{"bbox": PERSON, "category_id": 0}, {"bbox": MUG, "category_id": 31}]
    injects = {"subject_id": 0, "object_id": 1, "action_id": 169}
    for number, split in enumerate(("trainval", "test")):
        write_photo(Path("swig/images_512", NAMES[number]), number)
        entry = {"file_name": NAMES[number], "img_id": number, "box_annotations": boxes}
        path = Path(f"swig/annotations/swig_{split}_1000.json")
        write_json(path, [entry | {"hoi_annotations": [injects]}])
    oraq_pipeline("add", "small", "swig", "--card", "swig", "--priors", "none")
    assert labels() == {"0.png": [(PERSON, MUG, "syringe", ("injecting",))]}
