"""Student, teacher and losses together: a micro-batch's step, in the two halves around matching."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn

from oraq.config import Config
from oraq.hardware import autocast
from oraq.losses.criterion import Terms, named
from oraq.losses.distill import distill
from oraq.models import build_student
from oraq.models.convolution import ConvNorm
from oraq.models.teacher import build_teacher
from oraq.tensors import Batch, Lesson, Outputs, Totals
from oraq_data.errors import OraqError
from oraq_data.priors import Priors
from oraq_data.vocabulary import Vocabulary


class Attempt(NamedTuple):
    outputs: Outputs
    lesson: Lesson
    costs: list[Tensor]


class Learner(nn.Module):
    def __init__(self, config: Config, vocabulary: Vocabulary, priors: Priors, bf16: bool) -> None:
        super().__init__()
        self.config, self.bf16 = config, bf16
        self.student = build_student(config.student, vocabulary)
        self.criterion = self.student.criterion(config, vocabulary)
        self.teacher = None
        if config.teacher.enabled:
            if not self.student.takes_oracle:
                raise OraqError("This student can have no teacher: --set teacher.enabled=false.")
            self.teacher = build_teacher(config.teacher, config.student, priors, vocabulary)
        for module in self.modules():
            if isinstance(module, ConvNorm):
                module.fast, module.cudnn_fusion = config.fast_path, config.runtime.cudnn_fusion
                if config.fast_path:
                    module.to(memory_format=torch.channels_last)

    def attempt(self, batch: Batch, totals: Totals) -> Attempt:
        with autocast(batch.images.pixels.device, self.bf16):
            lesson = Lesson(
                batch.targets, totals, self.teacher(batch.targets) if self.teacher else None
            )
            outputs = self.student(batch.images, lesson)
        with torch.no_grad():
            return Attempt(outputs, lesson, self.criterion.costs(outputs, lesson))

    def losses(self, attempt: Attempt, assigned: Sequence[Tensor]) -> Terms:
        """This micro-batch's share of the global batch's loss."""
        outputs, lesson, _ = attempt
        terms = self.criterion.losses(outputs, lesson, assigned)
        if self.teacher:
            terms |= named(
                "distill", distill(self.config.distill, outputs, assigned[0], lesson.totals)
            )
        return terms
