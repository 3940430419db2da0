"""A file's rows as columns, with every name, id and number checked."""

from collections.abc import Callable
from itertools import chain
from operator import attrgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from oraq_data.card import Card
from oraq_data.formats.detections import ABSENT, NO_BOX, Detections
from oraq_data.scoring.formats import ResultFile
from oraq_data.scoring.names import ImageNames, UnknownImage
from oraq_data.vocabulary import phrase


def as_columns(results: ResultFile, card: Card, names: ImageNames) -> Detections:
    """Classes may be names or the dataset's own ids."""
    hoi = card.task == "hoi"
    noun = verb = np.full(len(results.rows), ABSENT, dtype=np.int32)
    if hoi:
        noun = _classes(results, "object", card.objects, card.optional_object)
        verb = _classes(results, "verb", card.verbs, optional=False)
    score = np.fromiter(map(attrgetter("score"), results.rows), np.float64, len(results.rows))
    _refuse_first(results, ~np.isfinite(score), "the score is not a finite number")
    human_box = _boxes(results, "human_box", needed=hoi)
    object_box = _boxes(results, "object_box", needed=not card.optional_object)
    if results.format == "ppdm":
        human_box[~_is_person(results, card)] = np.nan  # it counts, and can match nothing
    image = _positions(results, "image", names.by_id if results.by_id else names.by_name)
    return Detections(image, human_box, object_box, noun, verb, score)


def numbered_classes(results: ResultFile, card: Card) -> list[str]:
    """Which of `object` and `verb` the file gives as ids."""
    numbered = []
    for key, classes in (("object", card.objects), ("verb", card.verbs)):
        first = next((v for v in map(attrgetter(key), results.rows) if v is not None), None)
        if card.task == "hoi" and str(first).isdecimal() and str(first) not in classes.values():
            numbered.append(key)
    return numbered


def _refuse_first(results: ResultFile, wrong: NDArray[np.bool_] | np.bool_, problem: str) -> None:
    if wrong.any():
        raise results.fault(int(wrong.argmax()), problem)


def _positions(results: ResultFile, key: str, look_up: Callable[[Any], int]) -> NDArray[np.int32]:
    values = list(map(attrgetter(key), results.rows))
    positions = {}
    for value in dict.fromkeys(values):
        try:
            positions[value] = look_up(value)
        except (UnknownImage, LookupError) as error:
            raise results.fault(values.index(value), error.args[0]) from None
    return np.fromiter(map(positions.__getitem__, values), np.int32, len(values))


def _classes(
    results: ResultFile, key: str, classes: dict[int, str], optional: bool
) -> NDArray[np.int32]:
    positions = {str(id_): position for position, id_ in enumerate(classes)}
    positions |= {phrase(name): position for position, name in enumerate(classes.values())}

    def look_up(value: str | int | None) -> int:
        if value is None and optional:
            return ABSENT
        if value is None:
            raise LookupError(f"the {key} is missing")
        if phrase(str(value)) not in positions:
            raise LookupError(
                f"the {key} {value!r} is neither a name nor an id of this dataset, whose ids "
                f"run from {min(classes)} to {max(classes)}"
            )
        return positions[phrase(str(value))]

    return _positions(results, key, look_up)


def _is_person(results: ResultFile, card: Card) -> NDArray[np.bool_]:
    position = list(card.objects.values()).index(card.person)
    is_person: NDArray[np.bool_] = _classes(results, "subject", card.objects, False) == position
    if not is_person.any():
        person = list(card.objects)[position]
        raise results.fault(
            0, f"no subject in the file is a {card.person}, whose id is {person} in this dataset"
        )
    return is_person


def _boxes(results: ResultFile, key: str, needed: bool) -> NDArray[np.float64]:
    given = list(map(attrgetter(key), results.rows))
    values = chain.from_iterable(box or NO_BOX for box in given)
    boxes = np.fromiter(values, np.float64, 4 * len(given)).reshape(-1, 4)
    present = np.fromiter(map(bool, given), bool, len(given))
    name = key if results.format == "oraq" else "bbox"
    if needed:
        _refuse_first(results, ~present, f"{key} is missing")
    not_finite = present & ~np.isfinite(boxes).all(axis=1)
    _refuse_first(results, not_finite, f"{name} holds a number that is not finite")
    layout = "x, y, width, height" if results.format == "coco" else "x1, y1, x2, y2"
    inverted = (boxes[:, 2:] < boxes[:, :2]).any(axis=1)
    _refuse_first(results, inverted, f"{name} ends before it starts: use {layout}")
    return boxes
