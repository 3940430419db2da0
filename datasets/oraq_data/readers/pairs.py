"""The usual HOI JSON, which PPDM introduced and QPIC, CDN and DOQ read."""

from collections.abc import Iterator
from typing import Any

from oraq_data.readers.split import SplitFiles, class_name, stated_size, within_limit
from oraq_data.records import Label, Problem, Record, into_pairs


def read(files: SplitFiles) -> Iterator[Record]:
    for path in files.labels:
        for number, entry in enumerate(files.load(path), start=1):
            name = entry.get("file_name") if isinstance(entry, dict) else None
            with files.entry(name or f"record {number}"):
                labels = into_pairs(_relations(files, entry))
                name = entry["file_name"]
                yield Record(name, files.path(name), labels, stated_size(entry))


def _relations(files: SplitFiles, entry: dict[str, Any]) -> Iterator[Label]:
    card, boxes = files.card, entry["annotations"]

    def instance(relation: dict[str, Any], key: str) -> tuple[Any, str]:
        position = int(relation[key])
        if not 0 <= position < len(boxes):
            raise ValueError(
                f"{key} is {position}, but it counts from 0 and the image has {len(boxes)} boxes"
            )
        found = boxes[position]
        return files.box(found["bbox"]), class_name(card.objects, found["category_id"], "object")

    for relation in within_limit(entry["hoi_annotation"]):
        if int(relation["category_id"]) in card.ignored_verbs:
            detail = f"a relation has the verb id {relation['category_id']}, which has no meaning"
            files.problems.append(Problem(entry["file_name"], "ignored verb", detail))
            continue
        verb = class_name(card.verbs, relation["category_id"], "verb")
        human_box, subject = instance(relation, "subject_id")
        absent = card.optional_object and int(relation["object_id"]) == -1
        object_box, noun = (None, None) if absent else instance(relation, "object_id")
        yield Label(human_box, object_box, noun, (verb,), irregular=subject != card.person)
