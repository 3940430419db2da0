"""HOTR (Kim et al., 2021): interaction queries point at the detections of a DETR."""

import torch
from pydantic import PositiveFloat
from torch import Tensor
from torch.nn import functional as F

from oraq.box_ops import cxcywh_to_xyxy
from oraq.config.schema import Config as RunConfig
from oraq.config.schema import DetectConfig
from oraq.models.detectors.coco import in_coco
from oraq.models.detectors.two_stage import TwoStageConfig, TwoStageDetr, is_frozen
from oraq.models.layers.basic import MLP, Float32Linear
from oraq.models.student import BACKGROUND, Adaptation
from oraq.structures import (
    Candidates,
    Images,
    Outputs,
    PairPredictions,
    TrainingInputs,
    gather_rows,
)
from oraq_data.vocabulary import Vocabulary


class HotrConfig(TwoStageConfig):
    pointer_temperature: PositiveFloat = 0.2


class Hotr(TwoStageDetr):
    Config = HotrConfig
    default_loss = "pointers"

    def __init__(self, config: HotrConfig, vocabulary: Vocabulary) -> None:
        super().__init__(config, vocabulary)
        width = config.width
        self.human_pointer = MLP(width, width, width, width)
        self.object_pointer = MLP(width, width, width, width)
        self.verb_head = Float32Linear(width, len(vocabulary.verbs) + 1)  # "no interaction" last

    @classmethod
    def class_names(cls, vocabulary: Vocabulary) -> dict[str, list[str]]:
        return {
            "detector_class_head": [*vocabulary.objects, BACKGROUND],
            "verb_head": [*vocabulary.verbs, BACKGROUND],
        }

    @classmethod
    def adaptations(cls, config: RunConfig, vocabulary: Vocabulary) -> dict[str, Adaptation]:
        """It takes each object's class from the detector, so a frozen one must know them all."""
        unknown = vocabulary.objects - in_coco(vocabulary).keys()
        if unknown and is_frozen(config) and not config.init:
            reason = f"COCO's DETR knows no {min(unknown)}"
            return {"student.freeze_detector": Adaptation(False, reason)}
        return {}

    @classmethod
    def unread_settings(cls, config: RunConfig) -> dict[str, str]:
        unread = super().unread_settings(config)
        del unread["detect.pool_pointers"]
        if is_frozen(config):
            for key in ("loss.l1", "loss.giou", "loss.slot_class", "loss.no_pair"):
                unread[key] = "student.freeze_detector is true"
        return unread

    def forward(self, images: Images, inputs: TrainingInputs | None = None) -> Outputs:
        memory = self.encode(images)
        detector = self.detect(memory, every_layer=not self.config.freeze_detector)
        embeddings, attention = self.decoder(self.build_queries(memory, inputs), memory)
        # [L, B, Q + N, 2, D]
        pointers = torch.stack([self.human_pointer(embeddings), self.object_pointer(embeddings)], 3)
        with torch.autocast(pointers.device.type, enabled=False):
            detections = F.normalize(detector.embeddings[-1].detach(), dim=-1)
            cosines = F.normalize(pointers, dim=-1).flatten(2, 3) @ detections.mT
        pointer_logits = cosines.unflatten(2, (-1, 2)) / self.config.pointer_temperature
        human, object_ = pointer_logits.argmax(dim=-1).unbind(-1)  # [L, B, Q + N] each
        both = PairPredictions(
            embeddings=embeddings,
            verb_logits=self.verb_head(embeddings),
            object_logits=gather_rows(detector.class_logits[-1], object_),
            human_boxes=gather_rows(detector.boxes[-1], human),
            object_boxes=gather_rows(detector.boxes[-1], object_),
            pointer_logits=pointer_logits,
        )
        return self.split_outputs(both, attention)._replace(detector=detector)

    def candidates(self, outputs: Outputs, config: DetectConfig) -> Candidates:
        predictions = outputs.student
        assert isinstance(predictions, PairPredictions)
        assert predictions.pointer_logits is not None
        probabilities = predictions.verb_logits[-1].sigmoid()
        interacting = 1 - probabilities[..., -1:]  # [B, Q, 1]
        scores = probabilities[..., :-1] * interacting
        confidence, objects = predictions.object_logits[-1].softmax(dim=-1)[..., :-1].max(dim=-1)
        pointed = predictions.pointer_logits[-1].argmax(dim=-1)  # [B, Q, 2]
        if self.vocabulary.optional_object:
            has_no_object = pointed[..., 0] == pointed[..., 1]
            objects = objects.masked_fill(has_no_object, len(self.vocabulary.objects))
        if config.pool_pointers:
            scores = _pool_scores(scores, interacting, pointed)
        else:
            scores = scores * confidence[..., None]
        object_boxes = cxcywh_to_xyxy(predictions.object_boxes[-1])
        return Candidates(
            scores, object_boxes, cxcywh_to_xyxy(predictions.human_boxes[-1]), objects
        )


def _pool_scores(scores: Tensor, interacting: Tensor, pointed: Tensor) -> Tensor:
    """Of the queries that point at one pair, the surest gets all their scores, its own twice."""
    same_pair = (pointed[:, :, None] == pointed[:, None]).all(dim=-1)  # [B, Q, Q]
    surest = (same_pair * (1 + interacting.mT)).argmax(dim=-1)
    is_surest = surest == torch.arange(pointed.shape[1], device=pointed.device)
    pooled = (same_pair[..., None] * scores[:, None]).sum(dim=2)
    return (scores + pooled) * is_surest[..., None]
