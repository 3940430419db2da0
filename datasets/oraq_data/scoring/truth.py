"""A split's labels as its protocol wants them: unclipped, and with every test image."""

import io
import json
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, fields, replace
from math import inf
from typing import Any, Self

import numpy as np

from oraq_data.formats.detections import ABSENT, NO_BOX, Detections
from oraq_data.readers.faults import MALFORMED
from oraq_data.readers.split import SplitFiles
from oraq_data.readers.vcoco import Scene, read_scenes
from oraq_data.records import NOWHERE, Box, Record
from oraq_data.vocabulary import Vocabulary

# In place of a verb: a crowd region, or a person whom V-COCO's annotators left out.
IGNORED = -2

Row = tuple[int, Box, Box, int, int, float]


@dataclass(frozen=True)
class Truth:
    protocol: str
    images: list[str]
    # One row a relation or an active object. Under V-COCO's protocol, each person has a row
    # without a verb, and that person's roles follow it.
    rows: Detections
    rare: list[tuple[int, int]] = field(default_factory=list)  # verb, object
    unseen: list[tuple[int, int]] = field(default_factory=list)

    @classmethod
    def of(cls, files: SplitFiles, records: list[Record]) -> Self:
        card, names = files.card, [record.name for record in records]
        vocabulary = card.vocabulary()
        if card.protocol == "vcoco" and files.source.format == "vcoco":
            rows = _role_rows(files, records)
        else:
            rows = _rows(card.protocol, records, vocabulary)
        combinations = vocabulary.combinations or []
        rare = [combinations[number - 1] for number in card.rare]
        unseen = [combinations[number - 1] for number in card.unseen_numbers]
        return cls(card.protocol, names, Detections.from_rows(list(rows)), rare, unseen)

    @classmethod
    def of_records(cls, protocol: str, records: list[Record], vocabulary: Vocabulary) -> Self:
        """Without the label files, and so without the rare and the unseen classes."""
        rows = Detections.from_rows(list(_rows(protocol, records, vocabulary)))
        return cls(protocol, [record.name for record in records], rows)

    def to_bytes(self) -> bytes:
        header = {key: getattr(self, key) for key in ("protocol", "images", "rare", "unseen")}
        packed = io.BytesIO()
        text = np.frombuffer(json.dumps(header).encode(), dtype=np.uint8)
        np.savez(packed, header=text, **vars(self.rows))
        return packed.getvalue()

    @classmethod
    def from_bytes(cls, packed: bytes) -> Self:
        with np.load(io.BytesIO(packed), allow_pickle=False) as arrays:
            rows = Detections(*(arrays[column.name] for column in fields(Detections)))
            return cls(rows=rows, **json.loads(arrays["header"].tobytes()))


def _rows(protocol: str, records: list[Record], vocabulary: Vocabulary) -> Iterator[Row]:
    rows = _role_rows_of_pairs if protocol == "vcoco" else _label_rows
    return rows(records, vocabulary)


def _label_rows(records: list[Record], vocabulary: Vocabulary) -> Iterator[Row]:
    objects = {name: position for position, name in enumerate(vocabulary.objects)}
    verbs = {name: position for position, name in enumerate(vocabulary.verbs)}
    for image, record in enumerate(records):
        for label in record.labels:
            object_box = label.object_box or NO_BOX
            if vocabulary.task == "active":
                yield image, NO_BOX, object_box, ABSENT, IGNORED if label.irregular else ABSENT, 1
            # A relation whose subject is no person counts, but nothing can match it.
            human_box = NO_BOX if label.irregular else label.human_box or NO_BOX
            for verb in label.verbs:
                noun = objects.get(label.object or "", ABSENT)
                yield image, human_box, object_box, noun, verbs[verb], 1


def _role_rows_of_pairs(records: list[Record], vocabulary: Vocabulary) -> Iterator[Row]:
    """V-COCO's training labels usually come as pairs, which are turned back into roles."""
    verbs = {name: position for position, name in enumerate(vocabulary.verbs)}
    actions = {verb: re.sub("_(obj|instr)$", "", verb) for verb in verbs}
    for image, record in enumerate(records):
        people: dict[Box, dict[str, Box | None]] = defaultdict(dict)
        for label in record.labels:
            if label.human_box and not label.irregular:
                roles = people[label.human_box]
                for verb in label.verbs:
                    roles[verb] = roles.get(verb) or label.object_box
        for box in record.bystanders:
            yield image, _to_last_pixels(box), NO_BOX, ABSENT, IGNORED, 1
        for box, roles in people.items():
            human_box, done = _to_last_pixels(box), {actions[verb] for verb in roles}
            yield image, human_box, NO_BOX, ABSENT, ABSENT, 1
            # An action counts in each of its roles, also in one that nothing fills.
            for verb in (verb for verb in verbs if actions[verb] in done):
                target = roles.get(verb)
                object_box = _to_last_pixels(target) if target else NO_BOX
                yield image, human_box, object_box, ABSENT, verbs[verb], 1


def _to_last_pixels(box: Box) -> Box:
    x1, y1, x2, y2 = box
    return x1, y1, max(x1, x2 - 1), max(y1, y2 - 1)


def _role_rows(files: SplitFiles, records: list[Record]) -> Iterator[Row]:
    # What is wrong with a label was noted when the records were read.
    quiet = replace(files, problems=[])
    scenes: dict[str, Scene] = {}
    for path in files.labels:
        for scene in read_scenes(quiet, path):
            with suppress(*MALFORMED):
                scenes.setdefault(quiet.record(scene.image["file_name"]).name, scene)
    verbs = {name: position for position, name in enumerate(files.card.verbs.values())}
    for image, scene in enumerate(scenes[record.name] for record in records):
        for id_ in scene.instances:
            if _is_person(files, scene, id_) and (human_box := _official_box(scene, id_)):
                yield image, human_box, NO_BOX, ABSENT, ABSENT if id_ in scene.roles else IGNORED, 1
                for action, target in scene.roles.get(id_, []):
                    if verb := files.card.verb_list.find(action):
                        object_box = _official_box(scene, target) or NO_BOX
                        yield image, human_box, object_box, ABSENT, verbs[verb], 1


def _is_person(files: SplitFiles, scene: Scene, id_: int) -> bool:
    try:
        return scene.categories.name(scene.instances[id_]["category_id"]) == files.card.person
    except MALFORMED:
        return False


def _official_box(scene: Scene, id_: int) -> Box | None:
    if id_ not in scene.instances:
        return NOWHERE if id_ else None
    try:
        return _last_pixels(scene.instances[id_], scene.image)
    except MALFORMED:
        return NOWHERE


def _last_pixels(instance: dict[str, Any], image: dict[str, Any]) -> Box | None:
    """V-COCO's scorer ends a box on its last pixel, and drops those that have no area."""
    x, y, width, height = map(float, instance["bbox"])
    if not (width >= 0 and height >= 0):
        return NOWHERE
    right = float(image.get("width") or inf) - 1
    bottom = float(image.get("height") or inf) - 1
    x1, x2 = min(max(x, 0), right), min(max(x + max(width - 1, 0), 0), right)
    y1, y2 = min(max(y, 0), bottom), min(max(y + max(height - 1, 0), 0), bottom)
    usable = not instance.get("ignore") and float(instance.get("area", 1)) > 0
    return (x1, y1, x2, y2) if usable and x2 > x1 and y2 > y1 else None
