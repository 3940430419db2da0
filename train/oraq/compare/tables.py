"""A comparison as text, as JSON and as CSV."""

import csv
import io
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from rich.cells import cell_len

from oraq.compare.groups import Comparison, Difference, spell
from oraq_data.files import first_bytes
from oraq_data.formats.spreadsheet import inert
from oraq_data.scoring.bootstrap import LEVEL, RESAMPLES

COLUMNS = ["row", "group", "against", "run", "seed", "metric", "value", "sd", "runs"]
COLUMNS += ["low", "high", "covers"]
ONE_RUN = (
    "An interval over images alone compares these very models. Another seed could end elsewhere: "
    "give each group two runs or more to cover that."
)


def as_text(comparison: Comparison) -> str:
    labels, groups, differences = comparison
    rows = [["group", "runs", "mean", "sd", "each run"]]
    for group in groups:
        sd = "" if group.sd is None else f"{group.sd:.2f}"
        each = " ".join(f"{run.scores.score:.2f}" for run in group.runs)
        rows.append([group.name, str(len(group.runs)), f"{group.mean:.2f}", sd, each])
    parts = [f"{labels.metric}, against {labels}", _aligned(rows)]

    if any(f"{key}=" not in group.name for group in groups for key in group.settings):
        trained = [group for group in groups if group.settings]
        rows = [["setting", *(group.name for group in trained)]]
        for key in comparison.setting_keys:
            cells = [spell(g.settings[key]) if key in g.settings else "" for g in trained]
            rows.append([spell(key), *cells])
        parts.append(_aligned(rows))

    if not differences:
        return "\n\n".join([*parts, "There is one group, and so no difference."])
    rows = [["group", "against", "difference", f"{LEVEL:.0%} interval", "over", ""]]
    for one in differences:
        span = f"{one.interval.low:+.2f} to {one.interval.high:+.2f}"
        rows.append([one.group, one.against, f"{one.value:+.2f}", span, one.covers, _verdict(one)])
    parts.append(_aligned(rows))
    if not all(one.covers_seeds for one in differences):
        parts.append(ONE_RUN)
    return "\n\n".join(parts)


def _verdict(difference: Difference) -> str:
    if not difference.is_clear:
        return "no clear difference"
    return "higher" if difference.value > 0 else "lower"


def _aligned(rows: Sequence[Sequence[str]]) -> str:
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    lines = []
    for row in rows:
        cells = (cell + " " * (w - cell_len(cell)) for cell, w in zip(row, widths, strict=True))
        lines.append("  ".join(cells).rstrip())
    return "\n".join(lines)


def as_json(comparison: Comparison) -> str:
    labels = comparison.labels
    groups = [
        {
            "name": group.name,
            "settings": group.settings,
            "mean": group.mean,
            "sd": group.sd,
            "runs": [
                {"folder": run.folder, "seed": run.seed, "score": run.scores.score}
                for run in group.runs
            ],
        }
        for group in comparison.groups
    ]
    differences = [
        {
            "group": one.group,
            "against": one.against,
            "difference": one.value,
            "interval": one.interval,
            "covers": one.covers,
            "interval_over_images": one.images_alone,
        }
        for one in comparison.differences
    ]
    about = {key: getattr(labels, key) for key in ("metric", "dataset", "split", "images")}
    about |= {"level": LEVEL, "resamples": RESAMPLES}
    return json.dumps({**about, "groups": groups, "differences": differences}, indent=1)


def as_csv(comparison: Comparison) -> str:
    """A row for each group, run and difference, and a column for each setting that differs."""
    keys = comparison.setting_keys
    rows: list[tuple[dict[str, Any], dict[str, Any]]] = []  # each with its settings
    for group in comparison.groups:
        spread = {"value": group.mean, "sd": group.sd, "runs": len(group.runs)}
        rows.append(({"row": "group", "group": group.name, **spread}, group.settings))
        for run in group.runs:
            own = {"run": run.folder, "seed": run.seed, "value": run.scores.score}
            rows.append(({"row": "run", "group": group.name, **own}, group.settings))
    for one in comparison.differences:
        sides = {"row": "difference", "group": one.group, "against": one.against}
        span = {"value": one.value, **one.interval._asdict(), "covers": one.covers}
        rows.append((sides | span, {}))

    text = io.StringIO()
    # With all text in quotes, a spreadsheet that splits at semicolons still finds no formula.
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(map(_cell, [*COLUMNS, *keys]))
    for fields, settings in rows:
        fields["metric"] = comparison.labels.metric
        # A setting that is null is not one that a group lacks.
        own = {key: "null" if value is None else value for key, value in settings.items()}
        writer.writerow(map(_cell, [*map(fields.get, COLUMNS), *map(own.get, keys)]))
    return text.getvalue()


def _cell(value: Any) -> Any:
    if value is None or type(value) in (int, float):
        return value
    return inert(spell(value))


def is_comparison_csv(path: Path) -> bool:
    return first_bytes(path).startswith(",".join(f'"{name}"' for name in COLUMNS).encode())
