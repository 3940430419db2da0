"""Steps on the device, each copied there while the one before it runs."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

import torch

from oraq.config.schema import Config
from oraq.data.collate import Collator, Step
from oraq.data.feature_steps import CachedFeatures, FeatureCollator
from oraq.data.loader import loading
from oraq.data.sampler import Sampler
from oraq.engine.distributed import World
from oraq.hardware import default_workers, uses_bf16
from oraq.structures import Tree, map_tensors, tensors_in

CPU_PIXELS = 2.2e6  # of DOQ's micro-batch in bf16: two images of the paper's largest size


def workers_for(config: Config, device: torch.device) -> int:
    return default_workers(device) if config.runtime.workers is None else config.runtime.workers


@contextmanager
def prefetching(
    sampler: Sampler, numbers: Sequence[int], world: World, memory_factor: float
) -> Iterator[Iterator[Step]]:
    config, device = sampler.config, world.device
    # cuDNN plans its kernels anew for each shape, and each needs graphs of its own.
    few_shapes = device.type == "cuda"
    pixels = math.inf  # a GPU gets its whole batch, and the trainer cuts that to its memory
    if device.type == "cpu":
        pixels = CPU_PIXELS / memory_factor / (1 if uses_bf16(config.precision, device) else 2)
    micro_batch = config.runtime.micro_batch
    collator = Collator(sampler, world.rank, world.size, micro_batch, pixels, few_shapes)
    workers = workers_for(config, device)
    if config.runtime.device_resize:
        with _on_device(collator.unresized, numbers, workers, device) as unresized:
            yield (step.resized(in_floats=True) for step in unresized)
    else:
        with _on_device(collator.__getitem__, numbers, workers, device) as steps:
            yield steps


@contextmanager
def prefetching_features(
    sampler: Sampler, cached: CachedFeatures, numbers: Sequence[int], world: World
) -> Iterator[Iterator[Step]]:
    config, device = sampler.config, world.device
    collator = FeatureCollator(sampler, cached, world.rank, world.size, device.type == "cuda")
    with _on_device(collator.__getitem__, numbers, workers_for(config, device), device) as steps:
        yield steps


@contextmanager
def _on_device(
    prepare: Callable[[int], Tree], numbers: Sequence[int], workers: int, device: torch.device
) -> Iterator[Iterator[Tree]]:
    with loading(prepare, numbers, workers, pin=device.type == "cuda") as loaded:
        if device.type == "cpu":
            yield loaded
            return
        work = torch.cuda.Stream()
        work.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(work):
            yield _copied(loaded, device)
        work.synchronize()


def _copied(steps: Iterator[Tree], device: torch.device) -> Iterator[Tree]:
    # The host runs a backward pass ahead of the GPU, so a stream of its own makes this overlap.
    copies, work = torch.cuda.Stream(), torch.cuda.current_stream()
    for step in steps:
        with torch.cuda.stream(copies):
            moved = map_tensors(lambda tensor: tensor.to(device, non_blocking=True), step)
        work.wait_stream(copies)
        for tensor in tensors_in(moved):
            tensor.record_stream(work)
        yield moved
