"""The student's matched queries imitate the oracle's: their embeddings, and where they look."""

import torch
from torch import Tensor
from torch.nn import functional as F

from oraq.config.schema import DistillConfig
from oraq.losses.criterion import Losses
from oraq.structures import Outputs, Totals, gather_rows

STUDENT_FLOOR = 1e-6  # as released


def distillation_losses(
    config: DistillConfig, outputs: Outputs, indices: Tensor, totals: Totals
) -> Losses:
    """`indices` [L, B, N] is the student's query for each label, layer by layer."""
    assert outputs.teacher
    layers, _, queries, _ = outputs.student.embeddings.shape
    weights = (indices >= 0) / totals.matched.clamp(min=1)

    def as_target(of_teacher: Tensor) -> Tensor:
        return of_teacher.detach() if config.detach else of_teacher

    def reduce(by_layer: Tensor, weight: float) -> Tensor:
        divisor = len(by_layer) if config.over_layers == "mean" else 1
        return (by_layer * weights[-len(by_layer) :]).sum() * (config.weight * weight / divisor)

    losses = {}
    if config.weight and config.cosine:
        last = slice(-config.cosine_layers, None)
        student = gather_rows(outputs.student.embeddings[last], indices[last])  # [layers, B, N, D]
        teacher = as_target(outputs.teacher.embeddings[last])
        losses["cosine"] = reduce(1 - F.cosine_similarity(student, teacher, dim=-1), config.cosine)
    if config.weight and config.attention:
        # The oracle's queries follow the student's.
        oracles = queries + torch.arange(indices.shape[2], device=indices.device)
        divergences = []
        for layer in range(layers)[-config.attention_layers :]:
            both = torch.cat([indices[layer], oracles.expand_as(indices[layer])], dim=1)
            student, teacher = outputs.attention.maps(layer, both).chunk(2, dim=1)
            divergences.append(kl_divergence(as_target(teacher), student))  # [B, N]
        cells = outputs.attention.cells[:, None] if config.over_cells == "mean" else 1
        losses["attention"] = reduce(torch.stack(divergences) / cells, config.attention)
    return losses


def kl_divergence(teacher: Tensor, student: Tensor) -> Tensor:
    """KL(teacher ‖ student). Padding's zeros would make the plain formula's gradient NaN."""
    log_teacher = teacher.clamp(min=1e-20).log()
    return (teacher * (log_teacher - (student + STUDENT_FLOOR).log())).sum(dim=(-2, -1))
