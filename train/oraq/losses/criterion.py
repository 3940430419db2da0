"""What the losses of all students share.

A step has two halves on the device: `costs`, and later `losses`. Between them `assign` runs on the
host, which is the step's only wait.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment
from torch import Tensor, nn
from torch.nn import functional as F

from oraq.boxes import distances, iou_and_giou
from oraq.config import Config
from oraq.tensors import Lesson, Outputs, Predictions, pick
from oraq_data.vocabulary import Vocabulary

Array = NDArray[Any]
Terms = dict[str, Tensor]  # weighted, and summed over the layers


class Criterion(nn.Module):
    def __init__(self, config: Config, vocabulary: Vocabulary) -> None:
        super().__init__()
        self.config, self.teacher_weight = config.loss, config.teacher.weight

    def cost(self, found: Predictions, lesson: Lesson) -> Tensor:
        """[L, B, P, Q]: the cost of giving each label to each query."""
        raise NotImplementedError

    def terms(self, found: Predictions, lesson: Lesson, rows: Tensor, negatives: bool) -> Terms:
        """`rows` [L, B, P] is each label's query, or -1. Others count only as `negatives`."""
        raise NotImplementedError

    def costs(self, outputs: Outputs, lesson: Lesson) -> list[Tensor]:
        """All that `assign` needs."""
        searching = [found for found in (outputs.student, outputs.detector) if found]
        return [lesson.targets.valid, *(self.cost(found, lesson) for found in searching)]

    def assign(self, costs: Sequence[Array]) -> list[Array]:
        """The student's rows come first."""
        return [match(cost, costs[0]) for cost in costs[1:]]

    def losses(self, outputs: Outputs, lesson: Lesson, assigned: Sequence[Tensor]) -> Terms:
        terms = named("student", self.terms(outputs.student, lesson, assigned[0], negatives=True))
        if outputs.teacher and self.teacher_weight:
            rows = in_order(lesson.targets.valid, outputs.teacher)
            told = self.terms(outputs.teacher, lesson, rows, negatives=False)
            terms |= named("teacher", told, self.teacher_weight)
        return terms

    def box_terms(self, found: Tensor, true: Tensor, rows: Tensor, count: Tensor) -> Terms:
        l1, giou = distances(pick(found, rows), true)
        share = (rows >= 0) / count
        return {
            "l1": self.config.l1 * (l1 * share).sum(),
            "giou": self.config.giou * (giou * share).sum(),
        }

    def quality(self, owner: Tensor, *boxes: tuple[Tensor, Tensor]) -> Tensor:
        """[L, B, Q, 1]: each query's target if it has a label, from (found, true) boxes."""
        target = (owner >= 0).float()
        for found, true in boxes if self.config.quality else ():
            wanted = pick(true, owner)
            iou = iou_and_giou(found.detach(), wanted)[0]
            target = target.minimum(torch.where(wanted.any(dim=-1), iou, 1))
        return target[..., None]

    def focal(
        self, logits: Tensor, truth: Tensor, positive_weights: Tensor | None = None
    ) -> Tensor:
        """From logits: the logarithm of a sigmoid overflows at 17 in float32."""
        alpha, gamma = self.config.focal_alpha, self.config.focal_gamma
        loss = F.binary_cross_entropy_with_logits(
            logits, truth, reduction="none", pos_weight=positive_weights
        )
        if gamma:
            loss = loss * (truth - logits.sigmoid()).abs() ** gamma
        return loss if alpha is None else loss * (1 - alpha + (2 * alpha - 1) * truth)


def match(cost: Array, valid: Array) -> Array:
    """[L, B, P, Q] costs to [L, B, P] rows, by the Hungarian method."""
    rows = np.full(cost.shape[:3], -1, dtype=np.int64)
    for image, labels in enumerate(map(np.flatnonzero, valid)):
        if len(labels):
            # A cost that is not finite makes a loss that is not, which the update then reports.
            own = cost[:, image, labels]
            for layer, matrix in enumerate(own if np.isfinite(own).all() else np.zeros_like(own)):
                chosen, queries = linear_sum_assignment(matrix)
                rows[layer, image, labels[chosen]] = queries
    return rows


def in_order(valid: Tensor, found: Predictions) -> Tensor:
    """The rows of queries that were each made from their label."""
    slots = torch.arange(valid.shape[1], device=valid.device)
    return torch.where(valid, slots, -1).expand(len(found.embeddings), -1, -1)


def owners(rows: Tensor, queries: int) -> Tensor:
    """[L, B, Q]: each query's label, or -1. The inverse of `rows`."""
    slots = torch.arange(rows.shape[-1], device=rows.device).expand_as(rows)
    spare = rows.new_full((*rows.shape[:2], queries + 1), -1)
    return spare.scatter(2, torch.where(rows < 0, queries, rows), slots)[..., :queries]


def named(prefix: str, terms: Terms, weight: float = 1, joint: str = ".") -> Terms:
    return {
        f"{prefix}{joint}{name}": value if weight == 1 else weight * value
        for name, value in terms.items()
    }
