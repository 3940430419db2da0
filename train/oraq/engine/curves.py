"""curves.png: a run's losses and scores, from its log."""

from pathlib import Path

import numpy as np

from oraq.engine.logging import read_log
from oraq_data.files import writing

POINTS = 200  # of a loss curve, each the mean of its steps


def draw_curves(folder: Path) -> None:
    from matplotlib.figure import Figure

    entries = read_log(folder)
    steps = [entry for entry in entries if "loss" in entry]
    scored = [entry for entry in entries if "metrics" in entry]
    figure = Figure(figsize=(11, 4), layout="constrained")
    losses, scores = figure.subplots(1, 2)
    if steps:
        # A loss is named by its branch, as "teacher.verb" is.
        for branch in dict.fromkeys(key.split(".")[0] for key in steps[0] if "." in key):
            sums = [(entry["step"], _branch_loss(entry, branch)) for entry in steps]
            spans = np.array_split(np.array(sums), min(POINTS, len(sums)))
            losses.plot(*np.transpose([span.mean(axis=0) for span in spans]), label=branch)
        losses.legend()
    if scored and scored[-1]["metrics"]:
        numbers = [entry["step"] for entry in scored]
        for name in scored[-1]["metrics"]:
            values = [entry["metrics"].get(name, np.nan) for entry in scored]
            scores.plot(numbers, values, "o-", label=name)
        scores.legend()
    losses.set(title="Loss", xlabel="step", yscale="log")
    scores.set(title="Score", xlabel="step")
    with writing(folder / "curves.png") as file:
        figure.savefig(file, format="png")


def _branch_loss(entry: dict[str, float], branch: str) -> float:
    return sum(value for key, value in entry.items() if key.startswith(f"{branch}."))
