"""A `FeatureStudent` on top of its frozen models, which together read pixels like any student."""

from oraq.config.schema import DetectConfig
from oraq.frozen.detections import RawDetections
from oraq.frozen.extractor import Extractor
from oraq.models.student import Student
from oraq.structures import Candidates, Images, Outputs, TrainingInputs


class LiveStudent(Student):
    reads_pixels = False  # through a backbone of its own

    def __init__(self, student: Student, extractor: Extractor) -> None:
        super().__init__(student.config, student.vocabulary)
        self.student, self.extractor = student, extractor
        self.given: RawDetections | None = None  # a user's own boxes, for the next pictures

    def forward(self, images: Images, inputs: TrainingInputs | None = None) -> Outputs:
        return self.student(self.extractor(images.pixels, self.given), inputs)

    def candidates(self, outputs: Outputs, config: DetectConfig) -> Candidates:
        return self.student.candidates(outputs, config)
