"""What this machine can do."""

import os

import torch

from oraq.config import Precision


def default_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def uses_bf16(precision: Precision, device: torch.device) -> bool:
    """`auto` takes bf16 only where the hardware has it: emulated, it is slower than float32."""
    if precision != "auto":
        return precision == "bf16"
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.cpu._is_avx512_bf16_supported()


def autocast(device: torch.device, bf16: bool) -> torch.autocast:
    # A CUDA graph must not keep casts from before its capture.
    return torch.autocast(device.type, torch.bfloat16, enabled=bf16, cache_enabled=False)


def default_workers(device: torch.device) -> int:
    """On a CPU the model needs every core, and loading is a hundredth of its work."""
    if device.type == "cpu":
        return 0
    cores = (
        len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    )
    return max(1, min(8, cores // int(os.environ.get("LOCAL_WORLD_SIZE", 1)) - 1))
