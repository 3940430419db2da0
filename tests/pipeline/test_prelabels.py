"""A model's detections go to a labelling tool, and come back as labels.

exports/label-studio.json is what Label Studio 1.23.2 exported for the pre-labels of `predicted`. A
script submitted two tasks in its editor, skipped one, copied one in bulk and left one alone. It
also uploaded a picture, turned the view, and drew a relation with a new verb from a mug to a
person.
"""

import json
import shutil
from pathlib import Path
from xml.etree.ElementTree import fromstring

import pytest

from labelled import KETTLE, MUG, PERSON, UPLOADED, VOCABULARY, predicted
from oraq_data.errors import OraqError
from oraq_data.formats.detections import ABSENT, NO_BOX, Detections
from oraq_data.formats.prelabels import claim_prelabels, write_prelabels
from oraq_data.vocabulary import Vocabulary
from support import oraq_pipeline, run_stages

EXPORT = Path(__file__).with_name("exports") / "label-studio.json"
OUT = Path("prelabels.json")


@pytest.fixture
def pictures(here):
    Path("params.yaml").write_text("cluster: {workers: 0}\ndatasets: {}\n")
    return predicted(Path("photos"))


def add(labels, label_format):
    return oraq_pipeline("add", "small", "photos", "--labels", labels, "--format", label_format)


def built():
    rows = run_stages("ingest").read("annotations").to_pylist()
    return [(r["image"], r["human_box"], r["object_box"], r["object"], r["verbs"]) for r in rows]


def test_the_tasks_are_those_that_label_studio_took(pictures):
    lines = write_prelabels(OUT, "label-studio", pictures, VOCABULARY, 0.5, "model")
    tasks, exported = json.loads(OUT.read_text()), json.loads(EXPORT.read_text())
    assert [task["data"] for task in tasks] == [task["data"] for task in exported[:5]]
    assert [task["predictions"][0]["score"] for task in tasks] == [0.52, 0.6, 0.8, 0.9, 0.99]
    for task, back in zip(tasks[:2], exported, strict=False):
        results = task["predictions"][0]["result"], back["annotations"][0]["result"]
        for ours, theirs in zip(*results, strict=True):
            assert ours == {key: theirs[key] for key in ours}
    view = fromstring(next(line for line in lines if line.startswith("<View>")))
    assert [label.get("value") for label in view.iter("Label")] == VOCABULARY.objects
    assert [verb.get("value") for verb in view.iter("Relation")] == VOCABULARY.verbs
    with pytest.raises(OraqError, match="no labels that a person submitted"):
        add(OUT, "label-studio")


def test_a_later_models_pre_labels_show_in_the_same_project(pictures):
    versions = set()
    for model in ("first", "second"):
        write_prelabels(OUT, "label-studio", pictures, VOCABULARY, 0.5, model)
        task = json.loads(OUT.read_text())[0]
        assert task["meta"]["model"] == model
        versions.add(task["predictions"][0]["model_version"])
    assert len(versions) == 1


def test_its_export_builds_to_the_same_boxes_and_verbs(pictures):
    printed = add(EXPORT, "label-studio")
    for reason in ("were skipped", "nobody opened", "nobody submitted"):
        assert f"{reason}, left out: 1" in printed
    drawn = [
        pytest.approx(box, abs=0.1) for box in ([28.1, 0, 111.7, 158], [139.8, 44, 167.9, 115.4])
    ]
    assert sorted(built(), key=lambda row: row[0]) == [
        ("café & 50% #1.png", [*PERSON], [*MUG], "mug", ["hold", "wash"]),
        ("café & 50% #1.png", [*PERSON], None, None, ["stand"]),
        (UPLOADED, *drawn, "mug", ["dry"]),
        ("phone.jpg", [*PERSON], [*KETTLE], "kettle & <lid>", ["wash"]),
    ]


def test_coco_holds_the_boxes_and_lists_interactions_apart(pictures):
    write_prelabels(OUT, "coco", pictures, VOCABULARY, 0.5, "model")
    content = json.loads(OUT.read_text())
    boxes = {annotation["id"]: annotation["bbox"] for annotation in content["annotations"]}
    washes = content["relations"][2]
    assert (washes["verbs"], boxes[washes["object_id"]]) == (["wash"], [200, 40, 80, 70])
    with pytest.raises(OraqError, match="pre-labels of interactions"):
        add(OUT, "coco")

    rows = [(0, NO_BOX, MUG, 0, ABSENT, 0.1), (0, NO_BOX, KETTLE, 0, ABSENT, 0.01)]
    active = [picture._replace(detections=Detections.from_rows(rows)) for picture in pictures]
    write_prelabels(OUT, "coco", active, Vocabulary(task="active", objects=["mug"]), None, "model")
    assert "a model's pre-labels, uncorrected: 5" in add(OUT, "coco")
    assert [row[2:4] for row in built()] == [([*MUG], "mug")] * 5


@pytest.mark.parametrize("label_format", ["label-studio", "coco"])
def test_only_pre_labels_are_replaced(pictures, label_format):
    write_prelabels(OUT, label_format, pictures, VOCABULARY, 0.5, "model")
    assert claim_prelabels(OUT, label_format) == OUT.resolve()
    shutil.copy(EXPORT, OUT)
    with pytest.raises(OraqError, match="left as it is"):
        claim_prelabels(OUT, label_format)
