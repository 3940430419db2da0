"""HOTR's losses. It matches twice: boxes to its detector's queries, then pairs to its own."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from pydantic import NonNegativeFloat
from torch import Tensor
from torch.nn import functional as F

from oraq.box_ops import pairwise_costs
from oraq.config.schema import Config as RunConfig
from oraq.losses.criterion import (
    Criterion,
    DetectionLossConfig,
    Losses,
    class_probabilities,
    prefixed,
)
from oraq.losses.matcher import Matching, hungarian_match, labels_of_queries
from oraq.structures import (
    DetectorPredictions,
    LabelCounts,
    Outputs,
    PairPredictions,
    Targets,
    TrainingInputs,
    gather_rows,
)
from oraq_data.errors import OraqError
from oraq_data.vocabulary import Vocabulary

DETR_L1_COST, DETR_GIOU_COST = 5, 2


class PointerLossConfig(DetectionLossConfig):
    pointer_cost: NonNegativeFloat = 20
    # These two, `l1` and `giou` are for the detector, if it is not frozen.
    slot_class: NonNegativeFloat = 1
    no_pair: NonNegativeFloat = 0.1  # the weight of its background class


class Instances(NamedTuple):
    """The pairs' boxes as plain objects: N humans, then N objects."""

    boxes: Tensor  # [B, 2N, 4]
    classes: Tensor  # [B, 2N]
    first: Tensor  # [B, 2N] the first of those that are equal to each
    distinct: Tensor  # [B, 2N] whether it is that first


class PointerCriterion(Criterion):
    task = "hoi"
    Config = PointerLossConfig

    def __init__(self, config: RunConfig, vocabulary: Vocabulary, counts: LabelCounts) -> None:
        super().__init__(config, vocabulary, counts)
        self.person, self.background = vocabulary.person, len(vocabulary.objects)

    def costs(self, outputs: Outputs, inputs: TrainingInputs) -> list[Tensor]:
        predictions, detector = outputs.student, outputs.detector
        if not (detector and isinstance(predictions, PairPredictions)):
            raise OraqError("The `pointers` loss is for students that point, as HOTR does.")
        assert predictions.pointer_logits is not None
        instances = self._instances(inputs.targets)
        l1, giou = pairwise_costs(detector.boxes, instances.boxes)
        probabilities = class_probabilities(detector.class_logits, instances.classes)
        detector_cost = DETR_L1_COST * l1 + DETR_GIOU_COST * giou - probabilities
        # [2, L, B, detector queries, Q]
        pointers = predictions.pointer_logits.softmax(dim=-1).permute(3, 0, 1, 4, 2)
        of_pairs = super().costs(outputs, inputs)
        return [*of_pairs, detector_cost, instances.distinct, instances.first, pointers]

    def matching_cost(self, predictions: PairPredictions, inputs: TrainingInputs) -> Tensor:
        """Without the pointers' part, which needs the first matching."""
        targets = inputs.targets
        verbs = F.pad(targets.verbs, (0, 1))  # "no interaction" is last
        weights = F.normalize(1 - verbs, p=1, dim=-1) - F.normalize(verbs, p=1, dim=-1)
        cost = self.config.verb_cost * weights @ predictions.verb_logits.mT
        if self.config.object_class:
            probabilities = class_probabilities(predictions.object_logits, targets.objects)
            cost = cost - probabilities * targets.has_object[..., None]
        return cost

    def match(self, costs: Sequence[Tensor]) -> Matching:
        cost, valid, detector_cost, distinct, first, pointers = costs
        first_stage = hungarian_match(detector_cost, distinct)  # [L, B, 2N]
        targets = torch.stack(first_stage[-1].gather(1, first).chunk(2, dim=1))  # [2, B, N]
        by_layer = targets[:, None].expand(-1, len(cost), -1, -1)
        pointer_probabilities = gather_rows(pointers, by_layer).sum(dim=0)  # [L, B, N, Q]
        cost = cost - self.config.pointer_cost * pointer_probabilities
        indices = hungarian_match(cost, valid & (targets >= 0).all(dim=0))
        return Matching(indices, first_stage, targets.permute(1, 2, 0).contiguous())

    def forward(self, outputs: Outputs, inputs: TrainingInputs, matching: Matching) -> Losses:
        losses = super().forward(outputs, inputs, matching)
        if outputs.detector and outputs.detector.boxes.requires_grad:
            assert matching.first_stage is not None
            of_detector = self._detector_losses(outputs.detector, inputs, matching.first_stage)
            losses |= prefixed("detector.", of_detector)
        return losses

    def branch_losses(
        self,
        predictions: PairPredictions,
        inputs: TrainingInputs,
        matching: Matching,
        negatives: bool,
    ) -> Losses:
        targets, totals = inputs.targets, inputs.totals
        pointers, pointer_targets = predictions.pointer_logits, matching.pointer_targets
        assert pointers is not None
        assert pointer_targets is not None
        # A pair can be learnt only if the detector has a query for each of its boxes.
        indices = torch.where((pointer_targets >= 0).all(dim=-1), matching.indices, -1)
        weights = (indices >= 0) / (totals.matched if negatives else totals.labels).clamp(min=1)

        def cross_entropy(logits: Tensor, classes: Tensor) -> Tensor:
            log_probabilities = gather_rows(logits, indices).log_softmax(dim=-1)  # [L, B, N, K]
            index = classes.clamp(min=0).expand_as(indices)[..., None]
            return -log_probabilities.gather(-1, index)[..., 0] * weights

        labels = labels_of_queries(indices, pointers.shape[2])
        matched = (labels >= 0)[..., None]
        verbs = torch.cat([gather_rows(targets.verbs, labels) * matched, ~matched], dim=-1)
        focal = self.focal_loss(predictions.verb_logits, verbs) * (matched | negatives)
        objects = cross_entropy(predictions.object_logits, targets.objects) * targets.has_object
        return {
            "human_pointer": cross_entropy(pointers[:, :, :, 0], pointer_targets[..., 0]).sum(),
            "object_pointer": cross_entropy(pointers[:, :, :, 1], pointer_targets[..., 1]).sum(),
            "verb": self.config.verb * focal.sum() / totals.verbs.sum().clamp(min=1),
            # A pointer that is still wrong must not teach a detector that learns the wrong class.
            "object_class": self.config.object_class * objects.sum().detach(),
        }

    def _instances(self, targets: Targets) -> Instances:
        people = torch.full_like(targets.objects, self.person)
        # A pair without an object points at its human twice.
        has_object = targets.has_object
        object_boxes = torch.where(has_object[..., None], targets.object_boxes, targets.human_boxes)
        boxes = torch.cat([targets.human_boxes, object_boxes], dim=1)
        classes = torch.cat([people, torch.where(has_object, targets.objects, people)], dim=1)
        same_box = (boxes[:, :, None] == boxes[:, None]).all(dim=-1)
        same_class = classes[:, :, None] == classes[:, None]
        first = (same_box & same_class).byte().argmax(dim=-1)
        is_first = first == torch.arange(first.shape[1], device=first.device)
        return Instances(boxes, classes, first, is_first & targets.valid.repeat(1, 2))

    def _detector_losses(
        self, detector: DetectorPredictions, inputs: TrainingInputs, indices: Tensor
    ) -> Losses:
        """DETR's own losses."""
        instances, count = self._instances(inputs.targets), inputs.totals.labels.clamp(min=1)
        labels = labels_of_queries(indices, detector.boxes.shape[2])
        classes = gather_rows(instances.classes[..., None], labels)[..., 0]
        classes = torch.where(labels >= 0, classes, self.background)
        logits = detector.class_logits.flatten(0, 2)
        losses = F.cross_entropy(logits, classes.flatten(), reduction="none")
        weights = torch.where(labels >= 0, 1, self.config.no_pair).flatten()
        return {
            "class": self.config.slot_class * (losses * weights).sum() / count,
            **self.box_losses(detector.boxes, instances.boxes, indices, count),
        }
