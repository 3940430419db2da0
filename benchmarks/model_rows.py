"""The timings that involve a student. Each row yields its lines."""

import json
import sys
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import nullcontext
from pathlib import Path
from typing import Any
from unittest.mock import patch

import psutil
import torch
from torch import Tensor
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_map_only

from oraq.accelerate.apply import compile_layers
from oraq.config.recipe import load_config
from oraq.data.collate import Collator
from oraq.data.dataset import Dataset
from oraq.data.sampler import Sampler
from oraq.hardware import uses_bf16
from stand_in import build_stand_in
from steps import Bench, seconds_in_turn
from timing import call, seconds

HAS_BF16 = uses_bf16("auto", torch.device("cpu"))
PRODUCTS = {"convolution", "convolution_backward", "mm", "addmm", "bmm"}


def built(hico: Path) -> Path:
    manifest = Path("stand-in/manifests/hico.json")
    return (
        manifest if manifest.exists() else build_stand_in(Path("stand-in").absolute(), "hico", hico)
    )


def _steps(manifest: Path, count: int, *changes: str) -> str:
    """In a process of its own, so that the peak memory is this run's."""
    script = Path(__file__).with_name("steps.py")
    found = json.loads(call(sys.executable, script, manifest, count, "batch_size=2", *changes))
    return "{images_per_second:.2f} images/s of {megapixels:.2f} Mpx, {peak_gb:.1f} GB".format_map(
        found
    )


def training(hico: Path) -> Iterator[str]:
    for change, count in (("precision=bf16", 120), ("precision=fp32", 48)):
        if "bf16" in change and not HAS_BF16:
            yield f"{change}: not measured, since this CPU lacks bf16"
        else:
            yield f"{change}: {_steps(built(hico), count, change)}"


class _AsIfBf16(TorchDispatchMode):
    """What bf16 hardware computes, on a CPU without it: sums in float32, rounded at the end."""

    def __torch_dispatch__(self, operator: Any, _: Any, given: Any = (), named: Any = None) -> Any:
        is_product = operator.overloadpacket.__name__ in PRODUCTS
        if not (is_product and given[0].dtype == torch.bfloat16):
            return operator(*given, **(named or {}))
        result = operator(*tree_map_only(Tensor, Tensor.float, given), **(named or {}))
        return tree_map_only(Tensor, Tensor.bfloat16, result)


def precision(hico: Path) -> Iterator[str]:
    """The whole model from COCO's DETR, which this downloads, with the same dropout in both."""
    curves = []
    for name in ("fp32", "bf16"):
        bench = Bench(
            built(hico), {"batch_size": 2, "image_size": 384, "precision": name}, pretrained=True
        )
        emulated = name == "bf16" and not HAS_BF16
        with bench.fed(list(range(100))) as steps, _AsIfBf16() if emulated else nullcontext():
            losses = [sum(bench.trainer.step(*step).read()[0].values()) for step in steps]
        curves.append(torch.tensor(losses).view(5, -1).mean(dim=1))
        means = ", ".join(f"{loss:.2f}" for loss in curves[-1])
        yield f"{name}{', emulated' * emulated}, in spans of 20 steps: {means}"
    yield f"they differ by {(curves[1] / curves[0] - 1).abs().max():.1%} at most"


def teacher(hico: Path) -> Iterator[str]:
    benches = {
        name: Bench(built(hico), {"batch_size": 2, "teacher.enabled": name == "with"})
        for name in ("with", "without")
    }
    took = seconds_in_turn(benches, 14)
    yield f"{1 - took['without'] / took['with']:.1%} of a step"


def loader(hico: Path) -> Iterator[str]:
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    steps = Collator(
        Sampler(Dataset(built(hico)), load_config("doq", "hoi", changes={"batch_size": 2}))
    )
    took = seconds(lambda: all(steps[number].micro_batches for number in range(1024)))
    torch.set_num_threads(threads)
    yield f"{2048 / took:.0f} samples/s on one core"


def epoch(hico: Path) -> Iterator[str]:
    sampler, shapes, memory = (
        Sampler(Dataset(built(hico)), load_config("doq", "hoi")),
        Counter(),
        [],
    )
    steps, began, used = Collator(sampler, few_shapes=True), time.perf_counter(), 0
    for number in range(sampler.steps_per_epoch):
        (batch,) = steps[number].micro_batches
        shapes[(*batch.images.pixels.shape[:3], batch.targets.valid.shape[1])] += 1
        used += batch.images.sizes.prod(dim=1).sum().item()
        memory.append(psutil.Process().memory_info().rss / 1e9)
    padded = sum(
        count * images * height * width for (images, height, width, _), count in shapes.items()
    )
    quarters = ", ".join(f"{max(part):.2f}" for part in torch.tensor(memory).chunk(4))
    took = time.perf_counter() - began
    yield f"{len(memory):,} steps streamed in {took:.0f} s; GB by quarter: {quarters}"
    yield f"a GPU would see {len(shapes)} shapes, with {1 - used / padded:.0%} padding"


def operators(hico: Path) -> Iterator[str]:
    bench, calls = Bench(built(hico), {"batch_size": 2, "image_size": 128}), Counter()

    class Counting(TorchDispatchMode):
        def __torch_dispatch__(
            self, operator: Any, _: Any, given: Any = (), named: Any = None
        ) -> Any:
            calls[operator.overloadpacket.__name__] += 1
            return operator(*given, **(named or {}))

    step = Collator(bench.sampler)[0]
    bench.trainer.step(0, step)
    with Counting():
        bench.trainer.step(1, step)
    # On a CPU each dropout reads its seed, which is on the host already.
    reads = calls["_local_scalar_dense"] + calls["nonzero"] - calls["randint"]
    yield f"{calls.total():,} calls a step, {reads} host reads beside the matching's"
    with patch("oraq.hardware._WITHOUT_CUDNN_ATTENTION", nullcontext()):  # it takes a lock
        traced = torch._dynamo.explain(bench.trainer.model)(step.micro_batches[0], step.totals)
    yield f"{traced.graph_break_count} graph breaks from the pixels to the matching's costs"
    torch._dynamo.reset()
    compile_layers(bench.trainer.model, backend="eager")
    graphs = torch._dynamo.utils.counters["stats"]
    graphs.clear()
    for numbers in (range(5), range(5, 100)):
        for number in numbers:
            bench.trainer.step(number, Collator(bench.sampler, few_shapes=True)[number])
        yield f"compiling made {graphs['unique_graphs']} graphs after {numbers.stop} steps"


ROWS = training, precision, teacher, loader, epoch, operators
