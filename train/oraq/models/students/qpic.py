"""QPIC (Tamura et al., 2021): each of DETR's queries finds a whole human-object pair."""

from functools import partial
from typing import ClassVar, Literal

import torch
from torch import Tensor

from oraq.box_ops import cxcywh_to_xyxy
from oraq.config.schema import StudentConfig
from oraq.models.detectors.detr import Detr
from oraq.models.layers.basic import Float32Linear, box_head
from oraq.models.layers.transformer import Memory, TransformerConfig, mask_to_bias
from oraq.models.student import BACKGROUND, NO_OBJECT
from oraq.structures import Images, Outputs, PairPredictions, TrainingInputs
from oraq_data.vocabulary import Vocabulary


class QpicConfig(TransformerConfig):
    attention_prior: Literal["none", "region", "gaussian"] = "none"


class Qpic(Detr):
    task = "hoi"
    Config: ClassVar[type[StudentConfig]] = QpicConfig
    default_loss = "hoi"
    default_teacher = "doq"
    from_detr = Detr.from_detr | {"human_box_head": "box_head", "object_head": "class_head"}
    reweighted_parts: ClassVar[tuple[str, ...]] = (
        "decoder",
        "object_head",
        "verb_head",
        "human_box_head",
        "object_box_head",
    )

    def __init__(self, config: TransformerConfig, vocabulary: Vocabulary) -> None:
        super().__init__(config, vocabulary)
        self.object_head = Float32Linear(config.width, vocabulary.object_classes + 1)
        self.verb_head = Float32Linear(config.width, len(vocabulary.verbs))
        self.human_box_head = box_head(config.width)
        self.object_box_head = box_head(config.width)

    @classmethod
    def class_names(cls, vocabulary: Vocabulary) -> dict[str, list[str]]:
        return {"object_head": object_rows(vocabulary), "verb_head": vocabulary.verbs}

    def forward(self, images: Images, inputs: TrainingInputs | None = None) -> Outputs:
        memory = self.encode(images)
        spatial_prior = None
        if self.config.attention_prior != "none":
            spatial_prior = partial(self._spatial_prior, memory)
        queries = self.build_queries(memory, inputs)
        embeddings, attention = self.decoder(queries, memory, spatial_prior)  # [L, B, Q + N, D]
        return self.split_outputs(self.predict(embeddings, embeddings), attention)

    def predict(self, pairs: Tensor, interactions: Tensor) -> PairPredictions:
        """The heads, on [L, B, Q, D] embeddings: of the pairs, and of what they do."""
        return PairPredictions(
            embeddings=interactions,
            verb_logits=self.verb_head(interactions),
            object_logits=self.object_head(pairs),
            human_boxes=self.human_box_head(pairs).sigmoid(),
            object_boxes=self.object_box_head(pairs).sigmoid(),
        )

    @torch.no_grad()
    def _spatial_prior(self, memory: Memory, pairs: Tensor) -> Tensor:
        """[B, 1, Q, S]: the priors that DOQ is compared with, around each pair's union box."""
        human = cxcywh_to_xyxy(self.human_box_head(pairs).sigmoid())
        object_ = cxcywh_to_xyxy(self.object_box_head(pairs).sigmoid())
        low = human[..., :2].minimum(object_[..., :2]).clamp(0, 1)[:, None, :, None]
        high = human[..., 2:].maximum(object_[..., 2:]).clamp(0, 1)[:, None, :, None]
        corners = memory.coordinates.flatten(1, 2).flip(-1)[:, None, None]  # [B, 1, 1, S, 2]
        cell = corners[..., :1, :]
        # In units of the union's half sides, widened so that it always holds a cell.
        offsets = (corners - cell / 2 - (low + high) / 2) / ((high - low) / 2 + cell * 0.51)
        if self.config.attention_prior == "region":
            return mask_to_bias((offsets.abs() <= 1).all(dim=-1))
        return -offsets.square().sum(dim=-1) / 2


def object_rows(vocabulary: Vocabulary) -> list[str]:
    """The classes of a pair's object. The last, the background, means that it is no pair."""
    no_object = [NO_OBJECT] if vocabulary.optional_object else []
    return [*vocabulary.objects, *no_object, BACKGROUND]
