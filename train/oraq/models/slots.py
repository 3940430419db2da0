"""A whole DETR, with its object detections, for the students that build pairs from those."""

import torch
from torch import nn

from oraq.config import StudentConfig
from oraq.models.layers import PreciseLinear, box_head
from oraq.models.transformer import Decoder, Memory, Queries
from oraq.models.trunk import DetrTrunk
from oraq.tensors import Predictions
from oraq_data.vocabulary import Vocabulary


class OnDetr(DetrTrunk):
    task = "hoi"
    detector_parts = (
        "projection",
        "encoder",
        "slots",
        "slot_decoder",
        "slot_class_head",
        "slot_box_head",
    )

    def __init__(self, config: StudentConfig, vocabulary: Vocabulary) -> None:
        super().__init__(config, vocabulary)
        self.slots = nn.Parameter(torch.randn(config.slots, config.width))
        self.slot_decoder = Decoder(
            config.model_copy(update={"decoder_layers": config.slot_layers})
        )
        self.slot_class_head = PreciseLinear(
            config.width, len(self.class_rows(vocabulary)["slot_class_head"])
        )
        self.slot_box_head = box_head(config.width)
        for part in ("backbone", *self.detector_parts) if config.freeze_detector else ():
            getattr(self, part).requires_grad_(False)

    def detect(self, memory: Memory, every_layer: bool = False) -> Predictions:
        slots, _ = self.slot_decoder(Queries.of(self.slots, memory.keys.shape[0], None), memory)
        slots = slots if every_layer else slots[-1:]
        logits = self.slot_class_head(slots)
        return Predictions(slots, logits[..., :0], self.slot_box_head(slots).sigmoid(), logits)
