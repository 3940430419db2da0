"""What each of a CPU's speed tricks gains alone: a step without it, beside one with all."""

import json
import sys
import time
from collections.abc import Iterator
from pathlib import Path

from kad import DINO_TRICKS
from model_rows import built, call
from oraq.accelerate.apply import CPU_TRICKS
from oraq.data.collate import Collator
from steps import Bench

STEPS = 6


def _in_turn(benches: dict[str, Bench]) -> dict[str, float]:
    """Each takes the same batches, in changing order, so that the machine's drift cancels."""
    took, names = dict.fromkeys(benches, 0.0), list(benches)
    for number in range(STEPS + 1):
        step = Collator(benches[names[0]].sampler, micro_batch=1)[number]
        for name in names if number % 2 else reversed(names):
            began = time.perf_counter()
            benches[name].trainer.step(number, step)
            if number:
                took[name] += time.perf_counter() - began
    return took


def tricks(hico: Path) -> Iterator[str]:
    names = [name for name in CPU_TRICKS if name not in DINO_TRICKS]
    variants = {"all": CPU_TRICKS} | {name: set(CPU_TRICKS) - {name} for name in names}
    # These two need `fold`, whose own gain is the one that it has without them.
    variants["only folded"] = set(CPU_TRICKS) - {"fuse", "products"}
    took = _in_turn(
        {k: Bench(built(hico), {"batch_size": 2}, tricks=v) for k, v in variants.items()}
    )
    for name in names:
        with_it = took["only folded" if name == "fold" else "all"]
        yield f"{name} saves {1 - with_it / took[name]:.1%} of a step"

    # The allocator belongs to a whole process.
    command = (
        sys.executable,
        Path(__file__).with_name("steps.py"),
        built(hico),
        STEPS,
        "batch_size=2",
    )
    speeds = [
        json.loads(call(*command, *options))["images_per_second"]
        for options in ([], ["--usual-allocator"], ["--usual-allocator"], [])
    ]
    without, with_it = speeds[1] + speeds[2], speeds[0] + speeds[3]
    yield f"keeping freed memory saves {1 - without / with_it:.1%} of a step"


ROWS = (tricks,)
