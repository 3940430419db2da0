"""DINO (Zhang et al., 2023) for active objects: the student of KAD's released code."""

import torch
from pydantic import NonNegativeInt
from torch import Tensor, nn
from torch.nn import functional as F

from oraq.box_ops import inverse_sigmoid, iou_and_giou
from oraq.models.layers.basic import MLP, PRIOR_BIAS, Float32Linear, box_head, zero_init
from oraq.models.layers.deformable import DeformableLayer, Pyramid, SampledAttention
from oraq.models.layers.denoising import DenoisingQueries
from oraq.models.layers.position import cell_coordinates, sine_embedding
from oraq.models.layers.transformer import (
    ORACLE_GROUP,
    PADDING_GROUP,
    STUDENT_GROUP,
    SelfAttention,
    TransformerConfig,
    group_bias,
    oracle_groups,
)
from oraq.models.student import NO_OBJECT, Student
from oraq.structures import (
    ActivePredictions,
    Denoising,
    Images,
    OracleQueries,
    Outputs,
    TrainingInputs,
    gather_rows,
    slice_queries,
)
from oraq_data.vocabulary import Vocabulary

FINEST_PROPOSAL = 0.05  # of the image; each further level's are twice as large


class DinoConfig(TransformerConfig):
    denoising_queries: NonNegativeInt = 300  # positives, with as many negatives


class Heads(nn.Module):
    def __init__(self, width: int, classes: int) -> None:
        super().__init__()
        # Activeness first. The object's class is learnt beside it, and used only in training.
        self.logits = Float32Linear(width, 1 + classes)
        self.shift = box_head(width)
        nn.init.constant_(self.logits.bias, PRIOR_BIAS)
        zero_init(self.shift.layers[-1])

    def refine(self, x: Tensor, anchors: Tensor) -> Tensor:
        return (inverse_sigmoid(anchors) + self.shift(x)).sigmoid()

    def forward(self, x: Tensor, anchors: Tensor) -> ActivePredictions:
        """One layer's predictions, from [B, Q, D] embeddings and their [B, Q, 4] anchors."""
        logits, boxes = self.logits(x)[None], self.refine(x, anchors)[None]
        return ActivePredictions(x[None], boxes, logits[..., :1], logits[..., 1:])


class Dino(Student):
    task = "active"
    Config = DinoConfig
    default_loss = "active"
    default_teacher = "kad"

    def __init__(self, config: DinoConfig, vocabulary: Vocabulary) -> None:
        super().__init__(config, vocabulary)
        width, classes, depth = config.width, len(vocabulary.objects), config.decoder_layers
        backbone = self.backbone
        used = sum(stride >= backbone.finest_stride for stride in backbone.strides)
        convs = [nn.Conv2d(channels, width, 1) for channels in backbone.channels[-used:]]
        convs.append(nn.Conv2d(backbone.channels[-1], width, 3, stride=2, padding=1))
        levels = len(convs)
        self.neck = nn.ModuleList(nn.Sequential(c, nn.GroupNorm(width // 8, width)) for c in convs)
        self.level_embedding = nn.Parameter(torch.randn(levels, width))
        self.encoder = nn.ModuleList(
            DeformableLayer(config, levels) for _ in range(config.encoder_layers)
        )
        self.proposer = nn.Sequential(Float32Linear(width, width), nn.LayerNorm(width))
        self.proposal_heads = Heads(width, classes)

        self.queries = nn.Parameter(torch.randn(config.queries, width))
        self.denoising = DenoisingQueries(config.denoising_queries, width, classes)
        self.anchor_position = MLP(2 * width, width, width)
        self.self_attention = nn.ModuleList(SelfAttention(config) for _ in range(depth))
        self.decoder = nn.ModuleList(DeformableLayer(config, levels) for _ in range(depth))
        self.heads = nn.ModuleList(Heads(width, classes) for _ in range(depth))
        self.norm = nn.LayerNorm(width)

    @property
    def memory_factor(self) -> float:
        return 4 * self.backbone.memory_factor

    @classmethod
    def class_names(cls, vocabulary: Vocabulary) -> dict[str, list[str]]:
        objects = vocabulary.objects
        return {"logits": ["(active)", *objects], "embedding": [*objects, NO_OBJECT]}

    def forward(self, images: Images, inputs: TrainingInputs | None = None) -> Outputs:
        pyramid, cell_boxes = self._encode(images)
        proposals = self._propose(pyramid, cell_boxes)

        # The decoder's queries are the student's, then the oracle's, then the denoising ones.
        proposed = proposals.object_boxes[0].detach()  # [B, Q, 4]
        anchors, content = [proposed], [self.queries.expand(proposed.shape[0], -1, -1)]
        groups = [proposed.new_full(proposed.shape[:2], STUDENT_GROUP, dtype=torch.long)]
        if inputs and inputs.oracle:
            anchors.append(_oracle_anchors(inputs.oracle, proposed))
            content.append(inputs.oracle.content)
            groups.append(oracle_groups(inputs.oracle))
        first_noised = sum(part.shape[1] for part in content)
        noised = self.denoising(inputs) if inputs and self.denoising.count else None
        if noised:
            anchors.append(noised.anchors)
            content.append(noised.content)
            group = ORACLE_GROUP + 1 + noised.group
            groups.append(torch.where(noised.group < 0, PADDING_GROUP, group))
        bias = group_bias(torch.cat(groups, dim=1)) if len(groups) > 1 else None
        if noised and bias is not None:
            bias[:, :, first_noised:, : self.config.queries] = 0  # they may see the student's

        every, attention = self._decode(torch.cat(content, 1), torch.cat(anchors, 1), bias, pyramid)
        outputs = self.split_outputs(slice_queries(every, 0, first_noised), attention)
        denoising = None
        if noised:
            denoising = Denoising(slice_queries(every, first_noised), noised.targets, noised.groups)
        return outputs._replace(proposals=proposals, denoising=denoising)

    def _encode(self, images: Images) -> tuple[Pyramid, Tensor]:
        """The encoded levels, and for each cell the [B, S, 4] box that it proposes from."""
        maps = self.backbone(images)[1 - len(self.neck) :]
        levels = [neck(x).float() for neck, x in zip(self.neck, [*maps, maps[-1]], strict=True)]
        grids = [cell_coordinates(images, level).flip(-1) for level in levels]  # [B, h, w, 2] x, y
        cell_sizes = torch.stack([grid[:, 0, 0] for grid in grids], dim=1)
        valid_ratios = 1 / torch.stack([grid[:, -1, -1] for grid in grids], dim=1)
        centres = [(grid - grid[:, :1, :1] / 2).flatten(1, 2) for grid in grids]
        positions = [
            sine_embedding(points.flip(-1), self.config.width // 2, temperature=20) + embedding
            for points, embedding in zip(centres, self.level_embedding, strict=True)
        ]
        sides = [torch.full_like(c, FINEST_PROPOSAL * 2**n) for n, c in enumerate(centres)]
        points, position = torch.cat(centres, dim=1), torch.cat(positions, dim=1)
        x = torch.cat([level.permute(0, 2, 3, 1).flatten(1, 2) for level in levels], dim=1)
        shapes = [(level.shape[2], level.shape[3]) for level in levels]
        valid = (points < 1).all(dim=-1, keepdim=True)
        pyramid = Pyramid(x, valid, shapes, valid_ratios, cell_sizes)
        for layer in self.encoder:
            values, _, _ = layer(pyramid.values, position, points, pyramid)
            pyramid = pyramid._replace(values=values)
        return pyramid, torch.cat([points, torch.cat(sides, dim=1)], dim=-1)

    def _propose(self, pyramid: Pyramid, cell_boxes: Tensor) -> ActivePredictions:
        x = self.proposer(pyramid.values)  # [B, S, D]
        scores = self.proposal_heads.logits(x)[..., :1].masked_fill(~pyramid.valid, -torch.inf)
        # A small image has fewer cells than there are queries: the rest repeat the first cell.
        scores = F.pad(scores[..., 0], (0, self.config.queries), value=-1e9)
        best = scores.topk(self.config.queries).indices
        best = best.masked_fill(best >= x.shape[1], 0)
        return self.proposal_heads(gather_rows(x, best), gather_rows(cell_boxes, best))

    def _decode(
        self, x: Tensor, anchors: Tensor, bias: Tensor | None, pyramid: Pyramid
    ) -> tuple[ActivePredictions, SampledAttention]:
        predictions, attention = [], []
        for attend, layer, heads in zip(self.self_attention, self.decoder, self.heads, strict=True):
            assert isinstance(heads, Heads)
            # A layer's loss also reaches the box that the layer before gave it, but no further.
            start = anchors.detach()
            position = self.anchor_position(sine_embedding(start, self.config.width // 2, 10_000))
            x, weights, locations = layer(attend(x, position, bias), position, start, pyramid)
            predictions.append(heads(self.norm(x), anchors))
            attention.append(weights)
            anchors = heads.refine(x, start)
        stacked = (torch.cat(by_layer) for by_layer in zip(*predictions, strict=True))
        return ActivePredictions(*stacked), SampledAttention(attention, locations)


def _oracle_anchors(oracle: OracleQueries, proposals: Tensor) -> Tensor:
    """[B, N, 4]: the proposal nearest to each oracle's box, or the surest if it is told none."""
    if oracle.boxes is None:
        return proposals[:, :1].expand(-1, oracle.valid.shape[1], -1)
    _, giou = iou_and_giou(oracle.boxes[:, :, None], proposals[:, None])
    return gather_rows(proposals, giou.argmax(dim=-1))
