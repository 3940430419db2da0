"""The Hungarian matcher, which gives each label one query. It runs on the host."""

from typing import NamedTuple

import numpy as np
import torch
from scipy.optimize import linear_sum_assignment
from torch import Tensor


class Matching(NamedTuple):
    indices: Tensor  # [L, B, N] each label's query, or -1
    first_stage: Tensor | None = None  # the same for DINO's proposals, or for HOTR's detector
    pointer_targets: Tensor | None = None  # HOTR: [B, N, 2] the detector query of each box, or -1


def hungarian_match(cost: Tensor, valid: Tensor) -> Tensor:
    """[L, B, N, Q] costs of the [B, N] valid labels to their [L, B, N] queries."""
    costs = cost.numpy()
    indices = np.full(costs.shape[:3], -1, dtype=np.int64)
    for image, is_label in enumerate(valid.numpy()):
        labels = np.flatnonzero(is_label)
        matrices = costs[:, image, labels]  # [L, labels, Q]
        if not np.isfinite(matrices).all():
            # Such a cost makes a loss that is not finite either, which the update then reports.
            matrices = np.zeros_like(matrices)
        for layer, matrix in enumerate(matrices):
            matched, queries = linear_sum_assignment(matrix)
            indices[layer, image, labels[matched]] = queries
    return torch.from_numpy(indices)


def match_in_order(valid: Tensor, layers: int) -> Tensor:
    """[L, B, N]: the matching of queries that were each made from their label, as the oracle's."""
    labels = torch.arange(valid.shape[1], device=valid.device)
    return torch.where(valid, labels, -1).expand(layers, -1, -1)


def labels_of_queries(indices: Tensor, queries: int) -> Tensor:
    """[L, B, Q]: each query's label, or -1. The inverse of a matching's indices."""
    labels = torch.arange(indices.shape[-1], device=indices.device).expand_as(indices)
    # Unmatched labels land in one spare column.
    inverse = indices.new_full((*indices.shape[:2], queries + 1), -1)
    return inverse.scatter(2, torch.where(indices < 0, queries, indices), labels)[..., :queries]
