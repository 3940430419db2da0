"""A user's own boxes, from a COCO results file, in a detector's place."""

import re
from collections import defaultdict
from pathlib import Path, PurePosixPath
from typing import Annotated

import msgspec
import torch
from torch.nn import functional as F
from torchvision.ops import box_convert

from oraq.data.layout import Size
from oraq.frozen.detections import RawDetections
from oraq.frozen.info import DetectorInfo, digest_of
from oraq.models.detectors.coco import COCO
from oraq_data.errors import OraqError
from oraq_data.files import read_text

Side = Annotated[float, msgspec.Meta(ge=0)]
MOST_BOXES = 300  # of a picture, as many as a detector has queries


class _Box(msgspec.Struct):
    image_id: int | str
    category_id: int
    bbox: tuple[float, float, Side, Side]
    score: Annotated[float, msgspec.Meta(ge=0, le=1)] = 1


class _Image(msgspec.Struct):
    id: int | str
    file_name: str


class _Category(msgspec.Struct):
    id: int
    name: str


class _File(msgspec.Struct):
    annotations: list[_Box]
    images: list[_Image] = []
    categories: list[_Category] = []


class OwnBoxes:
    def __init__(self, path: Path) -> None:
        if not path.is_file():
            raise OraqError(f"There is no file of boxes at {path}.")
        try:
            read = msgspec.json.decode(read_text(path), type=list[_Box] | _File)
        except msgspec.DecodeError as error:
            raise OraqError(f"{path} is not a COCO results file: {error}") from None
        content = _File(read) if isinstance(read, list) else read
        self.path = path
        self._names = {category.id: category.name for category in content.categories} or COCO
        self.classes = list(dict.fromkeys(name for _, name in sorted(self._names.items())))
        files = {image.id: image.file_name for image in content.images}
        self._boxes: dict[int | str, list[_Box]] = defaultdict(list)
        for box in sorted(content.annotations, key=lambda box: -box.score):
            if box.category_id not in self._names:
                raise OraqError(
                    f"{path} has the category_id {box.category_id}, which has no name. A plain "
                    'list is read by COCO\'s ids. For others, write {"categories": [{"id": 1, '
                    '"name": "mug"}], "annotations": THE_LIST}.'
                )
            self._boxes[files.get(box.image_id, box.image_id)].append(box)
        if max((max(box.bbox) for box in content.annotations), default=2) < 2:
            raise OraqError(f"{path} seems to have its boxes from 0 to 1. Write them in pixels.")
        self._taken: dict[int | str, str] = {}  # the picture that each image_id was read for
        self._by_file_name = defaultdict(list)
        for name in self._boxes:
            self._by_file_name[PurePosixPath(str(name)).name].append(name)

    def describe(self) -> DetectorInfo:
        """The boxes themselves count with each picture, so that more of them redo no others."""
        return DetectorInfo(
            kind="boxes",
            source=str(self.path),
            digest=digest_of("boxes", *self.classes),
            classes=self.classes,
            width=0,
            seen_coco=False,
        )

    def of(self, picture: str) -> list[tuple[str, float, tuple[float, ...]]]:
        """By the picture's path, its file's name, its stem, or the number that ends the stem."""
        path = PurePosixPath(picture)
        keys: list[int | str] = [picture]
        if len(namesakes := self._by_file_name.get(path.name, [])) == 1:
            keys += namesakes
        keys.append(path.stem)
        if number := re.search(r"\d+$", path.stem):
            keys.append(int(number[0]))
        key = next((key for key in keys if key in self._boxes), None)
        if key is None:
            return []
        if (other := self._taken.setdefault(key, picture)) != picture:
            raise OraqError(
                f"In {self.path}, the image_id {key!r} may mean {other} or {picture}. Give each "
                "picture's name, as it is written here, as its image_id."
            )
        boxes = self._boxes[key][:MOST_BOXES]
        return [(self._names[box.category_id], box.score, box.bbox) for box in boxes]

    def detections(self, picture: str, size: Size, classes: list[str]) -> RawDetections:
        """`classes` are those of the file that the model was trained with."""
        rows = self.of(picture)
        if unknown := {name for name, _, _ in rows} - set(classes):
            raise OraqError(
                f"{self.path} has boxes of the class {min(unknown)!r}, which the boxes that this "
                "model was trained with lack. Name its categories as those were named."
            )
        boxes = torch.tensor([box for _, _, box in rows]).view(-1, 4) / torch.tensor(size * 2)
        if (boxes[:, :2] >= 1).any():
            raise OraqError(
                f"{self.path} has a box outside {picture}, which is {size[0]}×{size[1]}. A bbox "
                "is x, y, width and height, in the pixels of the picture as it is displayed."
            )
        numbers = torch.tensor([classes.index(name) for name, _, _ in rows], dtype=torch.int64)
        scores = torch.tensor([score for _, score, _ in rows]).view(-1, 1)
        probabilities = F.one_hot(numbers, len(classes)) * scores
        columns = box_convert(boxes, "xywh", "cxcywh"), probabilities, boxes[:, :0]
        padding = 0, 0, 0, MOST_BOXES - len(rows)
        return RawDetections(*(F.pad(column, padding)[None] for column in columns))
