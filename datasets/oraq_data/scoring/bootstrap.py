"""How far a score, or a difference of two, would move with other test images and other seeds.

A resample draws as many images as the split has, with replacement. Matching is done image by image,
so it is not done again: each detection and label counts as often as its image was drawn.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import coo_array
from scipy.special import stdtrit

from oraq_data.scoring.matching import Matching
from oraq_data.scoring.precision import Array, all_point, eleven_point, hundred_and_one_point

RESAMPLES, LEVEL = 1000, 0.95
# Where each kind of AP reads the precision. None is at every hit.
RECALLS: dict[Callable[[Array, int], float], Array | None] = {
    all_point: None,
    eleven_point: np.arange(11) * 0.1,
    hundred_and_one_point: np.linspace(0, 1, 101),
}
CELLS_AT_ONCE = 2_000_000  # hits × resamples


class Resampled(NamedTuple):
    """One run's score, on the split itself and on each resample."""

    score: float
    resamples: Array


class Interval(NamedTuple):
    low: float
    high: float


def draw_counts(images: int, resamples: int = RESAMPLES, seed: int = 0) -> Array:
    """[images, resamples]: how often each image is drawn. Runs that share these are paired."""
    generator, counts = np.random.default_rng(seed), np.empty((images, resamples), np.float32)
    for resample in range(resamples):
        counts[:, resample] = np.bincount(generator.integers(images, size=images), minlength=images)
    return counts


def resample(matching: Matching, counts: Array) -> Resampled:
    """The matching must have labels. A resample without any is NaN."""
    aps = np.array(list(matching.class_aps().values()))[:, None]
    # Resamples of n images show only (n - 1) / n of their variance, which matters in a rare
    # class. As Rao and Wu do for small strata, each class's moves are stretched to make up for it.
    shown = np.unique(np.stack([matching.true_classes, matching.true_image]), axis=1)
    images = np.unique(shown[0], return_counts=True)[1][:, None]
    stretch = np.sqrt(images / np.maximum(images - 1, 1))
    moved = aps + stretch * (class_aps(matching, counts) - aps)
    with np.errstate(invalid="ignore"):
        means = np.nansum(moved, axis=0) / np.isfinite(moved).sum(axis=0)
    return Resampled(float(aps.mean()), means)


def class_aps(matching: Matching, counts: Array) -> Array:
    """[classes, resamples]. As in scoring, a class has no AP where it has no labels: it is NaN."""
    present, position = np.unique(matching.true_classes, return_inverse=True)
    labels = _weigh(position, matching.true_image, len(present), counts)
    starts = np.searchsorted(matching.classes, present, side="left")
    ends = np.searchsorted(matching.classes, present, side="right")
    hit, recalls = matching.hit, RECALLS[matching.average]
    aps = [
        _class_ap(hit[start:end], matching.image[start:end], positives, counts, recalls)
        for start, end, positives in zip(starts, ends, labels, strict=True)
    ]
    return np.where(labels > 0, aps, np.nan)


def _weigh(group: Array, image: Array, groups: int, counts: Array) -> Array:
    """[groups, resamples]: how many rows each group has in each resample."""
    ones = np.ones(len(group), dtype=counts.dtype)
    weights: Array = coo_array((ones, (group, image)), (groups, len(counts))).tocsr() @ counts
    return weights


def _class_ap(
    hit: Array, image: Array, positives: Array, counts: Array, recalls: Array | None
) -> Array:
    """For each resample, from one class's ranked detections."""
    hits, aps = np.flatnonzero(hit), np.zeros(len(positives))
    if not len(hits):
        return aps
    # Precision is read at hits alone, so the rows up to each hit are counted together.
    next_hit = np.searchsorted(hits, np.arange(hits[-1] + 1))
    step = max(1, CELLS_AT_ONCE // len(hits))
    for start in range(0, len(positives), step):
        part = slice(start, start + step)
        ranks = _weigh(next_hit, image[: hits[-1] + 1], len(hits), counts[:, part]).cumsum(axis=0)
        found = counts[image[hits], part].cumsum(axis=0)  # [hits, resamples]
        precision = np.maximum.accumulate((found / np.maximum(ranks, 1))[::-1])[::-1]
        reached = found / np.maximum(positives[part], 1).astype(np.float64)
        if recalls is not None:
            reached = np.searchsorted(recalls, reached, side="right") / len(recalls)
        aps[part] = 100 * (np.diff(reached, axis=0, prepend=0) * precision).sum(axis=0)
    return aps


def difference(runs: Sequence[Resampled], others: Sequence[Resampled]) -> float:
    return float(np.mean([run.score for run in runs]) - np.mean([run.score for run in others]))


def interval(runs: Sequence[Resampled], others: Sequence[Resampled], seeds: bool) -> Interval:
    """Of `difference`, over test images. With `seeds`, over those too: each side needs two runs."""
    means = [np.mean([run.resamples for run in side], axis=0) for side in (runs, others)]
    variance, freedom = float(np.nanvar(means[0] - means[1], ddof=1)), np.inf
    if seeds:
        doubt = 0.0
        for side in (runs, others):
            whole, unseen = _seed_variances(side)
            variance += unseen
            doubt += whole * unseen / (len(side) - 1)
        # After Welch and Satterthwaite, since a few seeds tell a variance poorly. With `whole`
        # squared the interval proved too wide in simulation, and with `unseen` squared too narrow.
        if doubt:
            freedom = variance**2 / doubt
    centre = difference(runs, others)
    margin = float(stdtrit(freedom, (1 + LEVEL) / 2) * np.sqrt(variance))
    return Interval(centre - margin, centre + margin)


def _seed_variances(runs: Sequence[Resampled]) -> tuple[float, float]:
    """Of the runs' mean: the whole, and the part that resampling does not see.

    Seeds differ partly because each is lucky with other images. The bootstrap has counted that.
    """
    resamples = np.array([run.resamples for run in runs])
    luck = np.nanvar(resamples - resamples.mean(axis=0), axis=1, ddof=1).sum() / (len(runs) - 1)
    spread = np.var([run.score for run in runs], ddof=1)
    return float(spread / len(runs)), float(max(0, spread - luck) / len(runs))
