"""The folders that are compared: what each was run with, and its score on every resample."""

import glob
import hashlib
import json
import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from oraq.inference.pictures import printable
from oraq_data.errors import OraqError
from oraq_data.progress import progress
from oraq_data.scoring.bootstrap import Resampled, draw_counts, resample
from oraq_data.scoring.evaluation import FILE_NAME, Evaluation
from oraq_data.scoring.precision import Array
from oraq_data.settings import flatten, read_yaml

NOT_SETTINGS = ("format_version", "seed", "runtime")
# What else makes a run what it is, among the facts beside its scores.
INPUTS = ("dataset", "training_data", "prior_models", "extended_from", "oraq_version")


class Labels(NamedTuple):
    """What a run was scored on."""

    digest: str
    metric: str
    dataset: str
    split: str
    images: int
    rows: int

    def __str__(self) -> str:
        return f"{self.rows:,} labels on {self.images:,} {self.split} images of {self.dataset}"


@dataclass(frozen=True)
class Run:
    folder: str
    group: str | None  # where the user named it
    seed: Any
    settings: dict[str, Any] | None  # by dotted key; only a training run has them
    scores: Resampled


def read_runs(arguments: Sequence[str]) -> tuple[list[Run], Labels]:
    """One at a time, since each may hold a million detections."""
    folders = [named for argument in arguments for named in _folders(argument)]
    places = [folder.resolve() for _, folder in folders]
    for (_, folder), place in zip(folders, places, strict=True):
        if places.count(place) > 1:
            raise OraqError(f"{as_name(folder)} is given twice. Give each run once.")

    runs: list[Run] = []
    labels: list[Labels] = []
    counts_for = cache(draw_counts)
    with progress("Resampling", len(folders)) as advance:
        for group, folder in folders:
            evaluation = Evaluation.read(folder)
            matching, about = evaluation.match_headline(), evaluation.about
            if not len(matching.true_image):
                raise OraqError(f"{as_name(folder)} was scored on a split without labels.")
            # By name, since two readings of one split may list its images in other orders.
            rank = np.argsort(np.argsort(evaluation.truth.images))
            labels.append(
                Labels(
                    _digest(evaluation, rank),
                    matching.metric,
                    as_name(about.get("dataset", "a dataset")),
                    as_name(about.get("split", "test")),
                    len(rank),
                    len(np.unique(matching.true_row)),
                )
            )
            if labels[-1].digest != labels[0].digest:
                raise OraqError(
                    f"{runs[0].folder} and {as_name(folder)} were scored on different labels, so "
                    f"they do not compare: {labels[0]}, and {labels[-1]}. Score both on one split, "
                    "with `oraq evaluate MODEL --shards MANIFEST --out DIR`, and compare those."
                )
            scores = resample(matching, counts_for(len(rank))[rank])
            seed, settings = _settings(folder, about)
            group = group or about.get("group")
            runs.append(Run(as_name(folder), group and as_name(group), seed, settings, scores))
            advance()
    return runs, labels[0]


def as_name(value: object) -> str:
    """On one line, and with nothing that a terminal would obey."""
    return "".join(c if c.isprintable() else " " for c in printable(str(value)))


def _folders(argument: str) -> list[tuple[str | None, Path]]:
    """From RUN or NAME=RUN. A shell does not expand a pattern after NAME=, so that is done here."""
    group, paths = None, [argument]
    if "=" in argument and not os.path.lexists(argument):
        group, pattern = argument.split("=", 1)
        paths = [pattern]
        if not os.path.lexists(pattern):
            paths = sorted(glob.glob(os.path.expanduser(pattern)))  # noqa: PTH111, PTH207
    if not paths or not all(map(os.path.lexists, paths)):
        raise OraqError(f"There is no {as_name(argument)}. Name the folders of runs.")
    for path in paths:
        if not Path(path).is_dir():
            raise OraqError(
                f"{as_name(path)} is not a folder with an {FILE_NAME}. Training makes one, and so "
                "does --out DIR in `oraq evaluate` and `oraq score`."
            )
    return [(group, Path(path)) for path in paths]


def _settings(folder: Path, about: dict[str, Any]) -> tuple[Any, dict[str, Any] | None]:
    """The seed, and everything else that could change the score."""
    if not (folder / "config.yaml").exists():
        return None, None
    config = read_yaml(folder / "config.yaml")
    settings = {key: value for key, value in config.items() if key not in NOT_SETTINGS}
    inputs = {key: about[key] for key in INPUTS if key in about}
    # YAML has dates and the like, which JSON has not.
    plain = json.loads(json.dumps([config.get("seed"), flatten(inputs | settings)], default=str))
    return plain[0], plain[1]


def _digest(evaluation: Evaluation, image_rank: Array) -> str:
    """Of the labels, whatever the order of the images, the rows and the classes."""
    truth, vocabulary, rows = evaluation.truth, evaluation.vocabulary, evaluation.truth.rows
    columns, names = [image_rank[rows.image]], [sorted(truth.images)]
    for column, classes in ((rows.verb, vocabulary.verbs), (rows.object, vocabulary.objects)):
        numbers, position = np.unique(column, return_inverse=True)
        used = [classes[number] if number >= 0 else f"#{number}" for number in numbers]
        columns.append(np.argsort(np.argsort(used))[position])
        names.append(sorted(used))
    table = np.column_stack([*columns, rows.human_box, rows.object_box]).astype(np.float64)
    table = np.nan_to_num(table, nan=-np.inf) + 0.0  # one NaN, and one zero
    digest = hashlib.sha256(json.dumps([truth.protocol, names]).encode())
    digest.update(table[np.lexsort(table.T)].tobytes())
    return digest.hexdigest()
