"""HOTR (Kim et al., 2021): interaction queries point at the detections of a DETR."""

import torch
from torch import Tensor
from torch.nn import functional as F

from oraq.boxes import corners
from oraq.config import DetectConfig, StudentConfig
from oraq.losses.pointers import PointerCriterion
from oraq.models.layers import Mlp, PreciseLinear
from oraq.models.slots import OnDetr
from oraq.models.student import BACKGROUND
from oraq.tensors import Candidates, Images, Lesson, Outputs, Predictions, pick
from oraq_data.vocabulary import Vocabulary


class Hotr(OnDetr):
    criterion = PointerCriterion

    def __init__(self, config: StudentConfig, vocabulary: Vocabulary) -> None:
        super().__init__(config, vocabulary)
        width = config.width
        self.human_pointer, self.object_pointer = (Mlp(*[width] * 4) for _ in range(2))
        self.verb_head = PreciseLinear(width, len(vocabulary.verbs) + 1)  # "no interaction" last

    @staticmethod
    def class_rows(vocabulary: Vocabulary) -> dict[str, list[str]]:
        objects, verbs = ([*names, BACKGROUND] for names in (vocabulary.objects, vocabulary.verbs))
        return {"slot_class_head": objects, "verb_head": verbs}

    def forward(self, images: Images, lesson: Lesson | None = None) -> Outputs:
        memory = self.encode(images)
        detector = self.detect(memory, every_layer=not self.config.freeze_detector)
        slots, _, slot_boxes, slot_logits = detector[:4]
        assert slot_logits is not None

        embeddings, attention = self.decoder(self.ask(memory, lesson), memory)
        arrows = torch.stack(
            [self.human_pointer(embeddings), self.object_pointer(embeddings)], dim=3
        )
        with torch.autocast(arrows.device.type, enabled=False):
            cosines = (
                F.normalize(arrows, dim=-1).flatten(2, 3)
                @ F.normalize(slots[-1].detach(), dim=-1).mT
            )
        pointers = cosines.unflatten(2, (-1, 2)) / self.config.pointer_temperature
        human, thing = pointers.argmax(dim=-1).unbind(-1)
        both = Predictions(
            embeddings=embeddings,
            verb_logits=self.verb_head(embeddings),
            object_logits=pick(slot_logits[-1], thing),
            human_boxes=pick(slot_boxes[-1], human),
            object_boxes=pick(slot_boxes[-1], thing),
            pointers=pointers,
        )
        return self.apart(both, attention)._replace(detector=detector)

    def candidates(self, outputs: Outputs, config: DetectConfig) -> Candidates:
        found = outputs.student
        assert found.pointers is not None
        assert found.object_logits is not None
        assert found.human_boxes is not None
        chances = found.verb_logits[-1].sigmoid()
        interacting = 1 - chances[..., -1:]
        confidence, objects = found.object_logits[-1].softmax(dim=-1)[..., :-1].max(dim=-1)
        slots = found.pointers[-1].argmax(dim=-1)
        if self.vocabulary.optional_object:
            alone = slots[..., 0] == slots[..., 1]
            objects = objects.masked_fill(alone, len(self.vocabulary.objects))
        scores = chances[..., :-1] * interacting
        scores = (
            _pooled(scores, interacting, slots)
            if config.pool_pointers
            else scores * confidence[..., None]
        )
        return Candidates(
            scores, corners(found.object_boxes[-1]), corners(found.human_boxes[-1]), objects
        )


def _pooled(scores: Tensor, interacting: Tensor, slots: Tensor) -> Tensor:
    """The surest query of each pair of slots gets all of their scores, and its own twice."""
    same = (slots[:, :, None] == slots[:, None]).all(dim=-1)
    surest = (same * (1 + interacting.mT)).argmax(dim=-1)
    is_surest = surest == torch.arange(slots.shape[1], device=slots.device)
    return (scores + (same[..., None] * scores[:, None]).sum(dim=2)) * is_surest[..., None]
