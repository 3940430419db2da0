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
class Ranks:
    device: torch.device
    rank: int = 0
    count: int = 1
    # Objects travel over gloo, which notices a closed connection at once, as NCCL does not.
    hosts: distributed.ProcessGroup | None = None

    @property
    def is_first(self) -> bool:
        return self.rank == 0

    def add_up(self, tensor: Tensor) -> None:
        if self.count > 1:
            with _in_company():
                distributed.all_reduce(tensor)

    def from_first(self, value: Value) -> Value:
        holder = [value]
        if self.count > 1:
            with _in_company():
                distributed.broadcast_object_list(holder, group=self.hosts)
        return holder[0]

    def wait_for_all(self) -> None:
        if self.count > 1:
            with _in_company():
                distributed.barrier(self.hosts)

    def gather(self, value: Value) -> list[Value] | None:
        if self.count == 1:
            return [value]
        values = cast(list[Value], [None] * self.count) if self.is_first else None
        with _in_company():
            distributed.gather_object(value, values, group=self.hosts)
        return values


@contextmanager
def _in_company() -> Iterator[None]:
    try:
        yield
    except RuntimeError as error:
        is_lost = re.search("Connection (closed|reset)|Broken pipe|Timed out", str(error))
        cause = "Another rank has stopped" if is_lost else "The ranks could not exchange results"
        raise OraqError(
            f"{cause}: {error}\nThe same command resumes from the last checkpoint."
        ) from None


@contextmanager
def joined() -> Iterator[Ranks]:
    count, device = int(os.environ.get("WORLD_SIZE", 1)), default_device()
    if device.type == "cuda":
        device = torch.device("cuda", int(os.environ.get("LOCAL_RANK", 0)))
        if device.index >= torch.cuda.device_count():
            raise OraqError(
                f"--nproc-per-node is more than the {torch.cuda.device_count()} GPUs here."
            )
        torch.cuda.set_device(device)
    if count == 1:
        yield Ranks(device)
        return
    backend = "nccl" if device.type == "cuda" else "gloo"
    distributed.init_process_group(backend, timeout=STEP_PATIENCE)
    hosts = cast(distributed.ProcessGroup, distributed.new_group(backend="gloo", timeout=PATIENCE))
    yield Ranks(device, distributed.get_rank(), count, hosts)
    distributed.destroy_process_group()
