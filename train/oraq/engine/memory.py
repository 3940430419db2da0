"""How much of a batch fits the device at once: measured on a GPU, and halved when it runs out."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial

import torch
from torch import Tensor

from oraq.structures import Batch, Features, map_tensors
from oraq_data.errors import OraqError
from oraq_data.progress import console

USABLE = 0.8  # of the free memory; the rest is for the allocator's gaps and cuDNN's workspaces


class MemoryLimit:
    def __init__(self) -> None:
        self.pixels = math.inf  # of a micro-batch

    def split(self, batches: Sequence[Batch]) -> list[Batch]:
        """Into parts of nearly equal size, each within the limit or a single image."""
        parts = []
        for batch in batches:
            images = len(batch.targets.valid)
            at_once = max(1, int(min(images, self.pixels / _pixels_each(batch))))
            count = math.ceil(images / at_once)
            parts += [map_tensors(partial(_part, n, count), batch) for n in range(count)]
        return parts

    @contextmanager
    def measuring(self, batches: Sequence[Batch], reserved: int, copies: int) -> Iterator[None]:
        """Around a step on a GPU, which then takes one image at a time.

        `reserved` bytes are yet to be taken, and later steps will hold `copies` of the activations.
        """
        self.pixels = 0
        torch.cuda.reset_peak_memory_stats()
        before = torch.cuda.memory_allocated()
        yield
        a_pixel = (torch.cuda.max_memory_allocated() - before) / max(map(_pixels_each, batches))
        free, _ = torch.cuda.mem_get_info()
        free += torch.cuda.memory_reserved() - torch.cuda.memory_allocated() - reserved
        self.pixels = USABLE * free / (copies * a_pixel)
        console.print(
            f"A pixel takes {a_pixel:,.0f} bytes, so a micro-batch may have "
            f"{self.pixels / 1e6:.1f} megapixels."
        )

    def halve(self, tried: Sequence[Batch]) -> None:
        """After the memory ran out on these micro-batches."""
        largest = max(tried, key=lambda batch: len(batch.targets.valid))
        images = len(largest.targets.valid)
        if images == 1:
            raise OraqError(
                "The memory ran out on a single image. Lower --image-size, or take a smaller "
                "backbone, in a new --out."
            )
        self.pixels = math.ceil(images / 2) * _pixels_each(largest)
        console.print(f"The memory ran out on {images} images at once. Trying half as many.")


def is_out_of_memory(error: RuntimeError) -> bool:
    """Only CUDA's allocator has an exception of its own."""
    return isinstance(error, torch.OutOfMemoryError) or "can't allocate memory" in str(error)


def _pixels_each(batch: Batch) -> int:
    if isinstance(batch.images, Features):
        return batch.images.valid.shape[1]  # the memory grows with its detections instead
    return batch.images.pixels.shape[1] * batch.images.pixels.shape[2]


def _part(number: int, count: int, tensor: Tensor) -> Tensor:
    return tensor.tensor_split(count)[number]
