"""Where, and in which precision, a stage's model runs."""

from contextlib import suppress

import torch


def device() -> torch.device:
    """The workers of a local cluster, which are numbered, share the GPUs out among them."""
    if not torch.cuda.is_available():
        return torch.device("cpu")
    from distributed import get_worker

    with suppress(ValueError, TypeError):
        return torch.device("cuda", int(get_worker().name) % torch.cuda.device_count())
    return torch.device("cuda", 0)


def fast_dtype() -> torch.dtype:
    return torch.bfloat16 if has_bf16(device().type) else torch.float32


def has_bf16(kind: str) -> bool:
    if kind == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.cpu._is_avx512_bf16_supported()
