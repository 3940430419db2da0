"""SIGTERM and Ctrl-C, which a run notes so that it can save before it exits."""

import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from typing import Any


@contextmanager
def noting_interrupts() -> Iterator[list[int]]:
    """Yield the list to which each signal's number is added."""
    received: list[int] = []
    with _handling((signal.SIGTERM, signal.SIGINT), lambda number, _: received.append(number)):
        yield received


def interruptible() -> AbstractContextManager[None]:
    """While all is saved, Ctrl-C need not wait."""
    return _handling([signal.SIGINT], signal.default_int_handler)


@contextmanager
def _handling(numbers: Sequence[int], handler: Callable[[int, Any], Any]) -> Iterator[None]:
    if threading.current_thread() is not threading.main_thread():
        numbers = ()  # no other thread gets signals
    before = {number: signal.signal(number, handler) for number in numbers}
    try:
        yield
    finally:
        for number, earlier in before.items():
            signal.signal(number, earlier)
