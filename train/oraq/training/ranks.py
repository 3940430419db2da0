"""The processes that torchrun started, or this one alone."""

import os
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

PATIENCE = timedelta(minutes=30)  # the others wait while the first rank scores


@dataclass(frozen=True)
class Ranks:
    device: torch.device
    rank: int = 0
    count: int = 1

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
                distributed.broadcast_object_list(holder)
        return holder[0]

    def gather(self, value: Value) -> list[Value] | None:
        if self.count == 1:
            return [value]
        values = cast(list[Value], [None] * self.count) if self.is_first else None
        with _in_company():
            distributed.gather_object(value, values)
        return values


@contextmanager
def _in_company() -> Iterator[None]:
    try:
        yield
    except RuntimeError as error:
        raise OraqError(
            f"Another rank has stopped: {str(error).splitlines()[0]}\n"
            "The same command resumes from the last checkpoint."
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
    distributed.init_process_group("nccl" if device.type == "cuda" else "gloo", timeout=PATIENCE)
    yield Ranks(device, distributed.get_rank(), count)
    distributed.destroy_process_group()
