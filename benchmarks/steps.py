"""Time training, from shards to optimiser: steps.py MANIFEST STEPS [--recipe R] [KEY=VALUE...]

The weights are random, which changes no timing, and so nothing is downloaded.
"""

import argparse
import json
import re
import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch

from oraq.accelerate.process import tune_process
from oraq.config.recipe import load_config
from oraq.data.collate import Collator, Step
from oraq.data.dataset import Dataset
from oraq.data.sampler import Sampler
from oraq.engine.distributed import World
from oraq.engine.prefetch import prefetching
from oraq.engine.schedule import Schedule
from oraq.engine.setup import build_model, load_start
from oraq.engine.trainer import Trainer
from oraq.hardware import default_device
from oraq_data.settings import parse_assignments
from timing import seconds


def peak_memory() -> int:
    """Not getrusage's, which starts at the peak of the process that started this one."""
    (kibibytes,) = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())
    return 1024 * int(kibibytes)


class Bench:
    def __init__(
        self,
        manifest: Path,
        changes: dict[str, Any],
        recipe: str = "doq",
        tricks: Collection[str] | None = None,
        pretrained: bool = False,
    ) -> None:
        dataset, self.world = Dataset(manifest), World(default_device())
        config = load_config(recipe, dataset.manifest.vocabulary.task, None, changes)
        model = build_model(config, dataset)
        if pretrained:
            load_start(model.student, config)
        else:
            model.student.backbone.start_from_scratch()
        self.sampler = Sampler(dataset, config, model.student.backbone.strides[-1])
        phases = model.student.phases(config.optimizer, config.epochs)
        schedule = Schedule(config.optimizer, config.epochs, self.sampler.steps_per_epoch, phases)
        self.trainer = Trainer(model, schedule, self.world, tricks)

    @contextmanager
    def fed(self, numbers: list[int]) -> Iterator[Iterator[tuple[int, Step]]]:
        memory_factor = self.trainer.model.student.memory_factor
        with prefetching(self.sampler, numbers, self.world, memory_factor) as steps:
            yield zip(numbers, steps, strict=True)

    def measure(self, count: int) -> dict[str, float]:
        """A GPU first sees each step once, as it has seen every shape early in a long run."""
        on_gpu = self.world.device.type == "cuda"
        warm_up = list(range(count)) if on_gpu else [count, count + 1]
        with self.fed(warm_up + list(range(count))) as steps:
            began = self._now()
            for _ in warm_up:
                self.trainer.step(*next(steps))
            warm, waited, pixels = self._now(), 0.0, 0
            for _ in range(count):
                asked, (number, step) = time.perf_counter(), next(steps)
                waited += time.perf_counter() - asked
                pixels += sum(part.images.pixels.numel() // 3 for part in step.micro_batches)
                report = self.trainer.step(number, step)
            took = self._now() - warm
        images = count * self.sampler.config.batch_size
        in_use = torch.cuda.max_memory_allocated() if on_gpu else peak_memory()
        return {
            "images_per_second": images / took,
            "data_wait": waited / took,
            "peak_gb": in_use / 1e9,
            "reserved_gb": torch.cuda.max_memory_reserved() / 1e9,
            "warm_up_seconds": warm - began,
            "megapixels": pixels / images / 1e6,
            "last_loss": sum(report.read()[0].values()),
        }

    def _now(self) -> float:
        if self.world.device.type == "cuda":
            torch.cuda.synchronize()
        return time.perf_counter()


def seconds_in_turn(
    benches: dict[str, Bench], count: int, micro_batch: int | None = None
) -> dict[str, float]:
    """Each takes the same batches, in changing order, so that the machine's drift cancels."""
    took, names = dict.fromkeys(benches, 0.0), list(benches)
    steps = Collator(benches[names[0]].sampler, micro_batch=micro_batch)
    for number in range(count + 1):
        step = steps[number]
        for name in names if number % 2 else reversed(names):
            its_seconds = seconds(benches[name].trainer.step, number, step)
            if number:
                took[name] += its_seconds
    return took


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("manifest", type=Path)
    parser.add_argument("steps", type=int)
    parser.add_argument("changes", nargs="*")
    parser.add_argument("--recipe", default="doq")
    parser.add_argument("--usual-allocator", action="store_true")
    given = parser.parse_intermixed_args()
    if not given.usual_allocator:
        tune_process()
    bench = Bench(given.manifest, parse_assignments(given.changes), given.recipe)
    print(json.dumps(bench.measure(given.steps)))
