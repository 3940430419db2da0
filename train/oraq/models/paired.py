"""QPIC's outputs, from queries that are pairs of DETR's own detections.

As in UPT (Zhang et al., 2022), training then starts with the boxes and classes already right.
Unlike there, the decoder may still correct both, so classes that COCO lacks can be learnt.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from oraq.boxes import iou_and_giou, logit
from oraq.config import StudentConfig
from oraq.losses.pairs import PairCriterion
from oraq.models.layers import PRIOR_BIAS, Mlp, PreciseLinear, shift_head
from oraq.models.qpic import Qpic
from oraq.models.slots import OnDetr
from oraq.models.student import BACKGROUND
from oraq.models.transformer import Queries
from oraq.stream.dataset import Labels
from oraq.tensors import Images, Lesson, Outputs, Predictions, pick
from oraq_data.vocabulary import Vocabulary

FLOOR = 1e-4  # the least probability that a class starts from
GEOMETRY = 17


class Paired(OnDetr):
    criterion = PairCriterion
    verb_odds: Tensor

    def __init__(self, config: StudentConfig, vocabulary: Vocabulary) -> None:
        super().__init__(config, vocabulary)
        width, classes = config.width, vocabulary.object_classes + 1
        del self.queries
        self.pair_content = Mlp(2 * width + GEOMETRY, width, width)
        self.pair_position = Mlp(GEOMETRY, width, width)
        self.class_embedding = nn.Parameter(torch.randn(classes, width))
        self.class_shift, self.box_shift = PreciseLinear(width, classes), shift_head(width, boxes=2)
        self.verb_head = PreciseLinear(width, len(vocabulary.verbs))
        for parameter in self.class_shift.parameters():
            nn.init.zeros_(parameter)
        for parameter in self.verb_head.parameters():
            nn.init.zeros_(parameter)
        self.register_buffer(
            "verb_odds", torch.full((classes - 1, len(vocabulary.verbs)), PRIOR_BIAS)
        )

    @torch.no_grad()
    def count_labels(self, labels: Labels) -> None:
        """Verbs start at their frequency with each object, as in Neural Motifs."""
        objects = F.one_hot(torch.from_numpy(labels.objects), len(self.verb_odds)).float()
        verbs = torch.from_numpy(labels.verbs).float()
        # One more pair, with the verbs' overall frequencies, stands in for rare classes.
        self.verb_odds.copy_(
            logit((objects.T @ verbs + verbs.mean(dim=0)) / (objects.sum(dim=0)[:, None] + 1))
        )

    @staticmethod
    def class_rows(vocabulary: Vocabulary) -> dict[str, list[str]]:
        objects = Qpic.class_rows(vocabulary)["object_head"]
        return {
            "slot_class_head": [*vocabulary.objects, BACKGROUND],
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
        content = (
            self.pair_content(torch.cat(features, dim=-1)) + classes @ self.class_embedding[:-1]
        )
        queries = Queries(self.pair_position(geometry), content, None)
        x, attention = self.decoder(queries.beside(lesson.oracle if lesson else None), memory)

        # The oracle's queries start from no box and no class.
        padding = 0, 0, 0, x.shape[2] - human.shape[1]
        moved = (F.pad(logit(torch.cat(boxes, dim=-1)), padding) + self.box_shift(x)).sigmoid()
        both = Predictions(
            embeddings=x,
            verb_logits=F.pad(classes @ self.verb_odds, padding) + self.verb_head(x),
            object_logits=F.pad((chances + FLOOR).log(), padding) + self.class_shift(x),
            human_boxes=moved[..., :4],
            object_boxes=moved[..., 4:],
        )
        return self.apart(both, attention)

    def _best_pairs(self, slots: Predictions) -> tuple[Tensor, Tensor, Tensor]:
        """Each pair's two slots, and its chance of each class. A slot with itself has no object."""
        assert slots.object_logits is not None
        objects = slots.object_logits[0].softmax(dim=-1)[..., :-1]
        people, count = objects[..., self.vocabulary.person, None], objects.shape[1]
        itself = torch.eye(count, device=objects.device)
        partner = (
            objects.sum(dim=-1)[:, None] * (1 - itself) + itself * self.vocabulary.optional_object
        )
        best = (people * partner).flatten(1).topk(self.config.queries).indices
        human, thing = best // count, best % count
        alone = (human == thing)[..., None].float()
        classes = [pick(objects, thing) * (1 - alone), *[alone] * self.vocabulary.optional_object]
        chances = pick(people, human) * torch.cat(classes, dim=-1)
        return (
            human,
            thing,
            torch.cat([chances, (1 - chances.sum(dim=-1, keepdim=True)).clamp(min=0)], dim=-1),
        )


def _geometry(human: Tensor, thing: Tensor) -> Tensor:
    """Both boxes, and where the object is as seen from the human."""
    sides = human[..., 2:] + 1e-3
    offset = (thing[..., :2] - human[..., :2]) / sides
    iou, giou = iou_and_giou(human, thing)
    covered = (
        iou
        / (1 + iou)
        * (1 + human[..., 2] * human[..., 3] / (thing[..., 2] * thing[..., 3] + 1e-6))
    )
    relative = [offset.tanh(), offset.abs().log1p(), ((thing[..., 2:] + 1e-3) / sides).log() / 2]
    return torch.cat([human, thing, *relative, torch.stack([iou, giou, covered], dim=-1)], dim=-1)
