"""QPIC's losses, with label smoothing on the verbs."""

from torch import Tensor

from oraq.config.schema import Probability
from oraq.losses.hoi import HoiCriterion, HoiLossConfig


class SmoothedConfig(HoiLossConfig):
    smoothing: Probability = 0.1


class SmoothedCriterion(HoiCriterion):
    Config = SmoothedConfig

    def positive_targets(self, labels: Tensor, *boxes: tuple[Tensor, Tensor]) -> Tensor:
        return (1 - self.config.smoothing) * super().positive_targets(labels, *boxes)
