"""Linear probes, by which `fast` learns what each verb's people and objects are like."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from oraq.models.students.language import view_of_each
from oraq.models.students.pairs import Pairs
from oraq.structures import Features, gather_rows

CLASS_SPREAD, LOOK_SPREAD = 0.6, 2  # how far the penalty lets their weights stray
SHARED = 0.6  # and those that all verbs share, beside that


class Probe(nn.Module):
    def __init__(self, width: int, verbs: int, spread: float) -> None:
        super().__init__()
        self.spread = spread
        self.any_verb = nn.Parameter(torch.zeros(width))
        self.each_verb = nn.Parameter(torch.zeros(verbs, width))

    def forward(self, vectors: Tensor) -> Tensor:
        return vectors @ (self.spread * (self.each_verb + SHARED * self.any_verb)).T


class Probes(nn.Module):
    by_verb = ("each_verb",)

    def __init__(self, verbs: int, classes: int, language_width: int) -> None:
        super().__init__()
        self.object_class = Probe(classes, verbs, CLASS_SPREAD)
        # Of the person's view, of the person's box and of the object's box.
        self.looks = nn.ModuleList(
            Probe(language_width, verbs, LOOK_SPREAD) for _ in range(3 if language_width else 0)
        )

    def forward(self, features: Features, pairs: Pairs) -> Tensor:
        """[B, Q, V] logits."""
        of_object = self.object_class(F.normalize(features.probabilities, p=1, dim=-1))
        of_human = torch.zeros_like(of_object)
        if self.looks:
            view, human, object_ = self.looks
            of_human = gather_rows(view(features.views), view_of_each(features))
            of_human = of_human + human(features.regions)
            of_object = of_object + object_(features.regions)
        has_object = (pairs.human != pairs.object)[..., None]
        of_object = gather_rows(of_object, pairs.object) * has_object
        return gather_rows(of_human, pairs.human) + of_object
