"""Time `doq` on a GPU, without downloads: gpu.py [--hico ROOT]

`oraq check` tells which of these variants give the right numbers.
"""

import argparse
import re
import sys
import tempfile
from pathlib import Path

import torch
from torch.profiler import ProfilerActivity, profile

from oraq.engine.trainer import Trainer
from stand_in import build_stand_in, invent_hico
from steps import Bench

GRAPHS = {"runtime.cuda_graphs": True}
FUSED = {**GRAPHS, "runtime.cudnn_fusion": True}
VARIANTS = {
    "fused": FUSED,
    "resized": {**FUSED, "runtime.device_resize": True},
    "graphs": GRAPHS,
    "eager": {},
    "compiled": {**GRAPHS, "runtime.compile": True},
    "teacherless": {**FUSED, "teacher.enabled": False},
    "float32": {"precision": "fp32"},
}


def show_profile(bench: Bench, count: int = 5) -> None:
    trainer: Trainer = bench.trainer
    with bench.fed(list(range(count))) as steps:
        ready = list(steps)
        with profile(activities=[ProfilerActivity.CUDA]) as recorded:
            for step in ready:
                trainer.step(*step)
            torch.cuda.synchronize()
    events = sorted(recorded.key_averages(), key=lambda event: -event.self_device_time_total)
    waits = sum(event.count for event in events if "Synchronize" in event.key) - 1
    busy = sum(event.self_device_time_total for event in events) / count / 1000
    print(
        f"A step keeps the GPU busy for {busy:.1f} ms, and waits for it {waits / count:.1f} times."
    )
    for event in events[:30]:
        name = re.sub(r"void |at::native::|\(anonymous namespace\)::", "", event.key)[:130]
        took = event.self_device_time_total / count / 1000
        print(f"{took:6.2f} ms {event.count // count:5d}× {name}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--variants", nargs="+", choices=VARIANTS, default=list(VARIANTS))
    parser.add_argument("--hico", type=Path, help="a HICO-DET folder, in place of invented images")
    parser.add_argument("--steps", type=int, default=64)
    given = parser.parse_args()
    if not torch.cuda.is_available():
        sys.exit("There is no GPU here.")
    sys.stdout.reconfigure(line_buffering=True)  # type: ignore[union-attr]
    print(torch.cuda.get_device_name(), "with torch", torch.__version__)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        hico = build_stand_in(folder, "hico", given.hico or invent_hico(folder / "hico", 2048))
        for name in given.variants:
            torch.cuda.empty_cache()
            torch.cuda.resetpeak_memory_stats()
            bench = Bench(hico, VARIANTS[name])
            figures = bench.measure(given.steps)
            print(f"{name}:", ", ".join(f"{key} {value:.4g}" for key, value in figures.items()))
            if name == given.variants[0]:
                show_profile(bench)
            del bench


if __name__ == "__main__":
    main()
