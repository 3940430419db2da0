"""What people draw in a labelling tool: shapes with a class, and links with verbs between them."""

import math
from collections.abc import Iterable
from typing import NamedTuple

from oraq_data.readers.faults import NO_OBJECT, Fault
from oraq_data.readers.split import SplitFiles
from oraq_data.readers.values import listed_class
from oraq_data.records import Box, Label, into_pairs

DECIMALS = 3  # of a pixel; a percentage leaves noise behind them

Point = tuple[float, float]


class Shape(NamedTuple):
    name: str
    box: Box


class Link(NamedTuple):
    """As it was drawn. The direction counts only between two people."""

    start: Shape
    end: Shape | None
    verbs: tuple[str, ...]


def enclosing(points: Iterable[Point], degrees: float = 0, pivot: Point = (0, 0)) -> Box:
    """The upright box around points, once they are turned clockwise about the pivot."""
    cosine, sine = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    xs, ys = [], []
    for x, y in points:
        if not math.isfinite(x + y):
            raise ValueError(f"a shape has the point {x}, {y}")
        right, down = x - pivot[0], y - pivot[1]
        xs.append(round(pivot[0] + right * cosine - down * sine, DECIMALS))
        ys.append(round(pivot[1] + right * sine + down * cosine, DECIMALS))
    if not xs:
        raise ValueError("a shape has no points")
    return min(xs), min(ys), max(xs), max(ys)


def corners(x1: float, y1: float, x2: float, y2: float) -> list[Point]:
    return [(x1, y1), (x2, y1), (x2, y2), (x1, y2)]


def around_turned(box: Box, degrees: float) -> Box:
    """CVAT gives a turned rectangle as it was before it was turned about its centre."""
    if not degrees:
        return box
    x1, y1, x2, y2 = box
    return enclosing(corners(*box), degrees, ((x1 + x2) / 2, (y1 + y2) / 2))


def around_ellipse(centre: Point, radius_x: float, radius_y: float, degrees: float) -> Box:
    cosine, sine = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    across = math.hypot(radius_x * cosine, radius_y * sine)
    down = math.hypot(radius_x * sine, radius_y * cosine)
    x, y = centre
    return enclosing([(x - across, y - down), (x + across, y + down)])


def active_objects(files: SplitFiles, shapes: list[Shape]) -> list[Label]:
    def label(shape: Shape) -> Label:
        card = files.card
        name = listed_class(card.object_list, shape.name) if card.objects else shape.name
        return Label(None, files.box(shape.box), name)

    return files.each(shapes, label)


def interactions(files: SplitFiles, shapes: list[Shape], links: list[Link]) -> list[Label]:
    card = files.card

    def label(link: Link) -> Label:
        subject, target = link.start, link.end
        if not link.verbs:
            raise Fault(
                f"the link from {subject.name} to {(target or subject).name} has no verb",
                "Give each one a verb in the labelling tool, and export again.",
            )
        if target and listed_class(card.object_list, subject.name) != card.person:
            subject, target = target, subject
        if target is None and not card.optional_object:
            raise Fault(f"{subject.name} has '{link.verbs[0]}', but no object", NO_OBJECT)
        return Label(
            files.box(subject.box),
            files.box(target.box) if target else None,
            listed_class(card.object_list, target.name) if target else None,
            tuple(listed_class(card.verb_list, verb) for verb in link.verbs),
            irregular=listed_class(card.object_list, subject.name) != card.person,
        )

    if unlinked := set(shapes) - {shape for link in links for shape in (link.start, link.end)}:
        files.tally["boxes in no interaction, which are not trained on"] += len(unlinked)
    # A relation that was drawn in both directions is one.
    pairs = into_pairs(files.each(links, label))
    return [pair._replace(verbs=tuple(dict.fromkeys(pair.verbs))) for pair in pairs]
