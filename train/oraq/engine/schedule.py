"""Each step's phase and learning rate."""

import math
from dataclasses import dataclass

from oraq.config.schema import OptimizerConfig
from oraq.models.student import Phase

DROP = 0.1


@dataclass(frozen=True)
class Schedule:
    config: OptimizerConfig
    epochs: int
    steps_per_epoch: int
    phases: list[Phase]

    def phase(self, step: int) -> int:
        """Its position among the phases."""
        epoch = step // self.steps_per_epoch
        return sum(phase.first_epoch <= epoch for phase in self.phases) - 1

    def lr(self, step: int) -> float:
        return self.config.lr * self._factor(step)

    def _factor(self, step: int) -> float:
        if (constant := self.phases[self.phase(step)].lr_factor) is not None:
            return constant
        steps = self.epochs * self.steps_per_epoch
        warmup = min(1, (step + 1) / max(1, self.config.warmup * steps))
        if self.config.drop_at is None:
            return warmup * (1 + math.cos(math.pi * step / steps)) / 2
        drop_epoch = max(1, round(self.config.drop_at * self.epochs))
        return warmup * (DROP if step // self.steps_per_epoch >= drop_epoch else 1)

    def agrees_with(self, other: "Schedule", steps: int) -> bool:
        """Whether both take their first `steps` at the same rates and in the same phases."""
        return all(
            self.lr(step) == other.lr(step) and self.phase(step) == other.phase(step)
            for step in range(steps)
        )
