"""Label Studio's JSON export: a list of tasks, whose annotations hold regions and relations."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from oraq_data.errors import OraqError
from oraq_data.files import read_json
from oraq_data.pictures.frames import same_shape
from oraq_data.pictures.images import PICTURE_SUFFIXES
from oraq_data.readers import shapes
from oraq_data.readers.base import Reader
from oraq_data.readers.faults import Fault
from oraq_data.readers.shapes import Link, Shape
from oraq_data.readers.split import SplitFiles
from oraq_data.readers.values import number, stated_size, text, within_limit
from oraq_data.records import Box, Label, Record

Json = dict[str, Any]
Size = tuple[int, int]

OUTLINES = ("rectangle", "polygon", "ellipse")
NO_OUTLINES = ("brush", "bitmask", "magicwand", "vector")


class Submitted(NamedTuple):
    record: Record
    annotation: Json


def load_tasks(path: Path) -> list[Any]:
    content = read_json(path)
    tasks = [content] if isinstance(content, dict) else content
    entries = [t for t in tasks if isinstance(t, dict)] if isinstance(tasks, list) else []
    if any("data" in task for task in entries):
        return list(tasks)
    if any("annotation_id" in task or "annotator" in task for task in entries):
        raise OraqError(
            f"{path} is Label Studio's JSON-MIN export, which leaves relations out. Export as JSON."
        )
    raise OraqError(
        f"{path} is not label-studio: it should hold a list of tasks, each with `data`. In Label "
        "Studio, choose Export, then JSON."
    )


def picture_of(task: Json, annotation: Json) -> str:
    """The export names the tag that showed the picture, whose field is usually called the same."""
    data = task["data"]
    tags = {r.get("to_name") for r in annotation["result"] or [] if "original_width" in r}
    unclear = "It is unclear which picture was labelled. Keep one in each task's `data`."
    if len(tags) > 1:
        raise Fault(f"it has regions on {len(tags)} pictures", unclear)
    if field := next((name for name in (*tags, "image") if name in data), None):
        return text(data[field], "its picture")
    pictures = {
        value
        for value in data.values()
        if isinstance(value, str)
        and PICTURE_SUFFIXES.intersection(re.findall(r"\.\w+(?=$|[?&#])", value.lower()))
    }
    if len(pictures) != 1:
        raise Fault(f"its data name {len(pictures)} pictures", unclear)
    return pictures.pop()


def submitted(task: Json, tally: Counter[str]) -> list[Json]:
    """The annotations that a person stands behind. Predictions and drafts are none."""
    annotations = task.get("annotations") or task.get("completions") or []
    if not all(isinstance(annotation, dict) for annotation in annotations):
        raise Fault("it only has its annotations' ids", "Export the project as JSON.")
    done = [a for a in annotations if not (a.get("was_cancelled") or a.get("skipped"))]
    accepted = [a for a in done if not _is_rejected(a)]
    confirmed = [a for a in accepted if not _is_unopened(a)]
    if not confirmed:
        if accepted:
            reason = "with annotations copied from predictions that nobody opened"
        elif done:
            reason = "that a reviewer rejected"
        elif annotations:
            reason = "that were skipped"
        elif task.get("predictions"):
            reason = "with pre-labels that nobody submitted"
        else:
            reason = "that nobody submitted"
        tally[f"tasks {reason}, left out"] += 1
    return confirmed


def _is_rejected(annotation: Json) -> bool:
    return annotation.get("last_action") == "rejected"


def _is_unopened(annotation: Json) -> bool:
    """The data manager can copy predictions in bulk. The editor would have recorded its time."""
    return bool(annotation.get("parent_prediction")) and annotation.get("lead_time", 0) is None


def drawing_of(annotation: Json, size: Size) -> tuple[list[Shape], list[Link]]:
    # A region's outline and its class may be two results with one id.
    results: dict[Any, list[Json]] = defaultdict(list)
    relations = []
    for position, result in enumerate(annotation["result"] or []):
        if result["type"] == "relation":
            relations.append(result)
        else:
            results[result.get("id") or position].append(result)
    regions = {key: shape for key, parts in results.items() if (shape := _shape(parts, size))}

    links = []
    for relation in within_limit(relations):
        if not {relation["from_id"], relation["to_id"]} <= regions.keys():
            raise ValueError("a relation ends at something that is no box")
        start, end = regions[relation["from_id"]], regions[relation["to_id"]]
        verbs = _names(relation.get("labels"), "a verb")
        direction = relation.get("direction") or "right"
        if direction not in ("left", "right", "bi"):
            raise ValueError(f"a relation has the direction {direction!r}")
        if relation["from_id"] == relation["to_id"]:
            links.append(Link(start, None, verbs))
            continue
        if direction != "left":
            links.append(Link(start, end, verbs))
        if direction != "right":
            links.append(Link(end, start, verbs))
    return list(regions.values()), links


def _names(values: Any, what: str) -> tuple[str, ...]:
    listed = [values] if isinstance(values, str) else values or []
    return tuple(text(value, what).strip() for value in listed)


def _shape(parts: list[Json], size: Size) -> Shape | None:
    """None for what is no region with an area, such as a choice or a key point."""
    kinds = {part["type"].removesuffix("labels"): part for part in parts}
    if mask := next((kind for kind in NO_OUTLINES if kind in kinds), None):
        raise Fault(f"it has a {mask} region", "Oraq reads rectangles, polygons and ellipses.")
    kind = next((kind for kind in OUTLINES if kind in kinds), None)
    if kind is None:
        return None
    names = {
        name
        for part in parts
        if part["type"].endswith("labels")
        for name in _names(part["value"].get(part["type"]), "a class")
    }
    if len(names) != 1:
        raise Fault(
            f"a region has the classes {sorted(names)}" if names else "a region has no class",
            "Give each region one label.",
        )
    return Shape(names.pop(), _box(kind, kinds[kind]["value"], size))


def _box(kind: str, value: Json, size: Size) -> Box:
    """Values are percentages of the unturned picture, and shapes turn about their x and y."""

    def pixels(x: Any, y: Any) -> shapes.Point:
        return number(x) * size[0] / 100, number(y) * size[1] / 100

    if kind == "polygon":
        return shapes.enclosing(pixels(x, y) for x, y in value["points"])
    x, y = pixels(value["x"], value["y"])
    degrees = number(value.get("rotation") or 0)
    if kind == "ellipse":
        return shapes.around_ellipse((x, y), *pixels(value["radiusX"], value["radiusY"]), degrees)
    width, height = pixels(value["width"], value["height"])
    return shapes.enclosing(shapes.corners(x, y, x + width, y + height), degrees, (x, y))


class LabelStudioReader(Reader):
    task = "any"

    def read(self, files: SplitFiles, path: Path) -> Iterator[Record]:
        # Several people may have labelled one task, and one picture may be in several tasks.
        by_picture: dict[str, list[Submitted]] = defaultdict(list)
        for position, task in enumerate(load_tasks(path), start=1):
            with files.entry(f"task {position}"):
                for annotation in submitted(task, files.tally):
                    record = files.record(picture_of(task, annotation))
                    by_picture[record.name].append(Submitted(record, annotation))
        for versions in by_picture.values():
            *others, (record, annotation) = sorted(versions, key=_precedence)
            record.box_frame = "displayed"  # by a browser
            with files.entry(record):
                record.labels = _labels(files, record, annotation)
                _note_disagreement(files, record, [other.annotation for other in others])
            yield record


def _precedence(version: Submitted) -> tuple[bool, str]:
    annotation = version.annotation
    time = annotation.get("updated_at") or annotation.get("created_at") or ""
    return bool(annotation.get("ground_truth")), str(time)


def _labels(files: SplitFiles, record: Record, annotation: Json) -> list[Label]:
    results = annotation["result"] or []
    sizes = (
        stated_size({"width": r.get("original_width"), "height": r.get("original_height")})
        for r in results
    )
    stated, size = next(filter(None, sizes), None), files.displayed_size(record)
    # Percentages fit the picture at any size. Another shape is kept, for ingest to refuse.
    if stated and not (size and (same_shape(stated, size) or same_shape(stated, size[::-1]))):
        size = stated
    if not size and results:
        raise ValueError("its picture cannot be read, and its boxes are percentages of it")
    record.size = size
    regions, links = drawing_of(annotation, size or (1, 1))
    if files.card.task == "active":
        return shapes.active_objects(files, regions)
    return shapes.interactions(files, regions, links)


def _note_disagreement(files: SplitFiles, record: Record, others: list[Json]) -> None:
    """Boxes always differ a little, so only the classes are compared."""

    def classes(labels: list[Label]) -> Counter[tuple[str | None, frozenset[str]]]:
        return Counter((label.object, frozenset(label.verbs)) for label in labels)

    if not others:
        return
    files.tally["pictures with several annotations, of which one counts"] += 1
    quiet, found = replace(files, problems=[], tally=Counter()), []
    for annotation in others:
        with quiet.entry(record):
            found.append(classes(_labels(quiet, replace(record), annotation)))
    if any(other != classes(record.labels) for other in found):
        detail = "its annotations name different classes; the ground truth counts, or else the last"
        files.note(record, "annotators disagree", detail)
