"""Whether hardware computes in bf16. Emulated, it is slower than float32."""

from functools import cache
from pathlib import Path

AMPERE = (8, 0)


def gpu_has_bf16(capability: tuple[int, int]) -> bool:
    return capability >= AMPERE


@cache
def cpu_has_bf16() -> bool:
    description = Path("/proc/cpuinfo")
    return description.exists() and "avx512_bf16" in description.read_text()
