"""Make the runs, tables and plot of docs/results.md: learning.py [--photos ROOT] [TABLE...]

Run it in a workspace. Each run takes one core, and one that has finished is not made again.
"""

import argparse
import os
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import mean, stdev

import numpy as np
from matplotlib.figure import Figure

from learning_data import build
from learning_runs import FAST, RUNS, TABLES, UNTRAINED, Row
from oraq.accelerate.process import tune_process
from oraq.inference.detector import Detector

TIMED_PHOTOS = 100


def table(rows: list[Row]) -> str:
    lines = ["| Run | Score | By seed | Core-minutes |", "|---|---|---|---|"]
    for row in rows:
        _, minutes, scores = zip(*(row.curve(seed)[-1] for seed in row.seeds), strict=True)
        spread = f" ± {stdev(scores):.1f}" if row.repeats > 1 else ""
        by_seed = ", ".join(f"{score:.1f}" for score in scores)
        lines.append(
            f"| {row.title} | {mean(scores):.1f}{spread} | {by_seed} | {mean(minutes):.1f} |"
        )
    return "\n".join(lines)


def plot(rows: list[Row], others: list[Sequence[str]], path: Path) -> None:
    figure = Figure(figsize=(7, 3.6), layout="constrained")
    axes = figure.subplots()
    for number, row in enumerate(rows):
        for seed in row.seeds:
            _, minutes, scores = zip(*row.curve(seed), strict=True)
            label = row.title if seed == row.seeds[0] else None
            if minutes[-1]:
                axes.plot(minutes, scores, "o-", color=f"C{number}", label=label, alpha=0.8)
    for title, whole, *listed in others:
        times = np.linspace(0, float(whole), len(listed) + 1)[1:]
        axes.plot(times, list(map(float, listed)), "ks--", label=title)
    axes.set(xlabel="core-minutes of training", xscale="log", ylabel="role AP", ylim=0)
    axes.xaxis.set_major_formatter("{x:g}")
    axes.legend()
    figure.savefig(path, dpi=110)


def running_times(photos: Path) -> str:
    """Each photograph through both models in turn, so that the machine's drift cancels."""
    tune_process()
    detectors = [Detector.load(row.folder() / "model.safetensors") for row in (UNTRAINED, FAST)]
    took = [0.0, 0.0]
    paths = sorted(photos.glob("images/val2014/*"))[: TIMED_PHOTOS + 1]
    for number, path in enumerate(paths):
        for side in (number % 2, 1 - number % 2):
            began = time.perf_counter()
            detectors[side](path)
            took[side] += time.perf_counter() - began if number else 0
    qpic, fast = (1000 * seconds / (len(paths) - 1) for seconds in took)
    return f"A photograph takes qpic {qpic:.1f} ms, and fast {fast:.1f} ms: {fast / qpic - 1:+.1%}."


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", help=f"of {', '.join(TABLES)}; the default is all")
    parser.add_argument(
        "--photos", type=Path, default=Path("v-coco"), help="a folder in V-COCO's layout"
    )
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument(
        "--beside",
        nargs="+",
        action="append",
        default=[],
        metavar=("TITLE MINUTES SCORE", "SCORE"),
        help="another program's run, for the plot, with its scores at even intervals",
    )
    given = parser.parse_args()
    if unknown := set(given.tables) - set(TABLES):
        parser.error(f"there is no table {min(unknown)}")
    chosen = {name: TABLES[name] for name in given.tables or TABLES}
    every = [row for rows in chosen.values() for row in rows]
    for dataset in sorted({row.dataset for row in every}):
        build(dataset, given.photos.absolute())
    with ThreadPoolExecutor(given.jobs) as pool:
        for run in [pool.submit(row.train, seed) for row in every for seed in row.seeds]:
            run.result()
    for name, rows in chosen.items():
        print(f"\n{name}\n\n{table(rows)}")
    if "interactions" in chosen:
        plot(chosen["interactions"], given.beside, picture := RUNS / "score-against-time.png")
        print(f"\n{running_times(given.photos)}\nWrote {picture}")
