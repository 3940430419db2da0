"""QPIC's matching cost and losses, which CDN shares."""

import torch
from torch import Tensor
from torch.nn import functional as F

from oraq.boxes import all_distances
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
        human_l1, human_giou = all_distances(found.human_boxes, true.human_boxes)
        object_l1, object_giou = all_distances(found.object_boxes, true.object_boxes)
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
        true, totals = lesson.targets, lesson.totals
        owner = owners(rows, found.verb_logits.shape[2])
        humans = found.human_boxes, true.human_boxes
        things = found.object_boxes, true.object_boxes

        verbs = pick(true.verbs, owner) * self.quality(owner, humans, things)
        focal = self.focal(found.verb_logits, verbs, self.verb_weights).sum(dim=-1)
        verb = (focal * ((owner >= 0) | negatives)).sum() / totals.verbs.sum().clamp(min=1)
        object_class = self._object_class(found.object_logits, lesson, owner, negatives)
        human = self.box_terms(*humans, rows, totals.labels.clamp(min=1))
        with_object = torch.where(true.has_object, rows, -1)
        thing = self.box_terms(*things, with_object, totals.with_object + EPSILON)
        return {
            "object_class": self.config.object_class * object_class,
            "verb": self.config.verb * verb,
            **named("human", human, joint="_"),
            **named("object", thing, joint="_"),
        }

    def _object_class(
        self, logits: Tensor, lesson: Lesson, owner: Tensor, negatives: bool
    ) -> Tensor:
        """The cross-entropy's weighted mean over the global batch."""
        totals, weights, matched = lesson.totals, self.object_weights, owner >= 0
        queries, no_pair = logits.shape[2], logits.shape[3] - 1
        objects = pick(lesson.targets.objects[..., None], owner)[..., 0]
        classes = torch.where(matched, objects, no_pair).flatten()
        entropy = F.cross_entropy(logits.flatten(0, 2), classes, weights, reduction="none")
        weight = (weights[:no_pair] * totals.objects[:no_pair]).sum()
        if negatives:
            weight = weight * totals.matched / totals.labels.clamp(min=1)
            weight = weight + weights[no_pair] * (totals.images * queries - totals.matched)
        return (entropy * (matched | negatives).flatten()).sum() / weight.clamp(min=EPSILON)
