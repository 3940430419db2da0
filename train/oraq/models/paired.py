"""QPIC's outputs, from queries that are pairs of DETR's own detections.

As in UPT (Zhang et al., 2022), training then starts with the boxes and classes already right.
Unlike there, the decoder may still correct the class, so those that COCO lacks can be learnt.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from oraq.boxes import iou_and_giou, logit
from oraq.config import StudentConfig
from oraq.losses.pairs import PairCriterion
from oraq.models.coco import COCO, in_coco
from oraq.models.layers import PRIOR_BIAS, Mlp, PreciseLinear
from oraq.models.qpic import Qpic
from oraq.models.slots import OnDetr
from oraq.models.student import BACKGROUND
from oraq.models.transformer import Queries
from oraq.stream.dataset import LabelCounts
from oraq.tensors import Images, Lesson, Outputs, Predictions, pick
from oraq_data.vocabulary import Vocabulary

FLOOR = 1e-4  # the least probability that a class starts from
GEOMETRY = 17  # numbers that describe where a pair is


class Paired(OnDetr):
    criterion = PairCriterion
    takes_oracle = False  # it has no box heads for a teacher to answer with
    last_phase_parts = ("decoder", "verb_head", "class_shift")
    counted = ("verb_odds",)
    verb_odds: Tensor
    is_new: Tensor

    def __init__(self, config: StudentConfig, vocabulary: Vocabulary) -> None:
        super().__init__(config, vocabulary)
        width, classes = config.width, vocabulary.object_classes + 1
        del self.queries
        self.pair_content = Mlp(2 * width + GEOMETRY, width, width)
        self.pair_position = Mlp(GEOMETRY, width, width)
        self.class_embedding = nn.Parameter(torch.randn(classes, width))
        self.class_shift = PreciseLinear(width, classes)
        self.verb_head = PreciseLinear(width, len(vocabulary.verbs))
        for parameter in (*self.class_shift.parameters(), *self.verb_head.parameters()):
            nn.init.zeros_(parameter)
        odds = torch.full((classes - 1, len(vocabulary.verbs)), PRIOR_BIAS)
        self.register_buffer("verb_odds", odds)
        known = in_coco(vocabulary)
        is_new = torch.tensor([float(name not in known) for name in vocabulary.objects])
        self.register_buffer("is_new", F.normalize(is_new, p=1, dim=0), persistent=False)

    @torch.no_grad()
    def count_labels(self, counts: LabelCounts) -> None:
        """Verbs start at their frequency with each object, as in Neural Motifs."""
        classes = len(self.verb_odds)
        objects, verbs = counts.objects[:classes, None], counts.verbs[:classes]
        # One more pair, with the verbs' overall frequencies, stands in for rare classes.
        overall = verbs.sum(axis=0) / max(1, objects.sum())
        self.verb_odds.copy_(logit(torch.from_numpy((verbs + overall) / (objects + 1))))

    @staticmethod
    def class_rows(vocabulary: Vocabulary) -> dict[str, list[str]]:
        objects = Qpic.class_rows(vocabulary)["object_head"]
        known = in_coco(vocabulary)
        own = [known.get(name, name) for name in vocabulary.objects]
        return {
            "slot_class_head": [*own, *(n for n in COCO.values() if n not in own), BACKGROUND],
            "class_embedding": objects,
            "class_shift": objects,
            "verb_head": vocabulary.verbs,
        }

    def forward(self, images: Images, lesson: Lesson | None = None) -> Outputs:
        memory = self.encode(images)
        slots = self.detect(memory)
        human, thing, chances = self._best_pairs(slots)
        boxes = [pick(slots.object_boxes[0], side) for side in (human, thing)]
        geometry = _geometry(boxes[0].detach(), boxes[1].detach())
        features = [*(pick(slots.embeddings[0], side) for side in (human, thing)), geometry]
        classes = F.normalize(chances[..., :-1], p=1, dim=-1)
        content = self.pair_content(torch.cat(features, dim=-1))
        content = content + classes @ self.class_embedding[:-1]
        x, attention = self.decoder(Queries(self.pair_position(geometry), content, None), memory)
        human_boxes, object_boxes = (side.expand(len(x), -1, -1, -1) for side in boxes)
        found = Predictions(
            embeddings=x,
            verb_logits=classes @ self.verb_odds + self.verb_head(x),
            object_logits=(chances + FLOOR).log() + self.class_shift(x),
            human_boxes=human_boxes,
            object_boxes=object_boxes,
        )
        return Outputs(found, None, attention)

    def _best_pairs(self, slots: Predictions) -> tuple[Tensor, Tensor, Tensor]:
        """Each pair's two slots, and its chance of each class. A slot with itself has no object."""
        assert slots.object_logits is not None
        found, named = slots.object_logits[0].softmax(dim=-1), len(self.is_new)
        # What DETR takes for a class that this dataset lacks may be one that COCO lacks.
        objects = found[..., :named] + found[..., named:-1].sum(dim=-1, keepdim=True) * self.is_new
        people, count = objects[..., self.vocabulary.person, None], objects.shape[1]
        itself = torch.eye(count, device=objects.device)
        partner = objects.sum(dim=-1)[:, None] * (1 - itself)
        partner = partner + itself * self.vocabulary.optional_object
        best = (people * partner).flatten(1).topk(self.config.queries).indices
        human, thing = best // count, best % count
        alone = (human == thing)[..., None].float()
        classes = [pick(objects, thing) * (1 - alone), *[alone] * self.vocabulary.optional_object]
        chances = pick(people, human) * torch.cat(classes, dim=-1)
        no_pair = (1 - chances.sum(dim=-1, keepdim=True)).clamp(min=0)
        return human, thing, torch.cat([chances, no_pair], dim=-1)


def _geometry(human: Tensor, thing: Tensor) -> Tensor:
    """Both boxes, and where the object is as seen from the human."""
    sides = human[..., 2:] + 1e-3
    offset = (thing[..., :2] - human[..., :2]) / sides
    iou, giou = iou_and_giou(human, thing)
    human_area, object_area = (box[..., 2] * box[..., 3] for box in (human, thing))
    covered = iou / (1 + iou) * (1 + human_area / (object_area + 1e-6))  # of the object
    relative = [offset.tanh(), offset.abs().log1p(), ((thing[..., 2:] + 1e-3) / sides).log() / 2]
    return torch.cat([human, thing, *relative, torch.stack([iou, giou, covered], dim=-1)], dim=-1)
