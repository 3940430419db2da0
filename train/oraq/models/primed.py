"""DETR for active objects, whose scores start from the classes that it knew on COCO.

A new head must first learn which queries hold an object at all. This one only corrects DETR's
answer, and the whole DETR still trains, so it can come to find what COCO lacks.
"""

import torch
from torch import Tensor, nn

from oraq.config import StudentConfig
from oraq.models.coco import COCO, in_coco
from oraq.models.detr import Detr
from oraq.models.layers import PreciseLinear
from oraq.models.student import BACKGROUND
from oraq.stream.dataset import LabelCounts
from oraq_data.vocabulary import Vocabulary

FLOOR = 1e-4  # the least score that a query starts from
SELDOM, OFTEN = 0.025, 0.5  # the chance of being active, for a class with no labels and with many


class Primed(Detr):
    detector_parts = (*Detr.detector_parts, "object_head")
    counted = ("activity",)
    activity: Tensor

    def __init__(self, config: StudentConfig, vocabulary: Vocabulary) -> None:
        super().__init__(config, vocabulary)
        self.object_head = PreciseLinear(config.width, len(COCO) + 1)
        self.register_buffer("activity", torch.full((len(COCO),), SELDOM))
        for parameter in self.active_head.parameters():
            nn.init.zeros_(parameter)

    @staticmethod
    def class_rows(vocabulary: Vocabulary) -> dict[str, list[str]]:
        return {"object_head": [*COCO.values(), BACKGROUND]}

    def count_labels(self, counts: LabelCounts) -> None:
        by_class, known = dict.fromkeys(COCO.values(), 0), in_coco(self.vocabulary)
        for number, name in enumerate(self.vocabulary.objects):
            if name in known:
                by_class[known[name]] += int(counts.objects[number])
        seen = torch.tensor(list(by_class.values()))
        self.activity.copy_(SELDOM + (OFTEN - SELDOM) * seen / (seen + 2))

    def active_logits(self, embeddings: Tensor) -> Tensor:
        classes = self.object_head(embeddings).softmax(dim=-1)[..., :-1]
        chance = (classes * self.activity).sum(dim=-1, keepdim=True)
        return (chance + FLOOR).log() + self.active_head(embeddings)
