"""COCO's DETR as the frozen detector, run by Oraq's own layers."""

import re
from pathlib import Path
from typing import Any

from torch import Tensor

from oraq.frozen.detections import RawDetections
from oraq.frozen.info import DetectorInfo
from oraq.frozen.sources import files_digest, model_file
from oraq.models.detectors.coco import COCO
from oraq.models.detectors.detr import DETR_CLASSES
from oraq.models.detectors.released import from_detr_family, is_detr
from oraq.models.detectors.two_stage import TwoStageConfig, TwoStageDetr
from oraq.models.pretrained import Weights, read_checkpoint
from oraq.models.student import BACKGROUND
from oraq.structures import Images
from oraq_data.errors import OraqError
from oraq_data.vocabulary import Vocabulary

HEAD_WIDTH = 32  # of an attention head, in every released DETR
RESNETS = {6: "resnet50", 23: "resnet101"}  # by the number of blocks in their third stage


def is_plain_detr(config: dict[str, Any]) -> bool:
    """Whether this configuration of `transformers` is one that Oraq's own layers can run."""
    return (
        config.get("model_type") == "detr"
        and config.get("backbone") in RESNETS.values()
        and not config.get("dilation")
        and config.get("position_embedding_type") == "sine"
        and config.get("d_model") == HEAD_WIDTH * config.get("encoder_attention_heads", 0)
        and config.get("id2label", {}).get("90") == COCO[90]
    )


def _file(source: str) -> Path:
    if Path(source).is_file():
        return Path(source)
    return model_file(source, "model.safetensors", "student.detector")


def read_weights(source: str) -> Weights:
    weights, _ = read_checkpoint(_file(source))
    renamed = from_detr_family(weights)
    if not is_detr(weights) or len(renamed.get("class_head.bias", ())) != len(DETR_CLASSES):
        raise OraqError(
            f"{source} (student.detector) is not a DETR for COCO's classes. For another detector, "
            "name the folder that holds its config.json. For a model of Oraq's, use --init."
        )
    return renamed


def describe(source: str) -> DetectorInfo:
    weights = read_weights(source)

    def count(layers: str) -> int:
        return len({found[1] for name in weights if (found := re.match(rf"{layers}\.(\d+)", name))})

    queries, width = weights["queries"].shape
    architecture = {
        "backbone": RESNETS.get(count("backbone.model.layer3"), "tiny"),
        "width": width,
        "heads": width // HEAD_WIDTH,
        "feedforward": len(weights["decoder.layers.0.feedforward.expand.bias"]),
        "encoder_layers": count("encoder"),
        "slot_layers": count("decoder.layers"),
        "slots": queries,
    }
    return DetectorInfo(
        kind="detr",
        source=source,
        digest=files_digest(_file(source)),
        classes=list(COCO.values()),
        width=width,
        seen_coco=True,
        architecture=architecture,
    )


class FrozenDetr(TwoStageDetr):
    def __init__(self, info: DetectorInfo, weights: Weights) -> None:
        config = TwoStageConfig.checked(info.architecture | {"decoder_layers": 1}, info.source)
        super().__init__(config, Vocabulary(task="hoi", objects=info.classes))
        del self.decoder, self.queries  # those of a second stage
        self.load_detr(weights, info.source)

    @classmethod
    def class_names(cls, vocabulary: Vocabulary) -> dict[str, list[str]]:
        return {"detector_class_head": [*vocabulary.objects, BACKGROUND]}

    def forward(self, pixels: Tensor) -> RawDetections:  # type: ignore[override]
        detected = self.detect(self.encode(Images(pixels)))
        embeddings, boxes, logits = (last[0].float() for last in detected)
        return RawDetections(boxes, logits.softmax(dim=-1)[..., :-1], embeddings)
