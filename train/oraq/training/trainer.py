"""One optimiser step: accumulate, add up over the ranks, clip, update. It never waits for a GPU."""

import copy
import math
from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn

from oraq.config import Config, OptimizerConfig
from oraq.losses.pairs import PairCriterion
from oraq.losses.reweighting import Reweighting
from oraq.models.student import Student
from oraq.stream.batches import Step
from oraq.stream.dataset import Dataset
from oraq.training.gradients import Gradients
from oraq.training.graphs import GraphedGradients
from oraq.training.learner import Learner
from oraq.training.ranks import Ranks
from oraq.weights.model_file import Weights, load_exactly
from oraq_data.errors import OraqError

AVERAGE_WARMUP = 2000  # steps over which averaged weights slow down
SIGNALS = 2


class Report(NamedTuple):
    """A step's numbers. From a GPU they are still on their way when this is made."""

    step: int
    lr: float
    term_names: list[str]
    tallies: Tensor
    arrived: torch.cuda.Event | None

    def read(self) -> tuple[dict[str, float], float, list[bool]]:
        """The loss terms, the gradient's norm, and each signal that any rank gave."""
        if self.arrived and not self.arrived.query():
            self.arrived.synchronize()
        *values, norm = self.tallies.tolist()
        return (
            dict(zip(self.term_names, values, strict=False)),
            norm,
            [v > 0 for v in values[-SIGNALS:]],
        )


def lr_factor(config: OptimizerConfig, step: int, epochs: int, steps_per_epoch: int) -> float:
    if step >= reweighting_starts(config, epochs, steps_per_epoch):
        return 0.1
    warming = min(1, (step + 1) / max(1, config.warmup * epochs * steps_per_epoch))
    if config.drop_at is None:
        return warming * (1 + math.cos(math.pi * step / (epochs * steps_per_epoch))) / 2
    dropped = step // steps_per_epoch >= max(1, round(config.drop_at * epochs))
    return warming * (0.1 if dropped else 1)


def reweighting_starts(config: OptimizerConfig, epochs: int, steps_per_epoch: int) -> int:
    return (epochs - round(config.reweighted * epochs)) * steps_per_epoch


def same_schedule(
    config: OptimizerConfig, steps: int, epochs: tuple[int, int], per_epoch: int
) -> bool:
    """Whether runs of two lengths take their first `steps` at the same rates, in the same phase."""
    if len({min(steps, reweighting_starts(config, count, per_epoch)) for count in epochs}) > 1:
        return False
    return all(
        lr_factor(config, step, epochs[0], per_epoch)
        == lr_factor(config, step, epochs[1], per_epoch)
        for step in range(steps)
    )


class Trainer(nn.Module):
    def __init__(
        self, learner: Learner, dataset: Dataset, steps_per_epoch: int, ranks: Ranks
    ) -> None:
        super().__init__()
        self.learner, self.ranks = learner, ranks
        self.config: Config = learner.config
        self.schedule = self.config.epochs, steps_per_epoch
        student, vocabulary = self.config.student, dataset.manifest.vocabulary
        self.average = copy.deepcopy(learner.student) if self.config.optimizer.average else None
        self.reweighting = None
        if self.config.optimizer.reweighted:
            if not learner.student.last_phase_parts:
                raise OraqError(
                    f"The {student.kind} student has no phase for optimizer.reweighted."
                )
            self.reweighting = Reweighting(
                dataset.training_counts(),
                vocabulary.object_classes,
                student.queries,
                student.decoder_layers,
            )
        self.to(ranks.device)
        self.graphed = self.config.runtime.cuda_graphs
        self._begin_phase(is_last=False)

    @property
    def student(self) -> Student:
        """The one to score and save."""
        return self.average or self.learner.student

    def _begin_phase(self, is_last: bool) -> None:
        """CDN's last phase trains only the decoders and heads, with a fresh optimiser."""
        config, self.in_last_phase = self.config.optimizer, is_last
        if is_last:
            for name, parameter in self.learner.student.named_parameters():
                if name.partition(".")[0] not in self.learner.student.last_phase_parts:
                    parameter.requires_grad_(False)
        groups: dict[float, list[Tensor]] = {}
        for name, parameter in self.learner.named_parameters():
            part = name.removeprefix("student.").partition(".")[0]
            factor = config.detector_factor if part in self.learner.student.detector_parts else 1
            factor = config.backbone_factor if part == "backbone" else factor
            parameter.grad = None
            if parameter.requires_grad_(parameter.requires_grad and factor > 0).requires_grad:
                groups.setdefault(factor, []).append(parameter)
        self.gradients = (GraphedGradients if self.graphed else Gradients)(self.learner)
        self.optimizer = torch.optim.AdamW(
            [{"params": group, "factor": factor} for factor, group in groups.items()],
            weight_decay=config.weight_decay,
            fused=True,
        )

    def accumulate(self, number: int, step: Step) -> None:
        """Leave this rank's share of the step's gradient in the parameters."""
        into_phase = number - reweighting_starts(self.config.optimizer, *self.schedule)
        if self.reweighting and into_phase >= 0:
            if not self.in_last_phase:
                self._begin_phase(is_last=True)
            assert isinstance(self.learner.criterion, PairCriterion)
            self.reweighting.update(self.learner.criterion, step.totals, into_phase)
        self.gradients.buffer.zero_()
        for part, batch in enumerate(step.parts):
            # Dropout follows from the step's number, so a checkpoint needs no random state.
            seed = hash((self.config.seed, number, self.ranks.rank, part)) % 2**63
            (
                torch.cuda if self.ranks.device.type == "cuda" else torch.default_generator
            ).manual_seed(seed)
            self.gradients.add(batch, step.totals)

    def step(self, number: int, step: Step, signals: Sequence[bool] = (False, False)) -> Report:
        self.accumulate(number, step)
        config, gradients = self.config.optimizer, self.gradients
        for position, signal in enumerate(signals, start=-1 - SIGNALS):
            if signal:
                gradients.tallies[position].fill_(1)
        self.ranks.add_up(gradients.buffer)
        norm = gradients.tallies[-1].copy_(_norm(gradients.flat))

        # The fused optimiser divides by the first, and skips the update if the second is set.
        self.optimizer.grad_scale = ((norm + 1e-6) / config.clip).clamp(min=1)  # type: ignore[attr-defined]
        self.optimizer.found_inf = 1 - gradients.tallies.isfinite().all().float()  # type: ignore[attr-defined]
        lr = config.lr * lr_factor(config, number, *self.schedule)
        for group in self.optimizer.param_groups:
            group["lr"] = lr * group["factor"]
        self.optimizer.step()
        if self.average:
            decay = config.average * (1 - math.exp(-(number + 1) / AVERAGE_WARMUP))
            _update_average(self.average, self.learner.student, decay)

        tallies = gradients.tallies.to("cpu", non_blocking=True, copy=True)
        arrived = torch.cuda.current_stream().record_event() if norm.is_cuda else None
        return Report(number, lr, gradients.term_names, tallies, arrived)

    def state(self) -> Weights:
        moments = {
            f"optimizer.{name}.{key}": value
            for name, parameter in self.gradients.parameters.items()
            for key, value in self.optimizer.state[parameter].items()
        }
        return self.state_dict() | moments

    def restore(self, state: Weights, in_last_phase: bool, step: int, source: str) -> None:
        load_exactly(
            self, {k: v for k, v in state.items() if not k.startswith("optimizer.")}, source
        )
        if in_last_phase:
            if step <= reweighting_starts(self.config.optimizer, *self.schedule):
                return  # more epochs were asked for, and the first phase goes on afresh
            self._begin_phase(is_last=True)
        for name, parameter in self.gradients.parameters.items():
            if (count := state.get(f"optimizer.{name}.step")) is not None:
                # The fused optimiser needs each moment laid out as its parameter is.
                self.optimizer.state[parameter] = {"step": count.to(parameter.device)} | {
                    key: torch.empty_like(parameter).copy_(state[f"optimizer.{name}.{key}"])
                    for key in ("exp_avg", "exp_avg_sq")
                }


@torch.no_grad()
def _update_average(average: nn.Module, student: nn.Module, decay: float) -> None:
    """Buffers too, or a BatchNorm's running statistics would stay as they began."""
    averaged, current = [], []
    for ours, theirs in zip(
        average.state_dict().values(), student.state_dict().values(), strict=True
    ):
        if ours.is_floating_point():
            averaged.append(ours)
            current.append(theirs)
        else:
            ours.copy_(theirs)
    torch._foreach_lerp_(averaged, current, 1 - decay)


def _norm(flat: Tensor) -> Tensor:
    # In rows: one running sum over millions of float32 values would lose the small ones.
    return torch.linalg.vector_norm(flat.view(-1, 16), dim=1).square().sum().sqrt()
