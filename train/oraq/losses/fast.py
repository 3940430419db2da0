"""The `fast` students' losses: plain cross-entropies, so that their scores are probabilities.

A label goes to one candidate whose boxes find it. Every other candidate is a negative, also one
that finds the same label, which teaches the student to give no duplicates.
"""

from collections.abc import Sequence
from typing import ClassVar, Literal

import torch
from pydantic import NonNegativeFloat
from torch import Tensor
from torch.nn import functional as F

from oraq.box_ops import iou_and_giou
from oraq.config.schema import Config as RunConfig
from oraq.config.schema import LossConfig
from oraq.losses.criterion import Criterion, Losses
from oraq.losses.matcher import Matching, hungarian_match, labels_of_queries
from oraq.models.layers.basic import IMPOSSIBLE
from oraq.structures import (
    ActivePredictions,
    LabelCounts,
    Outputs,
    PairPredictions,
    TrainingInputs,
    gather_rows,
)
from oraq_data.vocabulary import Vocabulary

FOUND = 0.5  # the IoU from which a box finds a label's, as in every protocol
NOT_FOUND = 100.0  # the cost of a candidate that does not
SAME_PERSON = 0.3  # the IoU from which a box, however poor, is of a labelled person


class FastLossConfig(LossConfig):
    penalty: NonNegativeFloat = 1  # holds the weights near the formula's, while labels are few


class FastPairLossConfig(FastLossConfig):
    # V-COCO labels only some of a picture's people, so the others may well be interacting.
    unlabelled_people: Literal["negative", "ignored"] = "negative"


class FixedBoxCriterion(Criterion):
    """For students that cannot move their boxes. A label that none finds is not trained on."""

    Config: ClassVar[type[LossConfig]] = FastLossConfig

    def __init__(self, config: RunConfig, vocabulary: Vocabulary, counts: LabelCounts) -> None:
        super().__init__(config, vocabulary, counts)
        self.labels = max(1, int(counts.objects.sum()))

    def forward(self, outputs: Outputs, inputs: TrainingInputs, matching: Matching) -> Losses:
        losses = super().forward(outputs, inputs, matching)
        if outputs.penalty is not None:
            # An epoch pays it once, so it counts for less the more labels there are.
            share = inputs.targets.valid.sum() / self.labels / inputs.totals.images
            losses["penalty"] = self.config.penalty * share * outputs.penalty
        return losses

    def match(self, costs: Sequence[Tensor]) -> Matching:
        cost, valid = costs
        indices = hungarian_match(cost, valid)
        paid = cost.gather(-1, indices.clamp(min=0)[..., None])[..., 0]
        return Matching(torch.where(paid < NOT_FOUND, indices, -1))


def _iou(candidates: Tensor, labels: Tensor) -> Tensor:
    """[L, B, Q, 4] and [B, N, 4] to [L, B, N, Q]."""
    return iou_and_giou(candidates[:, :, None], labels[:, :, None])[0]


def _cost(iou: Tensor, probability: Tensor) -> Tensor:
    return torch.where(iou >= FOUND, -iou - probability, NOT_FOUND)


def _cross_entropy(logits: Tensor, targets: Tensor, counted: Tensor) -> Tensor:
    losses = F.binary_cross_entropy_with_logits(logits, targets, reduction="none")
    return (losses * (counted & (logits > IMPOSSIBLE))).sum()


class FastCriterion(FixedBoxCriterion):
    task = "hoi"
    Config = FastPairLossConfig
    has_labels: Tensor  # [V]

    def __init__(self, config: RunConfig, vocabulary: Vocabulary, counts: LabelCounts) -> None:
        super().__init__(config, vocabulary, counts)
        # A verb with negatives alone would unlearn just those pictures in which language sees it.
        has_labels = torch.from_numpy(counts.verbs.any(axis=0))
        self.register_buffer("has_labels", has_labels, persistent=False)

    def matching_cost(self, predictions: PairPredictions, inputs: TrainingInputs) -> Tensor:
        targets, logits = inputs.targets, predictions.verb_logits
        alone = (predictions.human_boxes == predictions.object_boxes).all(dim=-1)[:, :, None]
        objects = _iou(predictions.object_boxes, targets.object_boxes) * ~alone
        objects = torch.where(targets.has_object[..., None], objects, alone.float())
        iou = _iou(predictions.human_boxes, targets.human_boxes).minimum(objects)
        return _cost(iou, F.normalize(targets.verbs, p=1, dim=-1) @ logits.sigmoid().mT)

    def branch_losses(
        self,
        predictions: PairPredictions,
        inputs: TrainingInputs,
        matching: Matching,
        negatives: bool,
    ) -> Losses:
        targets, logits, indices = inputs.targets, predictions.verb_logits, matching.indices
        count = inputs.totals.images * len(logits)
        labels = labels_of_queries(indices, logits.shape[2])  # [L, B, Q]
        matched = (labels >= 0)[..., None]
        verbs = gather_rows(targets.verbs, labels) * matched
        counted = (matched | negatives) & self.has_labels
        if self.config.unlabelled_people == "ignored":
            iou = _iou(predictions.human_boxes, targets.human_boxes).amax(dim=2)  # [L, B, Q]
            counted = counted & (iou >= SAME_PERSON)[..., None]
        losses = {"verb": _cross_entropy(logits, verbs, counted) / count}
        if negatives:  # the oracle is told its object
            classes = gather_rows(predictions.object_logits, indices).log_softmax(dim=-1)
            wanted = (targets.objects * targets.has_object).expand_as(indices)[..., None]
            counted = (indices >= 0) & targets.has_object
            losses["object_class"] = -(classes.gather(-1, wanted)[..., 0] * counted).sum() / count
        return losses


class FastActiveCriterion(FixedBoxCriterion):
    task = "active"

    def matching_cost(self, predictions: ActivePredictions, inputs: TrainingInputs) -> Tensor:
        iou = _iou(predictions.object_boxes, inputs.targets.object_boxes)
        return _cost(iou, predictions.activeness_logits.sigmoid().mT)

    def branch_losses(
        self,
        predictions: ActivePredictions,
        inputs: TrainingInputs,
        matching: Matching,
        negatives: bool,
    ) -> Losses:
        logits = predictions.activeness_logits
        matched = (labels_of_queries(matching.indices, logits.shape[2]) >= 0)[..., None]
        loss = _cross_entropy(logits, matched.float(), matched | negatives)
        return {"active": loss / (inputs.totals.images * len(logits))}
