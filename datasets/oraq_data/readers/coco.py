"""COCO's detection format, in which MECCANO comes. Every box is an active object."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from oraq_data.card import Card
from oraq_data.errors import OraqError
from oraq_data.formats.coco import CONTRIBUTOR
from oraq_data.readers import shapes
from oraq_data.readers.base import Reader
from oraq_data.readers.faults import CLASSES, MALFORMED, Fault
from oraq_data.readers.split import SplitFiles
from oraq_data.readers.values import id_or_name, number, stated_size, text, whole_number
from oraq_data.records import NOWHERE, Label, Record
from oraq_data.vocabulary import phrase


class FileCategories:
    """What a file's own list says that its category ids mean."""

    def __init__(self, path: Path, content: dict[str, Any]) -> None:
        self.names: dict[int | str, str | None] = {}
        try:
            for category in content.get("categories") or []:
                self._add(category)
        except MALFORMED as error:
            raise OraqError(
                f"The `categories` of {path} cannot be read ({error!r}). Each needs an id of its "
                "own, and a name."
            ) from None
        self.by_phrase = {phrase(name): name for name in self.names.values() if name}

    def _add(self, category: dict[str, Any]) -> None:
        key, given = id_or_name(category["id"], "an id"), category.get("name")
        name = None if given in (None, "") else text(str(given), "a name")
        if self.names.setdefault(key, name) != name:
            raise ValueError(f"the id {key} is both {self.names[key]!r} and {name!r}")

    def own_name(self, category_id: Any) -> str | None:
        key = id_or_name(category_id, "category_id")
        if key in self.names or isinstance(key, int):
            return self.names.get(key)
        return self.by_phrase.get(phrase(key), key)


class Categories(FileCategories):
    """The same, as a card has them."""

    def __init__(self, card: Card, path: Path, content: dict[str, Any]) -> None:
        super().__init__(path, content)
        self.card = card

    def name(self, category_id: Any) -> str | None:
        """The class, in the card's spelling if the card lists classes."""
        if category_id is None:
            return None
        key, name = id_or_name(category_id, "category_id"), self.own_name(category_id)
        if not self.card.objects:
            if self.names and key not in self.names and name is None:
                raise ValueError(f"the file has no category with the id {key}")
            return name
        if name and (listed := self.card.object_list.find(name)):
            return listed
        # A card may rename an id, but not to what the file calls another category.
        renamed = self.card.object_list.find(key)
        if renamed and phrase(renamed) not in self.by_phrase:
            return renamed
        called = f"called {name!r}" if name else f"with the id {key}"
        raise Fault(f"the card has no category {called}", CLASSES)


def _image_id(value: Any) -> str:
    if isinstance(value, str):
        return text(value, "an image's id")
    return str(whole_number(value, "an image's id"))


def contributor(content: dict[str, Any]) -> Any:
    info = content.get("info")
    return info.get("contributor") if isinstance(info, dict) else None


class CocoReader(Reader):
    task = "active"

    def read(self, files: SplitFiles, path: Path) -> Iterator[Record]:
        content = files.load(path, "images", "annotations")
        # It states the stored size, but its annotators see photographs as a browser displays them.
        tool = contributor(content)
        if tool in ("Label Studio", CONTRIBUTOR):
            files.tool_frame = "displayed"
        if tool == CONTRIBUTOR and "relations" in content:
            raise OraqError(
                f"{path} holds pre-labels of interactions, and the coco format reads boxes alone. "
                "Write them with `--format label-studio`, and add that tool's corrected export."
            )
        if tool == CONTRIBUTOR:
            files.tally["pictures with a model's pre-labels, uncorrected"] += len(content["images"])
        label = partial(_label, files, Categories(files.card, path, content))
        boxes: dict[str, list[dict[str, Any]]] = defaultdict(list)
        for position, annotation in enumerate(content["annotations"], start=1):
            with files.entry(f"annotation {position}"):
                boxes[_image_id(annotation["image_id"])].append(annotation)

        # Labelling tools also list the pictures that nobody has opened.
        lists_unlabelled = files.card.rounds or files.card.skip_empty
        listed = set()
        for position, image in enumerate(content["images"], start=1):
            with files.entry(f"image {position}"):
                record = files.record(image["file_name"], renamed=tool == "Label Studio")
                with files.entry(record):
                    record.size = stated_size(image)
                if isinstance(video := image.get("video_id"), int | str):
                    record.video = str(video)
                with files.entry(record):
                    image_id = _image_id(image["id"])
                    if image_id in listed:
                        raise ValueError(f"another image has its id, {image_id}")
                    listed.add(image_id)
                    record.id, record.labels = image_id, files.each(boxes.get(image_id), label)
                if lists_unlabelled and record.id is not None and record.id not in boxes:
                    self.unsure.append(record)
                else:
                    yield record
        # A split is often made by shortening the list of images alone, which spoils no record.
        likely = "" if listed & boxes.keys() else "No annotation's image_id is the id of an image."
        for image_id in sorted(boxes.keys() - listed):
            with files.entry(f"image id {image_id}"):
                files.fault("annotations point to it, but it is not among the images", likely)


def _label(files: SplitFiles, categories: Categories, annotation: dict[str, Any]) -> Label:
    crowd = bool(int(annotation.get("iscrowd") or 0))
    box = files.sized_box(annotation.get("bbox"))
    attributes = annotation.get("attributes")
    if box != NOWHERE and isinstance(attributes, dict) and "occluded" in attributes:  # by CVAT
        box = shapes.around_turned(box, number(attributes.get("rotation") or 0))
    label = Label(None, box, None, irregular=crowd)
    try:
        return label._replace(object=categories.name(annotation.get("category_id")))
    except ValueError as error:
        # Active objects are scored without their classes, so the box still counts.
        files.fault(str(error), CLASSES, readable=True)
        return label
