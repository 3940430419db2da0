"""QPIC's matching cost and losses, which CDN shares."""

import torch
from torch import Tensor
from torch.nn import functional as F

from oraq.boxes import distances
from oraq.config import Config
from oraq.losses.criterion import Criterion, Terms, named, owners
from oraq.tensors import Lesson, Predictions, pick
from oraq_data.vocabulary import Vocabulary

EPSILON = 1e-4


def class_chances(logits: Tensor, classes: Tensor) -> Tensor:
    """[L, B, P, Q]: the probability that each query gives to each label's class."""
    return pick(logits.softmax(dim=-1).mT, classes.expand(len(logits), -1, -1))


class PairCriterion(Criterion):
    object_weights: Tensor
    verb_weights: Tensor

    def __init__(self, config: Config, vocabulary: Vocabulary) -> None:
        super().__init__(config, vocabulary)
        # CDN's re-weighted phase rewrites these at each step.
        object_weights = torch.tensor([1.0] * vocabulary.object_classes + [config.loss.no_pair])
        self.register_buffer("object_weights", object_weights, persistent=False)
        self.register_buffer("verb_weights", torch.ones(len(vocabulary.verbs)), persistent=False)

    def cost(self, found: Predictions, lesson: Lesson) -> Tensor:
        assert found.object_logits is not None
        assert found.human_boxes is not None
        true, config = lesson.targets, self.config
        chances = found.verb_logits.sigmoid().mT
        verbs = sum(
            labels / (labels.sum(dim=-1, keepdim=True) + EPSILON) @ guesses
            for labels, guesses in ((true.verbs, chances), (1 - true.verbs, 1 - chances))
        )
        human_l1, human_giou = distances(
            found.human_boxes[:, :, None], true.human_boxes[:, :, None]
        )
        object_l1, object_giou = distances(
            found.object_boxes[:, :, None], true.object_boxes[:, :, None]
        )
        present = true.has_object[..., None]
        object_giou = object_giou + ~present * (human_giou - 1)
        return (
            config.l1_cost * human_l1.maximum(object_l1 * present)
            + config.giou_cost * human_giou.maximum(object_giou)
            - config.verb_cost * verbs / 2
            - class_chances(found.object_logits, true.objects)
        )

    def terms(self, found: Predictions, lesson: Lesson, rows: Tensor, negatives: bool) -> Terms:
        assert found.object_logits is not None
        assert found.human_boxes is not None
        true, totals, config = lesson.targets, lesson.totals, self.config
        queries, classes = found.object_logits.shape[2:]
        owner = owners(rows, queries)
        matched = owner >= 0
        counted = matched | negatives
        pairs = totals.labels.clamp(min=1)

        objects = torch.where(matched, pick(true.objects[..., None], owner)[..., 0], classes - 1)
        entropy = F.cross_entropy(
            found.object_logits.flatten(0, 2),
            objects.flatten(),
            self.object_weights,
            reduction="none",
        )
        weight = (self.object_weights[:-1] * totals.objects[: classes - 1]).sum()
        if negatives:
            unmatched = totals.images * queries - totals.matched
            weight = weight * totals.matched / pairs + self.object_weights[-1] * unmatched
        quality = self.quality(
            owner, (found.human_boxes, true.human_boxes), (found.object_boxes, true.object_boxes)
        )
        focal = self.focal(found.verb_logits, pick(true.verbs, owner) * quality, self.verb_weights)

        with_object = torch.where(true.has_object, rows, -1)
        human = self.box_terms(found.human_boxes, true.human_boxes, rows, pairs)
        thing = self.box_terms(
            found.object_boxes, true.object_boxes, with_object, totals.with_object + EPSILON
        )
        return {
            "object_class": config.object_class
            * (entropy * counted.flatten()).sum()
            / weight.clamp(min=EPSILON),
            "verb": config.verb
            * (focal.sum(dim=-1) * counted).sum()
            / totals.verbs.sum().clamp(min=1),
            **named("human", human, joint="_"),
            **named("object", thing, joint="_"),
        }
