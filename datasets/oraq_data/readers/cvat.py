"""CVAT for images 1.1. It has no relations: a group joins the boxes, and attributes hold verbs."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import NamedTuple
from xml.etree.ElementTree import Element

from oraq_data.errors import OraqError
from oraq_data.pictures.images import PICTURE_SUFFIXES
from oraq_data.readers import shapes
from oraq_data.readers.base import Reader
from oraq_data.readers.faults import Fault
from oraq_data.readers.shapes import Link, Shape
from oraq_data.readers.split import SplitFiles
from oraq_data.readers.values import number, stated_size, text, whole_number, within_limit
from oraq_data.readers.xml_files import read_xml
from oraq_data.records import Box, Record
from oraq_data.vocabulary import phrase

OUTLINES = ("box", "polygon", "ellipse", "mask")
VERB_ATTRIBUTE = re.compile(r"(verb|action|interaction|relation|activity|predicate)s?[ -]?\d*")
# Check boxes that say something about the box itself.
NO_VERBS = {"occluded", "truncated", "difficult", "iscrowd", "is crowd", "crowd", "active"}
UNSET = {"", "-", "none", "undefined", "false"}
GROUPS = (
    "In CVAT, group each person with their objects (the G key), and set the verbs on the objects."
)


class Drawn(NamedTuple):
    shape: Shape
    group: int  # 0 for none
    verbs: tuple[str, ...]
    is_default: bool  # every new shape of its class gets these verbs
    is_active: bool


class Export:
    def __init__(self, path: Path, verb_attributes: list[str]) -> None:
        root = read_xml(path)
        if root.tag != "annotations":
            raise OraqError(
                f"{path} is not cvat: its root should be <annotations>, and is <{root.tag}>. In "
                "CVAT, export as `CVAT for images 1.1`."
            )
        if root.find("track") is not None:
            raise OraqError(f"{path} holds tracks. In CVAT, export as `CVAT for images 1.1`.")
        self.images = root.findall("image")
        self.defaults: dict[tuple[str, str], str] = {}  # by class and attribute
        for label in root.iterfind("meta//labels/label"):
            for attribute in label.iterfind("attributes/attribute"):
                key = phrase(label.findtext("name", "")), phrase(attribute.findtext("name", ""))
                self.defaults[key] = attribute.findtext("default_value", "").strip()
        self.values: dict[str, set[str]] = defaultdict(set)  # that each attribute has anywhere
        self.has_groups = False
        for image in self.images:
            for element in _outlines(image):
                self.has_groups |= element.get("group_id", "0").strip() not in ("", "0")
                for name, value in _attributes(element):
                    self.values[phrase(name)].add(value.lower())
        self.verb_attributes = set(map(phrase, verb_attributes)) or self._usual_attributes()

    def _usual_attributes(self) -> set[str]:
        if named := {name for name in self.values if VERB_ATTRIBUTE.fullmatch(name)}:
            return named
        if not self.has_groups:
            return set()
        check_boxes = {name for name, its in self.values.items() if its <= {"true", "false"}}
        return check_boxes - NO_VERBS

    def drawn(self, image: Element) -> list[Drawn]:
        return [self._drawn(element) for element in within_limit(_outlines(image))]

    def _drawn(self, element: Element) -> Drawn:
        label = text(element.attrib["label"], "a shape's label").strip()
        verbs: list[str] = []
        is_default = is_active = True
        for name, value in _attributes(element):
            if phrase(name) == "active" and value.lower() == "false":
                is_active = False
            if phrase(name) not in self.verb_attributes or phrase(value) in UNSET:
                continue
            is_default &= value == self.defaults.get((phrase(label), phrase(name)))
            if value.lower() == "true":
                verbs.append(name)
            else:
                verbs += [verb.strip() for verb in re.split(r"[,;|\n]", value) if verb.strip()]
        group = whole_number(element.get("group_id") or 0, "a group_id")
        return Drawn(Shape(label, _box(element)), group, tuple(verbs), is_default, is_active)


def _outlines(image: Element) -> list[Element]:
    return [element for element in image if element.tag in OUTLINES]


def _attributes(element: Element) -> Iterator[tuple[str, str]]:
    for attribute in element.iterfind("attribute"):
        yield attribute.get("name", "").strip(), (attribute.text or "").strip()


def _box(element: Element) -> Box:
    def numbers(*names: str) -> list[float]:
        return [number(element.attrib[name]) for name in names]

    degrees = number(element.get("rotation") or 0)
    if element.tag == "polygon":
        points = [point.split(",") for point in element.attrib["points"].split(";")]
        return shapes.enclosing((number(x), number(y)) for x, y in points)
    if element.tag == "ellipse":
        x, y, radius_x, radius_y = numbers("cx", "cy", "rx", "ry")
        return shapes.around_ellipse((x, y), radius_x, radius_y, degrees)
    if element.tag == "mask":
        left, top, width, height = numbers("left", "top", "width", "height")
        return left, top, left + width, top + height
    x1, y1, x2, y2 = numbers("xtl", "ytl", "xbr", "ybr")
    return shapes.around_turned((x1, y1, x2, y2), degrees)


def groups_of(drawn: list[Drawn]) -> list[list[Drawn]]:
    """A shape in no group stands alone, if somebody has given it a verb."""
    groups = defaultdict(list)
    for each in drawn:
        if each.group:
            groups[each.group].append(each)
    alone = [[each] for each in drawn if each.verbs and not (each.group or each.is_default)]
    return [*groups.values(), *alone]


def _links(group: list[Drawn], person: str) -> list[Link]:
    people = [each for each in group if phrase(each.shape.name) == phrase(person)]
    things = [each for each in group if each not in people]
    names = ", ".join(each.shape.name for each in group)
    if not any(each.verbs for each in group):
        raise Fault(f"the group of {names} has no verb", GROUPS)
    if not people:
        raise Fault(f"{names} has a verb, but is in no group with a {person}", GROUPS)
    if len(group) == 1:
        return [Link(people[0].shape, None, people[0].verbs)]
    if not things and len(people) == 2:
        pairs = (people, people[::-1])
        return [Link(one.shape, other.shape, one.verbs) for one, other in pairs if one.verbs]
    unclear = Fault(f"the group of {names} does not tell who does what with which", GROUPS)
    if not things or (len(people) > 1 and len(things) > 1):
        raise unclear
    # One of the two sides is a single box, so verbs on the other side name their pair.
    (single,), several = (people, things) if len(people) == 1 else (things, people)
    theirs = {verb for each in several for verb in each.verbs}
    if theirs:
        if not all(each.verbs for each in several) or not set(single.verbs) <= theirs:
            raise unclear
    elif len(several) > 1 and len(single.verbs) > 1:
        raise unclear
    return [Link(single.shape, each.shape, each.verbs or single.verbs) for each in several]


class CvatReader(Reader):
    task = "any"

    def read(self, files: SplitFiles, path: Path) -> Iterator[Record]:
        export = Export(path, files.card.verb_attributes)
        for position, image in enumerate(export.images, start=1):
            with files.entry(f"image {position}"):
                name = image.attrib["name"]
                # A video's frames are named without their ending.
                lacks_ending = PurePosixPath(name).suffix.lower() not in PICTURE_SUFFIXES
                record = files.record(name, renamed=lacks_ending)
                with files.entry(record):
                    record.size = stated_size(image.attrib)
                    self._label(files, record, export.drawn(image))
                for element in image:
                    if element.tag not in (*OUTLINES, "tag"):
                        files.tally[f"shapes of the kind {element.tag}, which are not read"] += 1
                # CVAT lists a picture that nobody has opened like one that shows nothing.
                if len(image):
                    yield record
                else:
                    self.unsure.append(record)

    def _label(self, files: SplitFiles, record: Record, drawn: list[Drawn]) -> None:
        if files.card.task == "active":
            active = [each.shape for each in drawn if each.is_active]
            if len(active) < len(drawn):
                files.tally["boxes whose `active` is off, left out"] += len(drawn) - len(active)
            record.labels = shapes.active_objects(files, active)
            return
        by_group = files.each(groups_of(drawn), lambda group: _links(group, files.card.person))
        links = [link for its_links in by_group for link in its_links]
        record.labels = shapes.interactions(files, [each.shape for each in drawn], links)
