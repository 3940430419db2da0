"""The student's matched queries imitate the oracle's: their embeddings, and where they look."""

import torch
from torch import Tensor
from torch.nn import functional as F

from oraq.config import DistillConfig
from oraq.losses.criterion import Terms
from oraq.tensors import Outputs, Totals, pick

STUDENT_FLOOR = 1e-6  # as released


def distill(config: DistillConfig, outputs: Outputs, rows: Tensor, totals: Totals) -> Terms:
    """`rows` [L, B, P] is the student's query for each label, layer by layer."""
    assert outputs.teacher
    layers, _, queries, _ = outputs.student.embeddings.shape
    share = (rows >= 0) / totals.matched.clamp(min=1)

    def target(of_teacher: Tensor) -> Tensor:
        return of_teacher.detach() if config.detach else of_teacher

    def total(by_layer: Tensor, weight: float) -> Tensor:
        divisor = len(by_layer) if config.over_layers == "mean" else 1
        return (by_layer * share[-len(by_layer) :]).sum() * (config.weight * weight / divisor)

    terms = {}
    if config.weight and config.cosine:
        last = slice(-config.cosine_layers, None)
        student = pick(outputs.student.embeddings[last], rows[last])
        cosines = F.cosine_similarity(student, target(outputs.teacher.embeddings[last]), dim=-1)
        terms["cosine"] = total(1 - cosines, config.cosine)
    if config.weight and config.attention:
        oracles = torch.arange(queries, queries + rows.shape[2], device=rows.device).expand_as(
            rows[0]
        )
        divergences = []
        for layer in range(layers)[-config.attention_layers :]:
            maps = outputs.attention.maps(layer, torch.cat([rows[layer], oracles], dim=1))
            student, teacher = maps.chunk(2, dim=1)
            divergences.append(divergence(target(teacher), student))
        cells = outputs.attention.cells[:, None] if config.over_cells == "mean" else 1
        terms["attention"] = total(torch.stack(divergences) / cells, config.attention)
    return terms


def divergence(teacher: Tensor, student: Tensor) -> Tensor:
    """KL(teacher ‖ student). Padding's zeros would make the plain formula's gradient NaN."""
    logarithm = teacher.clamp(min=1e-20).log()
    return (teacher * (logarithm - (student + STUDENT_FLOOR).log())).sum(dim=(-2, -1))
