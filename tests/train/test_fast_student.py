"""The `fast` students, on made-up features whose right answers are known."""

from typing import NamedTuple

import numpy as np
import pytest
import torch
from torch.nn import functional as F

import oraq as api
from oraq.config.recipe import load_config
from oraq.data.collate import Step, as_targets, as_totals
from oraq.data.dataset import Labels
from oraq.distillation.teachers import Prior
from oraq.engine.distributed import World
from oraq.engine.model import TrainingModel
from oraq.engine.schedule import Schedule
from oraq.engine.trainer import Trainer
from oraq.inference.postprocess import PostProcessor
from oraq.models.students import language
from oraq.models.students.counts import ruled_out
from oraq.models.students.prompts import pair_prompt
from oraq.structures import Batch, Features, LabelCounts
from oraq_data.vocabulary import Vocabulary
from support import log_of
from tiny_frozen import tiny_frozen

SEEN = ["person", "cup", "bike", "bowl"]  # the detector's classes
OBJECTS, VERBS = ["person", "cup", "bike", "mortar"], ["hold", "ride", "wash"]
WORDS = ["person", "cup", "bike", "bowl", "mortar", "holding", "riding", "washing", "photo"]
PAIRS = Vocabulary(task="hoi", objects=OBJECTS, verbs=VERBS)
ACTIVE = Vocabulary(task="active", objects=OBJECTS[1:])
DETECTIONS, STEPS = 4, 60
PERSON, OTHER_PERSON = (10, 20, 40, 90), (60, 20, 90, 90)
IN_HAND, AT_FEET, FAR = (30, 45, 42, 57), (15, 80, 35, 98), (88, 2, 98, 12)
IN_OTHER_HAND = (80, 45, 92, 57)


class Scene(NamedTuple):
    """In a picture of 100 by 100 pixels."""

    detections: list  # class, box
    labels: tuple = ()  # human box, object box, class, verb
    looks_like: str = "a photo"


def embed(texts):
    """A bag of words. As SigLIP's, the vectors have much in common."""
    counts = [[word in text.split() for word in WORDS] for text in texts]
    return F.normalize(torch.tensor(counts).view(-1, len(WORDS)) + 1.0, dim=-1)


def features_of(scenes):
    corners = torch.zeros(len(scenes), DETECTIONS, 4)
    probabilities = torch.zeros(len(scenes), DETECTIONS, len(SEEN))
    for image, scene in enumerate(scenes):
        for row, (name, box) in enumerate(scene.detections):
            corners[image, row] = torch.tensor(box) / 100
            probabilities[image, row, SEEN.index(name)] = 0.98
    low, high = corners.chunk(2, dim=-1)
    valid, whole = probabilities.any(dim=-1), embed([scene.looks_like for scene in scenes])[:, None]
    return Features(
        sizes=torch.full((len(scenes), 2), 100.0),
        valid=valid,
        boxes=torch.cat([(low + high) / 2, high - low], dim=-1),
        probabilities=probabilities,
        embeddings=probabilities.clone(),
        views=F.pad(whole, (0, 0, 0, 2)),
        view_boxes=F.pad(torch.tensor([[0.5, 0.5, 1, 1]]), (0, 0, 0, 2)).repeat(len(scenes), 1, 1),
        regions=whole * valid[..., None],
    )


def labels_of(scene, vocabulary):
    boxes = np.array([label[:2] for label in scene.labels], np.float32).reshape(-1, 2, 4)
    objects = np.array([vocabulary.objects.index(label[2]) for label in scene.labels], np.int64)
    verbs = np.array([[label[3] == v for v in vocabulary.verbs] for label in scene.labels], bool)
    verbs = verbs.reshape(len(objects), len(vocabulary.verbs))
    return Labels(boxes, objects, verbs, np.zeros_like(objects))


def step_of(scenes, vocabulary):
    labels = [labels_of(scene, vocabulary) for scene in scenes]
    targets = as_targets(labels, [(100, 100)] * len(scenes), 2)
    totals = as_totals(labels, len(vocabulary.objects) + 1, DETECTIONS)
    return Step(totals, [Batch(features_of(scenes), targets)])


def started(vocabulary=PAIRS, scenes=(), changes=None, descriptions=None, init=None):
    """As a run starts its model."""
    widths = {"detector_classes": 4, "detector_width": 4, "language_width": len(WORDS)}
    config = load_config("fast", vocabulary.task, None, {"student": widths} | (changes or {}))
    classes = len(vocabulary.objects) + 1
    counts = LabelCounts(np.zeros(classes, int), np.zeros((classes, len(vocabulary.verbs)), int))
    for labels in (labels_of(scene, vocabulary) for scene in scenes):
        np.add.at(counts.objects, labels.objects, 1)
        np.add.at(counts.verbs, labels.objects, labels.verbs)
    torch.manual_seed(0)
    words = Prior(torch.randn(classes, 8), per_image=False)
    model = TrainingModel(config, vocabulary, {"words": words}, counts)
    student = model.student
    if init:
        student.load_model(init.student.state_dict(), init.student.vocabulary, "init")
    student.class_map.copy_(torch.tensor([[a == b for b in vocabulary.objects] for a in SEEN]))
    student.person_map[0] = 1
    student.start_from_text(embed, descriptions or {})
    student.start_from_counts(counts)
    return model


def trained(scenes, vocabulary=PAIRS, changes=None, init=None):
    model = started(vocabulary, scenes, changes, init=init)
    phases = model.student.phases(model.config.optimizer, STEPS)
    schedule = Schedule(model.config.optimizer, STEPS, 1, phases)
    trainer = Trainer(model, schedule, World(torch.device("cpu")))
    step = step_of(scenes, vocabulary)
    for number in range(STEPS):
        trainer.step(number, step)
    return model


def found(model, scene):
    """Each detection's score by its human box, object box, class and verb, best first."""
    student, detect = model.student.eval(), model.config.detect
    with torch.no_grad():
        candidates = student.candidates(student(features_of([scene])), detect)
    rows, _ = PostProcessor(detect, student.vocabulary)(candidates, [(100, 100)])
    humans, objects = (map(tuple, x.round().tolist()) for x in (rows.human_box, rows.object_box))
    if student.task == "active":
        return dict(zip(objects, rows.score, strict=True))
    names = [[*student.vocabulary.objects, None][n] for n in rows.object]
    verbs = [student.vocabulary.verbs[n] for n in rows.verb]
    return dict(zip(zip(humans, objects, names, verbs, strict=True), rows.score, strict=True))


def using(name, box, verb=None, looks_like="a photo"):
    labels = ((PERSON, box, name, verb),) if verb else ()
    return Scene([("person", PERSON), (name, box)], labels, looks_like)


@pytest.mark.parametrize("sentences", [language.SENTENCES, 0])
def test_without_labels_it_takes_the_near_object_and_the_verb_from_language(sentences, monkeypatch):
    monkeypatch.setattr(language, "SENTENCES", sentences)
    model, detections = started(), [("bike", FAR), ("person", PERSON), ("bike", AT_FEET)]
    for verb in VERBS:
        scene = Scene(detections, looks_like=pair_prompt(verb, "bike"))
        assert next(iter(found(model, scene))) == (PERSON, AT_FEET, "bike", verb)


def test_descriptions_say_which_verbs_go_with_an_object():
    for verb, doing in (("ride", "riding"), ("wash", "washing")):
        model = started(descriptions={"cup": [f"someone is {doing} it"]})
        assert next(iter(found(model, using("cup", IN_HAND))))[3] == verb


def test_without_labels_the_active_object_is_the_one_in_use():
    scores = found(started(ACTIVE), Scene([("cup", FAR), ("person", PERSON), ("cup", IN_HAND)]))
    assert scores[IN_HAND] > 3 * max(scores[FAR], scores[PERSON])


@pytest.mark.parametrize("vocabulary", [PAIRS, ACTIVE], ids=["pairs", "active"])
def test_its_scores_are_the_labels_frequencies(vocabulary):
    held, idle = using("cup", IN_HAND, "hold"), using("cup", IN_HAND)
    ridden, parked = using("bike", AT_FEET, "ride"), using("bike", AT_FEET)
    model = trained([held] * 16 + [idle] * 4 + [ridden] * 6 + [parked] * 14, vocabulary)
    for scene, share in ((held, 0.8), (ridden, 0.3)):
        key = scene.labels[0] if vocabulary is PAIRS else scene.labels[0][1]
        assert found(model, scene)[key] == pytest.approx(share, abs=0.08)


@pytest.mark.parametrize("vocabulary", [PAIRS, ACTIVE], ids=["pairs", "active"])
def test_a_thing_that_was_boxed_twice_is_found_once(vocabulary):
    again = (30, 45, 43, 58)
    scene = Scene([("person", PERSON), ("cup", IN_HAND), ("bike", again), ("cup", AT_FEET)])
    boxes = list(found(started(vocabulary), scene))
    if vocabulary is PAIRS:
        boxes = [box for _, box, _, verb in boxes if verb == "hold"]
    assert boxes.count(IN_HAND) + boxes.count(again) == boxes.count(AT_FEET) == 1


def test_it_gives_no_pair_that_the_labels_rule_out():
    scenes = [using("cup", IN_HAND, "hold"), using("bike", AT_FEET, "ride")]
    crowd = Scene([("person", PERSON), ("person", OTHER_PERSON), ("cup", IN_HAND)])

    def answers(copies):
        return {key[2:] for key in found(started(scenes=scenes * copies), crowd)}

    assert {("cup", "ride"), ("person", "hold")} <= answers(0)
    # One label shows too little of a verb, and a verb without labels is left to language.
    assert answers(1) == {("cup", "hold"), ("cup", "ride"), ("cup", "wash")}
    assert answers(10) == {("cup", "hold"), ("cup", "wash")}


def test_a_cards_combinations_stand_and_a_verb_keeps_to_having_an_object_or_none():
    verbs = torch.zeros(len(OBJECTS) + 1, len(VERBS))
    verbs[1, 0] = verbs[-1, 1] = 20
    listed = {"combinations": [(0, 1), (0, 2), (1, 1)], "optional_object": True}
    never = ruled_out(verbs, PAIRS.model_copy(update=listed))
    assert never.T.int().tolist() == [[0, 0, 0, 0, 1], [1, 1, 1, 1, 0], [0, 0, 0, 0, 0]]


def test_a_verb_without_an_object_is_learnt():
    standing = Scene([("person", PERSON)], ((PERSON, (np.nan,) * 4, "person", "wash"),))
    model = trained([standing] * 8, PAIRS.model_copy(update={"optional_object": True}))
    ((human, _, name, verb), score), *_ = found(model, standing).items()
    assert (human, name, verb) == (PERSON, None, "wash")
    assert score > 0.6


def test_a_verb_without_labels_keeps_what_language_knows():
    washing, holding = (pair_prompt(verb, "cup") for verb in ("wash", "hold"))
    # Its pictures are among the training ones, as in a zero-shot split.
    unlabelled, held = using("cup", IN_HAND, None, washing), using("cup", IN_HAND, "hold", holding)
    model, key = trained([unlabelled, held] * 10), (PERSON, IN_HAND, "cup", "wash")
    assert found(model, unlabelled)[key] > 3 * found(model, held)[key]
    assert not model.student.formula.verb_cues[VERBS.index("wash")].any()


def test_a_short_list_makes_no_verb_likelier():
    # Language knows neither verb, so it gives each half of its belief.
    model = started(PAIRS.model_copy(update={"verbs": ["kick", "throw"]}))
    assert max(found(model, using("cup", IN_HAND)).values()) < 0.5


def test_an_object_that_the_detector_lacks_is_learnt_from_its_other_boxes():
    mortar = Scene([("person", PERSON), ("bowl", IN_HAND)], ((PERSON, IN_HAND, "mortar", "hold"),))
    model = trained([mortar, using("cup", IN_HAND, "hold")] * 10)
    assert found(model, mortar)[mortar.labels[0]] > 0.7


def test_unlabelled_people_need_not_be_negatives():
    detections = [("person", PERSON), ("cup", IN_HAND), ("person", OTHER_PERSON)]
    label = PERSON, IN_HAND, "cup", "hold"
    scene = Scene([*detections, ("cup", IN_OTHER_HAND)], (label,))
    for setting, share in (("negative", 0.5), ("ignored", 1)):
        model = trained([scene] * 20, changes={"loss.unlabelled_people": setting})
        score = found(model, scene)[OTHER_PERSON, IN_OTHER_HAND, "cup", "hold"]
        assert score == pytest.approx(share, abs=0.25)


def test_fine_tuning_keeps_what_the_new_labels_do_not_speak_of():
    washed = using("bike", FAR, "wash")
    first = trained([washed] * 20)
    others = Vocabulary(task="hoi", objects=["person", "bike", "cup"], verbs=["wash", "hold"])
    tuned = trained([using("cup", IN_HAND, "hold")] * 4, others, init=first)
    assert found(started(), washed)[washed.labels[0]] < 0.3
    assert found(tuned, washed)[washed.labels[0]] > 0.8


def test_a_model_keeps_its_weights_by_name_when_the_classes_are_in_another_order():
    first, scene = started(), using("cup", IN_HAND, looks_like="riding")
    for parameter in first.student.parameters():
        parameter.data += 0.05 * torch.randn_like(parameter)
    others = Vocabulary(task="hoi", objects=OBJECTS[::-1], verbs=VERBS[::-1], person=3)
    assert found(started(others, init=first), scene) == pytest.approx(found(first, scene), rel=1e-3)


@pytest.mark.parametrize("vocabulary", [PAIRS, ACTIVE], ids=["pairs", "active"])
@pytest.mark.parametrize("precision", ["fp32", "bf16"])
def test_the_teacher_trains_the_decoder_and_tells_the_student_nothing(vocabulary, precision):
    scenes = [using("cup", IN_HAND, "hold"), Scene([]), Scene([("cup", FAR)])]
    changes = {"teacher.enabled": True, "student.feature_dropout": 0, "precision": precision}
    model = started(vocabulary, scenes, changes)
    for parameter in model.student.parameters():  # some start at zero, which would hide a leak
        parameter.data += 0.05 * torch.randn_like(parameter)
    totals, (batch,) = step_of(scenes, vocabulary)
    result = model(batch, totals)
    moved = batch.targets._replace(object_boxes=batch.targets.object_boxes / 2)
    other = model(batch._replace(targets=moved), totals).outputs
    torch.testing.assert_close(other.student, result.outputs.student)
    assert not torch.allclose(other.teacher.embeddings, result.outputs.teacher.embeddings)

    losses = model.losses(result, model.match(result.costs))
    weight = model.student.decoder.layers[0].cross.query.weight
    for prefix in ("student.", "teacher.", "distill.cosine", "distill.attention"):
        loss = sum(value for name, value in losses.items() if name.startswith(prefix))
        (gradient,) = torch.autograd.grad(loss, weight, retain_graph=True)
        assert 0 < gradient.norm() < torch.inf, prefix


@pytest.mark.parametrize("vocabulary", [PAIRS, ACTIVE], ids=["pairs", "active"])
def test_padding_is_no_detection(vocabulary):
    assert not found(started(vocabulary), Scene([]))


@pytest.mark.parametrize("task", ["hoi", "active"])
def test_a_run_takes_the_teacher_with_descriptions_and_images(task, manifests, here):
    teacher = {"enabled": True, "descriptions": 2, "images": 2}
    changes = {"teacher": teacher, "steps": 2, "batch_size": 4, "runtime.loggers": []}
    run = api.train(manifests[task], "fast", "run", tiny_frozen(here) | changes)
    assert "distill.cosine" in str(log_of(run.folder))


def test_sentences_are_english():
    verbs = ["ride", "sit_on", "lie on", "hit_instr", "washing", "no_interaction"]
    phrases = ["riding", "sitting on", "lying on", "hitting", "washing", "and"]
    expected = [f"a photo of a person {phrase} an oven" for phrase in phrases]
    assert [pair_prompt(verb, "Oven") for verb in verbs] == expected
