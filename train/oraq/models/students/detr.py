"""DETR (Carion et al., 2020) for active objects: a box and its activeness for each query."""

import torch
from torch import Tensor, nn

from oraq.models.detectors.detr import Detr
from oraq.models.layers.basic import PRIOR_BIAS, Float32Linear, box_head
from oraq.models.layers.transformer import TransformerConfig
from oraq.structures import ActivePredictions, Images, Outputs, TrainingInputs
from oraq_data.vocabulary import Vocabulary


class ActiveDetr(Detr):
    task = "active"
    default_loss = "active"
    default_teacher = "kad"

    def __init__(self, config: TransformerConfig, vocabulary: Vocabulary) -> None:
        super().__init__(config, vocabulary)
        self.active_head = Float32Linear(config.width, 1)
        self.object_box_head = box_head(config.width)
        nn.init.constant_(self.active_head.bias, PRIOR_BIAS)

    def forward(self, images: Images, inputs: TrainingInputs | None = None) -> Outputs:
        memory = self.encode(images)
        queries = self.build_queries(memory, inputs)
        # KAD has one oracle query, and what DETR calls a query is the position.
        queries = queries._replace(content=torch.zeros_like(queries.content))
        embeddings, attention = self.decoder(queries, memory)  # [L, B, Q + N, D]
        boxes = self.object_box_head(embeddings).sigmoid()
        both = ActivePredictions(embeddings, boxes, self.activeness_logits(embeddings))
        return self.split_outputs(both, attention)

    def activeness_logits(self, embeddings: Tensor) -> Tensor:
        return self.active_head(embeddings)
