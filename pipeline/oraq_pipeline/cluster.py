"""Running a stage's tasks on Dask, with a progress bar."""

import logging
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

from oraq_data.errors import OraqError
from oraq_data.progress import progress
from oraq_pipeline.params import Cluster

Item = TypeVar("Item")
Result = TypeVar("Result")

# Each worker holds its own copy of a model.
MAX_LOCAL_WORKERS = 16


def chunks(items: Sequence[Item], size: int) -> list[Sequence[Item]]:
    return [items[start : start + size] for start in range(0, len(items), size)]


def run_tasks(
    task: Callable[[Sequence[Item]], Result],
    batches: Sequence[Sequence[Item]],
    title: str,
    cluster: Cluster,
    at_most: int = MAX_LOCAL_WORKERS,
) -> list[Result]:
    """`task` of each batch, in order. If a worker dies, its tasks run again on another."""
    if not batches or (cluster.workers == 0 and not cluster.scheduler):
        return [task(batch) for batch in batches]
    from distributed import KilledWorker, as_completed

    results: dict[int, Result] = {}
    with (
        _client(cluster, min(at_most, len(batches))) as client,
        progress(title, sum(map(len, batches))) as advance,
    ):
        numbers = {}
        finished = as_completed()
        waiting = iter(enumerate(batches))

        def submit(count: int) -> None:
            for _, (number, batch) in zip(range(count), waiting, strict=False):
                future = client.submit(task, batch, pure=False, priority=-number)
                numbers[future.key] = number
                finished.add(future)

        # A few at a time keep the scheduler's memory flat, however large the dataset.
        submit(max(64, 4 * sum(client.nthreads().values())))
        for future in finished:
            try:
                results[numbers[future.key]] = future.result()
            except KilledWorker:
                raise OraqError(
                    f"{title}: one task killed several workers in turn, most likely for lack of "
                    "memory. Lower cluster.workers in params.yaml, and run `dvc repro` again."
                ) from None
            advance(len(batches[numbers[future.key]]))
            submit(1)
    return [results[number] for number in range(len(batches))]


@contextmanager
def _client(cluster: Cluster, useful: int) -> Iterator[Any]:
    import dask
    from dask.system import CPU_COUNT
    from distributed import Client

    if address := cluster.scheduler or dask.config.get("scheduler-address", None):
        try:
            client = Client(address)
        except OSError:
            raise OraqError(
                f"No Dask scheduler answers at {address}. Start it, or clear cluster.scheduler "
                "in params.yaml to work on this machine."
            ) from None
        with client:
            yield client
    else:
        with (
            _local_cluster(min(cluster.workers or CPU_COUNT, useful)) as local,
            Client(local) as client,
        ):
            yield client


def _local_cluster(workers: int) -> Any:
    from distributed import LocalCluster

    return LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        host="127.0.0.1",
        # Left alone, the scheduler's web server listens on every interface.
        dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False},
        memory_limit=0,
        silence_logs=logging.CRITICAL,
        env={"MALLOC_TRIM_THRESHOLD_": os.environ.get("MALLOC_TRIM_THRESHOLD_", str(2**30))},
    )
