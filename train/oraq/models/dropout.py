"""Dropout, and attention with dropout, where torch's own are slow: on a CPU.

Drawing the masks would take a tenth of a step. So each is cut at a random place from one long
table of draws, like the noise in Salimans et al. (2017), and takes neither time nor memory.
"""

from functools import cache

import torch
from torch import Tensor
from torch.nn import functional as F

PLACES = 2**22  # at which a mask may start
CACHED_WEIGHTS = 2**21  # attention weights that a CPU's caches hold


def dropout(x: Tensor, rate: float, training: bool) -> Tensor:
    if not (training and rate):
        return x
    if not _is_slow(x):
        return F.dropout(x, rate)
    return (x * _kept(x, rate)).div_(1 - rate)


def attend(q: Tensor, k: Tensor, v: Tensor, bias: Tensor | None, rate: float) -> Tensor:
    """Scaled dot-product attention over [B, heads, length, channels]."""
    if not (rate and _is_slow(q)):
        return F.scaled_dot_product_attention(q, k, v, bias, rate)
    # A few heads at a time, so that their weights stay in the cache from one pass to the next.
    together = max(1, CACHED_WEIGHTS // (q.shape[2] * k.shape[2]))
    inputs = [q * q.shape[-1] ** -0.5, k, v]
    if bias is not None:
        inputs.append(bias.expand(*q.shape[:2], -1, -1))
    groups = zip(*(x.flatten(0, 1).split(together) for x in inputs), strict=True)
    mixed = torch.cat([_mix(rate, *group) for group in groups])
    return mixed.unflatten(0, q.shape[:2]) / (1 - rate)


def _mix(rate: float, q: Tensor, k: Tensor, v: Tensor, bias: Tensor | None = None) -> Tensor:
    logits = q @ k.mT
    weights = (logits if bias is None else logits.add_(bias)).softmax(dim=-1)
    return weights * _kept(weights, rate) @ v


def _is_slow(x: Tensor) -> bool:
    return x.is_cpu and not torch.compiler.is_compiling()


def _kept(x: Tensor, rate: float) -> Tensor:
    table = _table(rate, x.dtype, max(PLACES, 1 << x.numel().bit_length()))
    start = int(torch.randint(PLACES, ()))
    return table[start : start + x.numel()].view(x.shape)


@cache
def _table(rate: float, dtype: torch.dtype, longest: int) -> Tensor:
    draws = torch.rand(PLACES + longest, generator=torch.Generator().manual_seed(0))
    return (draws >= rate).to(dtype)
