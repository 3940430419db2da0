"""Preparing items ahead, in worker processes."""

import signal
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, TypeVar

import torch
from torch.utils.data import DataLoader

from oraq_data.errors import OraqError

Key = TypeVar("Key")
Item = TypeVar("Item")


@dataclass(frozen=True)
class _Guarded:
    """Hands an error over as it is; the DataLoader would paste a traceback into its message."""

    prepare: Callable[[Any], Any]

    def __getitem__(self, key: Any) -> Any:
        try:
            return self.prepare(key)
        except (OraqError, OSError) as error:
            return error


def _as_is(item: Any) -> Any:
    return item


def _outlive_signals(_: int) -> None:
    # Schedulers signal every process of a job, and the job needs its workers until it has saved.
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, signal.SIG_IGN)


@contextmanager
def loading(
    prepare: Callable[[Key], Item], keys: Sequence[Key], workers: int, pin: bool
) -> Iterator[Iterator[Item]]:
    """Yield an iterator over `prepare(key)`, which worker processes call ahead."""
    loader: DataLoader[Any] = DataLoader(
        _Guarded(prepare),  # type: ignore[arg-type]
        batch_size=None,
        sampler=keys,
        collate_fn=_as_is,
        num_workers=workers,
        pin_memory=pin,
        worker_init_fn=_outlive_signals,
        generator=torch.Generator(),  # or it would draw from the model's random numbers
        multiprocessing_context="fork" if workers else None,
    )
    iterator = iter(loader)

    def items() -> Iterator[Item]:
        for item in iterator:
            if isinstance(item, Exception):
                raise item
            yield item

    try:
        yield items()
    finally:
        if workers:
            iterator._shutdown_workers()  # type: ignore[attr-defined]
