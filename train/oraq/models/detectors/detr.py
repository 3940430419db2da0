"""DETR (Carion et al., 2020) without its heads, on which every student but DINO stands."""

from typing import ClassVar

import torch
from torch import nn

from oraq.config.schema import StudentConfig
from oraq.models.detectors.coco import COCO, in_coco
from oraq.models.layers.position import cell_coordinates, sine_embedding
from oraq.models.layers.transformer import (
    Decoder,
    EncoderLayer,
    Memory,
    Queries,
    TransformerConfig,
    learned_queries,
    mask_to_bias,
)
from oraq.models.pretrained import Weights, copy_rows_by_name, load_exactly
from oraq.models.student import BACKGROUND, Student
from oraq.structures import Images, TrainingInputs
from oraq_data.errors import OraqError
from oraq_data.vocabulary import Vocabulary

# DETR has a logit for each of COCO's 91 ids, of which 80 are in use.
DETR_CLASSES = [COCO.get(number, "") for number in range(91)] + [BACKGROUND]


class Detr(Student):
    Config: ClassVar[type[StudentConfig]] = TransformerConfig
    detector_parts: ClassVar[tuple[str, ...]] = (
        "projection",
        "encoder",
        "decoder",
        "queries",
        "object_box_head",
    )
    # The attributes that start from a released DETR's weights, each with DETR's name for it.
    from_detr: ClassVar[dict[str, str]] = {
        "backbone": "backbone",
        "projection": "projection",
        "encoder": "encoder",
        "decoder": "decoder",
        "queries": "queries",
        "object_box_head": "box_head",
    }

    def __init__(self, config: TransformerConfig, vocabulary: Vocabulary) -> None:
        super().__init__(config, vocabulary)
        self.projection = nn.Linear(self.backbone.channels[-1], config.width)
        self.encoder = nn.ModuleList(EncoderLayer(config) for _ in range(config.encoder_layers))
        self.decoder = Decoder(config, config.decoder_layers)
        self.queries = nn.Parameter(torch.randn(config.queries, config.width))

    def encode(self, images: Images) -> Memory:
        features = self.backbone(images)[-1]  # [B, channels, h, w]
        coordinates = cell_coordinates(images, features)
        cells = coordinates.flatten(1, 2)  # [B, S, 2]
        position = sine_embedding(cells, self.config.width // 2, temperature=10_000)
        bias = None
        if images.sizes is not None and images.needs_mask:
            bias = mask_to_bias((cells <= 1).all(dim=-1)[:, None, None])
        x = self.projection(features.permute(0, 2, 3, 1).flatten(1, 2)).float()  # [B, S, D]
        for layer in self.encoder:
            x = layer(x, position, bias)
        keys = x + position
        # An encoder is what tells each cell where it is. Without one, the values must.
        return Memory(keys, x if self.encoder else keys, bias, coordinates)

    def build_queries(self, memory: Memory, inputs: TrainingInputs | None) -> Queries:
        """The learned queries, and in training the oracle's after them."""
        queries = learned_queries(self.queries, memory.keys.shape[0])
        return queries.with_oracle(inputs.oracle if inputs else None)

    def load_detr(self, detr: Weights, source: str) -> None:
        if len(detr.get("class_head.bias", ())) != len(DETR_CLASSES):
            raise OraqError(f"{source} is not a DETR for COCO's classes. For a model, use --init.")
        fresh = self.state_dict()
        # A deeper ResNet has every tensor of a shallower one, and would pass unnoticed.
        weights = {name: tensor for name, tensor in detr.items() if name.startswith("backbone.")}
        if weights.keys() != {name for name in fresh if name.startswith("backbone.")}:
            raise OraqError(
                f"{source} (student.weights) is a DETR on another backbone than "
                f"{self.config.backbone}. Give a DETR that fits, or --set student.weights=imagenet."
            )
        known = in_coco(self.vocabulary) if self.task == "hoi" else {}
        for name, tensor in fresh.items():
            part, dot, rest = name.partition(".")
            if part not in self.from_detr:
                weights[name] = tensor
            elif (released := detr.get(self.from_detr[part] + dot + rest)) is None:
                continue  # for load_exactly to name
            elif self.from_detr[part] == "class_head":
                rows = [known.get(row, row) for row in self.class_names(self.vocabulary)[part]]
                weights[name] = copy_rows_by_name(tensor, rows, released, DETR_CLASSES)
            elif self.from_detr[part] == "queries" and tensor.shape[1] == released.shape[1]:
                # The student may have more or fewer.
                weights[name] = torch.cat([released, tensor[len(released) :]])[: len(tensor)]
            else:
                weights[name] = released
        load_exactly(self, weights, f"{source} (student.weights)")
