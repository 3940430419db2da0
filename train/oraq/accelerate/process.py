"""Settings of a whole process, which the commands therefore make and the library does not."""

import ctypes
import os
import platform

M_TRIM_THRESHOLD, M_MMAP_MAX = -1, -4  # from glibc's malloc.h
SPINS = 10_000


def tune_process() -> None:
    """Call it before torch is imported."""
    _keep_freed_memory()
    # An idle OpenMP thread spins 300,000 times, and so takes a busy core from the one it waits for.
    if "OMP_WAIT_POLICY" not in os.environ:
        os.environ.setdefault("GOMP_SPINCOUNT", str(SPINS))
    # Only a ResNet's test images are padded. Others' take more of cuDNN's plans than its 10,000.
    os.environ.setdefault("TORCH_CUDNN_V8_API_LRU_CACHE_LIMIT", "40000")


def _keep_freed_memory() -> None:
    # oneDNN keeps kernels for 1,024 shapes that seldom come again, and they break up the heap.
    os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "256")
    os.environ.setdefault("LRU_CACHE_CAPACITY", "64")
    if platform.libc_ver()[0] != "glibc":
        return
    # glibc gives each large tensor back to the system, which must then map and clear it again.
    libc = ctypes.CDLL(None)
    libc.mallopt(M_MMAP_MAX, 0)
    libc.mallopt(M_TRIM_THRESHOLD, -1)
