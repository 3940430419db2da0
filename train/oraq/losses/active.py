"""The matching cost and losses for active objects, under DETR and DINO alike."""

from collections.abc import Sequence

import torch
from torch import Tensor

from oraq.box_ops import pairwise_costs
from oraq.losses.criterion import BoxMatchingConfig, Criterion, Losses, prefixed
from oraq.losses.matcher import Matching, hungarian_match, labels_of_queries, match_in_order
from oraq.structures import ActivePredictions, Outputs, Targets, TrainingInputs, gather_rows


class ActiveCriterion(Criterion):
    task = "active"
    Config = BoxMatchingConfig

    def matching_cost(self, predictions: ActivePredictions, inputs: TrainingInputs) -> Tensor:
        config, logits = self.config, predictions.activeness_logits.mT  # [L, B, 1, Q]
        l1, giou = pairwise_costs(predictions.object_boxes, inputs.targets.object_boxes)
        if config.focal_gamma:
            ones = torch.ones_like(logits)
            activeness = self.focal_loss(logits, ones) - self.focal_loss(logits, 1 - ones)
        else:
            activeness = -logits.sigmoid()
        return config.verb_cost * activeness + config.l1_cost * l1 + config.giou_cost * giou

    def costs(self, outputs: Outputs, inputs: TrainingInputs) -> list[Tensor]:
        costs = super().costs(outputs, inputs)
        if outputs.proposals:
            costs.append(self.matching_cost(outputs.proposals, inputs))
        return costs

    def match(self, costs: Sequence[Tensor]) -> Matching:
        cost, valid, *of_proposals = costs
        first_stage = hungarian_match(of_proposals[0], valid) if of_proposals else None
        return Matching(hungarian_match(cost, valid), first_stage)

    def forward(self, outputs: Outputs, inputs: TrainingInputs, matching: Matching) -> Losses:
        losses = super().forward(outputs, inputs, matching)
        if outputs.proposals and matching.first_stage is not None:
            proposed = Matching(matching.first_stage)
            of_proposals = self.branch_losses(outputs.proposals, inputs, proposed, negatives=True)
            losses |= prefixed("proposals.", of_proposals)
        if outputs.denoising:
            predictions, targets, groups = outputs.denoising
            indices = match_in_order(targets.valid, len(predictions.embeddings))
            count = (inputs.totals.labels * groups).clamp(min=1)
            in_use = targets.valid.repeat(1, 2)  # each positive, and its negative twin
            denoised = self._losses(predictions, targets, indices, in_use, count)
            losses |= prefixed("denoising.", denoised)
        return losses

    def branch_losses(
        self,
        predictions: ActivePredictions,
        inputs: TrainingInputs,
        matching: Matching,
        negatives: bool,
    ) -> Losses:
        count = inputs.totals.labels.clamp(min=1)
        return self._losses(predictions, inputs.targets, matching.indices, negatives, count)

    def _losses(
        self,
        predictions: ActivePredictions,
        targets: Targets,
        indices: Tensor,
        negatives: Tensor | bool,
        count: Tensor,
    ) -> Losses:
        labels = labels_of_queries(indices, predictions.embeddings.shape[2])  # [L, B, Q]
        weights = ((labels >= 0) | negatives)[..., None] / count
        boxes = predictions.object_boxes, targets.object_boxes
        focal = self.focal_loss(predictions.activeness_logits, self.positive_targets(labels, boxes))
        losses = {"active": self.config.verb * (focal * weights).sum()}
        if predictions.object_logits is not None:
            classes, matched = predictions.object_logits.shape[-1], (labels >= 0)[..., None]
            objects = gather_rows(targets.objects[..., None], labels)
            one_hot = matched & (objects == torch.arange(classes, device=objects.device))
            nameless = matched & (objects == classes)
            focal = self.focal_loss(predictions.object_logits, one_hot.float())
            losses["object_class"] = self.config.object_class * (focal * weights * ~nameless).sum()
        return losses | self.box_losses(*boxes, indices, count)
