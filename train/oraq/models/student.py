"""What every student is: a detector that also owns its settings, its start and how it is trained.

The engine knows students only through this class. docs/extending.md shows how to write one.
"""

from typing import Any, ClassVar, NamedTuple

from torch import nn

from oraq.box_ops import cxcywh_to_xyxy
from oraq.config.registry import STUDENTS
from oraq.config.schema import Config as RunConfig
from oraq.config.schema import DetectConfig, OptimizerConfig, StudentConfig
from oraq.models.backbones import build_backbone
from oraq.models.detectors.released import from_detr_family, is_detr
from oraq.models.pretrained import Weights, copy_rows_by_name, fetch_weights, load_exactly
from oraq.structures import (
    ActivePredictions,
    Candidates,
    CrossAttention,
    Images,
    LabelCounts,
    Outputs,
    Predictions,
    TrainingInputs,
    slice_queries,
)
from oraq_data.errors import OraqError
from oraq_data.vocabulary import Task, Vocabulary

NO_OBJECT, BACKGROUND = "(no object)", "(background)"
TASKS = {"hoi": "human-object interactions", "active": "active objects"}


class ParameterGroup(NamedTuple):
    parameters: list[nn.Parameter]
    lr_factor: float  # of the learning rate; 0 freezes them


class Phase(NamedTuple):
    """A span of training. Each begins with a fresh optimiser."""

    first_epoch: int
    trained: tuple[str, ...] | None = None  # the only attributes that go on training
    lr_factor: float | None = None  # a constant one, in place of the schedule's
    reweighted: bool = False  # whether the criterion weighs classes by how rare they are


class Adaptation(NamedTuple):
    value: Any
    reason: str


class Student(nn.Module):
    task: ClassVar[Task]
    Config: ClassVar[type[StudentConfig]] = StudentConfig
    default_loss: ClassVar[str]
    default_teacher: ClassVar[str]
    takes_oracle: ClassVar[bool] = True
    reads_pixels: ClassVar[bool] = True  # False for a `FeatureStudent`, which has no backbone
    # The attributes that come from a pretrained detector, which optimizer.detector_factor slows.
    detector_parts: ClassVar[tuple[str, ...]] = ()
    # The attributes that CDN's re-weighted phase trains. Without any, there is no such phase.
    reweighted_parts: ClassVar[tuple[str, ...]] = ()

    def __init__(self, config: StudentConfig, vocabulary: Vocabulary) -> None:
        super().__init__()
        self.config: Any = config  # an instance of this class's own `Config`
        self.vocabulary = vocabulary
        if self.reads_pixels:
            self.backbone = build_backbone(config.backbone)
            if config.weights is not None:
                self.backbone.freeze_early_layers()

    def forward(self, images: Images, inputs: TrainingInputs | None = None) -> Outputs:
        """The oracle's queries go through the decoder after the student's, unseen by them."""
        raise NotImplementedError

    def split_outputs(self, both: Predictions, attention: CrossAttention) -> Outputs:
        """The student's queries, and those of the oracle that follow them."""
        queries = self.config.queries
        teacher = slice_queries(both, queries) if both.embeddings.shape[2] > queries else None
        return Outputs(slice_queries(both, 0, queries), teacher, attention)

    def candidates(self, outputs: Outputs, config: DetectConfig) -> Candidates:
        """The last layer's scores and boxes, for the post-processor."""
        predictions = outputs.student
        object_boxes = cxcywh_to_xyxy(predictions.object_boxes[-1])
        if isinstance(predictions, ActivePredictions):
            return Candidates(predictions.activeness_logits[-1].sigmoid(), object_boxes)
        confidence, objects = predictions.object_logits[-1].softmax(dim=-1)[..., :-1].max(dim=-1)
        scores = predictions.verb_logits[-1].sigmoid() * confidence[..., None]
        return Candidates(
            scores, object_boxes, cxcywh_to_xyxy(predictions.human_boxes[-1]), objects
        )

    @property
    def memory_factor(self) -> float:
        """About how many times DOQ's memory a pixel takes in training."""
        return self.backbone.memory_factor

    # Its settings

    @classmethod
    def adaptations(cls, config: RunConfig, vocabulary: Vocabulary) -> dict[str, Adaptation]:
        """The settings that must have another value on this dataset."""
        return {}

    @classmethod
    def unread_settings(cls, config: RunConfig) -> dict[str, str]:
        """Settings that can have no effect on it under `config`, each with the reason."""
        kind = config.student.kind
        unread = {"detect.pool_pointers": f"the {kind} student has no pointers"}
        if not cls.detector_parts:
            unread["optimizer.detector_factor"] = f"the {kind} student has no pretrained detector"
        if not cls.reweighted_parts:
            unread["optimizer.reweighted"] = f"the {kind} student has no re-weighted phase"
        return unread

    # Its start

    def load_pretrained(self, optimizer: OptimizerConfig) -> bool:
        """Load `student.weights`, and return whether they were trained on COCO."""
        source = self.config.weights
        weights = {} if source in (None, "imagenet") else fetch_weights(source)
        if is_detr(weights):
            self.load_detr(from_detr_family(weights), source)
            # A DETR in a file counts too: nothing in it says which of COCO's images it was spared.
            return True
        if self.detector_parts and not optimizer.detector_factor:
            raise OraqError("optimizer.detector_factor=0 would freeze random weights.")
        if source is None:
            self.backbone.start_from_scratch()
        elif source == "imagenet":
            self.backbone.load_default_weights()
        elif any(name.startswith("backbone.") for name in weights):
            raise OraqError(f"{source} is neither a DETR nor a backbone. For a model, use --init.")
        else:
            self.backbone.load_weights(weights, source)
        return False

    def load_detr(self, detr: Weights, source: str) -> None:
        raise OraqError(
            f"The {self.config.kind} student cannot start from a DETR, which {source} is: "
            "--set student.weights=imagenet."
        )

    def load_model(self, weights: Weights, vocabulary: Vocabulary, source: str) -> None:
        """Fine-tune a model that knew `vocabulary`. Classes of the same name keep their rows."""
        fresh, merged = self.state_dict(), dict(weights)
        ours, theirs = self.class_names(self.vocabulary), self.class_names(vocabulary)
        for name in merged.keys() & fresh.keys():
            layer = name.removesuffix(".weight").removesuffix(".bias").rpartition(".")[2]
            if layer in ours:
                merged[name] = copy_rows_by_name(
                    fresh[name], ours[layer], merged[name], theirs[layer]
                )
        load_exactly(self, merged, source)

    @classmethod
    def class_names(cls, vocabulary: Vocabulary) -> dict[str, list[str]]:
        """The layers that have a row for each class, by their last name, and those rows' names."""
        return {}

    def start_from_counts(self, counts: LabelCounts) -> None:
        """After its weights are loaded: set what starts from the training labels' statistics."""

    # Its training

    def parameter_groups(self, optimizer: OptimizerConfig) -> list[ParameterGroup]:
        backbone = self.parameters_of("backbone")
        detector = self.parameters_of(*self.detector_parts)
        pretrained = {*backbone, *detector}
        return [
            ParameterGroup(backbone, optimizer.backbone_factor),
            ParameterGroup(detector, optimizer.detector_factor),
            ParameterGroup([p for p in self.parameters() if p not in pretrained], 1),
        ]

    def phases(self, optimizer: OptimizerConfig, epochs: int) -> list[Phase]:
        reweighted = round(optimizer.reweighted * epochs)
        if not (reweighted and self.reweighted_parts):
            return [Phase(0)]
        return [Phase(0), Phase(epochs - reweighted, self.reweighted_parts, 0.1, reweighted=True)]

    def parameters_of(self, *attributes: str) -> list[nn.Parameter]:
        return [
            parameter
            for name, parameter in self.named_parameters()
            if name.partition(".")[0] in attributes
        ]


def build_student(config: StudentConfig, vocabulary: Vocabulary) -> Student:
    """A student with its initial, random weights."""
    student = STUDENTS.load(config.kind)
    if student.task != vocabulary.task:
        recipes = "doq or kad-detr" if vocabulary.task == "hoi" else "kad or kad-detr"
        raise OraqError(
            f"This dataset has {TASKS[vocabulary.task]}, but the recipe's student, {config.kind}, "
            f"finds {TASKS[student.task]}. Try --recipe {recipes}."
        )
    return student(config, vocabulary)
