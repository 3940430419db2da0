"""The training runs of docs/results.md, and what is read from each."""

import json
import os
import re
import shlex
import subprocess
from pathlib import Path
from typing import NamedTuple

import yaml

RUNS = Path("runs/learning")
FIRST_SEED = 42
HEADLINES = ("role_map", "map", "ap50")

SMALL = "--image-size 384 --batch-size 4"
ACTIVE = f"{SMALL} --recipe fast --epochs 4 --set runtime.score_every=4"
ALONE = "--set teacher.enabled=false --set stitch.probability=0"
COSINE = "--set optimizer.drop_at=null --set optimizer.warmup=0.03"


class Point(NamedTuple):
    epoch: float
    minutes: float  # of training steps, without start-up or scoring
    score: float


class Row(NamedTuple):
    title: str
    dataset: str
    options: str
    repeats: int = 1

    @property
    def seeds(self) -> range:
        return range(FIRST_SEED, FIRST_SEED + self.repeats)

    def folder(self, seed: int = FIRST_SEED) -> Path:
        return RUNS / "-".join([self.dataset, re.sub(r"\W", "-", self.title), str(seed)])

    def train(self, seed: int) -> None:
        if not (self.folder(seed) / "metrics.json").exists():
            command = f"oraq train --shards manifests/{self.dataset}.json {self.options}"
            subprocess.run(
                [*shlex.split(command), "--seed", str(seed), "--out", self.folder(seed)],
                check=True,
                env=os.environ | {"OMP_NUM_THREADS": "1"},
                stdout=subprocess.DEVNULL,
            )

    def curve(self, seed: int) -> list[Point]:
        batch = yaml.safe_load((self.folder(seed) / "config.yaml").read_text())["batch_size"]
        points, minutes = [], 0.0
        for entry in map(json.loads, (self.folder(seed) / "log.jsonl").read_text().splitlines()):
            if speed := entry.get("images_per_second"):
                minutes += batch / speed / 60
            if metrics := entry.get("metrics"):
                score = next(metrics[name] for name in HEADLINES if name in metrics)
                points.append(Point(entry["epoch"], minutes, score))
        return points


def _variants(dataset: str, options: str, repeats: int, changes: dict[str, str]) -> list[Row]:
    return [Row(title, dataset, f"{options} {more}", repeats) for title, more in changes.items()]


UNTRAINED = Row("qpic, untrained", "vcoco", f"{SMALL} --recipe qpic --steps 0")
FAST = Row("fast", "vcoco", f"{SMALL} --recipe fast --epochs 12 --set runtime.score_every=2", 3)
TABLES = {
    "interactions": [
        FAST,
        Row("fast, one epoch", "vcoco", f"{SMALL} --recipe fast --epochs 1", 3),
        Row("fast, untrained", "vcoco", f"{SMALL} --recipe fast --steps 0"),
        UNTRAINED,
    ],
    "ablation": _variants(
        "held-out",
        f"{SMALL} --recipe fast --epochs 6 --set runtime.score_every=6",
        3,
        {
            "fast": "",
            "targets of 1": "--set loss.quality=false",
            "focal loss": "--set loss.focal_gamma=2",
            "one layer": "--set student.decoder_layers=1",
            "warm-up and cosine decay": COSINE,
            "with NMS": "--set detect.nms=0.7",
            "no training": "--steps 0",
        },
    ),
    "active": [
        Row("fast", "photos", ACTIVE, 3),
        Row("fast, untrained", "photos", f"{SMALL} --recipe fast --steps 0"),
    ],
    "active-ablation": [
        *_variants(
            "held-out-active",
            ACTIVE,
            3,
            {
                "fast": "",
                "a new head": "--set student.kind=detr",
                "fast, one epoch": "--epochs 1",
                "a new head, one epoch": "--epochs 1 --set student.kind=detr",
            },
        ),
        *_variants(
            "held-out-active",
            ACTIVE,
            1,
            {
                "IoU targets": "--set loss.quality=true",
                "warm-up and cosine decay": COSINE,
                "no training": "--steps 0",
            },
        ),
    ],
    "papers": [
        Row("doq", "vcoco-light", f"{SMALL} --recipe doq --epochs 12"),
        *_variants(
            "photos-light",
            f"{SMALL} --recipe kad-detr --epochs 4",
            1,
            {"kad-detr": "", "no teacher": ALONE, "untrained": "--steps 0"},
        ),
    ],
    "teacher": [
        Row("QPIC", "demo", ALONE, 3),
        Row("QPIC, teacher and CCS", "demo", "", 3),
        Row("DETR", "demo-active", ALONE, 3),
        Row("DETR and teacher", "demo-active", "", 3),
    ],
    "students": [
        Row("CDN", "demo", "--epochs 12 --set student.kind=cdn"),
        Row("HOTR", "demo", "--epochs 50 --set student.kind=hotr"),
        Row("DINO", "demo-active", "--epochs 8 --set student.kind=dino"),
    ],
}
