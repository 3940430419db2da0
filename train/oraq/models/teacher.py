"""The teacher is the student's own decoder and heads, asked oracle queries. This makes them."""

import torch
from torch import Tensor, nn

from oraq.boxes import corners
from oraq.config import StudentConfig, TeacherConfig
from oraq.models.aggregator import Aggregator
from oraq.models.layers import Mlp, PreciseLinear
from oraq.tensors import Oracle, Targets
from oraq_data.errors import OraqError
from oraq_data.priors import Priors
from oraq_data.vocabulary import Vocabulary


def priors_read(config: TeacherConfig, vocabulary: Vocabulary) -> list[str]:
    wanted = {
        "words": vocabulary.task == "hoi" and config.words == "object",
        "descriptions": config.descriptions,
        "prior_images": config.images,
    }
    return [name for name, is_wanted in wanted.items() if config.enabled and is_wanted]


class Teacher(nn.Module):
    def __init__(self, config: TeacherConfig, student: StudentConfig, priors: Priors) -> None:
        super().__init__()
        self.config, self.width = config, student.width
        kinds = (priors.descriptions, config.descriptions), (priors.prior_images, config.images)
        self.aggregators = nn.ModuleList(
            Aggregator(torch.from_numpy(vectors[:, :count]), config.fusion, student)
            for vectors, count in kinds
            if count and vectors is not None
        )

    def knowledge(self, targets: Targets) -> list[Tensor]:
        return [aggregator(targets.objects) for aggregator in self.aggregators]


class PairTeacher(Teacher):
    """DOQ: the two boxes make the position, and what is known of the object the content."""

    words: Tensor

    def __init__(
        self, config: TeacherConfig, student: StudentConfig, priors: Priors, vocabulary: Vocabulary
    ) -> None:
        super().__init__(config, student, priors)
        width, told = self.width, self.width * len(self.aggregators)
        if config.words == "object":
            self.register_buffer("words", torch.tensor(priors.words), persistent=False)
            told += self.words.shape[1]
        elif config.words == "verbs":
            told += len(vocabulary.verbs)
        self.position = Mlp(12 if config.boxes == "relative" else 8, width, width)
        self.content = Mlp(told, width, width) if told else None

    def forward(self, targets: Targets) -> Oracle:
        human, thing = targets.human_boxes, targets.object_boxes
        where = [human, thing]
        if self.config.boxes == "relative":
            where += [human[..., :2] - thing[..., :2], *(b[..., 2:3] * b[..., 3:] for b in where)]
        position = self.position(torch.cat(where, dim=-1) * (self.config.boxes != "none")).tanh()

        what = self.knowledge(targets)
        if self.config.words != "zero":
            what.append(
                targets.verbs if self.config.words == "verbs" else self.words[targets.objects]
            )
        content = (
            self.content(torch.cat(what, dim=-1)) if self.content else torch.zeros_like(position)
        )
        return Oracle(position, content, targets.valid)


class ObjectTeacher(Teacher):
    """KAD: the descriptions, the images and the box are fused into one query."""

    def __init__(self, config: TeacherConfig, student: StudentConfig, priors: Priors) -> None:
        super().__init__(config, student, priors)
        self.box = None if config.boxes == "none" else PreciseLinear(4, self.width)
        parts = len(self.aggregators) + (self.box is not None)
        if not parts:
            raise OraqError("This teacher is told nothing. For none, --set teacher.enabled=false.")
        self.fuse = Mlp(parts * self.width, self.width, self.width)

    def forward(self, targets: Targets) -> Oracle:
        parts = self.knowledge(targets)
        if self.box:
            parts.append(self.box(corners(targets.object_boxes)))
        query = self.fuse(torch.cat(parts, dim=-1))
        return Oracle(query, query, targets.valid, targets.object_boxes if self.box else None)


def build_teacher(
    config: TeacherConfig, student: StudentConfig, priors: Priors, vocabulary: Vocabulary
) -> Teacher:
    if vocabulary.task == "hoi":
        return PairTeacher(config, student, priors, vocabulary)
    return ObjectTeacher(config, student, priors)
