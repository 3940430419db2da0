"""HICO-DET's official `anno_bbox.mat`, and UPT's JSON. Both keep the images without boxes."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from oraq_data.errors import OraqError
from oraq_data.readers.split import SplitFiles, within_limit
from oraq_data.records import Label, Record, into_pairs


def _relation(files: SplitFiles, number: int, human: Sequence[Any], thing: Sequence[Any]) -> Label:
    if not 1 <= number <= len(files.card.interactions):
        raise ValueError(f"there is no interaction number {number}")
    verb, noun = files.card.interactions[number - 1]
    return Label(files.box(human), files.box(thing), noun, (verb,))


def read_upt(files: SplitFiles) -> Iterator[Record]:
    content = files.load(files.labels[0], "filenames", "annotation")
    for position, name in enumerate(content["filenames"]):
        with files.entry(name):
            entry = content["annotation"][position]
            rows = zip(within_limit(entry["hoi"]), entry["boxes_h"], entry["boxes_o"], strict=True)
            labels = into_pairs(_relation(files, int(n) + 1, h, o) for n, h, o in rows)
            yield Record(name, files.path(name), labels)


def read_mat(files: SplitFiles) -> Iterator[Record]:
    from scipy.io.matlab import MatReadError, loadmat

    key = f"bbox_{files.name}"
    try:
        images = loadmat(files.labels[0], variable_names=[key])[key]
    except (MatReadError, ValueError, KeyError) as error:
        raise OraqError(f"{files.labels[0]} is not HICO-DET's anno_bbox.mat: {error!r}") from None
    for image in images.ravel():
        name = image["filename"].item()
        with files.entry(name):
            relations = [
                _relation(
                    files,
                    int(hoi["id"].item()),
                    _corners(hoi["bboxhuman"], human),
                    _corners(hoi["bboxobject"], thing),
                )
                for hoi in image["hoi"].ravel()
                if not hoi["invis"].item()
                for human, thing in hoi["connection"]
            ]
            yield Record(name, files.path(name), into_pairs(within_limit(relations)))


def _corners(boxes: np.ndarray, number: Any) -> list[float]:
    box = boxes.ravel()[int(number) - 1]
    return [box[side].item() for side in ("x1", "y1", "x2", "y2")]
