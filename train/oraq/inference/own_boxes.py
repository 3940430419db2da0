"""Prediction with a model that takes a user's own boxes in a detector's place."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from oraq.config.schema import Precision
from oraq.frozen.boxes import OwnBoxes
from oraq.frozen.live import LiveStudent
from oraq.inference.detector import Detector, Input, Result
from oraq_data.errors import OraqError


class BoxesDetector(Detector):
    """Finds each picture's boxes by its file's name."""

    boxes: OwnBoxes
    _live: LiveStudent

    @classmethod
    def with_boxes(
        cls,
        model: str | Path,
        boxes: str | Path,
        precision: Precision = "auto",
        *,
        nms: float | None = None,
        image_size: int | None = None,
    ) -> "BoxesDetector":
        own = OwnBoxes(Path(boxes))
        detector = cls.load(model, precision=precision, nms=nms, image_size=image_size)
        student = getattr(detector, "student", None)
        if not isinstance(student, LiveStudent) or student.extractor.detector is not None:
            raise OraqError(
                f"{model} finds its own boxes. Only a model that was trained with student.boxes "
                "takes a file of them."
            )
        assert isinstance(detector, cls)
        detector.boxes, detector._live = own, student
        return detector

    def detect_each(self, inputs: Iterable[Input], attention: bool = False) -> Iterator[Result]:
        classes, found_any = self._live.extractor.info.detector.classes, False
        for one in inputs:
            if not one.name:
                raise OraqError("Boxes are found by a file's name, so this model reads only files.")
            found_any |= bool(self.boxes.of(one.name))
            self._live.given = self.boxes.detections(one.name, one.size, classes)
            yield from super().detect_each([one], attention)
        if not found_any:
            raise OraqError(
                f"{self.boxes.path} has boxes for none of these pictures. An image_id is a "
                "picture's file name, or the number that ends it."
            )
