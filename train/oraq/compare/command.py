"""From the folders that the user names to the table, the CSV and the plot."""

import sys
from collections.abc import Sequence
from pathlib import Path

from oraq.compare import plot, tables
from oraq.compare.groups import compare
from oraq.compare.runs import as_name
from oraq.inference.results import show
from oraq_data.errors import OraqError
from oraq_data.files import claim, is_stream, write_file

DEFAULT_PLOT = Path("comparison.png")


def compare_runs(runs: Sequence[str], csv: Path | None, png: Path | None, as_json: bool) -> None:
    csv_place = csv and claim(csv, "a comparison that Oraq wrote", tables.is_comparison_csv)
    png = png or (csv.with_suffix(".png") if csv and not is_stream(csv) else DEFAULT_PLOT)
    if png.suffix.lower() != ".png":
        raise OraqError(f"The plot is a PNG, so give --plot a name that ends so, not {png}.")
    png_place = claim(png, "a comparison that Oraq plotted", plot.is_comparison_plot)
    if png_place == csv_place:
        raise OraqError(f"The CSV and the plot would both be {png}. Give --csv another name.")

    comparison = compare(runs)
    show((tables.as_json if as_json else tables.as_text)(comparison), beside=csv)
    if csv_place:
        write_file(csv_place, tables.as_csv(comparison))
    write_file(png_place, plot.as_png(comparison))
    print(as_name(f"Wrote {csv} and {png}." if csv else f"Wrote {png}."), file=sys.stderr)
