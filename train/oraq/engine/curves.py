"""curves.png: a run's losses and scores by epoch, from its log."""

import warnings
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from oraq.engine.logging import read_log
from oraq_data.files import writing

if TYPE_CHECKING:
    from matplotlib.axes import Axes

POINTS = 200  # of a loss curve, each the mean of its steps

Entry = dict[str, Any]


def draw_curves(folder: Path, steps_per_epoch: int, best_epoch: float | None) -> None:
    from matplotlib.figure import Figure
    from matplotlib.ticker import MaxNLocator

    entries = read_log(folder)
    figure = Figure(figsize=(11, 4.4), layout="constrained")
    figure.suptitle(folder.resolve().name, parse_math=False)
    losses, scores = figure.subplots(1, 2, sharex=True)
    _draw_losses(losses, [entry for entry in entries if "loss" in entry], steps_per_epoch)
    _draw_scores(scores, [entry for entry in entries if entry.get("metrics")], best_epoch)
    for axes in (losses, scores):
        axes.set_xlabel("epoch")
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        axes.grid(alpha=0.25, which="both")
        if axes.lines:
            axes.legend(fontsize="small")
    with writing(folder / "curves.png") as file, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")  # of the run's name
        figure.savefig(file, format="png")


def _draw_losses(axes: "Axes", steps: list[Entry], steps_per_epoch: int) -> None:
    from matplotlib.ticker import LogFormatter

    axes.set(title="Training loss", yscale="log")
    axes.yaxis.set_major_formatter("{x:g}")
    axes.yaxis.set_minor_formatter(LogFormatter(minor_thresholds=(2, 0.5)))
    if not steps:
        return
    # A loss is named by its branch, as "teacher.verb" is.
    for branch in dict.fromkeys(key.split(".")[0] for key in steps[0] if "." in key):
        sums = [(entry["step"] / steps_per_epoch, _branch_loss(entry, branch)) for entry in steps]
        spans = np.array_split(np.array(sums), min(POINTS, len(sums)))
        axes.plot(*np.transpose([span.mean(axis=0) for span in spans]), label=branch)


def _draw_scores(axes: "Axes", scored: list[Entry], best_epoch: float | None) -> None:
    if not scored:
        return
    last = scored[-1]  # the test, if it follows epochs that were scored on another split
    split = next((entry["split"] for entry in scored if "split" in entry), "test")
    # Format version 1 did not name the split, which was always the test's.
    epochs = [entry for entry in scored if entry.get("split", last.get("split", split)) == split]
    for position, name in enumerate(epochs[-1]["metrics"]):
        points = [(entry["epoch"], entry["metrics"].get(name, np.nan)) for entry in epochs]
        (line,) = axes.plot(*np.transpose(points), ".-", label=name, linewidth=1)
        if position == 0:  # the figure that decides
            line.set(linewidth=2.2, marker="o", zorder=3)
    if best_epoch is not None:
        axes.axvline(best_epoch, color="grey", linestyle=":", label="best.safetensors")
    if last is not epochs[-1]:
        name, value = next(iter(last["metrics"].items()))
        axes.plot(last["epoch"], value, "k*", markersize=12, label=f"{name} on {last['split']}")
    axes.set_title(f"Score on {split}")


def _branch_loss(entry: dict[str, float], branch: str) -> float:
    return sum(value for key, value in entry.items() if key.startswith(f"{branch}."))
