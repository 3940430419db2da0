import json
import shutil
from dataclasses import replace

import numpy as np
import pytest

import downloads
from oraq import Detector
from oraq.config.recipe import built_in, load_config
from oraq.data.dataset import Dataset
from oraq.engine.request import make_request
from oraq.engine.setup import labels_beyond_queries
from oraq_data import card as cards
from oraq_data.card import load_card
from oraq_data.errors import OraqError
from oraq_data.scoring.precision import overlap
from stand_in import build_stand_in
from support import TINY, configure, log_of, oraq, run_stages, settings


def test_a_card_changes_built_in_recipes_and_the_user_changes_both(tmp_path):
    card = load_card("vcoco").settings
    assert load_config("doq", "hoi", card).stitch.probability == 0.15
    assert load_config("qpic", "hoi", card).stitch.probability == 0
    assert load_config("doq-cdn", "hoi", card).student.queries == 100
    (mine := tmp_path / "mine.yaml").write_text(
        "base: doq-cdn\nstitch: {probability: 0.5}\noptimizer.lr: 2e-4\n"
    )
    config = load_config(str(mine), "hoi", card, {"epochs": 3})
    assert (
        config.stitch.probability,
        config.student.queries,
        config.optimizer.lr,
        config.epochs,
    ) == (0.5, 100, 2e-4, 3)
    with pytest.raises(OraqError, match=r"optimizer\.rate: there is no such setting"):
        load_config("doq", "hoi", card, {"optimizer.rate": 1})


def recipes_of(task):
    other = {"active": ("doq", "doq-cdn", "doq-hotr", "qpic"), "hoi": ("kad",)}[task]
    return [recipe for recipe in built_in() if recipe not in other]


@pytest.mark.parametrize("name", cards.built_in())
def test_every_recipe_has_its_own_student_on_every_card(name):
    card = load_card(name)
    for recipe in recipes_of(card.task):
        ours, plain = (load_config(recipe, card.task, lines) for lines in (card.settings, {}))
        if recipe not in card.settings:
            assert (ours.student, ours.loss) == (plain.student, plain.loss), recipe


@pytest.mark.parametrize("card", ["hoia", "meccano", "100doh"])
def test_every_recipe_starts_from_its_real_weights(card, here):
    getattr(downloads, card.removeprefix("100"))(here / "download")
    manifest = build_stand_in(here, card, here / "download")
    # ResNet-101's weights, which `kad` takes on these cards, cannot be had everywhere.
    for recipe in set(recipes_of(load_card(card).task)) - {"kad", "qpic"}:
        small = "--image-size", 32, "--batch-size", 1, "--steps", 1
        oraq("train", "--shards", manifest, "--recipe", recipe, "--out", "run", *small)
        # A frozen DETR may find no pair in a blank picture. The next test gives `fast` a real one.
        norm = log_of(here / "run")[0]["gradient_norm"]
        assert norm >= 0 if (recipe, card) == ("fast", "hoia") else norm > 0
        shutil.rmtree("run")


def test_fast_finds_a_rider_with_its_real_weights_and_no_labels(test_data, here):
    oraq("new", "--objects", "horse,cup", "--verbs", "ride,drink", "--out", "new.safetensors")
    photo = test_data / "data/vcoco-photos/images/val2014/COCO_val2014_000000275392.jpg"
    detector = Detector.load("new.safetensors", image_size=320)
    best = detector(photo, min_score=detector.threshold)[0]
    assert (best.verb, best.object) == ("ride", "horse")
    labelled = np.array([[139, 91, 339, 465], [67, 113, 302, 625]])
    assert overlap(np.array([best.human_box, best.object_box]), labelled).min() > 0.5


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"teacher.descriptions": 50}, "is 50, but the build has at most 10 descriptions"),
        ({"teacher.enabled": False, "distill.weight": 2}, "distill.weight would have no effect"),
        ({"stitch.probability": 0, "detect.nms_by": "query"}, "detect.nms is null"),
        ({"distill.attention_layers": 5}, "there are 2 decoder layers"),
        ({"student.slots": 5}, "the qpic student does not read student.slots, .* hotr, paired"),
        ({"loss.pointer_cost": 5}, "the hoi loss does not read loss.pointer_cost"),
        ({"student.kind": "cdn", "student.attention_prior": "region"}, "cdn student does not read"),
        ({"detect.pool_pointers": True}, "the qpic student has no pointers"),
        ({"student.kind": "hotr", "optimizer.reweighted": 0.5}, "no re-weighted phase"),
        ({"loss.kind": "active"}, "loss.kind is for the active task"),
        ({"optimizer.average": 0.9}, "optimizer.average: there is no such setting"),
        ({"runtime.cuda_graphs": True}, "needs a GPU"),
        ({"optimizer.detector_factor": 0}, "would freeze random weights"),
        ({"student.kind": "hotr", "student.freeze_detector": True}, "knows no box"),
        ({"steps": 2}, "steps is given twice"),
    ],
)
def test_a_setting_is_obeyed_or_refused(manifests, tmp_path, changes, message):
    options = "--shards", manifests["hoi"], "--recipe", "doq", "--out", tmp_path, "--steps", 1
    with pytest.raises(OraqError, match=message):
        oraq("train", *options, *settings(TINY | changes))


def test_a_frozen_detr_is_never_random(manifests, tmp_path):
    options = "--shards", manifests["hoi"], "--recipe", "paired", "--out", tmp_path
    with pytest.raises(OraqError, match="the frozen DETR would stay random"):
        oraq("train", *options, "--set", "student.weights=imagenet")


def test_a_cards_settings_for_no_recipe_are_refused():
    with pytest.raises(OraqError, match="settings for 'fsat'"):
        load_config("fast", "hoi", {"fsat": {"epochs": 1}})


def test_more_labels_than_queries_stop_a_run_or_are_counted(manifests, here):
    options = "--shards", manifests["hoi"], "--steps", 0, "--out", "run"
    dataset = Dataset(manifests["hoi"])
    request = make_request(dataset.manifest, "demo", {"student.queries": 2})
    with pytest.raises(OraqError, match=r"than the student's 2 queries.*student\.queries=4"):
        labels_beyond_queries(replace(request, chosen={}), dataset, may_stop=True)
    oraq("train", *options, "--set", "student.queries=2")
    beyond = sum(max(0, len(dataset.rows(image)) - 2) for image in range(24))
    metrics = json.loads((here / "run/metrics.json").read_text())
    assert metrics["training_labels_beyond_queries"] == beyond > 0


def test_preview_needs_no_priors(here):
    configure()
    run_stages()
    oraq("preview", "--shards", "manifests/small.json", "--batch-size", 4, "--out", "sheets")
    assert len(list((here / "sheets").glob("*.jpg"))) == 4
