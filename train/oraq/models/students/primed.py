"""DETR for active objects, whose scores start from the classes that it knew on COCO.

A new head must first learn which queries hold an object at all. This one only corrects DETR's
answer, and the whole DETR still trains, so it can come to find what COCO lacks.
"""

import torch
from torch import Tensor

from oraq.models.detectors.coco import COCO, in_coco
from oraq.models.layers.basic import Float32Linear, zero_init
from oraq.models.layers.transformer import TransformerConfig
from oraq.models.student import BACKGROUND
from oraq.models.students.detr import ActiveDetr
from oraq.structures import LabelCounts
from oraq_data.vocabulary import Vocabulary

FLOOR = 1e-4  # the least score that a query starts from
SELDOM, OFTEN = 0.025, 0.5  # the activeness of a class with no labels, and of one with many


class Primed(ActiveDetr):
    detector_parts = (*ActiveDetr.detector_parts, "object_head")
    from_detr = ActiveDetr.from_detr | {"object_head": "class_head"}
    class_activeness: Tensor  # [80]

    def __init__(self, config: TransformerConfig, vocabulary: Vocabulary) -> None:
        super().__init__(config, vocabulary)
        self.object_head = Float32Linear(config.width, len(COCO) + 1)
        self.register_buffer("class_activeness", torch.full((len(COCO),), SELDOM))
        zero_init(self.active_head)

    @classmethod
    def class_names(cls, vocabulary: Vocabulary) -> dict[str, list[str]]:
        return {"object_head": [*COCO.values(), BACKGROUND]}

    def start_from_counts(self, counts: LabelCounts) -> None:
        by_class, known = dict.fromkeys(COCO.values(), 0), in_coco(self.vocabulary)
        for number, name in enumerate(self.vocabulary.objects):
            if name in known:
                by_class[known[name]] += int(counts.objects[number])
        seen = torch.tensor(list(by_class.values()))
        self.class_activeness.copy_(SELDOM + (OFTEN - SELDOM) * seen / (seen + 2))

    def activeness_logits(self, embeddings: Tensor) -> Tensor:
        probabilities = self.object_head(embeddings).softmax(dim=-1)[..., :-1]  # [L, B, Q, 80]
        prior = (probabilities * self.class_activeness).sum(dim=-1, keepdim=True)
        return (prior + FLOOR).log() + self.active_head(embeddings)
