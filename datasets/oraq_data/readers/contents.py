"""What a label file holds, as far as that can be told without a card.

Faulty entries are passed over here. The file's reader names them, once there is a card.
"""

from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from oraq_data.errors import OraqError
from oraq_data.files import read_json
from oraq_data.readers import coco, cvat, label_studio
from oraq_data.readers.faults import MALFORMED, SWIG
from oraq_data.readers.values import id_or_name, text, whole_number

Class = int | str  # an id or a name


class Ends(NamedTuple):
    """The classes of a relation or a group."""

    start: set[Class]  # where the arrow starts, or which boxes have the verbs
    every: set[Class]


@dataclass
class Contents:
    pictures: list[str] = field(default_factory=list)  # as the file calls them
    renames: bool = False  # whether the tool may have changed those names
    objects: set[Class] = field(default_factory=set)  # of every box
    verbs: set[Class] = field(default_factory=set)
    links: list[Ends] = field(default_factory=list)
    has_interactions: bool = False
    has_verbs_without_object: bool = False


def _of_label_studio(path: Path, _: dict[str, Any]) -> Contents:
    contents = Contents()
    left_out: Counter[str] = Counter()
    for task in label_studio.load_tasks(path):
        with suppress(*MALFORMED):
            for annotation in label_studio.submitted(task, left_out):
                contents.pictures.append(label_studio.picture_of(task, annotation))
                shapes, links = label_studio.drawing_of(annotation, (1, 1))
                contents.objects.update(shape.name for shape in shapes)
                for start, end, verbs in links:
                    contents.links.append(Ends({start.name}, {start.name, (end or start).name}))
                    contents.verbs.update(verbs)
                    contents.has_verbs_without_object |= end is None
    if left_out and not contents.pictures:
        reasons = "; ".join(f"{reason}: {count:,}" for reason, count in left_out.items())
        raise OraqError(
            f"{path} has no labels that a person submitted ({reasons}). Open each task in Label "
            "Studio, submit or update it, and export the project as JSON."
        )
    contents.has_interactions = bool(contents.links)
    return contents


def _of_cvat(path: Path, card: dict[str, Any]) -> Contents:
    export, contents = cvat.Export(path, card.get("verb_attributes") or []), Contents(renames=True)
    for image in export.images:
        with suppress(*MALFORMED):
            contents.pictures.append(image.attrib["name"])
            drawn = export.drawn(image)
            contents.objects.update(each.shape.name for each in drawn)
            for group in cvat.groups_of(drawn):
                contents.verbs.update(verb for each in group for verb in each.verbs)
                start: set[Class] = {each.shape.name for each in group if each.verbs}
                contents.links.append(Ends(start, {each.shape.name for each in group}))
    contents.has_interactions = bool(contents.verbs) or export.has_groups
    if card.get("task") == "active" or not contents.has_interactions:
        return contents
    if not contents.verbs:
        raise OraqError(
            f"{path} has groups, but no attribute that is known to hold verbs. Name it with "
            f"`--set verb_attributes=[NAME]` (the file has {sorted(export.values) or 'none'}), or "
            "take every box as an active object with `--set task=active`."
        )
    if not export.has_groups and not card.get("optional_object"):
        raise OraqError(f"{path} has verbs, but no groups. {cvat.GROUPS}")
    return contents


def _of_coco(path: Path, _: dict[str, Any]) -> Contents:
    content = read_json(path)
    if not isinstance(content, dict) or not all(
        isinstance(content.get(key), list) for key in ("images", "annotations")
    ):
        raise OraqError(f"{path} is not coco: it should hold the lists images, annotations.")
    contents = Contents(renames=coco.contributor(content) == "Label Studio")
    categories = coco.FileCategories(path, content)
    for image in content["images"]:
        with suppress(*MALFORMED):
            contents.pictures.append(text(image["file_name"], "its file name"))
    for annotation in content["annotations"]:
        with suppress(*MALFORMED):
            if name := categories.own_name(annotation["category_id"]):
                contents.objects.add(name)
    return contents


def _of_pairs(path: Path, card: dict[str, Any]) -> Contents:
    entries, contents = read_json(path), Contents(has_interactions=True)
    if not isinstance(entries, list):
        raise OraqError(f"{path} is not pairs: it should hold a list.")
    if entries and isinstance(entries[0], dict) and "box_annotations" in entries[0]:
        raise OraqError(f"{path} is not pairs. {SWIG}")

    def class_at(entry: dict[str, Any], position: Any) -> Class:
        box = entry["annotations"][whole_number(position, "a position")]
        return id_or_name(box["category_id"], "a class")

    for entry in entries:
        with suppress(*MALFORMED):
            contents.pictures.append(text(entry["file_name"], "its file name"))
            for relation in entry["hoi_annotation"]:
                verb = id_or_name(relation["category_id"], "a verb")
                if verb in card.get("ignored_verbs", []):
                    continue
                contents.verbs.add(verb)
                subject = target = class_at(entry, relation["subject_id"])
                if relation["object_id"] is None or whole_number(relation["object_id"], "") == -1:
                    contents.has_verbs_without_object = True
                else:
                    target = class_at(entry, relation["object_id"])
                contents.objects |= {subject, target}
                contents.links.append(Ends({subject}, {subject, target}))
    return contents


# Each is also given the lines that the card has so far.
CONTENTS: dict[str, Callable[[Path, dict[str, Any]], Contents]] = {
    "label-studio": _of_label_studio,
    "cvat": _of_cvat,
    "coco": _of_coco,
    "pairs": _of_pairs,
}
