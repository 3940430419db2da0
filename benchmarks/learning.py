"""Make the runs and tables of docs/results.md: learning.py [--photos ROOT] [TABLE...]

Run it in a workspace. Each run takes one core, and one that has finished is not made again.
"""

import argparse
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import mean, stdev

from learning_data import build
from learning_runs import TABLES, Row


def table(rows: list[Row]) -> str:
    lines = ["| Run | Score | By seed | Core-minutes |", "|---|---|---|---|"]
    for row in rows:
        scores, minutes = zip(*map(row.run, row.seeds), strict=True)
        spread = f" ± {stdev(scores):.1f}" if row.repeats > 1 else ""
        by_seed = ", ".join(f"{score:.1f}" for score in scores)
        lines.append(
            f"| {row.title} | {mean(scores):.1f}{spread} | {by_seed} | {mean(minutes):.1f} |"
        )
    return "\n".join(lines)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", help=f"of {', '.join(TABLES)}; the default is all")
    parser.add_argument(
        "--photos", type=Path, default=Path("v-coco"), help="a folder in V-COCO's layout"
    )
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    given = parser.parse_args()
    if unknown := set(given.tables) - set(TABLES):
        parser.error(f"there is no table {min(unknown)}")
    chosen = {name: TABLES[name] for name in given.tables or TABLES}
    runs = [(row, seed) for rows in chosen.values() for row in rows for seed in row.seeds]
    for row, seed in runs:
        build(row.dataset_of(seed), given.photos.absolute())
    with ThreadPoolExecutor(given.jobs) as pool:
        for started in [pool.submit(row.run, seed) for row, seed in runs]:
            started.result()
    for name, rows in chosen.items():
        print(f"\n{name}\n\n{table(rows)}")
