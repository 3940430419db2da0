"""An exponential moving average (EMA) of the student's weights, which is what gets saved."""

import copy
import math

import torch
from torch import nn

WARMUP = 2000  # steps over which the decay rises to its setting


class Ema:
    def __init__(self, student: nn.Module, decay: float) -> None:
        self.decay, self.student = decay, copy.deepcopy(student)
        # Buffers too, or a BatchNorm's running statistics would stay as they began.
        self._averaged = list(self.student.state_dict().values())
        self._current = list(student.state_dict().values())

    def update(self, step: int) -> None:
        decay = self.decay * (1 - math.exp(-(step + 1) / WARMUP))
        averaged, current = [], []
        for ours, theirs in zip(self._averaged, self._current, strict=True):
            if ours.is_floating_point():
                averaged.append(ours)
                current.append(theirs)
            else:
                ours.copy_(theirs)
        torch._foreach_lerp_(averaged, current, 1 - decay)
