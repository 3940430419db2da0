"""A student that reads what frozen models saw, and no pixel.

The frozen models are no part of it, so its checkpoints hold only what trains. oraq/frozen/ runs
them: once for a dataset, and live in prediction.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, ClassVar

import torch
from pydantic import NonNegativeInt, PositiveInt, model_validator
from torch import Tensor

from oraq.config.schema import Config as RunConfig
from oraq.config.schema import OptimizerConfig, StudentConfig
from oraq.models.pretrained import Weights
from oraq.models.student import Student
from oraq.structures import Features, Outputs, TrainingInputs
from oraq_data.vocabulary import Vocabulary

Embed = Callable[[Sequence[str]], Tensor]  # texts to their [texts, E] vectors of unit length
Descriptions = Mapping[str, Sequence[str]]  # by the name of a class


class FeatureStudentConfig(StudentConfig):
    weights: str | None = None
    # A DETR, or any object detector of `transformers`: on the hub, in a folder or in a file.
    detector: str = "facebook/detr-resnet-50"
    boxes: str | None = None  # a COCO results file, in the detector's place
    language: str | None = "timm/ViT-B-16-SigLIP2"  # the vision-language model; null for none
    # A run reads these three from the frozen models.
    detector_classes: PositiveInt = 80
    detector_width: NonNegativeInt = 256
    language_width: NonNegativeInt = 768

    @model_validator(mode="before")
    @classmethod
    def _weights_name_the_detector(cls, values: Any) -> Any:
        """Every other student takes its DETR from `weights`."""
        if isinstance(values, dict) and values.get("weights"):
            return values | {"detector": values["weights"], "weights": None}
        return values


class FeatureStudent(Student):
    """A run calls `load_model` if it has `--init`, then `start_from_text`, `start_from_counts`."""

    Config: ClassVar[type[StudentConfig]] = FeatureStudentConfig
    reads_pixels = False
    # [the detector's classes, objects] 1 where they match. A column of zeros is an object that the
    # detector lacks, and a row with several ones a class that the dataset divides.
    class_map: Tensor
    person_map: Tensor  # [the detector's classes] 1 for that of people, if it has one
    # The buffers that each dataset fills anew, and that `--init` therefore leaves alone.
    dataset_buffers: ClassVar[tuple[str, ...]] = ("class_map", "person_map")
    # The score from which a model that has seen no labels is worth believing.
    untrained_threshold: ClassVar[float | None] = None

    def __init__(self, config: FeatureStudentConfig, vocabulary: Vocabulary) -> None:
        super().__init__(config, vocabulary)
        shape = config.detector_classes, len(vocabulary.objects)
        self.register_buffer("class_map", torch.zeros(shape))
        self.register_buffer("person_map", torch.zeros(config.detector_classes))

    def forward(  # type: ignore[override]
        self, features: Features, inputs: TrainingInputs | None = None
    ) -> Outputs:
        raise NotImplementedError

    def start_from_text(self, embed: Embed, descriptions: Descriptions) -> None:
        """Keep the text vectors that it needs in buffers. Only called with language on."""

    def load_pretrained(self, optimizer: OptimizerConfig) -> bool:
        return False

    def load_model(self, weights: Weights, vocabulary: Vocabulary, source: str) -> None:
        fresh = {name: self.get_buffer(name) for name in self.dataset_buffers}
        super().load_model(weights | fresh, vocabulary, source)

    @property
    def memory_factor(self) -> float:
        return 1

    @classmethod
    def unread_settings(cls, config: RunConfig) -> dict[str, str]:
        reason = f"the {config.student.kind} student reads cached features, and no pixel"
        keys = ["augment", "stitch", "student.backbone", "optimizer.backbone_factor"]
        keys += ["runtime.check", "runtime.cudnn_fusion", "runtime.device_resize"]
        return super().unread_settings(config) | dict.fromkeys(keys, reason)
