"""Dropout, and attention with dropout, where torch's own are slow: on a CPU.

Drawing the masks would take a tenth of a step. So each is cut at a random offset from one long
table of draws, like the noise in Salimans et al. (2017), and takes neither time nor memory.
"""

import sys
from functools import cache, partial

import torch
from torch import Tensor, nn

from oraq.models.layers.transformer import DotProductAttention

OFFSETS = 2**22  # at which a mask may start
CACHED_WEIGHTS = 2**21  # attention weights that a CPU's caches hold


def use_dropout_table(model: nn.Module, chunked_attention: bool) -> None:
    weights_at_once = CACHED_WEIGHTS if chunked_attention else sys.maxsize
    for module in model.modules():
        if type(module) is nn.Dropout and module.p:
            module.forward = partial(_dropout, module)  # type: ignore[method-assign]
        elif type(module) is DotProductAttention and module.dropout:
            module.forward = partial(_attention, module, weights_at_once)  # type: ignore[method-assign]


def _dropout(module: nn.Dropout, x: Tensor) -> Tensor:
    if not module.training or torch.compiler.is_compiling():
        return nn.Dropout.forward(module, x)
    return (x * _mask(x, module.p)).div_(1 - module.p)


def _attention(
    module: DotProductAttention,
    weights_at_once: int,
    q: Tensor,
    k: Tensor,
    v: Tensor,
    bias: Tensor | None,
) -> Tensor:
    """A few heads at a time, so that their weights stay in the cache from one pass to the next."""
    if not module.training or torch.compiler.is_compiling():
        return DotProductAttention.forward(module, q, k, v, bias)
    heads_at_once = max(1, weights_at_once // (q.shape[2] * k.shape[2]))
    inputs = [q * q.shape[-1] ** -0.5, k, v]
    if bias is not None:
        inputs.append(bias.to(q.dtype).expand(*q.shape[:2], -1, -1))
    chunks = zip(*(x.flatten(0, 1).split(heads_at_once) for x in inputs), strict=True)
    attended = torch.cat([_attend(module.dropout, *chunk) for chunk in chunks])
    return attended.unflatten(0, q.shape[:2]) / (1 - module.dropout)


def _attend(rate: float, q: Tensor, k: Tensor, v: Tensor, bias: Tensor | None = None) -> Tensor:
    logits = q @ k.mT
    weights = (logits if bias is None else logits.add_(bias)).softmax(dim=-1)
    return weights * _mask(weights, rate) @ v


def _mask(x: Tensor, rate: float) -> Tensor:
    table = _table(rate, x.dtype, max(OFFSETS, 1 << x.numel().bit_length()))
    start = int(torch.randint(OFFSETS, ()))
    return table[start : start + x.numel()].view(x.shape)


@cache
def _table(rate: float, dtype: torch.dtype, longest: int) -> Tensor:
    draws = torch.rand(OFFSETS + longest, generator=torch.Generator().manual_seed(0))
    return (draws >= rate).to(dtype)
