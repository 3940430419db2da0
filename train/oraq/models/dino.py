"""DINO (Zhang et al., 2023) for active objects: the student of KAD's released code."""

import torch
from torch import Tensor, nn

from oraq.boxes import iou_and_giou, logit
from oraq.config import StudentConfig
from oraq.losses.active import ActiveCriterion
from oraq.models.backbones import Swin, build_backbone
from oraq.models.deformable import DeformableAttention, Pyramid, SampledAttention
from oraq.models.denoising import Noiser
from oraq.models.layers import PRIOR_BIAS, Mlp, PreciseLinear, box_head, sine_embedding
from oraq.models.student import NO_OBJECT, Student
from oraq.models.transformer import AddNorm, FeedForward, SelfAttention, among_groups, oracle_groups
from oraq.models.trunk import cell_places
from oraq.tensors import Denoising, Images, Lesson, Oracle, Outputs, Predictions, pick
from oraq_data.vocabulary import Vocabulary

FINEST_PROPOSAL = 0.05  # of the image; each further level's are twice as large


class Heads(nn.Module):
    def __init__(self, width: int, classes: int) -> None:
        super().__init__()
        # "Active" first. The object's class is learnt beside it, and used only in training.
        self.logits, self.shift = PreciseLinear(width, 1 + classes), box_head(width)
        nn.init.constant_(self.logits.bias, PRIOR_BIAS)
        for parameter in self.shift.layers[-1].parameters():
            nn.init.zeros_(parameter)

    def refine(self, x: Tensor, anchors: Tensor) -> Tensor:
        return (logit(anchors) + self.shift(x)).sigmoid()

    def forward(self, x: Tensor, anchors: Tensor) -> Predictions:
        logits = self.logits(x)[None]
        return Predictions(x[None], logits[..., :1], self.refine(x, anchors)[None], logits[..., 1:])


class Layer(nn.Module):
    def __init__(self, config: StudentConfig, levels: int) -> None:
        super().__init__()
        self.cross, self.cross_norm = DeformableAttention(config, levels), AddNorm(config)
        self.feedforward = FeedForward(config)

    def forward(
        self, x: Tensor, position: Tensor, anchors: Tensor, pyramid: Pyramid
    ) -> tuple[Tensor, Tensor, Tensor]:
        seen, weights, places = self.cross(x + position, anchors, pyramid)
        return self.feedforward(self.cross_norm(x, seen)), weights, places


class Dino(Student):
    task = "active"
    criterion = ActiveCriterion

    def __init__(self, config: StudentConfig, vocabulary: Vocabulary) -> None:
        super().__init__(config, vocabulary)
        width, classes, depth = config.width, len(vocabulary.objects), config.decoder_layers
        self.backbone = backbone = build_backbone(config.backbone, config.weights is not None)
        inputs = backbone.widths if isinstance(backbone, Swin) else backbone.widths[1:]
        convs = [nn.Conv2d(n, width, 1) for n in inputs] + [nn.Conv2d(inputs[-1], width, 3, 2, 1)]
        self.neck = nn.ModuleList(nn.Sequential(c, nn.GroupNorm(width // 8, width)) for c in convs)
        self.levels = nn.Parameter(torch.randn(len(convs), width))
        self.encoder = nn.ModuleList(
            Layer(config, len(convs)) for _ in range(config.encoder_layers)
        )
        self.proposer = nn.Sequential(PreciseLinear(width, width), nn.LayerNorm(width))
        self.proposal_heads = Heads(width, classes)

        self.queries = nn.Parameter(torch.randn(config.queries, width))
        self.noiser = Noiser(config, classes)
        self.anchor_position = Mlp(2 * width, width, width)
        self.mixers = nn.ModuleList(SelfAttention(config) for _ in range(depth))
        self.decoder = nn.ModuleList(Layer(config, len(convs)) for _ in range(depth))
        self.heads = nn.ModuleList(Heads(width, classes) for _ in range(depth))
        self.norm = nn.LayerNorm(width)

    @staticmethod
    def class_rows(vocabulary: Vocabulary) -> dict[str, list[str]]:
        objects = vocabulary.objects
        return {"logits": ["(active)", *objects], "embedding": [*objects, NO_OBJECT]}

    def forward(self, images: Images, lesson: Lesson | None = None) -> Outputs:
        pyramid, cell_boxes = self._encode(images)
        proposals = self._propose(pyramid, cell_boxes)
        anchors = [proposals.object_boxes[0].detach()]
        content = [self.queries.expand(anchors[0].shape[0], -1, -1)]
        groups = [anchors[0].new_zeros(anchors[0].shape[:2], dtype=torch.long)]
        if lesson and lesson.oracle:
            anchors.append(_oracle_anchors(lesson.oracle, anchors[0]))
            content.append(lesson.oracle.content)
            groups.append(oracle_groups(lesson.oracle))
        taught = sum(part.shape[1] for part in content)
        noised = self.noiser(lesson) if lesson and self.noiser.count else None
        if noised:
            anchors.append(noised.anchors)
            content.append(noised.content)
            groups.append(torch.where(noised.group < 0, -1, noised.group + 2))
        bias = among_groups(torch.cat(groups, dim=1)) if len(groups) > 1 else None
        if noised and bias is not None:
            bias[:, :, taught:, : self.config.queries] = 0  # they may look at the student's

        every, attention = self._decode(torch.cat(content, 1), torch.cat(anchors, 1), bias, pyramid)
        denoising = (
            Denoising(every.queries(taught), noised.targets, noised.groups) if noised else None
        )
        outputs = self.apart(every.queries(0, taught), attention)
        return outputs._replace(detector=proposals, denoising=denoising)

    def _encode(self, images: Images) -> tuple[Pyramid, Tensor]:
        """The encoded levels, and for each cell the box that it proposes from."""
        stages = self.backbone(images)[1 - len(self.neck) :]
        levels = [neck(x).float() for neck, x in zip(self.neck, [*stages, stages[-1]], strict=True)]
        grids = [cell_places(images, level).flip(-1) for level in levels]
        cell = torch.stack([grid[:, 0, 0] for grid in grids], dim=1)
        filled = 1 / torch.stack([grid[:, -1, -1] for grid in grids], dim=1)
        centres = [(grid - grid[:, :1, :1] / 2).flatten(1, 2) for grid in grids]
        positions = [
            sine_embedding(points.flip(-1), self.config.width // 2, temperature=20) + level
            for points, level in zip(centres, self.levels, strict=True)
        ]
        sides = [torch.full_like(c, FINEST_PROPOSAL * 2**n) for n, c in enumerate(centres)]
        points, position = torch.cat(centres, dim=1), torch.cat(positions, dim=1)
        x = torch.cat([level.permute(0, 2, 3, 1).flatten(1, 2) for level in levels], dim=1)
        shapes = [(level.shape[2], level.shape[3]) for level in levels]
        pyramid = Pyramid(x, (points < 1).all(dim=-1, keepdim=True), shapes, filled, cell)
        for layer in self.encoder:
            pyramid = pyramid._replace(values=layer(pyramid.values, position, points, pyramid)[0])
        return pyramid, torch.cat([points, torch.cat(sides, dim=1)], dim=-1)

    def _propose(self, pyramid: Pyramid, cell_boxes: Tensor) -> Predictions:
        x = self.proposer(pyramid.values)
        scores = self.proposal_heads.logits(x)[..., :1].masked_fill(~pyramid.inside, -torch.inf)
        # A small image has fewer cells than there are queries: the rest repeat the first cell.
        scores = nn.functional.pad(scores[..., 0], (0, self.config.queries), value=-1e9)
        best = scores.topk(self.config.queries).indices
        best = best.masked_fill(best >= x.shape[1], 0)
        return self.proposal_heads(pick(x, best), pick(cell_boxes, best))

    def _decode(
        self, x: Tensor, anchors: Tensor, bias: Tensor | None, pyramid: Pyramid
    ) -> tuple[Predictions, SampledAttention]:
        found, attention = [], []
        for mixer, layer, heads in zip(self.mixers, self.decoder, self.heads, strict=True):
            assert isinstance(mixer, SelfAttention)
            assert isinstance(heads, Heads)
            # A layer's loss also reaches the box that the layer before gave it, but no further.
            start = anchors.detach()
            position = self.anchor_position(sine_embedding(start, self.config.width // 2, 10_000))
            x, weights, places = layer(mixer.update(x, position, bias), position, start, pyramid)
            found.append(heads(self.norm(x), anchors)[:4])
            attention.append(weights)
            anchors = heads.refine(x, start)
        stacked = (torch.cat(by_layer) for by_layer in zip(*found, strict=True))
        return Predictions(*stacked), SampledAttention(attention, places)


def _oracle_anchors(oracle: Oracle, proposals: Tensor) -> Tensor:
    """The best proposal: nearest to the oracle's box, or the surest if it is told none."""
    if oracle.boxes is None:
        return proposals[:, :1].expand(-1, oracle.valid.shape[1], -1)
    _, closeness = iou_and_giou(oracle.boxes[:, :, None], proposals[:, None])
    return pick(proposals, closeness.argmax(dim=-1))
