"""Scoring a model on a dataset that has its classes among others, or in another order."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from oraq_data.errors import OraqError
from oraq_data.formats.detections import ABSENT, Detections
from oraq_data.records import name_some
from oraq_data.scoring.truth import Truth
from oraq_data.vocabulary import Vocabulary, phrase


@dataclass(frozen=True)
class ClassSubset:
    model: Vocabulary
    dataset: Vocabulary
    # Where each of the model's classes is in the dataset's lists.
    objects: list[int]
    verbs: list[int]

    @classmethod
    def of(cls, model: Vocabulary, dataset: Vocabulary, name: str) -> Self | None:
        """None where there is nothing to translate. Active objects are scored without classes."""
        if model.task != dataset.task:
            raise OraqError(f"The model was trained for another task than {name}'s.")
        if model.task == "active" or model == dataset:
            return None
        objects, verbs = _positions(dataset.objects), _positions(dataset.verbs)
        # Each card has its own word for a person.
        objects.setdefault(phrase(model.objects[model.person]), dataset.person)
        unknown = [noun for noun in model.objects if phrase(noun) not in objects]
        unknown += [verb for verb in model.verbs if phrase(verb) not in verbs]
        if unknown:
            raise OraqError(
                f"The model has other classes than {name}, which lacks {name_some(unknown)}. "
                "To fine-tune it there, train with --init."
            )
        return cls(
            model,
            dataset,
            [objects[phrase(noun)] for noun in model.objects],
            [verbs[phrase(verb)] for verb in model.verbs],
        )

    def translate(self, found: Detections) -> Detections:
        """With the dataset's numbers for the model's classes."""
        # ABSENT picks the last entry.
        objects, verbs = (np.array([*own, ABSENT], np.int32) for own in (self.objects, self.verbs))
        return replace(found, object=objects[found.object], verb=verbs[found.verb])

    def restrict(self, truth: Truth) -> tuple[Truth, dict[str, Any]]:
        """The labels of the model's classes, and for the record, what was left out."""
        rows = truth.rows
        is_label = rows.verb >= 0  # the rest are V-COCO's people
        if truth.protocol == "vcoco":
            known = np.isin(rows.verb, self.verbs)  # its scorer reads no object's class
        else:
            known = self._known_pairs()[rows.object, np.maximum(rows.verb, 0)]
        kept, labels = int((known & is_label).sum()), int(is_label.sum())
        if kept == labels:
            return truth, {}
        if not kept:
            raise OraqError("The split has no label of the model's classes. Give another --split.")
        record = {
            "objects": self.model.objects,
            "verbs": self.model.verbs,
            "labels_scored": kept,
            "labels_in_split": labels,
        }
        return replace(truth, rows=rows[known | ~is_label]), {"subset": record}

    def _known_pairs(self) -> NDArray[np.bool_]:
        """[the dataset's objects and then none, its verbs]: the labels to score the model on."""
        known = np.zeros((len(self.dataset.objects) + 1, len(self.dataset.verbs)), dtype=bool)
        objects = [*self.objects, ABSENT][: self.model.object_classes]
        # A label that the dataset itself forbids is missed by every model alike.
        forbidden = np.zeros_like(known)
        forbidden[: self.dataset.object_classes] = ~self.dataset.validity()
        own = np.ix_(objects, self.verbs)
        known[own] = self.model.validity() | forbidden[own]
        return known


def _positions(names: list[str]) -> dict[str, int]:
    return {phrase(name): position for position, name in enumerate(names)}
