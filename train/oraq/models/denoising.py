"""DINO's contrastive denoising: queries that start near a label, and others a little too far."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from oraq.boxes import corners
from oraq.config import StudentConfig
from oraq.tensors import Lesson, Targets, map_tensors

LABEL_NOISE, BOX_NOISE = 0.5, 1.0


class NoisedQueries(NamedTuple):
    content: Tensor  # [B, 2N, D]
    anchors: Tensor  # [B, 2N, 4]
    group: Tensor  # [B, 2N] from 0; -1 for an unused query
    targets: Targets  # with N slots
    groups: Tensor


class Noiser(nn.Module):
    def __init__(self, config: StudentConfig, classes: int) -> None:
        super().__init__()
        self.count = config.denoising_queries
        self.embedding = nn.Embedding(classes + 1, config.width)

    def forward(self, lesson: Lesson) -> NoisedQueries:
        # As many copies of the labels as fit. The shapes stay the same, whatever their number.
        most = lesson.totals.most.long().clamp(1, self.count)
        slots, groups = torch.arange(self.count, device=most.device), self.count // most
        # The batch's busiest image may be in another micro-batch, with more slots than this one.
        label, last = slots % most, lesson.targets.valid.shape[1] - 1
        targets = map_tensors(lambda tensor: tensor[:, label.clamp(max=last)], lesson.targets)
        targets = targets._replace(valid=targets.valid & (label <= last) & (slots // most < groups))

        objects, boxes = targets.objects.repeat(1, 2), targets.object_boxes.repeat(1, 2, 1)
        swapped = torch.rand_like(objects, dtype=torch.float32) < LABEL_NOISE / 2
        objects = torch.where(
            swapped, torch.randint_like(objects, self.embedding.num_embeddings), objects
        )

        is_negative = torch.arange(2 * self.count, device=most.device)[:, None] >= self.count
        shift = (torch.rand_like(boxes) + is_negative) * (2 * torch.randint_like(boxes, 2) - 1)
        moved = corners(boxes) + shift * boxes[..., 2:].repeat(1, 1, 2) * (BOX_NOISE / 2)
        low, high = moved.clamp(0, 1).chunk(2, dim=-1)
        anchors = torch.cat([(low + high) / 2, high - low], dim=-1)
        group = torch.where(targets.valid, slots // most, -1).repeat(1, 2)
        return NoisedQueries(self.embedding(objects), anchors, group, targets, groups)
