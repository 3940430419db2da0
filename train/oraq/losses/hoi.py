"""QPIC's matching cost and losses for human-object pairs, which CDN shares."""

import torch
from pydantic import NonNegativeFloat
from torch import Tensor
from torch.nn import functional as F

from oraq.box_ops import pairwise_costs
from oraq.config.schema import Config as RunConfig
from oraq.losses.criterion import (
    BoxMatchingConfig,
    Criterion,
    Losses,
    class_probabilities,
    prefixed,
)
from oraq.losses.matcher import Matching, labels_of_queries
from oraq.losses.reweighting import Reweighting
from oraq.structures import LabelCounts, PairPredictions, Totals, TrainingInputs, gather_rows
from oraq_data.vocabulary import Vocabulary

EPSILON = 1e-4


class HoiLossConfig(BoxMatchingConfig):
    no_pair: NonNegativeFloat = 0.1  # the weight of that class
    reweight_objects: bool = True  # in the re-weighted phase; verbs always are


class HoiCriterion(Criterion):
    task = "hoi"
    Config = HoiLossConfig
    object_weights: Tensor  # [C + 1]
    verb_weights: Tensor  # [V]

    def __init__(self, config: RunConfig, vocabulary: Vocabulary, counts: LabelCounts) -> None:
        super().__init__(config, vocabulary, counts)
        object_weights = torch.ones(vocabulary.object_classes + 1)
        object_weights[-1] = self.config.no_pair
        self.register_buffer("object_weights", object_weights, persistent=False)
        self.register_buffer("verb_weights", torch.ones(len(vocabulary.verbs)), persistent=False)
        self.reweighting = None
        if config.optimizer.reweighted:
            self.reweighting = Reweighting(counts, vocabulary.object_classes, config.student)

    @classmethod
    def unread_settings(cls, config: RunConfig) -> dict[str, str]:
        if config.optimizer.reweighted:
            return {}
        return {"loss.reweight_objects": "optimizer.reweighted is 0"}

    def before_step(self, totals: Totals, step: int | None) -> None:
        if self.reweighting and step is not None:
            object_weights, verb_weights = self.reweighting(totals, step)
            self.verb_weights.copy_(verb_weights)
            if self.config.reweight_objects:
                self.object_weights.copy_(object_weights)

    def matching_cost(self, predictions: PairPredictions, inputs: TrainingInputs) -> Tensor:
        targets, config = inputs.targets, self.config
        verb_probabilities = predictions.verb_logits.sigmoid().mT  # [L, B, V, Q]
        positives = _mean_weights(targets.verbs) @ verb_probabilities
        negatives = _mean_weights(1 - targets.verbs) @ (1 - verb_probabilities)

        human_l1, human_giou = pairwise_costs(predictions.human_boxes, targets.human_boxes)
        object_l1, object_giou = pairwise_costs(predictions.object_boxes, targets.object_boxes)
        has_object = targets.has_object[..., None]
        # As released, a pair without an object adds its human's GIoU to that of its zero box.
        object_giou = object_giou + ~has_object * (human_giou - 1)
        return (
            config.l1_cost * human_l1.maximum(object_l1 * has_object)
            + config.giou_cost * human_giou.maximum(object_giou)
            - config.verb_cost * (positives + negatives) / 2
            - class_probabilities(predictions.object_logits, targets.objects)
        )

    def branch_losses(
        self,
        predictions: PairPredictions,
        inputs: TrainingInputs,
        matching: Matching,
        negatives: bool,
    ) -> Losses:
        targets, totals, indices = inputs.targets, inputs.totals, matching.indices
        labels = labels_of_queries(indices, predictions.verb_logits.shape[2])  # [L, B, Q]
        humans = predictions.human_boxes, targets.human_boxes
        objects = predictions.object_boxes, targets.object_boxes

        verbs = gather_rows(targets.verbs, labels) * self.positive_targets(labels, humans, objects)
        focal = self.focal_loss(predictions.verb_logits, verbs, self.verb_weights).sum(dim=-1)
        verb = (focal * ((labels >= 0) | negatives)).sum() / totals.verbs.sum().clamp(min=1)
        object_class = self._class_loss(predictions.object_logits, inputs, labels, negatives)
        human_losses = self.box_losses(*humans, indices, totals.labels.clamp(min=1))
        with_object = torch.where(targets.has_object, indices, -1)
        object_losses = self.box_losses(*objects, with_object, totals.with_object + EPSILON)
        return {
            "object_class": self.config.object_class * object_class,
            "verb": self.config.verb * verb,
            **prefixed("human_", human_losses),
            **prefixed("object_", object_losses),
        }

    def _class_loss(
        self, logits: Tensor, inputs: TrainingInputs, labels: Tensor, negatives: bool
    ) -> Tensor:
        """The cross-entropy's weighted mean over the global batch."""
        totals, weights, matched = inputs.totals, self.object_weights, labels >= 0
        queries, no_pair = logits.shape[2], logits.shape[3] - 1
        objects = gather_rows(inputs.targets.objects[..., None], labels)[..., 0]
        classes = torch.where(matched, objects, no_pair).flatten()
        losses = F.cross_entropy(logits.flatten(0, 2), classes, weights, reduction="none")
        total_weight = (weights[:no_pair] * totals.objects[:no_pair]).sum()
        if negatives:
            unmatched = totals.images * queries - totals.matched
            total_weight = total_weight * totals.matched / totals.labels.clamp(min=1)
            total_weight = total_weight + weights[no_pair] * unmatched
        return (losses * (matched | negatives).flatten()).sum() / total_weight.clamp(min=EPSILON)


def _mean_weights(mask: Tensor) -> Tensor:
    return mask / (mask.sum(dim=-1, keepdim=True) + EPSILON)
