"""Where, and in which precision, a stage's model runs."""

from contextlib import suppress

import torch

from oraq_data.precision import cpu_has_bf16, gpu_has_bf16


def device() -> torch.device:
    """The workers of a local cluster, which are numbered, share the GPUs out among them."""
    if not torch.cuda.is_available():
        return torch.device("cpu")
    from distributed import get_worker

    with suppress(ValueError, TypeError):
        return torch.device("cuda", int(get_worker().name) % torch.cuda.device_count())
    return torch.device("cuda", 0)


def fast_dtype() -> torch.dtype:
    if device().type == "cuda":
        has_bf16 = gpu_has_bf16(torch.cuda.get_device_capability(device()))
    else:
        has_bf16 = cpu_has_bf16()
    return torch.bfloat16 if has_bf16 else torch.float32
