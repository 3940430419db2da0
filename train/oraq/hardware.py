"""What this machine can do."""

import os
import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import torch

from oraq.config.schema import Precision
from oraq_data.errors import OraqError
from oraq_data.precision import cpu_has_bf16, gpu_has_bf16


def default_device() -> torch.device:
    """The GPU, if there is one. One that this torch cannot use is an error, not a slow run."""
    ways_out = (
        "Install a torch built for CUDA 12.6 (see pytorch.org/get-started/locally), or set "
        "CUDA_VISIBLE_DEVICES= to use the CPU."
    )
    if not torch.cuda.is_available():
        # This count comes from the driver's own library, and so sees what CUDA cannot start on.
        if torch.cuda.device_count():
            raise OraqError(
                f"There is a GPU, but its driver is too old for this torch's CUDA "
                f"{torch.version.cuda}, or is not working. {ways_out}"
            )
        return torch.device("cpu")
    capability = int("{}{}".format(*torch.cuda.get_device_capability()))
    built = [int(re.sub(r"\D", "", name)) for name in torch.cuda.get_arch_list()]
    if torch.version.cuda and built and capability < min(built):
        name = torch.cuda.get_device_name()
        raise OraqError(f"torch {torch.__version__} has no kernels for the {name}. {ways_out}")
    return torch.device("cuda")


def uses_bf16(precision: Precision, device: torch.device) -> bool:
    """`auto` takes bf16 only where the hardware has it."""
    if precision != "auto":
        return precision == "bf16"
    if device.type == "cuda":
        return gpu_has_bf16(torch.cuda.get_device_capability(device))
    return cpu_has_bf16()


class _WithoutCudnnAttention:
    """It takes a second to plan each new shape, and some versions give NaN gradients.

    torch has one switch for all threads, so the last pass to end is the one that puts it back.
    """

    def __init__(self) -> None:
        self._lock, self._passes, self._was_enabled = threading.Lock(), 0, False

    def __enter__(self) -> None:
        with self._lock:
            if not self._passes:
                self._was_enabled = torch.backends.cuda.cudnn_sdp_enabled()
                torch.backends.cuda.enable_cudnn_sdp(False)
            self._passes += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._passes -= 1
            if not self._passes:
                torch.backends.cuda.enable_cudnn_sdp(self._was_enabled)


_WITHOUT_CUDNN_ATTENTION = _WithoutCudnnAttention()


@contextmanager
def autocast(device: torch.device, bf16: bool) -> Iterator[None]:
    """The precision and the attention kernels of a forward pass."""
    # A CUDA graph must not keep casts from before its capture.
    precision = torch.autocast(device.type, torch.bfloat16, enabled=bf16, cache_enabled=False)
    with _WITHOUT_CUDNN_ATTENTION, precision:
        yield


def default_workers(device: torch.device) -> int:
    """On a CPU the model needs every core, and loading is a hundredth of its work."""
    if device.type == "cpu":
        return 0
    cores = (
        len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    )
    return max(1, min(8, cores // int(os.environ.get("LOCAL_WORLD_SIZE", 1)) - 1))
