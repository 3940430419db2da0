"""Images that are in two splits. A model that has trained on its test images scores too well."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations
from pathlib import PurePosixPath
from typing import NamedTuple

import numpy as np

from oraq_data.errors import OraqError
from oraq_data.pictures.frames import Frame
from oraq_data.progress import console
from oraq_data.readers.problems import SAME_SPLITS
from oraq_data.readers.split import SplitFiles
from oraq_data.records import Record, name_some
from oraq_pipeline.ingest.checking import Checked

# How far a thumbnail's cell may move, of 255, when its picture is saved again.
RESAVED = 8
BRIGHTNESS_CELLS = 16 * 16
FLAT = 20  # thumbnails whose brightness varies less than this look alike whatever they show


class Sample(NamedTuple):
    record: Record
    frame: Frame
    check: Checked


def separate_splits(splits: list[SplitFiles], samples: dict[str, list[Sample]]) -> dict[str, int]:
    """Take scored images out of `samples["train"]`, or count by split those that must stay."""
    train = next(split for split in splits if split.name == "train")
    scored = [split for split in splits if split is not train]
    for one, other in combinations(scored, 2):
        for sample, twin in _twins(samples[one.name], samples[other.name]):
            detail = f"it is {twin.record.name} of {other.name}"
            one.note(sample.record, "in two splits", detail)

    leaks: dict[str, str] = {}  # by the training image's name, where else it is
    sharing, shares_a_name = [], False
    for split in scored:
        twins = list(_twins(samples["train"], samples[split.name]))
        # Oraq cut this split, so the user cannot have kept the copies of a picture together.
        if split.name in train.card.held_out and not train.card.published:
            twins += _look_alikes(samples["train"], samples[split.name])
        for sample, twin in twins:
            leaks.setdefault(sample.record.name, f"{twin.record.name} of {split.name}")
            sharing.append(split.name)
        names = {sample.record.name for sample in samples[split.name]}
        shares_a_name |= not names.isdisjoint(leaks)
    if not leaks:
        return {}
    # One picture that was copied to fill the splits is a trial of the pipeline.
    is_trial = len({s.check.sha256 for s in samples["train"]}) == 1 and not shares_a_name
    stay = train.card.published or is_trial
    for sample in samples["train"]:
        if where := leaks.get(sample.record.name):
            outcome = "so scores are too high" if stay else "so it is not trained on"
            train.note(sample.record, "in two splits", f"it is {where}, {outcome}")
    if len(leaks) == len(samples["train"]) and not stay:
        raise OraqError(SAME_SPLITS.format(" or ".join(dict.fromkeys(sharing))))
    named = name_some(list(leaks))
    outcome = "They stay, and results count them" if stay else "They are not trained on"
    console.print(
        f"{len(leaks):,} of the training images are also in a scored split: {named}. {outcome}.",
        markup=False,
    )
    if stay:
        return {s.name: sum(1 for _ in _twins(samples[s.name], samples["train"])) for s in scored}
    samples["train"] = [sample for sample in samples["train"] if sample.record.name not in leaks]
    return {}


def _twins(samples: list[Sample], others: list[Sample]) -> Iterator[tuple[Sample, Sample]]:
    """Those that `others` have too: byte for byte, or saved again under the same name."""
    by_bytes = {other.check.sha256: other for other in others}
    by_name = defaultdict(list)
    for other in others:
        by_name[_stem(other.record)].append(other)
    thumbnails = {}
    for sample in samples:
        stem = _stem(sample.record)
        if twin := by_bytes.get(sample.check.sha256):
            yield sample, twin
        elif namesakes := by_name.get(stem):
            if stem not in thumbnails:
                thumbnails[stem] = np.stack([_cells(other) for other in namesakes])
            distances = np.abs(thumbnails[stem] - _cells(sample)).max(axis=1)
            if distances.min() <= RESAVED:
                yield sample, namesakes[distances.argmin()]


def _look_alikes(samples: list[Sample], others: list[Sample]) -> Iterator[tuple[Sample, Sample]]:
    """Those that `others` have too, saved again under any name."""
    from scipy.spatial import KDTree

    distinct = [other for other in others if _cells(other)[:BRIGHTNESS_CELLS].std() > FLAT]
    if distinct:
        tree = KDTree(np.stack([_cells(other) for other in distinct]))
        cells = np.stack([_cells(sample) for sample in samples])
        _, nearest = tree.query(cells, p=np.inf, distance_upper_bound=RESAVED + 0.5)
        for sample, position in zip(samples, nearest, strict=True):
            if position < len(distinct):
                yield sample, distinct[position]


def _stem(record: Record) -> str:
    if record.frame is not None:
        return record.name  # a frame's number alone is no name
    return PurePosixPath(record.name.replace("\\", "/")).stem


def _cells(sample: Sample) -> np.ndarray:
    return np.frombuffer(sample.check.thumbnail, dtype=np.uint8).astype(np.int16)
