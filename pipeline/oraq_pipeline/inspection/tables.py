"""The Parquet tables, in the terminal."""

import operator
import re
from collections.abc import Callable, Sequence
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from rich.table import Table
from rich.text import Text

from oraq_data.errors import OraqError
from oraq_pipeline.build import Build

COMPARISONS: dict[str, Callable[[Any, Any], Any]] = {
    "!=": operator.ne,
    ">=": operator.ge,
    "<=": operator.le,
    "=": operator.eq,
    ">": operator.gt,
    "<": operator.lt,
    "~": lambda column, text: pc.match_substring(column, text.as_py(), ignore_case=True),
}
_CONDITION = re.compile(rf"\s*(\w+)\s*({'|'.join(COMPARISONS)})\s*(.*)")


def counts(table: pa.Table, column: str) -> list[tuple[str, int]]:
    """How often each value occurs in a column, or in its lists, commonest first."""
    values = (
        pc.list_flatten(table[column]) if pa.types.is_list(table[column].type) else table[column]
    )
    found = [
        (row["values"], row["counts"]) for row in pc.value_counts(values.drop_null()).to_pylist()
    ]
    return sorted(found, key=lambda entry: (-entry[1], entry[0]))


def overview(build: Build) -> list[tuple[str, str, str]]:
    """Each table's name, its number of rows, and what is in it."""
    rows = []
    for name in build.tables:
        if not build.table_path(name).exists():
            rows.append((name, "", "not built: run `dvc repro`"))
            continue
        notes = build.notes(name)
        about = notes.get("model", "")
        if column := {"images": "split", "problems": "kind"}.get(name):
            about = ", ".join(
                f"{k} ({n:,})" for k, n in counts(build.read(name, columns=[column]), column)
            )
        elif shards := notes.get("shards"):
            about = f"{len(shards):,} shards, {sum(s['size'] for s in shards) / 1e6:,.0f} MB"
        rows.append((name, f"{pq.read_metadata(build.table_path(name)).num_rows:,}", about))
    return rows


def summary(build: Build) -> Table:
    return _shown(("table", "rows", "holds"), overview(build), title=Text(build.name))


def rows_of(build: Build, name: str, conditions: Sequence[str], limit: int) -> Table:
    if name not in build.tables:
        raise OraqError(f"There is no table {name!r}, only {', '.join(build.tables)}.")
    table = build.read(name)
    for condition in conditions:
        table = _filtered(table, condition)
    rows = [[_cell(value) for value in row.values()] for row in table.slice(0, limit).to_pylist()]
    return _shown(table.column_names, rows, caption=f"{len(rows):,} of {len(table):,} rows")


def _filtered(table: pa.Table, condition: str) -> pa.Table:
    """A condition on a column of lists holds if any of the list's entries meets it."""
    parsed = _CONDITION.fullmatch(condition)
    if not parsed or parsed[1] not in table.column_names:
        raise OraqError(
            f"--where takes a column ({', '.join(table.column_names)}), one of "
            f"{' '.join(COMPARISONS)} and a value, not {condition!r}."
        )
    name, comparison, text = parsed.groups()
    column = table[name].combine_chunks()
    is_list = pa.types.is_list(column.type)
    values = column.flatten() if is_list else column
    try:
        test = COMPARISONS[comparison](pc.field("value"), pa.scalar(text).cast(values.type))
        owners = pc.list_parent_indices(column) if is_list else pa.arange(0, len(column))
        return table.take(pa.table({"value": values, "row": owners}).filter(test)["row"].unique())
    except (pa.ArrowException, TypeError):
        raise OraqError(f"{condition!r} does not fit {name}, which holds {values.type}.") from None


def _cell(value: Any) -> str:
    if isinstance(value, bytes):
        return f"{len(value):,} bytes"
    if isinstance(value, list):
        is_vector = len(value) > 8 and isinstance(value[0], float)
        return f"{len(value)} numbers" if is_vector else ", ".join(map(_cell, value))
    if isinstance(value, float):
        return f"{value:.4g}"
    return "" if value is None else str(value)


def _shown(columns: Sequence[str], rows: Sequence[Sequence[str]], **options: Any) -> Table:
    shown = Table(**options)
    for column in columns:
        shown.add_column(column, overflow="fold")
    for row in rows:
        shown.add_row(*map(Text, row))  # as Text, brackets in a name are not taken for markup
    return shown
