"""EPIC-KITCHENS VISOR: masks on sparse frames, read by the rules of its hand-object benchmark."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from oraq_data.readers.base import Reader
from oraq_data.readers.polygons import Polygon, polygons_of, touches
from oraq_data.readers.split import SplitFiles
from oraq_data.readers.values import class_name, text, whole_number, within_limit
from oraq_data.records import Label, Record

Mask = dict[str, Any]

HANDS = {300: "left hand", 301: "right hand"}
# A left or a right glove that nobody wears is a glove like any other.
GLOVE, SIDED_GLOVES = 60, (303, 304)
UNKNOWN = ("inconclusive", "none-of-the-above")
NOTHING = (None, "hand-not-in-contact", "glove-not-in-contact")


class VisorReader(Reader):
    task = "active"

    def read(self, files: SplitFiles, path: Path) -> Iterator[Record]:
        frames = files.load(path, "video_annotations")["video_annotations"]
        folder, location = _frames_of(files, path.stem)
        for number, frame in enumerate(frames, start=1):
            with files.entry(f"{path.name}, frame {number}"):
                name = text(frame["image"]["name"], "its name")
                if location.endswith(".zip"):
                    record = Record(name, files.path(location, folder), member=name)
                else:
                    record = Record(name, files.path(f"{location}/{name}", folder))
                record.video = path.stem
                with files.entry(record):
                    masks = list(within_limit(frame["annotations"]))
                    if files.card.select == "all":
                        record.labels = files.each(masks, partial(_whole, files, record))
                    else:
                        masks = _corrected(masks, files.card.contact_corrections.get(name, {}))
                        if reason := _why_left_out(files, masks):
                            files.note(record, "unknown contact", f"{reason}, so it is left out")
                            files.left_out.append(record)
                            continue
                        held = files.each(masks, partial(_held, files, record, masks))
                        record.labels = list(dict.fromkeys(held))
                yield record


def _frames_of(files: SplitFiles, video: str) -> tuple[Path, str]:
    """Frames come as one zip a video, which some users unpack."""
    person = video.split("_")[0]
    for location in (f"{person}/{video}.zip", f"{person}/{video}", person):
        for folder in files.folders.all:
            if (folder / location).exists():
                return folder, location
    return files.images, person


def _side(mask: Mask) -> str | None:
    return HANDS.get(whole_number(mask["class_id"], "class_id"))


def _worn_on(mask: Mask) -> list[str]:
    sides = mask.get("on_which_hand") or []
    listed = [sides] if isinstance(sides, str) else sides
    return [side.replace("rigth", "right") for side in listed]  # as some files spell it


def _corrected(masks: list[Mask], contacts: dict[str, str]) -> list[Mask]:
    return [
        mask | {"in_contact_object": contacts[side]} if (side := _side(mask)) in contacts else mask
        for mask in masks
    ]


def _why_left_out(files: SplitFiles, masks: list[Mask]) -> str | None:
    for mask in masks:
        if (_side(mask) or _worn_on(mask)) and mask.get("in_contact_object") in UNKNOWN:
            return f"what a hand touches is {mask['in_contact_object']}"
        if len(_worn_on(mask)) == 2 and files.name != "train":
            return "one mask has the gloves of both hands"
    return None


def _contact(mask: Mask, masks: list[Mask]) -> Mask | None:
    wanted = mask.get("in_contact_object")
    if wanted in NOTHING:
        return None
    for other in masks:
        if other["id"] == wanted:
            return other
    raise ValueError(f"a hand touches {wanted!r}, which is no mask of the frame")


def _held(files: SplitFiles, record: Record, masks: list[Mask], hand: Mask) -> Label | None:
    """The parts of a mask that `hand` touches. One mask may hold several potatoes."""
    side, worn_on = _side(hand), _worn_on(hand)
    # A glove stands for the hand in it, unless that hand has a mask, which then leads to it.
    if not side and (not worn_on or any(_side(mask) in worn_on for mask in masks)):
        return None
    contact, outline = _contact(hand, masks), polygons_of(hand)
    if contact and side in _worn_on(contact):
        outline += polygons_of(contact)
        contact = _contact(contact, masks)
    if not contact or _side(contact):
        return None
    parts = polygons_of(contact)
    touched = [part for part in parts if touches(part, outline)]
    if parts and not touched:
        detail = f"no part of the {_noun(files, contact)} reaches the hand that is said to touch it"
        files.note(record, "no contact", detail)
        return None
    return _label(files, record, contact, touched)


def _whole(files: SplitFiles, record: Record, mask: Mask) -> Label | None:
    if _side(mask) or _worn_on(mask):
        return None
    return _label(files, record, mask, polygons_of(mask))


def _noun(files: SplitFiles, mask: Mask) -> str:
    number = whole_number(mask["class_id"], "class_id")
    is_plain_glove = number in SIDED_GLOVES and number not in files.card.objects
    return class_name(files.card.object_list, GLOVE if is_plain_glove else number)


def _label(files: SplitFiles, record: Record, mask: Mask, parts: list[Polygon]) -> Label | None:
    if not parts:
        files.note(record, "empty box", f"the {_noun(files, mask)} has no polygon")
        return None
    points = np.concatenate(parts)
    return Label(None, files.box([*points.min(axis=0), *points.max(axis=0)]), _noun(files, mask))
