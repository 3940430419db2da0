"""DETR's backbone and encoder, on which every student but DINO stands."""

from typing import ClassVar

import torch
from torch import Tensor, nn

from oraq.config import StudentConfig
from oraq.models.backbones import build_backbone
from oraq.models.colours import unpadded
from oraq.models.layers import lowered, sine_embedding
from oraq.models.student import Student
from oraq.models.transformer import Decoder, EncoderLayer, Memory, Queries, as_bias
from oraq.tensors import Images, Lesson
from oraq_data.vocabulary import Vocabulary


def cell_places(images: Images, features: Tensor) -> Tensor:
    """[B, h, w, 2]: each cell's far corner, y and x, as shares of its image. Padding passes 1."""
    count, _, height, width = features.shape
    ys, xs = (
        torch.arange(1, n + 1, device=features.device).expand(count, -1) for n in (height, width)
    )
    if images.sizes is None:
        rows, columns = ys[:, -1:], xs[:, -1:]
    else:
        inside = unpadded(images.sizes, images.pixels.shape[1:3], features.shape[2:])
        rows, columns = (mask.sum(dim=1, keepdim=True) for mask in inside)
    return torch.stack(
        torch.broadcast_tensors((ys / rows)[:, :, None], (xs / columns)[:, None]), dim=-1
    )


class DetrTrunk(Student):
    detector_parts: ClassVar[tuple[str, ...]] = (
        "projection",
        "encoder",
        "decoder",
        "queries",
        "object_box_head",
    )

    def __init__(self, config: StudentConfig, vocabulary: Vocabulary) -> None:
        super().__init__(config, vocabulary)
        self.backbone = backbone = build_backbone(config.backbone, config.weights is not None)
        self.projection = nn.Linear(backbone.widths[-1], config.width)
        self.encoder = nn.ModuleList(EncoderLayer(config) for _ in range(config.encoder_layers))
        self.decoder = Decoder(config)
        self.queries = nn.Parameter(torch.randn(config.queries, config.width))

    def encode(self, images: Images) -> Memory:
        features = self.backbone(images)[-1]
        places = cell_places(images, features)
        cells = places.flatten(1, 2)
        position = sine_embedding(cells, self.config.width // 2, temperature=10_000)
        bias = None if images.sizes is None else as_bias((cells <= 1).all(dim=-1)[:, None, None])
        x = self.projection(features.permute(0, 2, 3, 1).flatten(1, 2)).float()
        for layer in self.encoder:
            x = layer(x, position, bias)
        keys = x + position
        # An encoder is what tells each cell where it is. Without one, the values must.
        return Memory(lowered(keys), lowered(x if self.encoder else keys), bias, places)

    def ask(self, memory: Memory, lesson: Lesson | None) -> Queries:
        return Queries.of(self.queries, memory.keys.shape[0], lesson.oracle if lesson else None)
