"""The teacher is the student's own decoder and heads, asked oracle queries. These build them."""

from collections.abc import Mapping
from typing import Any, ClassVar, Literal, NamedTuple

import torch
from pydantic import NonNegativeInt
from torch import Tensor, nn

from oraq.box_ops import cxcywh_to_xyxy
from oraq.config.schema import Config as RunConfig
from oraq.config.schema import TeacherConfig
from oraq.distillation.aggregator import Aggregator, Fusion
from oraq.models.layers.basic import MLP, Float32Linear
from oraq.models.layers.transformer import TransformerConfig
from oraq.structures import OracleQueries, Targets
from oraq_data.errors import OraqError
from oraq_data.vocabulary import Task, Vocabulary


class Prior(NamedTuple):
    vectors: Tensor  # [rows, channels] or [rows, n, channels]
    per_image: bool  # whether a row is an image of the dataset, rather than an object class

    def rows(self, targets: Targets) -> Tensor:
        """[B, N]: each label's row."""
        return targets.image_ids if self.per_image else targets.objects


class Teacher(nn.Module):
    """A subclass names the priors that it reads, and builds a query from each label."""

    task: ClassVar[Task]
    Config: ClassVar[type[TeacherConfig]] = TeacherConfig

    def __init__(
        self, config: RunConfig, vocabulary: Vocabulary, priors: Mapping[str, Prior]
    ) -> None:
        super().__init__()
        self.config: Any = config.teacher  # an instance of this class's own `Config`
        self.width = config.student.width

    @classmethod
    def priors_read(cls, config: Any) -> dict[str, str]:
        """Each prior that it reads, and the `--set` option that would do without it."""
        return {}

    @classmethod
    def vectors_read(cls, config: Any) -> dict[str, str]:
        """The settings that count how many of a prior's vectors it reads, each with that prior."""
        return {}

    @classmethod
    def unread_settings(cls, config: RunConfig) -> dict[str, str]:
        """Settings that can have no effect under `config`, each with the reason."""
        return {}

    def forward(self, targets: Targets) -> OracleQueries:
        raise NotImplementedError


class KnowledgeConfig(TeacherConfig):
    descriptions: NonNegativeInt = 0  # how many of each class's to read
    images: NonNegativeInt = 0
    priors: list[str] = []  # those of plug-ins, by name
    fusion: Fusion = "attentive"


class KnowledgeTeacher(Teacher):
    """Reads descriptions, images and plug-ins' priors, each through an aggregator."""

    Config: ClassVar[type[TeacherConfig]] = KnowledgeConfig

    def __init__(
        self, config: RunConfig, vocabulary: Vocabulary, priors: Mapping[str, Prior]
    ) -> None:
        super().__init__(config, vocabulary, priors)
        read = self.vectors_read(self.config)
        counts = {prior: getattr(self.config, setting) for setting, prior in read.items()}
        layer = TransformerConfig.like(config.student)
        self.aggregators = nn.ModuleList()
        self._priors = [priors[name] for name in (*counts, *self.config.priors)]
        for name in (*counts, *self.config.priors):
            vectors = priors[name].vectors
            if vectors.ndim == 2:
                self.aggregators.append(Aggregator(vectors[:, None], "mean", layer))
            else:
                vectors = vectors[:, : counts.get(name)]
                self.aggregators.append(Aggregator(vectors, self.config.fusion, layer))

    @classmethod
    def vectors_read(cls, config: KnowledgeConfig) -> dict[str, str]:
        settings = {"descriptions": "descriptions", "images": "prior_images"}
        return {setting: prior for setting, prior in settings.items() if getattr(config, setting)}

    @classmethod
    def priors_read(cls, config: Any) -> dict[str, str]:
        counted = {prior: f"teacher.{key}=0" for key, prior in cls.vectors_read(config).items()}
        return counted | dict.fromkeys(config.priors, "teacher.priors=[]")

    @classmethod
    def unread_settings(cls, config: RunConfig) -> dict[str, str]:
        if KnowledgeTeacher.priors_read(config.teacher):
            return {}
        return {"teacher.fusion": "the teacher reads no descriptions or images"}

    def knowledge(self, targets: Targets) -> list[Tensor]:
        """[B, N, D] for each prior."""
        return [
            aggregator(prior.rows(targets))
            for aggregator, prior in zip(self.aggregators, self._priors, strict=True)
        ]


class DoqTeacherConfig(KnowledgeConfig):
    boxes: Literal["relative", "absolute", "none"] = "relative"
    words: Literal["object", "verbs", "zero"] = "object"


class DoqTeacher(KnowledgeTeacher):
    """The two boxes make a query's position, and what is known of the object its content."""

    task = "hoi"
    Config = DoqTeacherConfig
    words: Tensor  # [C, channels]

    def __init__(
        self, config: RunConfig, vocabulary: Vocabulary, priors: Mapping[str, Prior]
    ) -> None:
        super().__init__(config, vocabulary, priors)
        width = self.width
        channels = width * len(self.aggregators)
        if self.config.words == "object":
            self.register_buffer("words", priors["words"].vectors, persistent=False)
            channels += self.words.shape[1]
        elif self.config.words == "verbs":
            channels += len(vocabulary.verbs)
        self.position = MLP(12 if self.config.boxes == "relative" else 8, width, width)
        self.content = MLP(channels, width, width) if channels else None

    @classmethod
    def priors_read(cls, config: DoqTeacherConfig) -> dict[str, str]:
        words = {"words": "teacher.words=zero"} if config.words == "object" else {}
        return words | super().priors_read(config)

    def forward(self, targets: Targets) -> OracleQueries:
        human, object_ = targets.human_boxes, targets.object_boxes
        spatial = [human, object_]
        if self.config.boxes == "relative":
            offset = human[..., :2] - object_[..., :2]
            spatial += [offset, _area(human), _area(object_)]
        features = torch.cat(spatial, dim=-1)  # [B, N, 8 or 12]
        if self.config.boxes == "none":
            features = torch.zeros_like(features)
        position = self.position(features).tanh()

        semantic = self.knowledge(targets)
        if self.config.words == "object":
            semantic.append(self.words[targets.objects])
        elif self.config.words == "verbs":
            semantic.append(targets.verbs)
        if self.content is None:
            return OracleQueries(position, torch.zeros_like(position), targets.valid)
        return OracleQueries(position, self.content(torch.cat(semantic, dim=-1)), targets.valid)


class KadTeacherConfig(KnowledgeConfig):
    # One box has nothing to be relative to, so those two values mean the same.
    boxes: Literal["relative", "absolute", "none"] = "relative"


class KadTeacher(KnowledgeTeacher):
    """The descriptions, the images and the box are fused into one query."""

    task = "active"
    Config = KadTeacherConfig

    def __init__(
        self, config: RunConfig, vocabulary: Vocabulary, priors: Mapping[str, Prior]
    ) -> None:
        super().__init__(config, vocabulary, priors)
        self.box = None if self.config.boxes == "none" else Float32Linear(4, self.width)
        parts = len(self.aggregators) + (1 if self.box else 0)
        if not parts:
            raise OraqError("This teacher is told nothing. For none, --set teacher.enabled=false.")
        self.fuse = MLP(parts * self.width, self.width, self.width)

    def forward(self, targets: Targets) -> OracleQueries:
        parts = self.knowledge(targets)
        if self.box:
            parts.append(self.box(cxcywh_to_xyxy(targets.object_boxes)))
        query = self.fuse(torch.cat(parts, dim=-1))  # [B, N, D]
        boxes = targets.object_boxes if self.box else None
        return OracleQueries(query, query, targets.valid, boxes)


def _area(boxes: Tensor) -> Tensor:
    return boxes[..., 2:3] * boxes[..., 3:]
