"""What the losses of all students share.

A step has two halves on the device: `costs`, and later `forward`. Between them `match` runs on the
host, which is the step's only wait.
"""

from collections.abc import Sequence
from typing import Any, ClassVar

import torch
from pydantic import NonNegativeFloat
from torch import Tensor, nn
from torch.nn import functional as F

from oraq.box_ops import iou_and_giou, l1_and_giou_loss
from oraq.config.schema import Config as RunConfig
from oraq.config.schema import LossConfig, Probability
from oraq.losses.matcher import Matching, hungarian_match, match_in_order
from oraq.structures import LabelCounts, Outputs, Totals, TrainingInputs, gather_rows
from oraq_data.vocabulary import Task, Vocabulary

Losses = dict[str, Tensor]  # weighted, and summed over the layers


class DetectionLossConfig(LossConfig):
    object_class: NonNegativeFloat = 1
    verb: NonNegativeFloat = 1  # for active objects, the weight of activeness
    focal_alpha: Probability | None = None
    focal_gamma: NonNegativeFloat = 2
    l1: NonNegativeFloat = 2.5
    giou: NonNegativeFloat = 1
    verb_cost: NonNegativeFloat = 1  # the matcher's weights end in `_cost`


class BoxMatchingConfig(DetectionLossConfig):
    """For students whose own queries regress the boxes."""

    l1_cost: NonNegativeFloat = 2.5
    giou_cost: NonNegativeFloat = 1
    quality: bool = False  # a label's target is its boxes' IoU rather than 1


class Criterion(nn.Module):
    """A subclass gives `matching_cost` and `branch_losses`, for the predictions of its task."""

    task: ClassVar[Task]
    Config: ClassVar[type[LossConfig]] = DetectionLossConfig

    def __init__(self, config: RunConfig, vocabulary: Vocabulary, counts: LabelCounts) -> None:
        super().__init__()
        self.config: Any = config.loss  # an instance of this class's own `Config`
        self.teacher_weight = config.teacher.weight

    @classmethod
    def unread_settings(cls, config: RunConfig) -> dict[str, str]:
        """Settings that can have no effect under `config`, each with the reason."""
        return {}

    def matching_cost(self, predictions: Any, inputs: TrainingInputs) -> Tensor:
        """[L, B, N, Q]: the cost of giving each label to each query."""
        raise NotImplementedError

    def branch_losses(
        self, predictions: Any, inputs: TrainingInputs, matching: Matching, negatives: bool
    ) -> Losses:
        """The student's or the teacher's losses. Unmatched queries count only as `negatives`."""
        raise NotImplementedError

    def before_step(self, totals: Totals, step: int | None) -> None:
        """`step` counts from the start of a phase that re-weights the classes; else it is None."""

    def costs(self, outputs: Outputs, inputs: TrainingInputs) -> list[Tensor]:
        """All that `match` needs, which the step copies to the host."""
        return [self.matching_cost(outputs.student, inputs), inputs.targets.valid]

    def match(self, costs: Sequence[Tensor]) -> Matching:
        cost, valid = costs
        return Matching(hungarian_match(cost, valid))

    def forward(self, outputs: Outputs, inputs: TrainingInputs, matching: Matching) -> Losses:
        student = self.branch_losses(outputs.student, inputs, matching, negatives=True)
        losses = prefixed("student.", student)
        if outputs.teacher and self.teacher_weight:
            in_order = match_in_order(inputs.targets.valid, len(outputs.teacher.embeddings))
            oracle = matching._replace(indices=in_order)
            teacher = self.branch_losses(outputs.teacher, inputs, oracle, negatives=False)
            for name, loss in teacher.items():
                losses[f"teacher.{name}"] = self.teacher_weight * loss
        return losses

    def box_losses(self, boxes: Tensor, targets: Tensor, indices: Tensor, count: Tensor) -> Losses:
        """Of [L, B, Q, 4] boxes against [B, N, 4] targets, as a mean over `count` labels."""
        l1, giou = l1_and_giou_loss(gather_rows(boxes, indices), targets)
        weights = (indices >= 0) / count
        return {
            "l1": self.config.l1 * (l1 * weights).sum(),
            "giou": self.config.giou * (giou * weights).sum(),
        }

    def positive_targets(self, labels: Tensor, *boxes: tuple[Tensor, Tensor]) -> Tensor:
        """[L, B, Q, 1]: 1 for a query that has a label; with `quality`, its worst box's IoU."""
        target = (labels >= 0).float()
        if self.config.quality:
            for predicted, true in boxes:
                wanted = gather_rows(true, labels)
                iou, _ = iou_and_giou(predicted.detach(), wanted)
                target = target.minimum(torch.where(wanted.any(dim=-1), iou, 1))
        return target[..., None]

    def focal_loss(
        self, logits: Tensor, targets: Tensor, positive_weights: Tensor | None = None
    ) -> Tensor:
        """From logits: the logarithm of a sigmoid overflows at 17 in float32."""
        alpha, gamma = self.config.focal_alpha, self.config.focal_gamma
        loss = F.binary_cross_entropy_with_logits(
            logits, targets, reduction="none", pos_weight=positive_weights
        )
        if gamma:
            loss = loss * (targets - logits.sigmoid()).abs() ** gamma
        if alpha is not None:
            loss = loss * (1 - alpha + (2 * alpha - 1) * targets)
        return loss


def class_probabilities(logits: Tensor, classes: Tensor) -> Tensor:
    """[L, B, N, Q]: the probability that each query gives to each label's class."""
    return gather_rows(logits.softmax(dim=-1).mT, classes.expand(len(logits), -1, -1))


def prefixed(prefix: str, losses: Losses) -> Losses:
    return {prefix + name: loss for name, loss in losses.items()}
