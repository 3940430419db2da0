"""A whole DETR with its object detections, for the students that build pairs from those."""

from typing import ClassVar

import torch
from pydantic import PositiveInt
from torch import nn

from oraq.config.schema import Config as RunConfig
from oraq.config.schema import OptimizerConfig, StudentConfig
from oraq.models.detectors.detr import Detr
from oraq.models.layers.basic import Float32Linear, box_head
from oraq.models.layers.transformer import Decoder, Memory, TransformerConfig, learned_queries
from oraq.structures import DetectorPredictions
from oraq_data.errors import OraqError
from oraq_data.vocabulary import Vocabulary


class TwoStageConfig(TransformerConfig):
    slots: PositiveInt = 100  # the detector's own queries
    slot_layers: PositiveInt = 6  # and its decoder's layers
    freeze_detector: bool = True


class TwoStageDetr(Detr):
    task = "hoi"
    Config: ClassVar[type[StudentConfig]] = TwoStageConfig
    default_teacher = "doq"
    detector_parts = (
        "projection",
        "encoder",
        "detector_queries",
        "detector_decoder",
        "detector_class_head",
        "detector_box_head",
    )
    from_detr = {
        "backbone": "backbone",
        "projection": "projection",
        "encoder": "encoder",
        "decoder": "decoder",
        "detector_queries": "queries",
        "detector_decoder": "decoder",
        "detector_class_head": "class_head",
        "detector_box_head": "box_head",
    }

    def __init__(self, config: TwoStageConfig, vocabulary: Vocabulary) -> None:
        super().__init__(config, vocabulary)
        classes = len(self.class_names(vocabulary)["detector_class_head"])
        self.detector_queries = nn.Parameter(torch.randn(config.slots, config.width))
        self.detector_decoder = Decoder(config, config.slot_layers)
        self.detector_class_head = Float32Linear(config.width, classes)
        self.detector_box_head = box_head(config.width)
        if config.freeze_detector:
            for parameter in self.parameters_of("backbone", *self.detector_parts):
                parameter.requires_grad_(False)

    def detect(self, memory: Memory, every_layer: bool = False) -> DetectorPredictions:
        queries = learned_queries(self.detector_queries, memory.keys.shape[0])
        embeddings, _ = self.detector_decoder(queries, memory)
        if not every_layer:
            embeddings = embeddings[-1:]
        class_logits = self.detector_class_head(embeddings)
        boxes = self.detector_box_head(embeddings).sigmoid()
        return DetectorPredictions(embeddings, boxes, class_logits)

    @classmethod
    def unread_settings(cls, config: RunConfig) -> dict[str, str]:
        unread = super().unread_settings(config)
        if is_frozen(config):
            for key in ("optimizer.backbone_factor", "optimizer.detector_factor"):
                unread[key] = "student.freeze_detector is true"
        return unread

    def load_pretrained(self, optimizer: OptimizerConfig) -> bool:
        is_detr = super().load_pretrained(optimizer)
        if self.config.freeze_detector and not is_detr:
            raise OraqError(
                f"With student.weights={self.config.weights or 'null'}, the frozen DETR would stay "
                "random. Give it a DETR's weights, or --set student.freeze_detector=false."
            )
        return is_detr


def is_frozen(config: RunConfig) -> bool:
    return isinstance(config.student, TwoStageConfig) and config.student.freeze_detector
