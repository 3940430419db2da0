"""DINO's contrastive denoising: queries that start near a label, and others a little too far."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from oraq.box_ops import cxcywh_to_xyxy
from oraq.structures import Targets, TrainingInputs, map_tensors

LABEL_NOISE, BOX_NOISE = 0.5, 1.0


class NoisedQueries(NamedTuple):
    """M positives, then M negatives."""

    content: Tensor  # [B, 2M, D]
    anchors: Tensor  # [B, 2M, 4]
    group: Tensor  # [B, 2M] from 0; -1 for an unused query
    targets: Targets  # [B, M]
    groups: Tensor  # how many there are


class DenoisingQueries(nn.Module):
    def __init__(self, count: int, width: int, classes: int) -> None:
        super().__init__()
        self.count = count
        self.embedding = nn.Embedding(classes + 1, width)

    def forward(self, inputs: TrainingInputs) -> NoisedQueries:
        # As many copies of the labels as fit. The shapes stay the same, whatever their number.
        group_size = inputs.totals.max_labels.long().clamp(1, self.count)
        groups = self.count // group_size
        query = torch.arange(self.count, device=group_size.device)
        group, label = query // group_size, query % group_size
        # The batch's busiest image may be in another micro-batch, with more labels than this one.
        last = inputs.targets.valid.shape[1] - 1
        targets = map_tensors(lambda tensor: tensor[:, label.clamp(max=last)], inputs.targets)
        targets = targets._replace(valid=targets.valid & (label <= last) & (group < groups))

        objects, boxes = targets.objects.repeat(1, 2), targets.object_boxes.repeat(1, 2, 1)
        swapped = torch.rand_like(objects, dtype=torch.float32) < LABEL_NOISE / 2
        random_objects = torch.randint_like(objects, self.embedding.num_embeddings)
        objects = torch.where(swapped, random_objects, objects)

        is_negative = torch.arange(2 * self.count, device=query.device)[:, None] >= self.count
        shift = (torch.rand_like(boxes) + is_negative) * (2 * torch.randint_like(boxes, 2) - 1)
        moved = cxcywh_to_xyxy(boxes) + shift * boxes[..., 2:].repeat(1, 1, 2) * (BOX_NOISE / 2)
        low, high = moved.clamp(0, 1).chunk(2, dim=-1)
        anchors = torch.cat([(low + high) / 2, high - low], dim=-1)
        group = torch.where(targets.valid, group, -1).repeat(1, 2)
        return NoisedQueries(self.embedding(objects), anchors, group, targets, groups)
