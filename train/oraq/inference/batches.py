"""Keeping a model busy: batches of one size, and work in threads beside it."""

from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

from oraq.data.layout import Size

Item = TypeVar("Item")
Mapped = TypeVar("Mapped")


def group_by_size(sizes: Sequence[Size], limit: Callable[[Size], int]) -> list[list[int]]:
    """Positions in `sizes`, in batches of one size and of at most `limit(size)` pictures.

    Each batch holds a power of two, since cuDNN plans anew for every number of pictures.
    """
    by_size = defaultdict(list)
    for position, size in enumerate(sizes):
        by_size[size].append(position)
    batches = []
    for size, positions in sorted(by_size.items()):
        start = 0
        while left := len(positions) - start:
            count = 2 ** (min(left, limit(size)).bit_length() - 1)
            batches.append(positions[start : start + count])
            start += count
    return batches


@contextmanager
def map_ahead(
    function: Callable[[Item], Mapped], items: Iterable[Item], threads: int, ahead: int
) -> Iterator[Iterator[Mapped]]:
    """Yield `map(function, items)`, which threads work out at most `ahead` items in advance.

    An executor's own `map` takes all the items at once, and so would hold a whole folder's pixels.
    """
    pool = ThreadPoolExecutor(threads)

    def results() -> Iterator[Mapped]:
        pending: deque[Future[Mapped]] = deque()
        for item in items:
            pending.append(pool.submit(function, item))
            if len(pending) > ahead:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()

    try:
        yield results()
    finally:
        pool.shutdown(cancel_futures=True)
