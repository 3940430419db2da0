"""Make the runs and tables of docs/results.md: learning.py [--photos ROOT] [TABLE...]

Run it in a workspace. Each run takes one core, and one that has finished is not made again.
"""

import argparse
import json
import os
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import mean, stdev
from typing import NamedTuple

from matplotlib.figure import Figure

from hold_out import hold_out

RUNS = Path("runs/learning")
SMALL = "--image-size 384 --batch-size 4"
ALONE = "--set teacher.enabled=false --set stitch.probability=0"
ACTIVE_CARD = """task: active
splits:
  train: {format: coco, labels: annotations/active_train.json, images: images}
  val: {format: coco, labels: annotations/active_val.json, images: images}
"""


class Row(NamedTuple):
    title: str
    dataset: str
    options: str
    seeds: int = 1

    def folder(self, seed: int) -> Path:
        return (
            RUNS / f"{self.dataset}-{''.join(c if c.isalnum() else '-' for c in self.title)}-{seed}"
        )


TUNING = f"--recipe fast {SMALL} --epochs 6 --set runtime.score_every=6"
KAD = f"--recipe kad-detr {SMALL} --epochs 4"
TABLES = {
    "interactions": [
        Row("doq", "vcoco", f"--recipe doq {SMALL} --epochs 12"),
        Row("fast, one epoch", "vcoco", f"--recipe fast {SMALL} --epochs 1", 3),
        Row("fast", "vcoco", f"--recipe fast {SMALL} --set runtime.score_every=4", 3),
    ],
    "ablation": [
        Row("fast", "held-out", TUNING),
        Row("targets of 1", "held-out", f"{TUNING} --set loss.quality=false"),
        Row("focal loss", "held-out", f"{TUNING} --set loss.focal_gamma=2"),
        Row("one layer", "held-out", f"{TUNING} --set student.decoder_layers=1"),
        Row(
            "a step schedule",
            "held-out",
            f"{TUNING} --set optimizer.drop_at=0.75 --set optimizer.warmup=0",
        ),
        Row("with NMS", "held-out", f"{TUNING} --set detect.nms=0.7"),
    ],
    "active": [
        Row("untrained", "photos", f"{KAD} --steps 0"),
        Row("without the teacher", "photos", f"{KAD} --set teacher.enabled=false"),
        Row("kad-detr", "photos", KAD),
        Row("fast", "photos", f"--recipe fast {SMALL} --epochs 4"),
    ],
    "teacher": [
        Row("QPIC", "demo", f"--epochs 12 {ALONE}", 3),
        Row("QPIC, teacher and CCS", "demo", "--epochs 12", 3),
        Row("DETR", "demo-active", f"--epochs 24 {ALONE}", 3),
        Row("DETR and teacher", "demo-active", "--epochs 24", 3),
    ],
    "students": [
        Row("CDN", "demo", "--epochs 12 --set student.kind=cdn"),
        Row("HOTR", "demo", "--epochs 50 --set student.kind=hotr"),
        Row("DINO", "demo-active", "--epochs 8 --set student.kind=dino"),
    ],
}


def prepare(photos: Path, datasets: set[str]) -> None:
    Path("data").mkdir(exist_ok=True)
    Path("data/active.yaml").write_text(ACTIVE_CARD)
    if "held-out" in datasets and not Path("data/held-out/download").exists():
        hold_out(photos, Path("data/held-out/download"))
    additions = {
        "vcoco": [photos, "--priors", "light"],
        "photos": [photos, "--card", "data/active.yaml"],
        "held-out": ["data/held-out/download", "--card", "vcoco", "--priors", "none"],
    }
    for name in sorted(datasets):
        if not Path(f"manifests/{name}.json").exists():
            subprocess.run(
                ["oraq-pipeline", "add", name, *additions.get(name, [f"data/{name}/download"])],
                check=True,
            )
            subprocess.run(["dvc", "repro", f"manifest@{name}"], check=True)


def train(row: Row, seed: int) -> None:
    if not (row.folder(seed) / "metrics.json").exists():
        command = (
            f"oraq train --shards manifests/{row.dataset}.json {row.options} --seed {seed}".split()
        )
        environment = os.environ | {"OMP_NUM_THREADS": "1"}
        subprocess.run(
            [*command, "--out", row.folder(seed)], check=True, env=environment, capture_output=True
        )


def curve(row: Row, seed: int) -> list[tuple[float, float]]:
    """Each score, after how many minutes of steps."""
    batch = 4 if SMALL in row.options else 16
    points, minutes = [], 0.0
    for entry in map(json.loads, (row.folder(seed) / "log.jsonl").read_text().splitlines()):
        minutes += batch / entry.get("images_per_second", float("inf")) / 60
        if metrics := entry.get("metrics"):
            points.append(
                (
                    minutes,
                    next(metrics[key] for key in ("role_map", "map", "ap50") if key in metrics),
                )
            )
    return points


def seeds_of(row: Row) -> range:
    return range(42, 42 + row.seeds)


def table(rows: list[Row]) -> str:
    lines = ["| Run | Options | Seeds | Score | Core-minutes |", "|---|---|---|---|---|"]
    for row in rows:
        minutes, scores = zip(*(curve(row, seed)[-1] for seed in seeds_of(row)), strict=True)
        spread = f" ± {stdev(scores):.1f}" if row.seeds > 1 else ""
        options = row.options.replace(SMALL, "").strip()
        lines.append(
            f"| {row.title} | `{options}` | {row.seeds} "
            f"| {mean(scores):.1f}{spread} | {mean(minutes):.1f} |"
        )
    return "\n".join(lines)


def plot(rows: list[Row], path: Path) -> None:
    figure = Figure(figsize=(7, 3.6), layout="constrained")
    axes = figure.subplots()
    for number, row in enumerate(rows):
        for seed in seeds_of(row):
            label = row.title if seed == seeds_of(row)[0] else None
            axes.plot(
                *zip(*curve(row, seed), strict=True),
                "o-",
                color=f"C{number}",
                label=label,
                alpha=0.8,
            )
    axes.set(xlabel="core-minutes of training", ylabel="role AP", ylim=0)
    axes.legend()
    figure.savefig(path, dpi=110)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", help=f"of {', '.join(TABLES)}; the default is all")
    parser.add_argument(
        "--photos", type=Path, default=Path("v-coco"), help="a folder in V-COCO's layout"
    )
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    given = parser.parse_args()
    chosen = {name: TABLES[name] for name in given.tables or TABLES}
    every = [row for rows in chosen.values() for row in rows]
    prepare(given.photos.absolute(), {row.dataset for row in every})
    with ThreadPoolExecutor(given.jobs) as pool:
        list(
            pool.map(
                lambda run: train(*run), [(row, seed) for row in every for seed in seeds_of(row)]
            )
        )
    for name, rows in chosen.items():
        print(f"\n{name}\n\n{table(rows)}")
    if "interactions" in chosen:
        plot(chosen["interactions"], RUNS / "score-against-time.png")
