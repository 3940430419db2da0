"""EPIC-KITCHENS VISOR: masks on sparse frames, whose extents become boxes."""

from collections.abc import Iterator
from typing import Any

from oraq_data.readers.split import SplitFiles, class_name, within_limit
from oraq_data.records import Label, Problem, Record

HANDS_AND_GLOVES = {300, 301, 303, 304}


def read(files: SplitFiles) -> Iterator[Record]:
    for path in files.labels:
        frames = files.load(path, "video_annotations")["video_annotations"]
        # Frames come as one zip a video, which some users unpack.
        stem = f"{path.stem.split('_')[0]}/{path.stem}"
        zipped = (files.images / f"{stem}.zip").exists()
        folder = stem if (files.images / stem).is_dir() else stem.split("/")[0]
        for number, frame in enumerate(frames, start=1):
            with files.entry(f"{path.name}, frame {number}"):
                name = str(frame["image"]["name"])
                labels = list(_labels(files, name, frame["annotations"]))
                if zipped:
                    yield Record(name, files.path(f"{stem}.zip"), labels, member=name)
                else:
                    yield Record(name, files.path(f"{folder}/{name}"), labels)


def _labels(files: SplitFiles, name: str, masks: list[dict[str, Any]]) -> Iterator[Label]:
    touched = {mask.get("in_contact_object") for mask in within_limit(masks)}
    for mask in masks:
        if int(mask["class_id"]) in HANDS_AND_GLOVES:
            continue
        if files.card.select == "touched" and mask["id"] not in touched:
            continue
        noun = class_name(files.card.objects, mask["class_id"], "object")
        points = [point for polygon in mask["segments"] if len(polygon) >= 3 for point in polygon]
        if points:
            xs, ys = zip(*points, strict=True)
            yield Label(None, files.box((min(xs), min(ys), max(xs), max(ys))), noun)
        else:
            files.problems.append(Problem(name, "empty box", f"the {noun} has no polygon"))
