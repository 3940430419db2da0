"""`oraq new`: a `fast` model from the names of its classes, with no labels."""

from collections.abc import Mapping
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

import torch

from oraq.checkpoints.model_file import ModelInfo, read_info, save_model
from oraq.config.recipe import CardSettings, load_config, load_recipe
from oraq.config.registry import STUDENTS
from oraq.engine.cached import frozen_of, with_widths
from oraq.frozen.caching import cache_folder, writing_to
from oraq.frozen.names import PERSON
from oraq.frozen.start import start_from_names
from oraq.inference.model_card import write_model_card
from oraq.models.feature_student import FeatureStudent
from oraq.models.student import build_student
from oraq_data.card import load_card
from oraq_data.errors import OraqError
from oraq_data.files import claim
from oraq_data.progress import console
from oraq_data.secrets import redact
from oraq_data.settings import flatten, overlay
from oraq_data.vocabulary import Vocabulary, phrase

RECIPE = "fast"
READ = ("student", "detect", "image_size", "seed", "runtime.cache_dir")  # the rest is for training


class Names(NamedTuple):
    vocabulary: Vocabulary
    settings: CardSettings
    detector_classes: Mapping[str, str | None]


def names_of(objects: str | None, verbs: str | None, dataset: str | None) -> Names:
    if dataset and not (objects or verbs):
        card = load_card(dataset)
        if not card.objects:
            raise OraqError(f"The card {dataset} lists no objects. Name them with --objects.")
        return Names(card.vocabulary(), card.settings, card.detector_classes)
    if dataset or not objects:
        raise OraqError("Give either --objects mug,bike with --verbs hold,ride, or --dataset NAME.")
    things = _listed(objects, "--objects")
    if verbs is None:
        return Names(Vocabulary(task="active", objects=things), {}, {})
    actions, combinations = _listed(verbs, "--verbs"), None
    person = next((n for n, name in enumerate(things) if phrase(name) in PERSON), None)
    if person is None:
        # Someone must act, but is no object unless the user says so.
        things, person = ["person", *things], 0
        combinations = [(v, noun) for noun in range(1, len(things)) for v in range(len(actions))]
    vocabulary = Vocabulary(
        task="hoi", objects=things, verbs=actions, person=person, combinations=combinations
    )
    return Names(vocabulary, {}, {})


def _listed(text: str, option: str) -> list[str]:
    names = [name.strip() for name in text.split(",") if name.strip()]
    if not names or len(set(map(phrase, names))) < len(names):
        raise OraqError(f"{option} takes names between commas, each once, not {text!r}.")
    return names


def write_untrained(names: Names, changes: Mapping[str, Any], out: Path) -> None:
    target = claim(out, "a model that `oraq new` made", _is_untrained)
    for key in flatten(overlay({}, changes)):
        if key not in READ and key.partition(".")[0] not in READ:
            raise OraqError(f"{key} would have no effect, since `oraq new` does not train.")
    vocabulary = names.vocabulary
    config = load_config(RECIPE, vocabulary.task, names.settings, changes)
    if not (frozen := frozen_of(config)):
        raise OraqError(f"The {config.student.kind} student finds nothing until it is trained.")
    config = with_widths(config, frozen)
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(config.seed)
        student = build_student(config.student, vocabulary)
    assert isinstance(student, FeatureStudent)
    with writing_to(cache := cache_folder(config.runtime)):
        console.print(start_from_names(student, frozen.info, cache, names.detector_classes, {}))
    info = ModelInfo(
        student=config.student,
        package=STUDENTS.package(config.student.kind),
        frozen=frozen.info,
        detect=config.detect,
        image_size=config.image_size,
        vocabulary=vocabulary,
        recipe=load_recipe(RECIPE, vocabulary.task),
        started_from=redact(frozen.info.detector.source),
        seen_coco=frozen.info.detector.seen_coco,
        oraq_version=version("oraq"),
        seed=config.seed,
        threshold=student.untrained_threshold,
    )
    save_model(target, student.state_dict() | frozen.weights(), info)
    write_model_card(target)


def _is_untrained(path: Path) -> bool:
    """A trained model is too dear to be replaced by one that knows less."""
    try:
        info = read_info(path)
    except OraqError:
        return False
    return info.frozen is not None and info.epoch is None
