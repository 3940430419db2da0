"""Training on a machine whose cores other programs want too."""

import os
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

from oraq.engine.logging import read_log
from stand_in import build_stand_in

USUAL = {"GOMP_SPINCOUNT": "300000"}  # libgomp's own default


def _step_seconds(manifest: Path, variables: dict[str, str], busy: int) -> float:
    """Through the command, since OpenMP reads its settings when torch is imported."""
    inherited = {name: value for name, value in os.environ.items() if name not in USUAL}
    with ExitStack() as stack:
        out = Path(stack.enter_context(tempfile.TemporaryDirectory()), "run")
        for _ in range(busy):
            stack.callback(subprocess.Popen([sys.executable, "-c", "while True: pass"]).kill)
        steps = 30 if busy else 200
        command = ["oraq", "train", f"--shards={manifest}", f"--out={out}", f"--steps={steps}"]
        subprocess.run(command, env=inherited | variables, check=True, capture_output=True)
        speeds = [entry["images_per_second"] for entry in read_log(out) if "loss" in entry]
    return statistics.mean(1 / speed for speed in speeds[10:])


def busy(hico: Path) -> Iterator[str]:
    folder = Path("stand-in").absolute()
    manifest = build_stand_in(folder, "demo", folder / "drawn", drawn={"train": 256, "test": 1})
    alone = [_step_seconds(manifest, variables, 0) for variables in ({}, USUAL, USUAL, {})]
    ours, usual = (alone[0] + alone[3]) / 2, (alone[1] + alone[2]) / 2
    yield f"alone, a step takes {ours / usual - 1:+.1%} against OpenMP's usual waiting"
    for name, variables, base in (("Oraq's", {}, ours), ("the usual", USUAL, usual)):
        slower = _step_seconds(manifest, variables, 2) / base
        yield f"beside two busy processes, with {name} waiting: {slower:.1f} times slower"


ROWS = (busy,)
