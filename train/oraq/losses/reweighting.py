"""CDN's last phase weighs each class by how rare it is, overall and of late."""

import torch
from torch import Tensor, nn

from oraq.config.schema import StudentConfig
from oraq.structures import LabelCounts, Totals

POWER = 0.7
MEMORY = 4704  # losses, of which each layer has one a step


def rarity_weights(counts: Tensor, background: Tensor) -> Tensor:
    """Each class's weight, with a mean of 1 over those that occur; then the background's."""
    present = counts > 0
    weights = torch.where(present, (counts.sum() / counts) ** POWER, 0)
    weights = weights * present.sum() / weights.sum().clamp(min=1e-9)
    return torch.cat([weights, ((counts.sum() / background.clamp(min=1)) ** POWER)[None]])


class Reweighting(nn.Module):
    overall: Tensor  # [C + V] the training labels' counts
    recent: Tensor  # [steps, C + V + 1] the latest batches' counts, with their unmatched queries

    def __init__(self, counts: LabelCounts, classes: int, student: StudentConfig) -> None:
        super().__init__()
        self.classes, self.queries, self.layers = classes, student.queries, student.decoder_layers
        overall = torch.tensor([*counts.objects[:classes], *counts.verbs.sum(axis=0)]).float()
        self.register_buffer("overall", overall, persistent=False)
        self.register_buffer("recent", torch.zeros(MEMORY // self.layers, len(overall) + 1))

    def forward(self, totals: Totals, step: int) -> tuple[Tensor, Tensor]:
        """Count this batch, the phase's `step`-th. Gives [C + 1] object and [V] verb weights."""
        unmatched = totals.images * self.queries - totals.matched
        counts = torch.cat([totals.objects[: self.classes], totals.verbs, unmatched[None]])
        self.recent[step % len(self.recent)] = counts
        recent = self.recent.sum(dim=0)
        static = min(0.999 ** min((step + 1) * self.layers, MEMORY), 0.9)

        def weights(part: slice) -> Tensor:
            overall = rarity_weights(self.overall[part], 3 * self.overall[part].sum())
            return rarity_weights(recent[:-1][part], recent[-1]).lerp(overall, static)

        return weights(slice(self.classes)), weights(slice(self.classes, None))[:-1]
