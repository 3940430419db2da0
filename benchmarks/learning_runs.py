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

FAST, SMALL = "--recipe fast", "--image-size 384 --batch-size 4"
ALONE = "--set teacher.enabled=false --set stitch.probability=0"


class Result(NamedTuple):
    score: float
    minutes: float  # of training steps, without start-up or scoring


class Row(NamedTuple):
    title: str
    dataset: str  # may hold {seed}
    options: str | None  # of `oraq train`; None is the model of `oraq new`
    repeats: int = 1

    @property
    def seeds(self) -> range:
        return range(FIRST_SEED, FIRST_SEED + self.repeats)

    def dataset_of(self, seed: int) -> str:
        return self.dataset.format(seed=seed)

    def folder(self, seed: int) -> Path:
        return RUNS / "-".join([self.dataset_of(seed), re.sub(r"\W", "-", self.title), str(seed)])

    def run(self, seed: int) -> Result:
        folder, dataset = self.folder(seed), self.dataset_of(seed)
        shards, metrics = f"--shards manifests/{dataset}.json", folder / "metrics.json"
        if self.options is None:
            if not metrics.exists():
                model = folder / "model.safetensors"
                _oraq(f"new --dataset data/{dataset}.yaml --out {model}")
                metrics.write_text(_oraq(f"evaluate {model} {shards} --json"))
            return Result(_headline(metrics), 0)
        if not metrics.exists():
            _oraq(f"train {shards} {self.options} --seed {seed} --out {folder}")
        batch = yaml.safe_load((folder / "config.yaml").read_text())["batch_size"]
        log = map(json.loads, (folder / "log.jsonl").read_text().splitlines())
        speeds = [entry["images_per_second"] for entry in log if "images_per_second" in entry]
        return Result(_headline(metrics), sum(batch / speed for speed in speeds) / 60)


def _oraq(arguments: str) -> str:
    one_core = os.environ | {"OMP_NUM_THREADS": "1"}
    return subprocess.check_output(["oraq", *shlex.split(arguments)], env=one_core, text=True)


def _headline(path: Path) -> float:
    metrics = json.loads(path.read_text())
    return float(next(metrics[name] for name in HEADLINES if name in metrics))


TABLES = {
    "fast": [
        Row("419 photographs", "pairs", FAST, 3),
        Row("50 photographs", "few-{seed}", FAST, 3),
        Row("no labels", "pairs", None),
        Row("ten classes renamed", "renamed", FAST, 3),
        Row("active objects", "active", FAST, 3),
    ],
    "papers": [
        Row("paired", "pairs", f"{SMALL} --recipe paired --epochs 12", 3),
        Row("doq", "vcoco-light", f"{SMALL} --recipe doq --epochs 12"),
        Row("paired", "active", f"{SMALL} --recipe paired --epochs 4", 3),
        Row("kad-detr", "active-light", f"{SMALL} --recipe kad-detr --epochs 4"),
        Row("no teacher", "active-light", f"{SMALL} --recipe kad-detr --epochs 4 {ALONE}"),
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
