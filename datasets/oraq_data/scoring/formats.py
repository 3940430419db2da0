"""The usual files of detections, each read into Oraq's rows."""

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import msgspec

from oraq_data.errors import OraqError
from oraq_data.files import read_text
from oraq_data.formats.jsonl import Detection
from oraq_data.records import Box
from oraq_data.vocabulary import Task

Format = Literal["oraq", "coco", "ppdm"]

EXPECTED = {
    "hoi": "Each detection is a JSON object with image, human_box, object_box, object, verb and "
    "score, on a line of its own or in a list. PPDM's list of file_name, predictions and "
    "hoi_prediction is read too.",
    "active": "Each detection is a JSON object with image, object_box and score, on a line of its "
    "own or in a list. COCO's list of image_id, bbox and score is read too.",
}


class CocoResult(msgspec.Struct, gc=False):
    image_id: int | str
    bbox: Box  # x, y, width, height
    score: float
    file_name: str | None = None


class PpdmBox(msgspec.Struct, gc=False):
    bbox: Box
    category_id: int | str


class PpdmRelation(msgspec.Struct, gc=False):
    subject_id: int
    object_id: int
    category_id: int | str
    score: float


class PpdmImage(msgspec.Struct, gc=False):
    file_name: str
    predictions: list[PpdmBox]
    hoi_prediction: list[PpdmRelation]


class Relation(Detection, kw_only=True, gc=False):
    """A row of PPDM's, whose subject has a class of its own."""

    subject: int | str
    entry: int  # the position of its image in the file


@dataclass(frozen=True)
class ResultFile:
    path: Path
    format: Format
    rows: list[Any]  # Detection, or Relation for PPDM's
    location: Callable[[int], str]  # where an entry stands in the file
    by_id: bool = False  # whether `image` holds COCO's image_id

    def fault(self, row: int, problem: str) -> OraqError:
        entry = self.rows[row].entry if self.format == "ppdm" else row
        return OraqError(f"{self.path}, {self.location(entry)}: {problem}")


def read_results(path: Path, task: Task) -> ResultFile:
    try:
        results = _read(_Entries(path, task), task)
    except RecursionError:
        raise OraqError(f"{path} is nested too deeply. {EXPECTED[task]}") from None
    if not results.rows:
        raise OraqError(
            f"{path} holds no detections, so every score would be 0. Check the program that wrote "
            "it, and its threshold."
        )
    return results


class _Entries:
    """A file's JSON objects, whether they stand in a list or one on each line."""

    def __init__(self, path: Path, task: Task) -> None:
        self.path, self.text, self.expected = path, read_text(path), EXPECTED[task]
        self.listed: list[msgspec.Raw] | None = None
        if re.match(r"\s*\[", self.text):
            try:
                self.listed = msgspec.json.decode(self.text, type=list[msgspec.Raw])
            except msgspec.DecodeError as error:
                raise self._fault(str(path), error, self.text) from None

    def _each(self) -> Iterator[msgspec.Raw | str]:
        if self.listed is not None:
            return iter(self.listed)
        return (line[0] for line in re.finditer(r"\S.*", self.text))

    def location(self, entry: int) -> str:
        if self.listed is not None:
            return f"entry {entry + 1}"
        filled = [n for n, line in enumerate(self.text.split("\n"), start=1) if line.strip()]
        return f"line {filled[min(entry, len(filled) - 1)]}"

    def first_keys(self) -> set[str]:
        text = bytes(self.listed[0]).decode() if self.listed else self.text.lstrip()
        try:
            first, _ = json.JSONDecoder().raw_decode(text)
        except ValueError:
            return set()  # `decode` says what is wrong, and where
        return set(first) if isinstance(first, dict) else set()

    def _fault(self, where: str, error: msgspec.DecodeError, text: msgspec.Raw | str) -> OraqError:
        # Python's json writes these, though JSON has no such numbers.
        if isinstance(text, str) and (word := re.search(r"[:,[]\s*(NaN|-?Infinity)\b", text)):
            return OraqError(f"{where}: {word[1]} is not a finite number.")
        return OraqError(f"{where}: {error}. {self.expected}")

    def decode(self, kind: Any) -> list[Any]:
        if self.listed is None:
            try:
                return msgspec.json.Decoder(kind, strict=False).decode_lines(self.text)
            except msgspec.DecodeError:
                pass  # only the slower way can tell on which line
        return list(self._one_by_one(kind))

    def _one_by_one(self, kind: Any) -> Iterator[Any]:
        decoder = msgspec.json.Decoder(kind, strict=False)
        for number, entry in enumerate(self._each()):
            try:
                yield decoder.decode(entry)
            except msgspec.DecodeError as error:
                raise self._fault(f"{self.path}, {self.location(number)}", error, entry) from None


def _read(entries: _Entries, task: Task) -> ResultFile:
    path, keys = entries.path, entries.first_keys()
    if task == "hoi" and "hoi_prediction" in keys:
        return ResultFile(path, "ppdm", list(_relations(entries)), entries.location)
    if "bbox" in keys and "object_box" not in keys:
        if task == "hoi":
            raise OraqError(
                f"{path} holds single boxes, as COCO's results do, but this dataset scores "
                f"human-object pairs. {entries.expected}"
            )
        results: list[CocoResult] = entries.decode(CocoResult)
        # Tools that add the file's name make up their own ids.
        by_id = not all(result.file_name for result in results)
        rows = [
            Detection(
                image=str(result.image_id if by_id else result.file_name),
                object_box=_corners(result.bbox),
                score=result.score,
            )
            for result in results
        ]
        return ResultFile(path, "coco", rows, entries.location, by_id)
    return ResultFile(path, "oraq", entries.decode(Detection), entries.location)


def _corners(box: Box) -> Box:
    x, y, width, height = box
    return x, y, x + width, y + height


def _relations(entries: _Entries) -> Iterator[Relation]:
    for number, image in enumerate(entries.decode(PpdmImage)):
        boxes = image.predictions
        for relation in image.hoi_prediction:
            subject, target = relation.subject_id, relation.object_id
            if not (0 <= subject < len(boxes) and -1 <= target < len(boxes)):
                raise OraqError(
                    f"{entries.path}, {entries.location(number)}: subject_id is {subject} and "
                    f"object_id is {target}, but they count from 0 and {image.file_name} has "
                    f"{len(boxes)} predictions."
                )
            yield Relation(
                image=image.file_name,
                human_box=boxes[subject].bbox,
                object_box=boxes[target].bbox if target >= 0 else None,
                object=boxes[target].category_id if target >= 0 else None,
                verb=relation.category_id,
                score=relation.score,
                subject=boxes[subject].category_id,
                entry=number,
            )
