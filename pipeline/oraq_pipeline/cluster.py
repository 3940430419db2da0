"""Running a stage's tasks on Dask, with a progress bar."""

import logging
import math
import os
import queue
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager
from itertools import islice
from typing import Any, TypeVar

from oraq_data.errors import OraqError
from oraq_data.progress import SECONDS_BETWEEN_LINES, console, progress
from oraq_pipeline.memory import naming_lack_of_memory
from oraq_pipeline.models.urls import Url
from oraq_pipeline.params import Cluster

Item = TypeVar("Item")
Result = TypeVar("Result")

# Each worker holds its own copy of a model.
MAX_LOCAL_WORKERS = 16
# Long enough for a worker to be restarted, or to free some memory.
SECONDS_STALLED = 30


def chunks(items: Sequence[Item], size: int) -> list[Sequence[Item]]:
    return [items[start : start + size] for start in range(0, len(items), size)]


def model_workers(on_cpu: int = MAX_LOCAL_WORKERS) -> int:
    """How many local workers may each load a model: one a GPU, where there are any."""
    import torch

    return torch.cuda.device_count() if torch.cuda.is_available() else on_cpu


def run_tasks(
    task: Callable[[Sequence[Item]], Result],
    batches: Sequence[Sequence[Item]],
    title: str,
    cluster: Cluster,
    at_most: int = MAX_LOCAL_WORKERS,
) -> list[Result]:
    """`task` of each batch, in order. If a worker dies, its tasks run again on another."""
    results: dict[int, Result] = {}
    with naming_lack_of_memory(title), progress(title, sum(map(len, batches))) as advance:

        def record(number: int, result: Result) -> None:
            results[number] = result
            advance(len(batches[number]))

        if not batches or (cluster.workers == 0 and not cluster.scheduler):
            for number, batch in enumerate(batches):
                record(number, task(batch))
        else:
            with _client(cluster, min(at_most, len(batches))) as client:
                for number, result in _distribute(client, task, batches, title):
                    record(number, result)
    return [results[number] for number in range(len(batches))]


def _distribute(
    client: Any,
    task: Callable[[Sequence[Item]], Result],
    batches: Sequence[Sequence[Item]],
    title: str,
) -> Iterator[tuple[int, Result]]:
    """Each batch's number and result, as they come."""
    from distributed import KilledWorker

    numbers: dict[Any, int] = {}
    finished: queue.SimpleQueue[Any] = queue.SimpleQueue()
    waiting = iter(enumerate(batches))
    watch = _Watch(client, title)

    def submit(count: int) -> None:
        for number, batch in islice(waiting, count):
            future = client.submit(task, batch, pure=False, priority=-number)
            numbers[future] = number
            future.add_done_callback(finished.put)

    # A few at a time keep the scheduler's memory flat, however large the dataset.
    submit(max(64, 4 * sum(client.nthreads().values())))
    while numbers:
        try:
            future = finished.get(timeout=1)
            result = future.result()
        except queue.Empty:
            watch.check()
            continue
        except KilledWorker:
            raise OraqError(
                f"{title}: one task killed several workers in turn, most likely for lack of "
                "memory. Lower cluster.workers in params.yaml, or start your own workers with "
                "`--memory-limit 0`, and run `dvc repro` again."
            ) from None
        except CancelledError:
            raise _scheduler_lost(title) from None
        watch.saw_work()
        yield numbers.pop(future), result
        submit(1)


def _scheduler_lost(title: str) -> OraqError:
    return OraqError(
        f"{title}: the Dask scheduler has gone, or has dropped the tasks. Start it again, and run "
        "`dvc repro` again."
    )


class _Watch:
    """Dask itself waits for ever, and without a word, when no worker can take a task."""

    def __init__(self, client: Any, title: str) -> None:
        self.client, self.title = client, title
        self.had_workers = bool(client.nthreads())
        self.last_able = time.monotonic()
        self.last_said = -math.inf

    def saw_work(self) -> None:
        self.had_workers, self.last_able = True, time.monotonic()

    def check(self) -> None:
        if self.client.status != "running":
            raise _scheduler_lost(self.title)
        workers = list(self.client.scheduler_info(n_workers=-1)["workers"].values())
        now = time.monotonic()
        if not workers and not self.had_workers:
            self.last_able = now
            if now - self.last_said > SECONDS_BETWEEN_LINES:
                self.last_said = now
                console.print(f"{self.title}: waiting for a worker to join the Dask cluster.")
            return
        self.had_workers = True
        if any(map(_can_work, workers)):
            self.last_able = now
        elif now - self.last_able > SECONDS_STALLED and workers:
            raise OraqError(
                f"{self.title}: every Dask worker has paused, as it does at 80% of its memory "
                "limit. Start the workers with `--memory-limit 0`, and run `dvc repro` again."
            )
        elif now - self.last_able > SECONDS_STALLED:
            raise OraqError(
                f"{self.title}: every Dask worker has gone. Their logs say why. Start them "
                "again, with `--memory-limit 0`, and run `dvc repro` again."
            )


def _can_work(worker: dict[str, Any]) -> bool:
    """A paused worker still finishes the task that it has begun."""
    is_busy = worker["metrics"].get("task_counts", {}).get("executing")
    return bool(worker["status"] != "paused" or is_busy)


@contextmanager
def _client(cluster: Cluster, useful: int) -> Iterator[Any]:
    import dask
    from dask.system import CPU_COUNT
    from distributed import Client

    if address := cluster.scheduler or dask.config.get("scheduler-address", None):
        url = Url.parse(address if "://" in address else f"tcp://{address}")
        if url.secrets:
            console.print(f"Dask has no use for a login or a query. Connecting to {url.bare}.")
        try:
            client = Client(url.bare)
        except OSError:
            raise OraqError(
                f"No Dask scheduler answers at {url.bare}. Start it, or clear cluster.scheduler "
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
