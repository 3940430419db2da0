"""Steps on the device, each copied there while the one before it runs."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

import torch

from oraq.config import Config
from oraq.hardware import default_workers
from oraq.stream.batches import Step, Steps
from oraq.stream.plan import Plan
from oraq.stream.workers import loading
from oraq.tensors import Tree, map_tensors, tensors_in
from oraq.training.ranks import Ranks

CPU_PIXELS = 2.2e6  # of a micro-batch in bf16: two images of the paper's largest size
# Twice what a step keeps for its backward pass in bf16, as counted on a ResNet-50.
GPU_BYTES_A_PIXEL = {"dino": 10_000}
DETR_BYTES_A_PIXEL = 1000
HEAVIER_BACKBONES = {"resnet101": 2, "swin-t": 3, "swin-s": 4, "swin-b": 6, "swin-l": 9}


def workers_for(config: Config, device: torch.device) -> int:
    return default_workers(device) if config.runtime.workers is None else config.runtime.workers


def _pixel_budget(config: Config, device: torch.device, bf16: bool) -> float:
    student = config.student
    if device.type == "cuda":
        of_backbone = DETR_BYTES_A_PIXEL * (HEAVIER_BACKBONES.get(student.backbone, 1) - 1)
        a_pixel = GPU_BYTES_A_PIXEL.get(student.kind, DETR_BYTES_A_PIXEL) + of_backbone
        pixels = torch.cuda.get_device_properties(device).total_memory / a_pixel
    else:
        pixels = CPU_PIXELS / (4 if student.kind == "dino" else 1)
        pixels /= 4 if "swin" in student.backbone else 1
    return pixels if bf16 else pixels / 2


@contextmanager
def feeding(
    plan: Plan, numbers: Sequence[int], ranks: Ranks, bf16: bool
) -> Iterator[Iterator[Step]]:
    config, device = plan.config, ranks.device
    budget = _pixel_budget(config, device, bf16)
    # cuDNN plans its kernels anew for each shape, and each needs graphs of its own.
    few_shapes = device.type == "cuda" and config.fast_path
    steps = Steps(plan, ranks.rank, ranks.count, config.runtime.micro_batch, budget, few_shapes)
    workers = workers_for(config, device)
    if config.runtime.device_resize:
        with _on_device(steps.sketch, numbers, workers, device) as sketches:
            yield (sketch.painted(in_floats=True) for sketch in sketches)
    else:
        with _on_device(steps.__getitem__, numbers, workers, device) as painted:
            yield painted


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
