"""Refusing detections that are not what their format says, which would only score low."""

from collections.abc import Callable, Iterator
from itertools import product
from typing import NamedTuple

import numpy as np

from oraq_data.card import Card
from oraq_data.formats.detections import ABSENT, Detections
from oraq_data.pictures.views import Views
from oraq_data.scoring.precision import Array, candidates, overlap, rank_by_class
from oraq_data.scoring.truth import IGNORED, Truth

SAMPLED_IMAGES, TRUE_ROWS_AN_IMAGE = 300, 30
CORNERS, SIZED = "x1, y1, x2, y2", "x, y, width, height"
PIXELS, LABEL_PIXELS = "in pixels", "in the frame of the labels, which is not that of the files"

# Each way to write four numbers, and how they become corners.
LAYOUTS: dict[str, Callable[[Array], Array]] = {
    CORNERS: lambda box: box,
    SIZED: lambda box: np.hstack([box[:, :2], box[:, :2] + box[:, 2:]]),
    "centre x, centre y, width, height": lambda box: np.hstack(
        [box[:, :2] - box[:, 2:] / 2, box[:, :2] + box[:, 2:] / 2]
    ),
    "y1, x1, y2, x2": lambda box: box[:, [1, 0, 3, 2]],
}
NORMALISED = {f"from 0 to {whole}": whole for whole in (1, 100, 1000)}


class Sample(NamedTuple):
    """A few hundred images' best-scored detections and truths, and each pairing in one image."""

    found: Detections
    true: Detections
    f: Array
    t: Array


def _rank_in_image(rows: Detections) -> Array:
    order = rank_by_class(rows.image, rows.score)
    rank = np.empty(len(rows), dtype=np.int64)
    rank[order] = np.arange(len(rows)) - np.searchsorted(rows.image[order], rows.image[order])
    return rank


def _sample(found: Detections, truth: Truth, detections_a_truth: int) -> Sample:
    # V-COCO's people have rows of their own, without a verb.
    scored = truth.rows.verb != IGNORED if truth.protocol == "coco" else truth.rows.verb >= 0
    true = truth.rows[scored]
    images = np.intersect1d(found.image, true.image)
    images = images[:: len(images) // SAMPLED_IMAGES + 1]
    found = found[np.isin(found.image, images)]
    true = true[np.isin(true.image, images)]
    true = true[_rank_in_image(true) < TRUE_ROWS_AN_IMAGE]
    wanted = detections_a_truth * np.bincount(true.image, minlength=len(truth.images))
    found = found[_rank_in_image(found) < wanted[found.image]]
    return Sample(found, true, *candidates(found.image, true.image))


def _is_far_better(fitting: int, as_given: int, total: int) -> bool:
    return fitting >= max(5, total / 4, 4 * as_given)


def misread_boxes(found: Detections, truth: Truth, views: Views, layout: str) -> str | None:
    """Says under which other reading the boxes fit the labels far better, if there is one."""
    found, true, f, t = _sample(found, truth, detections_a_truth=3)
    sides = [(found.human_box, true.human_box), (found.object_box, true.object_box)]
    sizes = np.tile(views.displayed[found.image], 2)

    def fitting(other_layout: str, unit: str, iou: float) -> int:
        count = 0
        for boxes, true_boxes in sides:
            if layout == SIZED:
                boxes = np.hstack([boxes[:, :2], boxes[:, 2:] - boxes[:, :2]])
            boxes = LAYOUTS[other_layout](boxes)
            if unit in NORMALISED:
                boxes = boxes * sizes / NORMALISED[unit]
            if unit != LABEL_PIXELS:
                boxes = views.carry(boxes, found.image)
            count += len(np.unique(t[overlap(boxes[f], true_boxes[t]) >= iou]))
        return count

    total = sum(int(np.isfinite(true_boxes[:, 0]).sum()) for _, true_boxes in sides)
    readings = product(LAYOUTS, (PIXELS, *NORMALISED, LABEL_PIXELS))
    fits = {reading: fitting(*reading, iou=0.75) for reading in readings}
    best, as_given = max(fits, key=fits.__getitem__), fitting(layout, PIXELS, iou=0.5)
    if not _is_far_better(fits[best], as_given, total):
        return None
    return (
        f"its boxes seem to be {best[0]} {best[1]}. Read that way, they fit {fits[best]:,} of "
        f"{total:,} true boxes that were tried, and as given {as_given:,}"
    )


def _renumberings(classes: dict[int, str]) -> Iterator[tuple[str, Array]]:
    """Other ways to number classes, each as the position that is meant for each position read."""
    positions = {id_: position for position, id_ in enumerate(classes)}
    yield "", np.arange(len(classes))
    yield "count the classes from 0", np.array(list(classes))
    yield "count the classes from 1", np.array(list(classes)) - 1
    yield "be one too low", np.array([positions.get(id_ + 1, ABSENT) for id_ in classes])
    yield "be one too high", np.array([positions.get(id_ - 1, ABSENT) for id_ in classes])


def misread_ids(found: Detections, truth: Truth, card: Card, numbered: list[str]) -> str | None:
    """The same for the columns that hold ids. `found` is in the frame of the labels."""
    found, true, f, t = _sample(found, truth, detections_a_truth=1)
    human_fits = overlap(found.human_box[f], true.human_box[t]) >= 0.5
    object_fits = overlap(found.object_box[f], true.object_box[t]) >= 0.5
    located = human_fits & (object_fits | np.isnan(true.object_box[t, 0]))
    found, true = found[f[located]], true[t[located]]
    t = t[located]
    for key in numbered:
        given, right = getattr(found, key), getattr(true, key)
        known = (given >= 0) & (right >= 0)
        fits = {
            name: len(np.unique(t[known & (meant[given] == right)]))
            for name, meant in _renumberings(card.objects if key == "object" else card.verbs)
        }
        best, total = max(fits, key=fits.__getitem__), len(np.unique(t[known]))
        if _is_far_better(fits[best], fits[""], total):
            return (
                f"its {key} ids seem to {best}. Read that way, they are right for {fits[best]:,} "
                f"of {total:,} true pairs whose boxes were found, and as given for {fits['']:,}"
            )
    return None


def _boxes_and_sizes(found: Detections, views: Views) -> Iterator[tuple[Array, Array]]:
    for boxes in (found.human_box, found.object_box):
        present = ~np.isnan(boxes[:, 0])
        yield boxes[present], views.displayed[found.image[present]]


def lies_inside(found: Detections, views: Views) -> bool:
    """Whether no box passes an edge that is known."""
    return not any(
        (boxes < 0).any() or (boxes[:, 2:] > sizes).any()
        for boxes, sizes in _boxes_and_sizes(found, views)
    )


def not_pixels(found: Detections, views: Views) -> str | None:
    """Says why the boxes cannot be pixels of these pictures, whatever the labels are."""
    largest, outside, measured = 0.0, 0, 0
    for boxes, sizes in _boxes_and_sizes(found, views):
        largest = max(largest, boxes.max(initial=0))
        inside = np.minimum(boxes[:, 2:], sizes) - np.maximum(boxes[:, :2], 0)
        area = (boxes[:, 2:] - boxes[:, :2]).prod(axis=1)
        outside += int((inside.clip(min=0).prod(axis=1) < area / 2).sum())
        measured += int(np.isfinite(sizes[:, 0]).sum())
    # Normalised boxes that were not clipped pass 1 a little.
    if largest < 2:
        return "its boxes all lie from 0 to about 1, so they are normalised"
    if outside and outside >= measured / 5:
        return f"{outside:,} of its {measured:,} boxes lie mostly outside their pictures"
    return None
