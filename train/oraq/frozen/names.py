"""Which of the detector's classes each of a dataset's objects is: by spelling, then by meaning."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from oraq.models.detectors.coco import SYNONYMS
from oraq.models.feature_student import Embed
from oraq_data.errors import OraqError
from oraq_data.vocabulary import Vocabulary, phrase

PERSON = ("person", "people", "human", "pedestrian")
# The cosine from which two names mean one thing. benchmarks/class_names.py measures it.
ALIKE = 0.94


class Match(NamedTuple):
    number: int | None  # among the detector's classes
    by: str  # "card", "name" or "meaning"


def _spelling(name: str) -> str:
    """The same for "Hair_drier" and "hairdriers"."""
    return re.sub(r"[\s-]+", "", SYNONYMS.get(phrase(name), phrase(name))).removesuffix("s")


def person_among(classes: Sequence[str]) -> int | None:
    spelt = [_spelling(name) for name in classes]
    return next((spelt.index(name) for name in PERSON if name in spelt), None)


def match_classes(
    vocabulary: Vocabulary,
    classes: list[str],
    stated: Mapping[str, str | None],
    embed: Embed | None,
) -> list[Match]:
    """One for each object. `stated` is the card's `detector_classes`."""
    numbers = {_spelling(name): n for n, name in reversed(list(enumerate(classes)))}
    person = vocabulary.objects[vocabulary.person] if vocabulary.task == "hoi" else None
    matches: dict[str, Match] = {}
    for name in vocabulary.objects:
        if name in stated:
            theirs = stated[name]
            if theirs is not None and _spelling(theirs) not in numbers:
                raise OraqError(
                    f"The card's detector_classes has {name}: {theirs}, which is none of the "
                    f"detector's classes: {', '.join(classes)}."
                )
            matches[name] = Match(None if theirs is None else numbers[_spelling(theirs)], "card")
        elif _spelling(name) in numbers:
            matches[name] = Match(numbers[_spelling(name)], "name")
        elif name == person:
            matches[name] = Match(person_among(classes), "meaning")
    if person and matches[person].number is None:
        raise OraqError(
            f"The detector has no class for people among {', '.join(classes)}. Name the one that "
            f"acts in the card: `detector_classes: {{{person}: CLASS}}`."
        )
    if embed and (others := [name for name in vocabulary.objects if name not in matches]):
        for name, number in zip(others, nearest(others, classes, embed), strict=True):
            matches[name] = Match(number, "meaning")
    return [matches.get(name, Match(None, "name")) for name in vocabulary.objects]


def _prompt(name: str) -> str:
    words = phrase(name)
    return f"a photo of {'an' if words.startswith(tuple('aeiou')) else 'a'} {words}"


def nearest(names: Sequence[str], classes: Sequence[str], embed: Embed) -> list[int | None]:
    ours, theirs = embed(list(map(_prompt, names))), embed(list(map(_prompt, classes)))
    best = (ours @ theirs.T).max(dim=1)
    pairs = zip(best.indices.tolist(), best.values.tolist(), strict=True)
    return [number if likeness >= ALIKE else None for number, likeness in pairs]


def describe_matches(objects: list[str], classes: list[str], matches: list[Match]) -> str:
    found: dict[str, list[str]] = {"name": [], "card": [], "meaning": []}
    lacking = []
    for name, (number, by) in zip(objects, matches, strict=True):
        if number is None:
            lacking.append(name)
        else:
            found[by].append(f"{name} is its {classes[number]}")
    lines = [f"The detector knows {len(found['name'])} of the {len(objects)} objects by name."]
    if found["card"]:
        lines.append(f"As the card says: {', '.join(found['card'])}.")
    if found["meaning"]:
        lines.append(f"By meaning: {', '.join(found['meaning'])}.")
    if lacking:
        lines.append(f"It has no class for: {', '.join(lacking)}. Labels can still teach those.")
    if found["meaning"] or lacking:
        lines.append("A card overrules this with `detector_classes: {OURS: ITS, OTHER: null}`.")
    return "\n".join(lines)
