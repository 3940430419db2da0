"""The `fast` student for active objects: each detection, paired with its likeliest user."""

import torch
from torch import Tensor
from torch.nn import functional as F

from oraq.box_ops import cxcywh_to_xyxy
from oraq.config.schema import DetectConfig
from oraq.models.students import pairs as geometry
from oraq.models.students.counts import frequencies
from oraq.models.students.fast import FastConfig, FastStudent, probabilities_of
from oraq.models.students.formula import ACTIVE_OBJECTS
from oraq.structures import (
    ActivePredictions,
    Candidates,
    Features,
    LabelCounts,
    Outputs,
    TrainingInputs,
    slice_queries,
)
from oraq_data.vocabulary import Vocabulary

VERBS = ["hold"]  # what language is asked about


class FastActive(FastStudent):
    task = "active"
    default_loss = "fast-active"
    default_teacher = "kad"
    formula_start = ACTIVE_OBJECTS
    untrained_threshold = 0.25

    def __init__(self, config: FastConfig, vocabulary: Vocabulary) -> None:
        # The last class is any other, since an active object needs no name.
        allowed = torch.ones(len(vocabulary.objects) + 1, len(VERBS), dtype=torch.bool)
        super().__init__(config, vocabulary, VERBS, allowed)

    def start_from_counts(self, counts: LabelCounts) -> None:
        # A detection of no known class stands for the unnamed, and for what the detector lacks.
        objects = torch.from_numpy(counts.objects).float()
        objects[-1] += objects[:-1][self.class_map.sum(dim=0).cpu() == 0].sum()
        self.frequencies.copy_(frequencies(objects, objects[:, None], self.allowed.cpu()))

    def forward(self, features: Features, inputs: TrainingInputs | None = None) -> Outputs:  # type: ignore[override]
        oracle, scores = inputs.oracle if inputs else None, features.probabilities.sum(dim=-1)
        boxes = geometry.in_pixels(features)
        pairs = geometry.with_nearest_person(boxes, self.people(features), features.valid)
        tokens, names, classes = self.tokens(features), self.names(features), self.classes(features)
        answer = self.answer(features, tokens, names, pairs, scores, classes, oracle)

        boxes, count = features.boxes, features.boxes.shape[1]
        if inputs and oracle:
            boxes = torch.cat([boxes, inputs.targets.object_boxes], dim=1)
        x = answer.embeddings
        both = ActivePredictions(x, boxes.expand(len(x), -1, -1, -1), answer.logits)
        teacher = slice_queries(both, count) if oracle else None
        penalty = self.penalty() if inputs else None
        return Outputs(slice_queries(both, 0, count), teacher, answer.attention, penalty=penalty)

    def classes(self, features: Features) -> Tensor:
        """[B, K]: each detection's likeliest class."""
        known = F.normalize(self.class_map, p=1, dim=1)
        by_class = torch.cat([known, 1 - known.sum(dim=1, keepdim=True)], dim=1)
        return (features.probabilities @ by_class).argmax(dim=-1)

    def candidates(self, outputs: Outputs, config: DetectConfig) -> Candidates:
        predictions = outputs.student
        assert isinstance(predictions, ActivePredictions)
        scores = probabilities_of(predictions.activeness_logits[-1])
        return Candidates(scores, cxcywh_to_xyxy(predictions.object_boxes[-1]))
