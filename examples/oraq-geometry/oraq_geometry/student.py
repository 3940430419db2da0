"""QPIC, whose verbs also depend on where the human and the object are."""

import torch
from pydantic import PositiveInt
from torch import Tensor

from oraq.models.layers.basic import MLP
from oraq.models.students.qpic import Qpic, QpicConfig
from oraq.structures import PairPredictions
from oraq_data.vocabulary import Vocabulary


class GeometricConfig(QpicConfig):
    geometry_width: PositiveInt = 64


class GeometricQpic(Qpic):
    Config = GeometricConfig

    def __init__(self, config: GeometricConfig, vocabulary: Vocabulary) -> None:
        super().__init__(config, vocabulary)
        self.geometry = MLP(8, config.geometry_width, config.width)

    def predict(self, pairs: Tensor, interactions: Tensor) -> PairPredictions:
        predictions = super().predict(pairs, interactions)
        boxes = torch.cat([predictions.human_boxes, predictions.object_boxes], dim=-1)
        features = interactions + self.geometry(boxes.detach())  # [L, B, Q, D]
        return predictions._replace(verb_logits=self.verb_head(features))
