"""COCO's detection format, in which MECCANO comes. Every box is an active object."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from oraq_data.readers.split import SplitFiles, class_name, stated_size, within_limit
from oraq_data.records import Label, Record


def read(files: SplitFiles) -> Iterator[Record]:
    content = files.load(files.labels[0], "images", "annotations")
    names = files.card.objects
    if not names:
        with files.entry("categories"):
            names = {int(c["id"]): str(c["name"]) for c in content.get("categories", [])}
    boxes: dict[str, list[dict[str, Any]]] = defaultdict(list)
    for number, annotation in enumerate(content["annotations"], start=1):
        with files.entry(f"annotation {number}"):
            boxes[str(annotation["image_id"])].append(annotation)

    def label(box: dict[str, Any]) -> Label:
        named = names and box.get("category_id") is not None
        noun = class_name(names, box["category_id"], "category") if named else None
        crowd = bool(int(box.get("iscrowd") or 0))
        return Label(None, files.sized_box(box["bbox"]), noun, irregular=crowd)

    listed = set()
    for number, image in enumerate(content["images"], start=1):
        name = image.get("file_name") if isinstance(image, dict) else None
        with files.entry(name or f"image {number}"):
            name, image_id = image["file_name"], str(image["id"])
            if image_id in listed:
                raise ValueError(f"another image has its id, {image_id}")
            listed.add(image_id)
            labels = [label(box) for box in within_limit(boxes.get(image_id, []))]
            yield Record(name, files.path(name), labels, stated_size(image), id=image_id)
    for image_id in sorted(boxes.keys() - listed):
        with files.entry(f"image id {image_id}"):
            raise ValueError("annotations point to it, but it is not among the images")
