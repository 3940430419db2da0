"""Whether the teacher still helps the papers' students after long training on the drawn datasets.

    python benchmarks/teacher.py FOLDER [--only DATASET]

Each side tries the same learning rates, keeps the one that is best on a val split, and then trains
anew at it for much longer. CCS is off, and each class's priors are random vectors, which tell
the teacher the class and no more. A run that has finished is not made again.
"""

import argparse
import json
from pathlib import Path
from typing import Any, NamedTuple

from oraq.accelerate.process import tune_process

RATES = (0.001, 0.003)  # on either side of the recipe's
VAL_IMAGES = 300
SIDES = {"alone": False, "teacher": True}


class Trial(NamedTuple):
    dataset: str
    student: str
    metric: str
    epochs: int  # of a short run
    long_epochs: int
    # From scratch, QPIC waits for thousands of steps before its queries find anything, and the
    # teacher ends that wait. So both sides go on from one model that the teacher began, as in the
    # paper they go on from COCO's DETR. DINO has no such wait.
    shared_epochs: int


TRIALS = (Trial("demo", "qpic", "map", 5, 40, 8), Trial("demo-active", "dino", "ap", 4, 80, 0))


class Experiment:
    def __init__(self, trial: Trial, workspace: Path) -> None:
        from oraq_data.card import load_card
        from stand_in import build_stand_in

        self.trial, self.runs = trial, workspace / "runs" / trial.dataset
        self.manifest = workspace / "manifests" / f"{trial.dataset}.json"
        if not self.manifest.exists():
            card = load_card(trial.dataset)
            val = {"format": card.splits["test"][0].format, "labels": "annotations/val.json"}
            changes = {"drawn.val": VAL_IMAGES, "splits.val": val | {"images": "images"}}
            build_stand_in(workspace, trial.dataset, workspace / trial.dataset, **changes)
        self.settings: dict[str, Any] = {"student.kind": trial.student, "stitch.probability": 0}
        if trial.shared_epochs:
            self._train("start", trial.shared_epochs, {})
            self.settings["init"] = self.runs / "start/model.safetensors"

    def _train(self, name: str, epochs: int, changes: dict[str, Any]) -> dict[str, Any]:
        import oraq

        results = self.runs / name / "metrics.json"
        if not results.exists():
            runtime = {"score_every": max(5, epochs // 4), "loggers": [], "checkpoint_seconds": 120}
            settings = self.settings | changes | {"epochs": epochs, "runtime": runtime}
            oraq.train(self.manifest, "demo", results.parent, settings)
        return json.loads(results.read_text())

    def run(self, side: str, rate: float, epochs: int) -> float:
        """Prints its row, and returns its score on val."""
        changes = {"teacher.enabled": SIDES[side], "optimizer.lr": rate}
        name, metric = f"{side}-{rate}-{epochs}", self.trial.metric
        results = self._train(name, epochs, changes)
        val, test = results["val"][metric], results[metric]
        print(f"| {self.trial.dataset} | {name} | val {val:.1f} | test {test:.1f} |", flush=True)
        return float(val)

    def best_rate(self, side: str) -> float:
        return max(RATES, key=lambda rate: self.run(side, rate, self.trial.epochs))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", choices=[trial.dataset for trial in TRIALS])
    options = parser.parse_args()
    tune_process()
    for trial in TRIALS:
        if options.only in (None, trial.dataset):
            experiment = Experiment(trial, options.folder.absolute())
            for side in SIDES:
                experiment.run(side, experiment.best_rate(side), trial.long_epochs)


if __name__ == "__main__":
    main()
