"""What the protocols share: overlaps, candidate matches and average precision."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

BLOCK = 8192


@dataclass(frozen=True)
class Scores:
    metrics: dict[str, float]  # percentages; the first is the headline
    per_class: dict[str, float] = field(default_factory=dict)
    images_with_detections: int = 0


def overlap(a: Array, b: Array, *, pad: int = 0, strict: bool = False) -> Array:
    """IoU, row by row. `pad` 1 counts both edge pixels; `strict` needs overlap before that."""
    shared = np.minimum(a[..., 2:], b[..., 2:]) - np.maximum(a[..., :2], b[..., :2])
    sides = np.where(shared > 0, shared + pad, 0) if strict else np.maximum(shared + pad, 0)
    common = sides[..., 0] * sides[..., 1]
    areas = [(x[..., 2] - x[..., 0] + pad) * (x[..., 3] - x[..., 1] + pad) for x in (a, b)]
    with np.errstate(invalid="ignore", divide="ignore"):
        iou: Array = np.nan_to_num(common / (areas[0] + areas[1] - common))
    return iou


def overlap_of(a: Array, f: Array, b: Array, t: Array, pad: int = 0, strict: bool = False) -> Array:
    """`overlap(a[f], b[t])`, in blocks that stay in the processor's cache."""
    iou = np.empty(len(f), dtype=np.result_type(a, b))
    for start in range(0, len(f), BLOCK):
        block = slice(start, start + BLOCK)
        # With each coordinate in one piece, the arithmetic runs along the long axis.
        first, second = (np.asfortranarray(x.take(rows[block], 0)) for x, rows in ((a, f), (b, t)))
        iou[block] = overlap(first, second, pad=pad, strict=strict)
    return iou


def candidates(found_keys: Array, true_keys: Array) -> tuple[Array, Array]:
    """Every (detection, truth) with equal keys, ordered by detection and then by truth."""
    order = np.argsort(true_keys, kind="stable")
    first = np.searchsorted(true_keys[order], found_keys, side="left")
    counts = np.searchsorted(true_keys[order], found_keys, side="right") - first
    found = np.repeat(np.arange(len(found_keys)), counts)
    within = np.arange(len(found)) - np.repeat(np.cumsum(counts) - counts, counts)
    return found, order[first[found] + within]


def best_in_group(groups: Array, quality: Array) -> Array:
    """The position of each group's highest quality; the earliest, in a tie."""
    order = np.argsort(groups, kind="stable")
    groups, quality = groups[order], quality[order]
    starts = np.flatnonzero(np.diff(groups, prepend=-1))
    highest = np.maximum.reduceat(quality, starts).repeat(np.diff(starts, append=len(groups)))
    best = np.flatnonzero(quality == highest)
    return order[best[np.diff(groups[best], prepend=-1) != 0]]


def _curve(hits: Array, positives: int) -> tuple[Array, Array]:
    """Recall at each hit, and the best precision from there on. `hits` is in score order."""
    ranks = np.flatnonzero(hits) + 1
    count = np.arange(1, len(ranks) + 1)
    return count / positives, np.maximum.accumulate((count / ranks)[::-1])[::-1]


def all_point(hits: Array, positives: int) -> float:
    return 100 * float(_curve(hits, positives)[1].sum()) / positives


def _at_recalls(hits: Array, positives: int, levels: Array) -> float:
    recall, precision = _curve(hits, positives)
    return 100 * float(np.append(precision, 0)[np.searchsorted(recall, levels)].mean())


def eleven_point(hits: Array, positives: int) -> float:
    # As in the reference, 0.3, 0.6 and 0.7 land a little high in floating point.
    return _at_recalls(hits, positives, np.arange(11) * 0.1)


def hundred_and_one_point(hits: Array, positives: int) -> float:
    return _at_recalls(hits, positives, np.linspace(0, 1, 101))


def rank_by_class(classes: Array, scores: Array) -> Array:
    by_score = np.argsort(-scores, kind="stable")
    return by_score[np.argsort(classes[by_score], kind="stable")]


def means(groups: dict[str, list[float]]) -> dict[str, float]:
    """Each group's mean. A group without classes has no score, rather than a score of 0."""
    return {name: float(np.mean(values)) for name, values in groups.items() if values}
