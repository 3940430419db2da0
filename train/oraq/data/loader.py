"""Preparing items ahead, in worker processes."""

import pickle
import signal
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, TypeVar

import torch
from torch.utils.data import DataLoader, get_worker_info

from oraq.structures import tensors_in
from oraq_data.errors import OraqError
from oraq_data.progress import console

Key = TypeVar("Key")
Item = TypeVar("Item")

SHARED_MEMORY_IS_FULL = (
    "/dev/shm is full, so the loader copies its batches, which is slower. Each rank can use about "
    "0.5 GB: under Docker, pass --shm-size."
)


@dataclass(frozen=True)
class _Guarded:
    """Hands an error over as it is; the DataLoader would paste a traceback into its message."""

    prepare: Callable[[Any], Any]

    def __getitem__(self, key: Any) -> Any:
        try:
            item = self.prepare(key)
        except (OraqError, OSError) as error:
            return error
        return _shared(item) if get_worker_info() else item


@dataclass(frozen=True)
class _Copied:
    pickled: bytes


def _shared(item: Any) -> Any:
    """Left to the queue's own thread, a full /dev/shm would drop the item, and the job hang."""
    try:
        for tensor in tensors_in(item):
            tensor.share_memory_()
    except RuntimeError:
        return _Copied(pickle.dumps(item))
    return item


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
        warned = False
        for item in iterator:
            if isinstance(item, Exception):
                raise item
            if isinstance(item, _Copied):
                if not warned:
                    console.print(SHARED_MEMORY_IS_FULL)
                warned, item = True, pickle.loads(item.pickled)
            yield item

    try:
        yield items()
    finally:
        if workers:
            iterator._shutdown_workers()  # type: ignore[attr-defined]
