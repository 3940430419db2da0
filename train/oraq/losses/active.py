"""Matching and losses for active objects, under DETR and DINO alike."""

from collections.abc import Sequence

import torch
from torch import Tensor

from oraq.boxes import all_distances
from oraq.losses.criterion import Criterion, Terms, in_order, named, owners
from oraq.tensors import Lesson, Outputs, Predictions, pick


class ActiveCriterion(Criterion):
    def cost(self, found: Predictions, lesson: Lesson) -> Tensor:
        config, logits = self.config, found.verb_logits.mT
        l1, giou = all_distances(found.object_boxes, lesson.targets.object_boxes)
        if config.focal_gamma:
            yes = torch.ones_like(logits)
            active = self.focal(logits, yes) - self.focal(logits, 1 - yes)
        else:
            active = -logits.sigmoid()
        return config.verb_cost * active + config.l1_cost * l1 + config.giou_cost * giou

    def terms(self, found: Predictions, lesson: Lesson, rows: Tensor, negatives: bool) -> Terms:
        return self._terms(found, lesson, rows, negatives, lesson.totals.labels.clamp(min=1))

    def losses(self, outputs: Outputs, lesson: Lesson, assigned: Sequence[Tensor]) -> Terms:
        terms = super().losses(outputs, lesson, assigned)
        if outputs.detector:
            proposed = self.terms(outputs.detector, lesson, assigned[1], negatives=True)
            terms |= named("proposals", proposed)
        if outputs.denoising:
            found, targets, groups = outputs.denoising
            count = (lesson.totals.labels * groups).clamp(min=1)
            rows, used = in_order(targets.valid, found), targets.valid.repeat(1, 2)
            denoised = self._terms(found, lesson._replace(targets=targets), rows, used, count)
            terms |= named("denoising", denoised)
        return terms

    def _terms(
        self,
        found: Predictions,
        lesson: Lesson,
        rows: Tensor,
        negatives: Tensor | bool,
        count: Tensor,
    ) -> Terms:
        true = lesson.targets
        owner = owners(rows, found.verb_logits.shape[2])
        matched = (owner >= 0)[..., None]
        share = ((owner >= 0) | negatives)[..., None] / count
        active = self.quality(owner, (found.object_boxes, true.object_boxes))
        terms = {"active": self.config.verb * (self.focal(found.verb_logits, active) * share).sum()}
        if found.object_logits is not None:
            classes = found.object_logits.shape[-1]
            objects = pick(true.objects[..., None], owner)
            truth = matched & (objects == torch.arange(classes, device=objects.device))
            nameless = matched & (objects == classes)
            focal = self.focal(found.object_logits, truth.float()) * (share * ~nameless)
            terms["object_class"] = self.config.object_class * focal.sum()
        return terms | self.box_terms(found.object_boxes, true.object_boxes, rows, count)
