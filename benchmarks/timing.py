"""Timing a function or a command. Without torch, whose import would count against a peer."""

import subprocess
import time
from collections.abc import Callable


def seconds(action: Callable[..., object], *arguments: object) -> float:
    began = time.perf_counter()
    action(*arguments)
    return time.perf_counter() - began


def call(*command: object) -> str:
    """Returns what it printed."""
    return subprocess.run(
        list(map(str, command)), check=True, stdout=subprocess.PIPE, text=True
    ).stdout
