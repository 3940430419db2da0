"""HOTR's two matchings, of boxes to DETR's slots and of pairs to queries, and its losses."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from oraq.boxes import all_distances
from oraq.config import Config
from oraq.losses.criterion import Array, Criterion, Terms, in_order, match, named, owners
from oraq.losses.pairs import class_chances
from oraq.tensors import Lesson, Outputs, Predictions, Targets, pick
from oraq_data.vocabulary import Vocabulary

DETR_L1, DETR_GIOU = 5, 2


class PointerCriterion(Criterion):
    def __init__(self, config: Config, vocabulary: Vocabulary) -> None:
        super().__init__(config, vocabulary)
        self.person, self.classes = vocabulary.person, len(vocabulary.objects)
        self.trains_detector = not config.student.freeze_detector

    def _instances(self, true: Targets) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """Over [B, 2P] humans, then objects: boxes, classes, first equal, and which are firsts."""
        people = torch.full_like(true.objects, self.person)
        # A pair without an object points at its human twice.
        things = torch.where(true.has_object[..., None], true.object_boxes, true.human_boxes)
        boxes = torch.cat([true.human_boxes, things], dim=1)
        classes = torch.cat([people, torch.where(true.has_object, true.objects, people)], dim=1)
        same = (boxes[:, :, None] == boxes[:, None]).all(dim=-1) & (
            classes[:, :, None] == classes[:, None]
        )
        first = same.byte().argmax(dim=-1)
        is_first = first == torch.arange(first.shape[1], device=first.device)
        return boxes, classes, first, is_first & true.valid.repeat(1, 2)

    def costs(self, outputs: Outputs, lesson: Lesson) -> list[Tensor]:
        found, slots, true = outputs.student, outputs.detector, lesson.targets
        assert slots
        assert slots.object_logits is not None
        assert found.object_logits is not None
        assert found.pointers is not None
        boxes, classes, first, distinct = self._instances(true)
        l1, giou = all_distances(slots.object_boxes, boxes)
        slot_cost = DETR_L1 * l1 + DETR_GIOU * giou - class_chances(slots.object_logits, classes)

        verbs = F.pad(true.verbs, (0, 1))
        means = F.normalize(1 - verbs, p=1, dim=-1) - F.normalize(verbs, p=1, dim=-1)
        cost = self.config.verb_cost * means @ found.verb_logits.mT
        if self.config.object_class:
            cost = (
                cost - class_chances(found.object_logits, true.objects) * true.has_object[..., None]
            )
        pointing = found.pointers.softmax(dim=-1).permute(3, 0, 1, 4, 2)
        return [true.valid, distinct, first, slot_cost, cost, pointing]

    def assign(self, costs: Sequence[Array]) -> list[Array]:
        valid, distinct, first, slot_cost, cost, pointing = costs
        slot_rows = match(slot_cost, distinct)
        targets = np.stack(np.split(np.take_along_axis(slot_rows[-1], first, axis=1), 2, axis=1))
        chances = np.take_along_axis(pointing, targets[:, None, :, :, None], axis=3).sum(axis=0)
        rows = match(cost - self.config.pointer_cost * chances, valid & (targets >= 0).all(axis=0))
        return [rows, slot_rows, np.stack(list(targets), axis=-1)]

    def losses(self, outputs: Outputs, lesson: Lesson, assigned: Sequence[Tensor]) -> Terms:
        rows, slot_rows, slots = assigned
        terms = named(
            "student", self._pair_terms(outputs.student, lesson, rows, slots, negatives=True)
        )
        if outputs.teacher and self.teacher_weight:
            rows = in_order(lesson.targets.valid & (slots >= 0).all(dim=-1), outputs.teacher)
            told = self._pair_terms(outputs.teacher, lesson, rows, slots, negatives=False)
            terms |= named("teacher", told, self.teacher_weight)
        if self.trains_detector and outputs.detector:
            terms |= named("detector", self._slot_terms(outputs.detector, lesson, slot_rows))
        return terms

    def _pair_terms(
        self, found: Predictions, lesson: Lesson, rows: Tensor, slots: Tensor, negatives: bool
    ) -> Terms:
        assert found.pointers is not None
        assert found.object_logits is not None
        true, totals = lesson.targets, lesson.totals
        share = (rows >= 0) / (totals.matched if negatives else totals.labels).clamp(min=1)

        def entropy(logits: Tensor, classes: Tensor) -> Tensor:
            index = classes.clamp(min=0).expand_as(rows)[..., None]
            return -pick(logits, rows).log_softmax(dim=-1).gather(-1, index)[..., 0] * share

        owner = owners(rows, found.pointers.shape[2])[..., None]
        verbs = torch.cat([pick(true.verbs, owner[..., 0]) * (owner >= 0), owner < 0], dim=-1)
        focal = self.focal(found.verb_logits, verbs) * ((owner >= 0) | negatives)
        objects = entropy(found.object_logits, true.objects) * true.has_object
        return {
            "human_pointer": entropy(found.pointers[:, :, :, 0], slots[..., 0]).sum(),
            "object_pointer": entropy(found.pointers[:, :, :, 1], slots[..., 1]).sum(),
            "verb": self.config.verb * focal.sum() / totals.verbs.sum().clamp(min=1),
            # A pointer that is still wrong must not teach a detector that learns the wrong class.
            "object_class": self.config.object_class * objects.sum().detach(),
        }

    def _slot_terms(self, slots: Predictions, lesson: Lesson, rows: Tensor) -> Terms:
        """DETR's own losses, for a detector that is not frozen."""
        assert slots.object_logits is not None
        boxes, classes, _, _ = self._instances(lesson.targets)
        count = lesson.totals.labels.clamp(min=1)
        owner = owners(rows, slots.object_logits.shape[2])
        truth = torch.where(owner >= 0, pick(classes[..., None], owner)[..., 0], self.classes)
        entropy = F.cross_entropy(
            slots.object_logits.flatten(0, 2), truth.flatten(), reduction="none"
        )
        weights = torch.where(owner >= 0, 1, self.config.no_pair).flatten()
        box_terms = self.box_terms(slots.object_boxes, boxes, rows, count)
        return {"class": self.config.slot_class * (entropy * weights).sum() / count, **box_terms}
