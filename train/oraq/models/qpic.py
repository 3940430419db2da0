"""QPIC (Tamura et al., 2021): each of DETR's queries finds a whole human-object pair."""

from functools import partial

import torch
from torch import Tensor

from oraq.boxes import corners
from oraq.config import StudentConfig
from oraq.losses.pairs import PairCriterion
from oraq.models.layers import PreciseLinear, box_head
from oraq.models.student import BACKGROUND, NO_OBJECT
from oraq.models.transformer import Memory, as_bias
from oraq.models.trunk import DetrTrunk
from oraq.tensors import Images, Lesson, Outputs, Predictions
from oraq_data.vocabulary import Vocabulary


class Qpic(DetrTrunk):
    task = "hoi"
    criterion = PairCriterion
    last_phase_parts = (
        *("decoder", "interaction_decoder"),
        *("object_head", "verb_head", "human_box_head", "object_box_head"),
    )

    def __init__(self, config: StudentConfig, vocabulary: Vocabulary) -> None:
        super().__init__(config, vocabulary)
        self.object_head = PreciseLinear(
            config.width, vocabulary.object_classes + 1
        )  # "no pair" last
        self.verb_head = PreciseLinear(config.width, len(vocabulary.verbs))
        self.human_box_head, self.object_box_head = box_head(config.width), box_head(config.width)

    @staticmethod
    def class_rows(vocabulary: Vocabulary) -> dict[str, list[str]]:
        objects = [*vocabulary.objects, *[NO_OBJECT] * vocabulary.optional_object, BACKGROUND]
        return {"object_head": objects, "verb_head": vocabulary.verbs}

    def forward(self, images: Images, lesson: Lesson | None = None) -> Outputs:
        memory = self.encode(images)
        guide = None if self.config.attention_prior == "none" else partial(self._guide, memory)
        embeddings, attention = self.decoder(self.ask(memory, lesson), memory, guide)
        return self.apart(self.predict(embeddings, embeddings), attention)

    def predict(self, pairs: Tensor, interactions: Tensor) -> Predictions:
        return Predictions(
            embeddings=interactions,
            verb_logits=self.verb_head(interactions),
            object_logits=self.object_head(pairs),
            human_boxes=self.human_box_head(pairs).sigmoid(),
            object_boxes=self.object_box_head(pairs).sigmoid(),
        )

    @torch.no_grad()
    def _guide(self, memory: Memory, pairs: Tensor) -> Tensor:
        """[B, 1, Q, S]: the spatial priors that DOQ is compared with, around each pair's union."""
        human, thing = (
            corners(head(pairs).sigmoid()) for head in (self.human_box_head, self.object_box_head)
        )
        low, high = human[..., :2].minimum(thing[..., :2]), human[..., 2:].maximum(thing[..., 2:])
        low, high = (bound.clamp(0, 1)[:, None, :, None] for bound in (low, high))
        places = memory.places.flatten(1, 2).flip(-1)[:, None, None]
        cell = places[..., :1, :]
        # In units of the union's half sides, widened so that it always holds a cell.
        offsets = (places - cell / 2 - (low + high) / 2) / ((high - low) / 2 + cell * 0.51)
        if self.config.attention_prior == "region":
            return as_bias((offsets.abs() <= 1).all(dim=-1))
        return -offsets.square().sum(dim=-1) / 2
