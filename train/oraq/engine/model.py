"""Student, teacher and criterion together: a micro-batch's step, in two halves around matching."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn

from oraq.config.registry import LOSSES, TEACHERS
from oraq.config.schema import Config
from oraq.distillation.losses import distillation_losses
from oraq.distillation.teachers import Prior
from oraq.hardware import autocast, uses_bf16
from oraq.losses.criterion import Losses, prefixed
from oraq.losses.matcher import Matching
from oraq.models.student import ParameterGroup, build_student
from oraq.structures import Batch, LabelCounts, Outputs, Totals, TrainingInputs, map_tensors
from oraq_data.errors import OraqError
from oraq_data.vocabulary import Vocabulary


class ForwardResult(NamedTuple):
    outputs: Outputs
    inputs: TrainingInputs
    costs: list[Tensor]


class TrainingModel(nn.Module):
    def __init__(
        self,
        config: Config,
        vocabulary: Vocabulary,
        priors: Mapping[str, Prior],
        counts: LabelCounts,
    ) -> None:
        super().__init__()
        self.config = config
        self.student = build_student(config.student, vocabulary)
        criterion, teacher = LOSSES.load(config.loss.kind), TEACHERS.load(config.teacher.kind)
        for name, part in (("loss", criterion), ("teacher", teacher)):
            if part.task != vocabulary.task:
                raise OraqError(f"{name}.kind is for the {part.task} task, not {vocabulary.task}.")
        self.criterion = criterion(config, vocabulary, counts)
        self.teacher = None
        if config.teacher.enabled:
            if not self.student.takes_oracle:
                raise OraqError("This student can have no teacher: --set teacher.enabled=false.")
            self.teacher = teacher(config, vocabulary, priors)

    @property
    def bf16(self) -> bool:
        return uses_bf16(self.config.precision, next(self.parameters()).device)

    def forward(self, batch: Batch, totals: Totals) -> ForwardResult:
        with autocast(batch.targets.valid.device, self.bf16):
            oracle = self.teacher(batch.targets) if self.teacher else None
            inputs = TrainingInputs(batch.targets, totals, oracle)
            outputs = self.student(batch.images, inputs)
        with torch.no_grad():
            return ForwardResult(outputs, inputs, self.criterion.costs(outputs, inputs))

    def match(self, costs: Sequence[Tensor]) -> Matching:
        device = costs[0].device
        matching = self.match_on_host([cost.to("cpu", non_blocking=True) for cost in costs])
        return map_tensors(lambda tensor: tensor.to(device, non_blocking=True), matching)

    def match_on_host(self, costs: Sequence[Tensor]) -> Matching:
        """Waits for the costs to arrive, which is a step's only wait for a GPU."""
        if not next(self.parameters()).is_cuda:
            return self.criterion.match(costs)
        torch.cuda.current_stream().synchronize()
        return map_tensors(Tensor.pin_memory, self.criterion.match(costs))

    def losses(self, result: ForwardResult, matching: Matching) -> Losses:
        """This micro-batch's part of the global batch's losses."""
        outputs, inputs, _ = result
        losses: Losses = self.criterion(outputs, inputs, matching)
        if self.teacher:
            config, indices = self.config.distill, matching.indices
            distilled = distillation_losses(config, outputs, indices, inputs.totals)
            losses |= prefixed("distill.", distilled)
        return losses

    def parameter_groups(self) -> list[ParameterGroup]:
        others = [
            *self.criterion.parameters(),
            *(self.teacher.parameters() if self.teacher else []),
        ]
        return [*self.student.parameter_groups(self.config.optimizer), ParameterGroup(others, 1)]
