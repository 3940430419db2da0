"""How a process that runs a model on a CPU gets its memory."""

import ctypes
import os
import platform

M_TRIM_THRESHOLD, M_MMAP_MAX = -1, -4  # from glibc's malloc.h


def reuse_memory() -> None:
    """Keep freed memory for the next step, in one piece. Call it before any model runs.

    It changes the whole process, so the commands call it and the library does not.
    """
    # oneDNN keeps kernels for 1,024 shapes that seldom come again, and they break up the heap.
    os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "256")
    os.environ.setdefault("LRU_CACHE_CAPACITY", "64")
    # Test images are not padded, so HICO-DET's take 11,700 of cuDNN's plans; it keeps 10,000.
    os.environ.setdefault("TORCH_CUDNN_V8_API_LRU_CACHE_LIMIT", "40000")
    if platform.libc_ver()[0] != "glibc":
        return
    # glibc gives each large tensor back to the system, which must then map and clear it again.
    libc = ctypes.CDLL(None)
    libc.mallopt(M_MMAP_MAX, 0)
    libc.mallopt(M_TRIM_THRESHOLD, -1)
