"""Linear layers and heads."""

import math
from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional as F

PRIOR_BIAS = -math.log(99)  # a sigmoid starts at 0.01
IMPOSSIBLE = -30.0  # the logit of padding, and of a verb that its object cannot take


class Float32Linear(nn.Linear):
    """Stays in float32 under autocast: bf16 would place a box only to within four pixels."""

    def forward(self, input: Tensor) -> Tensor:
        if not torch.is_autocast_enabled(input.device.type):
            return super().forward(input)
        with torch.autocast(input.device.type, enabled=False):
            return super().forward(input.float())


class MLP(nn.Module):
    def __init__(self, *widths: int) -> None:
        super().__init__()
        hidden = [nn.Linear(inputs, outputs) for inputs, outputs in pairwise(widths[:-1])]
        self.layers = nn.ModuleList([*hidden, Float32Linear(widths[-2], widths[-1])])

    def forward(self, x: Tensor) -> Tensor:
        *hidden, last = self.layers
        for layer in hidden:
            x = F.relu(layer(x))
        return last(x)


def box_head(width: int) -> MLP:
    return MLP(width, width, width, 4)


def zero_init(module: nn.Module) -> None:
    for parameter in module.parameters():
        nn.init.zeros_(parameter)
