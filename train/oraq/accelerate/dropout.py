"""Dropout, and attention with dropout, where torch's own are slow: on a CPU.

Drawing the masks would take a tenth of a step. So each is cut at a random offset from one long
table of draws, like the noise in Salimans et al. (2017), and takes neither time nor memory.
"""

from functools import cache, partial

import torch
from torch import Tensor, nn

from oraq.models.layers.transformer import DotProductAttention

OFFSETS = 2**22  # at which a mask may start


def use_dropout_table(model: nn.Module) -> None:
    for module in model.modules():
        if type(module) is nn.Dropout and module.p:
            module.forward = partial(_dropout, module)  # type: ignore[method-assign]
        elif type(module) is DotProductAttention and module.dropout:
            module.forward = partial(_attention, module)  # type: ignore[method-assign]


def _dropout(module: nn.Dropout, x: Tensor) -> Tensor:
    if not module.training or torch.compiler.is_compiling():
        return nn.Dropout.forward(module, x)
    return (x * _mask(x, module.p)).div_(1 - module.p)


def _attention(
    module: DotProductAttention, q: Tensor, k: Tensor, v: Tensor, bias: Tensor | None
) -> Tensor:
    if not module.training or torch.compiler.is_compiling():
        return DotProductAttention.forward(module, q, k, v, bias)
    logits = (q * q.shape[-1] ** -0.5) @ k.mT  # [B, heads, queries, keys]
    weights = (logits if bias is None else logits.add_(bias.to(q.dtype))).softmax(dim=-1)
    return (weights * _mask(weights, module.dropout)) @ v / (1 - module.dropout)


def _mask(x: Tensor, rate: float) -> Tensor:
    table = _table(rate, x.dtype, max(OFFSETS, 1 << x.numel().bit_length()))
    start = int(torch.randint(OFFSETS, ()))
    return table[start : start + x.numel()].view(x.shape)


@cache
def _table(rate: float, dtype: torch.dtype, longest: int) -> Tensor:
    draws = torch.rand(OFFSETS + longest, generator=torch.Generator().manual_seed(0))
    return (draws >= rate).to(dtype)
