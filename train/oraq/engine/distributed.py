"""The processes that torchrun started, or this one alone."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from typing import TypeVar, cast

import torch
from torch import Tensor, distributed

from oraq.hardware import default_device
from oraq_data.errors import OraqError

Value = TypeVar("Value")

STEP_PATIENCE = timedelta(minutes=5)  # after which a silent rank counts as dead
PATIENCE = timedelta(minutes=30)  # outside the steps, as while the first rank scores


@dataclass(frozen=True)
class World:
    device: torch.device
    rank: int = 0
    size: int = 1
    # Objects travel over gloo, which notices a closed connection at once, as NCCL does not.
    host_group: distributed.ProcessGroup | None = None

    @property
    def is_first(self) -> bool:
        return self.rank == 0

    def all_reduce(self, tensor: Tensor) -> None:
        if self.size > 1:
            with _collective():
                distributed.all_reduce(tensor)

    def broadcast(self, value: Value) -> Value:
        """The first rank's value."""
        holder = [value]
        if self.size > 1:
            with _collective():
                distributed.broadcast_object_list(holder, group=self.host_group)
        return holder[0]

    def barrier(self) -> None:
        if self.size > 1:
            with _collective():
                distributed.barrier(self.host_group)

    def gather(self, value: Value) -> list[Value] | None:
        if self.size == 1:
            return [value]
        values = cast(list[Value], [None] * self.size) if self.is_first else None
        with _collective():
            distributed.gather_object(value, values, group=self.host_group)
        return values


@contextmanager
def _collective() -> Iterator[None]:
    try:
        yield
    except RuntimeError as error:
        is_lost = re.search("Connection (closed|reset)|Broken pipe|Timed out", str(error))
        cause = "Another rank has stopped" if is_lost else "The ranks could not exchange results"
        raise OraqError(
            f"{cause}: {error}\nThe same command resumes from the last checkpoint."
        ) from None


@contextmanager
def join_world() -> Iterator[World]:
    size, device = int(os.environ.get("WORLD_SIZE", 1)), default_device()
    if device.type == "cuda":
        device = torch.device("cuda", int(os.environ.get("LOCAL_RANK", 0)))
        if device.index >= torch.cuda.device_count():
            raise OraqError(
                f"--nproc-per-node is more than the {torch.cuda.device_count()} GPUs here."
            )
        torch.cuda.set_device(device)
    if size == 1:
        yield World(device)
        return
    backend = "nccl" if device.type == "cuda" else "gloo"
    # A script that calls `oraq.train` may have made the process group itself.
    is_ours = not distributed.is_initialized()
    if is_ours:
        distributed.init_process_group(backend, timeout=STEP_PATIENCE)
    host_group = distributed.new_group(backend="gloo", timeout=PATIENCE)
    yield World(device, distributed.get_rank(), size, cast(distributed.ProcessGroup, host_group))
    if is_ours:
        distributed.destroy_process_group()
