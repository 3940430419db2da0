"""What each of a CPU's speed tricks gains alone: a step without it, beside one with all."""

import json
import sys
from collections.abc import Iterator
from pathlib import Path

from kad import DINO_TRICKS
from model_rows import built
from oraq.accelerate.apply import CPU_TRICKS
from steps import Bench, seconds_in_turn
from timing import call

STEPS = 6


def tricks(hico: Path) -> Iterator[str]:
    names = [name for name in CPU_TRICKS if name not in DINO_TRICKS]
    variants = {"all": CPU_TRICKS} | {name: set(CPU_TRICKS) - {name} for name in names}
    # These two need `fold`, whose own gain is the one that it has without them.
    variants["only folded"] = set(CPU_TRICKS) - {"fuse", "products"}
    benches = {k: Bench(built(hico), {"batch_size": 2}, tricks=v) for k, v in variants.items()}
    took = seconds_in_turn(benches, STEPS, micro_batch=1)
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
