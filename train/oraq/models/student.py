"""What all students have in common."""

from typing import ClassVar

from torch import nn

from oraq.boxes import corners
from oraq.config import DetectConfig, StudentConfig
from oraq.losses.criterion import Criterion
from oraq.stream.dataset import LabelCounts
from oraq.tensors import Candidates, CrossAttention, Images, Lesson, Outputs, Predictions
from oraq_data.vocabulary import Task, Vocabulary

NO_OBJECT, BACKGROUND = "(no object)", "(background)"


class Student(nn.Module):
    task: ClassVar[Task]
    criterion: ClassVar[type[Criterion]]
    takes_oracle: ClassVar[bool] = True
    detector_parts: ClassVar[tuple[str, ...]] = ()  # what optimizer.detector_factor slows
    last_phase_parts: ClassVar[tuple[str, ...]] = ()  # what CDN's re-weighted phase trains
    counted: ClassVar[tuple[str, ...]] = ()  # what count_labels sets, so no model hands it down
    backbone: nn.Module

    def __init__(self, config: StudentConfig, vocabulary: Vocabulary) -> None:
        super().__init__()
        self.config, self.vocabulary = config, vocabulary

    def forward(self, images: Images, lesson: Lesson | None = None) -> Outputs:
        """The oracle's queries go through the decoder beside the student's, unseen by them."""
        raise NotImplementedError

    @staticmethod
    def class_rows(vocabulary: Vocabulary) -> dict[str, list[str]]:
        """The layers that have a row for each class, by their last name, and those rows' names."""
        return {}

    def count_labels(self, counts: LabelCounts) -> None:
        """Before training: set what starts from the training labels' statistics."""

    def apart(self, both: Predictions, attention: CrossAttention) -> Outputs:
        queries = self.config.queries
        teacher = both.queries(queries) if both.embeddings.shape[2] > queries else None
        return Outputs(both.queries(0, queries), teacher, attention)

    def candidates(self, outputs: Outputs, config: DetectConfig) -> Candidates:
        found = outputs.student
        scores, object_boxes = found.verb_logits[-1].sigmoid(), corners(found.object_boxes[-1])
        if found.human_boxes is None or found.object_logits is None:
            return Candidates(scores, object_boxes)
        confidence, objects = found.object_logits[-1].softmax(dim=-1)[..., :-1].max(dim=-1)
        human_boxes = corners(found.human_boxes[-1])
        return Candidates(scores * confidence[..., None], object_boxes, human_boxes, objects)
