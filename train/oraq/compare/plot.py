"""A comparison as a picture: each run's score, and each group's difference from the first."""

import io
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.offsetbox import AnnotationBbox, OffsetImage

from oraq.compare.groups import Comparison
from oraq_data.files import first_bytes
from oraq_data.pictures.fonts import lettered
from oraq_data.scoring.bootstrap import LEVEL

MARK = "A comparison made by Oraq"
DPI, LONGEST_NAME = 120, 60
BLUE, GREY = "#1b6ed6", "#666666"


def as_png(comparison: Comparison) -> bytes:
    labels, groups, differences = comparison
    figure = Figure(figsize=(8 if differences else 4, 0.5 + 0.5 * len(groups)), dpi=DPI)
    panels = figure.subplots(1, 2 if differences else 1, sharey=True, squeeze=False)[0]
    scores = panels[0]
    for row, group in enumerate(groups):
        values = [run.scores.score for run in group.runs]
        scores.errorbar(group.mean, row, xerr=group.sd, fmt="|", color=BLUE, markersize=18)
        scores.plot(values, [row] * len(values), "o", color=BLUE, alpha=0.5)
        _name(scores, group.name, row)
    scores.set(ylim=(len(groups) - 0.5, -0.5), yticks=[])
    scores.set_xlabel(f"{labels.metric} on {labels.images:,} images")
    scores.set_title("Runs, and their mean ± sd", fontsize=10)

    for row, one in enumerate(differences[: len(groups) - 1], start=1):
        colour = BLUE if one.is_clear else GREY
        margin = one.interval.high - one.value
        panels[1].errorbar(one.value, row, xerr=margin, fmt="o", color=colour, capsize=4)
        words, beside = f"{one.value:+.2f}, over {one.covers}", panels[1].get_yaxis_transform()
        panels[1].text(1.03, row, words, transform=beside, va="center")
    if differences:
        panels[1].axvline(0, color=GREY, linewidth=0.8, linestyle=":")
        panels[1].set_xlabel(f"difference in {labels.metric}")
        panels[1].set_title(f"Against the first group, with {LEVEL:.0%} intervals", fontsize=10)
    png = io.BytesIO()
    figure.savefig(png, format="png", bbox_inches="tight", metadata={"Software": MARK})
    return png.getvalue()


def _name(axes: Axes, name: str, row: int) -> None:
    """As a picture: Matplotlib's own text reads $ as mathematics, and has few scripts."""
    if len(name) > LONGEST_NAME:
        name = f"{name[: LONGEST_NAME // 2]}…{name[-LONGEST_NAME // 2 :]}"
    picture = OffsetImage(np.asarray(lettered(name, 16)), dpi_cor=False)
    axes.add_artist(
        AnnotationBbox(
            picture,
            (-0.02, row),
            xycoords=("axes fraction", "data"),
            box_alignment=(1, 0.5),
            frameon=False,
            annotation_clip=False,
        )
    )


def is_comparison_plot(path: Path) -> bool:
    return MARK.encode() in first_bytes(path)
