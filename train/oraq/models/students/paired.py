"""QPIC's outputs, from queries that are pairs of DETR's own detections.

As in UPT (Zhang et al., 2022), training then starts with the boxes and classes already right.
Unlike there, the decoder may still correct the class, so those that COCO lacks can be learnt.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from oraq.box_ops import inverse_sigmoid, iou_and_giou
from oraq.models.detectors.coco import COCO, in_coco
from oraq.models.detectors.two_stage import TwoStageConfig, TwoStageDetr
from oraq.models.layers.basic import MLP, PRIOR_BIAS, Float32Linear, zero_init
from oraq.models.layers.transformer import Queries
from oraq.models.student import BACKGROUND
from oraq.models.students.qpic import object_rows
from oraq.structures import (
    Images,
    LabelCounts,
    Outputs,
    PairPredictions,
    TrainingInputs,
    gather_rows,
)
from oraq_data.vocabulary import Vocabulary

FLOOR = 1e-4  # the least probability that a class starts from
GEOMETRY = 17  # numbers that describe where a pair is


class Paired(TwoStageDetr):
    default_loss = "hoi"
    takes_oracle = False  # it has no box heads for a teacher to answer with
    reweighted_parts = ("decoder", "verb_head", "class_shift")
    verb_prior: Tensor  # [C, V] logits
    new_classes: Tensor  # [objects] equal weights on those that COCO lacks

    def __init__(self, config: TwoStageConfig, vocabulary: Vocabulary) -> None:
        super().__init__(config, vocabulary)
        width, classes, verbs = config.width, vocabulary.object_classes, len(vocabulary.verbs)
        del self.queries  # it makes its own, from each image's detections
        self.pair_content = MLP(2 * width + GEOMETRY, width, width)
        self.pair_position = MLP(GEOMETRY, width, width)
        self.class_embedding = nn.Parameter(torch.randn(classes + 1, width))
        self.class_shift = Float32Linear(width, classes + 1)
        self.verb_head = Float32Linear(width, verbs)
        zero_init(self.class_shift)
        zero_init(self.verb_head)
        self.register_buffer("verb_prior", torch.full((classes, verbs), PRIOR_BIAS))
        known = in_coco(vocabulary)
        is_new = torch.tensor([float(name not in known) for name in vocabulary.objects])
        self.register_buffer("new_classes", F.normalize(is_new, p=1, dim=0), persistent=False)

    @classmethod
    def class_names(cls, vocabulary: Vocabulary) -> dict[str, list[str]]:
        known = in_coco(vocabulary)
        own = [known.get(name, name) for name in vocabulary.objects]
        others = [name for name in COCO.values() if name not in own]
        return {
            "detector_class_head": [*own, *others, BACKGROUND],
            "class_embedding": object_rows(vocabulary),
            "class_shift": object_rows(vocabulary),
            "verb_head": vocabulary.verbs,
        }

    def load_model(self, weights: dict[str, Tensor], vocabulary: Vocabulary, source: str) -> None:
        # The prior is counted anew on each dataset, and has its shape.
        super().load_model(weights | {"verb_prior": self.verb_prior}, vocabulary, source)

    def start_from_counts(self, counts: LabelCounts) -> None:
        """Verbs start at their frequency with each object, as in Neural Motifs."""
        classes = len(self.verb_prior)
        objects, verbs = counts.objects[:classes, None], counts.verbs[:classes]
        # One more pair, with the verbs' overall frequencies, stands in for rare classes.
        overall = verbs.sum(axis=0) / max(1, objects.sum())
        frequencies = torch.from_numpy((verbs + overall) / (objects + 1))
        self.verb_prior.copy_(inverse_sigmoid(frequencies))

    def forward(self, images: Images, inputs: TrainingInputs | None = None) -> Outputs:
        memory = self.encode(images)
        embeddings, boxes, class_logits = (last[0] for last in self.detect(memory))
        human, object_, probabilities = self.best_pairs(class_logits)
        human_boxes, object_boxes = gather_rows(boxes, human), gather_rows(boxes, object_)
        geometry = _geometry(human_boxes.detach(), object_boxes.detach())  # [B, Q, GEOMETRY]
        features = [gather_rows(embeddings, human), gather_rows(embeddings, object_), geometry]
        classes = F.normalize(probabilities[..., :-1], p=1, dim=-1)  # [B, Q, C]
        content = self.pair_content(torch.cat(features, dim=-1))
        content = content + classes @ self.class_embedding[:-1]
        x, attention = self.decoder(Queries(self.pair_position(geometry), content), memory)
        predictions = PairPredictions(
            embeddings=x,
            verb_logits=classes @ self.verb_prior + self.verb_head(x),
            object_logits=(probabilities + FLOOR).log() + self.class_shift(x),
            human_boxes=human_boxes.expand(len(x), -1, -1, -1),
            object_boxes=object_boxes.expand(len(x), -1, -1, -1),
        )
        return Outputs(predictions, None, attention)

    def best_pairs(self, class_logits: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """From [B, K, classes] detections: each pair's two [B, Q], and its [B, Q, C + 1] classes.

        A detection that is paired with itself stands for a person without an object.
        """
        detected, named = class_logits.softmax(dim=-1), len(self.new_classes)
        # What DETR takes for a class that this dataset lacks may be one that COCO lacks.
        elsewhere = detected[..., named:-1].sum(dim=-1, keepdim=True)
        objects = detected[..., :named] + elsewhere * self.new_classes  # [B, K, objects]
        people, count = objects[..., self.vocabulary.person, None], objects.shape[1]
        itself = torch.eye(count, device=objects.device)
        partners = objects.sum(dim=-1)[:, None] * (1 - itself)  # [B, K, K]
        if self.vocabulary.optional_object:
            partners = partners + itself
        best = (people * partners).flatten(1).topk(self.config.queries).indices
        human, object_ = best // count, best % count

        alone = (human == object_)[..., None].float()
        classes = gather_rows(objects, object_) * (1 - alone)
        if self.vocabulary.optional_object:
            classes = torch.cat([classes, alone], dim=-1)
        probabilities = gather_rows(people, human) * classes
        no_pair = (1 - probabilities.sum(dim=-1, keepdim=True)).clamp(min=0)
        return human, object_, torch.cat([probabilities, no_pair], dim=-1)


def _geometry(human: Tensor, object_: Tensor) -> Tensor:
    """Both boxes, and where the object is as seen from the human."""
    sides = human[..., 2:] + 1e-3
    offset = (object_[..., :2] - human[..., :2]) / sides
    scale = ((object_[..., 2:] + 1e-3) / sides).log() / 2
    iou, giou = iou_and_giou(human, object_)
    human_area, object_area = human[..., 2] * human[..., 3], object_[..., 2] * object_[..., 3]
    covered = iou / (1 + iou) * (1 + human_area / (object_area + 1e-6))  # of the object
    overlaps = torch.stack([iou, giou, covered], dim=-1)
    return torch.cat([human, object_, offset.tanh(), offset.abs().log1p(), scale, overlaps], dim=-1)
