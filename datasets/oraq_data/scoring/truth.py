"""A split's labels as its protocol wants them: unclipped, and with every test image."""

import io
import json
from collections.abc import Iterator
from dataclasses import dataclass, field, fields
from typing import Any, Self

import numpy as np

from oraq_data.detections import ABSENT, NO_BOX, Detections
from oraq_data.readers.split import SplitFiles
from oraq_data.readers.vcoco import read_scenes
from oraq_data.records import Box, Record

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
        rows = _role_rows(files, names) if card.protocol == "vcoco" else _label_rows(files, records)
        combinations = card.vocabulary().combinations or []
        rare, unseen = (
            [combinations[number - 1] for number in numbers]
            for numbers in (card.rare, card.unseen_numbers)
        )
        return cls(card.protocol, names, Detections.from_rows(list(rows)), rare, unseen)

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


def _label_rows(files: SplitFiles, records: list[Record]) -> Iterator[Row]:
    card = files.card
    objects = {name: position for position, name in enumerate(card.objects.values())}
    verbs = {name: position for position, name in enumerate(card.verbs.values())}
    for image, record in enumerate(records):
        for label in record.labels:
            object_box = label.object_box or NO_BOX
            if card.task == "active":
                yield image, NO_BOX, object_box, ABSENT, IGNORED if label.irregular else ABSENT, 1
            # A relation whose subject is no person counts, but nothing can match it.
            human_box = NO_BOX if label.irregular else label.human_box or NO_BOX
            for verb in label.verbs:
                noun = objects.get(label.object or "", ABSENT)
                yield image, human_box, object_box, noun, verbs[verb], 1


def _role_rows(files: SplitFiles, names: list[str]) -> Iterator[Row]:
    verbs = {name: position for position, name in enumerate(files.card.verbs.values())}
    scenes = {scene.image["file_name"]: scene for scene in read_scenes(files)}
    for image, scene in enumerate(scenes[name] for name in names):
        boxes = {id_: _official_box(i, scene.image) for id_, i in scene.instances.items()}
        for id_, instance in scene.instances.items():
            if files.card.objects.get(int(instance["category_id"])) != files.card.person:
                continue
            if human_box := boxes[id_]:
                yield image, human_box, NO_BOX, ABSENT, ABSENT if id_ in scene.roles else IGNORED, 1
                for verb, target in scene.roles.get(id_, []):
                    yield image, human_box, boxes.get(target) or NO_BOX, ABSENT, verbs[verb], 1


def _official_box(instance: dict[str, Any], image: dict[str, Any]) -> Box | None:
    """V-COCO's scorer ends a box on its last pixel, and drops those that have no area."""
    x, y, width, height = map(float, instance["bbox"])
    x1, x2 = (min(max(v, 0), float(image["width"]) - 1) for v in (x, x + max(width - 1, 0)))
    y1, y2 = (min(max(v, 0), float(image["height"]) - 1) for v in (y, y + max(height - 1, 0)))
    usable = not instance.get("ignore") and float(instance.get("area", 1)) > 0
    return (x1, y1, x2, y2) if usable and x2 > x1 and y2 > y1 else None
