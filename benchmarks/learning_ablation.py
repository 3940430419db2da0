"""The ablation of `fast` in docs/results.md: learning_ablation.py [--photos ROOT] [TABLE...]

Run it in a workspace. It scores no test photograph, and a variant that has finished is not redone.
"""

import argparse
import re
from itertools import pairwise
from pathlib import Path

import numpy as np

from learning_data import FEW, OTHER_NAMES, build
from learning_folds import CrossValidation, Variant
from learning_runs import FIRST_SEED, RUNS
from oraq.accelerate.process import tune_process
from oraq_data.scoring.bootstrap import Resampled, draw_counts, interval, resample
from oraq_data.scoring.precision import Array

BINS = (0.01, 0.1, 0.3, 0.5, 0.7, 0.9, 1)
RECIPE, NO_LABELS = Variant("the recipe"), Variant("no labels", photographs=0)
TEACHER = {"teacher.enabled": True}
TOLD = {"teacher.descriptions": 10}
SHOWN = {"teacher.images": 10}
NO_LANGUAGE = Variant("without language", {"student.language": None})
NO_DECODER = Variant("the decoder's heads held at zero", {"student.head_penalty": 1e5})
# The teacher acts through the decoder, so this gives it more room.
LONGER = {"epochs": 16, "student.head_penalty": 100}
WITHHELD = ("ride_instr", "eat_obj", "throw_obj", "talk_on_phone_instr", "carry_obj", "lay_instr")
UNKNOWN = ("frisbee", "laptop", "horse", "surfboard", "cell phone")

# Each table's dataset and variants. The others are compared with the first.
TABLES = {
    "pairs": (
        "vcoco-light",
        [
            RECIPE,
            NO_LANGUAGE,
            Variant("descriptions in the student", descriptions=True),
            Variant("unlabelled people as negatives", {"loss.unlabelled_people": "negative"}),
            NO_DECODER,
            Variant("the teacher", TEACHER),
            Variant("the teacher, with descriptions", TEACHER | TOLD),
            Variant("the teacher, with images", TEACHER | SHOWN),
            Variant("ten classes renamed", names=OTHER_NAMES),
            Variant("five classes that the detector lacks", unknown_objects=UNKNOWN),
            Variant("six verbs without labels", unlabelled_verbs=WITHHELD),
            Variant("no list of combinations", combinations=False),
            Variant(f"{FEW} photographs", photographs=FEW),
            NO_LABELS,
        ],
    ),
    "active": (
        "active-light",
        [
            RECIPE,
            NO_LANGUAGE,
            NO_DECODER,
            Variant("the teacher", TEACHER),
            Variant("the teacher, with descriptions", TEACHER | TOLD),
            Variant("the teacher, with images", TEACHER | SHOWN),
            NO_LABELS,
        ],
    ),
    "converged": (
        "vcoco-light",
        [
            Variant("twice as long, with freer heads", LONGER),
            Variant("that, with the teacher", LONGER | TEACHER),
        ],
    ),
    "no-labels": (
        "vcoco-light",
        [
            NO_LABELS,
            Variant("no labels, with descriptions", photographs=0, descriptions=True),
            Variant("no labels, no language", {"student.language": None}, photographs=0),
            Variant("no labels, no list of combinations", photographs=0, combinations=False),
        ],
    ),
}


def outcome(manifest: Path, variant: Variant, seed: int) -> dict[str, Array]:
    path = RUNS / "-".join([manifest.stem, re.sub(r"\W", "-", variant.title), f"{seed}.npz"])
    if not path.exists():
        folds = CrossValidation(manifest)
        matching = folds.run(variant, seed)
        ap, resamples = resample(matching, draw_counts(len(folds.images)))
        RUNS.mkdir(parents=True, exist_ok=True)
        np.savez(path, ap=ap, resamples=resamples, score=matching.score, hit=matching.hit)
    with np.load(path) as arrays:
        return dict(arrays)


def ablation(manifest: Path, variants: list[Variant], seeds: range) -> str:
    def runs(variant: Variant) -> list[Resampled]:
        outcomes = [outcome(manifest, variant, seed) for seed in seeds]
        return [Resampled(float(one["ap"]), one["resamples"]) for one in outcomes]

    lines = ["| Variant | Score | Change, with its 95% interval |", "|---|---|---|"]
    for variant in variants:
        low, high = interval(runs(variant), runs(variants[0]), seeds=len(seeds) > 1)
        change = f"{(low + high) / 2:+.1f} ({low:+.1f} to {high:+.1f})"
        score = np.mean([run.score for run in runs(variant)])
        lines.append(f"| {variant.title} | {score:.1f} | {change * (variant != variants[0])} |")
    return "\n".join(lines)


def calibration(found: dict[str, Array]) -> str:
    lines = [
        "| Scores | Detections | Their mean score | Share right |",
        "|---|---|---|---|",
    ]
    for low, high in pairwise(BINS):
        inside = (found["score"] > low) & (found["score"] <= high)
        score, right = found["score"][inside].mean(), found["hit"][inside].mean()
        lines.append(f"| {low} to {high} | {inside.sum():,} | {score:.2f} | {right:.2f} |")
    return "\n".join(lines)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", help=f"of {', '.join(TABLES)}; the default is all")
    parser.add_argument(
        "--photos", type=Path, default=Path("v-coco"), help="a folder in V-COCO's layout"
    )
    parser.add_argument("--seeds", type=int, default=1)
    given = parser.parse_args()
    if unknown := set(given.tables) - set(TABLES):
        parser.error(f"there is no table {min(unknown)}")
    tune_process()
    for name in given.tables or TABLES:
        dataset, variants = TABLES[name]
        manifest = build(dataset, given.photos.absolute())
        scores = ablation(manifest, variants, range(FIRST_SEED, FIRST_SEED + given.seeds))
        print(f"\n{name}\n\n{scores}\n\n{calibration(outcome(manifest, variants[0], FIRST_SEED))}")
