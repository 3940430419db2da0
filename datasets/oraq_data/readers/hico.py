"""HICO-DET's official `anno_bbox.mat`, and UPT's JSON. Both keep the images without boxes."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from oraq_data.card import Card, ClassList
from oraq_data.errors import OraqError
from oraq_data.readers.base import Reader
from oraq_data.readers.faults import CLASSES, Fault
from oraq_data.readers.split import SplitFiles
from oraq_data.readers.values import listed_class, stated_size, whole_number
from oraq_data.records import Label, Record, into_pairs


def _interaction(card: Card, number: int) -> tuple[str, str]:
    if not 1 <= number <= len(card.interactions):
        raise Fault(f"the card's combinations have no interaction number {number}", CLASSES)
    return card.interactions[number - 1]


class UptClasses:
    """What the numbers in UPT's JSON mean, by the file's own lists where it has them."""

    def __init__(self, card: Card, content: dict[str, Any]) -> None:
        self.card = card
        objects, verbs = content.get("objects"), content.get("verbs")
        self.by_number = {
            whole_number(number, "an interaction"): (verb, noun)
            for number, noun, verb in content.get("correspondence") or []
        }
        # Without names, positions are the card's; but UPT orders HICO-DET's objects otherwise.
        self.positions_tell = bool(objects and verbs) or not card.published
        self.objects = objects or list(card.objects.values())
        self.verbs = verbs or list(card.verbs.values())

    def of(self, entry: dict[str, Any], row: int) -> tuple[str, str]:
        if self.positions_tell and "verb" in entry and "object" in entry:
            verb, noun = entry["verb"][row], entry["object"][row]
        else:
            number = whole_number(entry["hoi"][row], "hoi")
            if not (self.positions_tell and self.by_number):
                return _interaction(self.card, number + 1)
            if number not in self.by_number:
                raise ValueError(f"`correspondence` has no interaction number {number}")
            verb, noun = self.by_number[number]
        return (
            _named(self.card.verb_list, self.verbs, verb),
            _named(self.card.object_list, self.objects, noun),
        )


def _named(classes: ClassList, names: list[str], value: Any) -> str:
    position = whole_number(value, f"the {classes.kind}")
    if not 0 <= position < len(names):
        raise Fault(f"there is no {classes.kind} number {position}, counted from 0", CLASSES)
    return listed_class(classes, names[position])


class UptReader(Reader):
    task = "hoi"

    def read(self, files: SplitFiles, path: Path) -> Iterator[Record]:
        content = files.load(path, "filenames", "annotation")
        try:
            classes = UptClasses(files.card, content)
        except (TypeError, ValueError) as error:
            raise OraqError(f"{path} has a `correspondence` that is not UPT's: {error}") from None

        def relation(entry: dict[str, Any], row: int) -> Label:
            verb, noun = classes.of(entry, row)
            human_box = files.box(entry["boxes_h"][row])
            object_box = files.box(entry["boxes_o"][row])
            return Label(human_box, object_box, noun, (verb,))

        for position, name in enumerate(content["filenames"]):
            with files.entry(f"record {position + 1}"):
                record = files.record(name)
                with files.entry(record):
                    entry = content["annotation"][position]
                    columns = "boxes_h", "boxes_o", "hoi", "verb", "object"
                    lengths = {len(entry[key]) for key in columns if key in entry} or {1}
                    rows = range(max(lengths))
                    record.labels = into_pairs(files.each(rows, partial(relation, entry)))
                    # HICO-DET's three downloads must give one result, and only this one has sizes.
                    if content.get("size") and not files.card.published:
                        width, height = content["size"][position]
                        record.size = stated_size({"width": width, "height": height})
                yield record


class MatReader(Reader):
    task = "hoi"

    def read(self, files: SplitFiles, path: Path) -> Iterator[Record]:
        from scipy.io.matlab import MatReadError, loadmat

        def relation(connection: tuple[Any, Any, Any]) -> Label:
            hoi, human_number, object_number = connection
            verb, noun = _interaction(files.card, int(hoi["id"].item()))
            human_box = files.box(_corners(hoi["bboxhuman"], human_number))
            return Label(
                human_box, files.box(_corners(hoi["bboxobject"], object_number)), noun, (verb,)
            )

        key = f"bbox_{files.name}"
        try:
            images = loadmat(path, variable_names=[key])[key]
        except (MatReadError, ValueError, KeyError) as error:
            raise OraqError(f"{path} is not HICO-DET's anno_bbox.mat: {error!r}") from None
        for number, image in enumerate(images.ravel(), start=1):
            with files.entry(f"record {number}"):
                record = files.record(image["filename"].item())
                with files.entry(record):
                    connections = [
                        (hoi, human_number, object_number)
                        for hoi in image["hoi"].ravel()
                        if not hoi["invis"].item()
                        for human_number, object_number in hoi["connection"]
                    ]
                    record.labels = into_pairs(files.each(connections, relation))
                yield record


def _corners(boxes: np.ndarray, number: Any) -> list[float]:
    box = boxes.ravel()[int(number) - 1]
    return [box[side].item() for side in ("x1", "y1", "x2", "y2")]
