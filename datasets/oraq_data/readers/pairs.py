"""The usual HOI JSON, which PPDM introduced and QPIC, CDN and DOQ read."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from oraq_data.readers.base import Reader
from oraq_data.readers.faults import MALFORMED, NO_OBJECT, POSITIONS, SWIG, Fault
from oraq_data.readers.split import SplitFiles
from oraq_data.readers.values import class_name, id_or_name, stated_size, whole_number
from oraq_data.records import NOWHERE, Box, Label, Record, into_pairs


class PairsReader(Reader):
    task = "hoi"

    def read(self, files: SplitFiles, path: Path) -> Iterator[Record]:
        for number, entry in enumerate(files.load(path), start=1):
            with files.entry(f"record {number}"):
                record = files.record(entry["file_name"])
                with files.entry(record):
                    if "box_annotations" in entry and "annotations" not in entry:
                        raise Fault("'annotations' is missing", SWIG)
                    relation = partial(read_relation, files, record, entry["annotations"])
                    with files.entry(record):
                        record.size = stated_size(entry)
                    record.labels = into_pairs(files.each(entry["hoi_annotation"], relation))
                    if files.card.protocol == "vcoco":
                        record.bystanders = _bystanders(files, record, entry["annotations"])
                yield record


def _bystanders(files: SplitFiles, record: Record, boxes: Sequence[Any]) -> tuple[Box, ...]:
    # A box that no relation uses is not trained on, so its faults need nobody's decision.
    quiet, card, people = replace(files, problems=[]), files.card, []
    for found in boxes:
        with suppress(*MALFORMED):
            if class_name(card.object_list, found["category_id"]) == card.person:
                people.append(quiet.box(found.get("bbox")))
    acting = {label.human_box for label in record.labels}
    return tuple(box for box in people if box not in acting and box != NOWHERE)


def read_relation(
    files: SplitFiles, record: Record, boxes: Sequence[Any], relation: dict[str, Any]
) -> Label | None:
    card = files.card

    def instance(key: str) -> tuple[Any, str]:
        position = whole_number(relation[key], key)
        if not 0 <= position < len(boxes):
            raise Fault(
                f"{key} is {position}, but it counts from 0 and the image has {len(boxes)} boxes",
                POSITIONS,
            )
        found = boxes[position]
        return files.box(found.get("bbox")), class_name(card.object_list, found["category_id"])

    verb_id = id_or_name(relation["category_id"], "the verb's class")
    if verb_id in card.ignored_verbs:
        detail = f"a relation has the verb id {verb_id}, which has no meaning"
        files.note(record, "ignored verb", detail)
        return None
    verb = class_name(card.verb_list, verb_id)
    human_box, subject = instance("subject_id")
    target = relation["object_id"]
    if target is not None and whole_number(target, "object_id") != -1:
        object_box, noun = instance("object_id")
    elif card.optional_object:
        object_box, noun = None, None
    else:
        detail = f"object_id is {'null' if target is None else -1}, but the card needs an object"
        raise Fault(detail, NO_OBJECT)
    return Label(human_box, object_box, noun, (verb,), irregular=subject != card.person)
