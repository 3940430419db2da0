"""Class-agnostic COCO AP for active objects."""

from dataclasses import replace
from typing import Any

import numpy as np

from oraq_data.formats.detections import Detections
from oraq_data.scoring.matching import NO_LABEL, Matching, claims_in_turn
from oraq_data.scoring.precision import Array, Scores, candidates, hundred_and_one_point, overlap_of
from oraq_data.scoring.truth import IGNORED, Truth
from oraq_data.vocabulary import Vocabulary

THRESHOLDS = np.append(0.25, np.linspace(0.5, 0.95, 10))


def _as_coco(rows: Detections, images: int) -> Any:
    from faster_coco_eval import COCO

    boxes = rows.object_box.astype(np.float64)
    boxes[:, 2:] -= boxes[:, :2]
    columns = rows.image.tolist(), boxes.tolist(), rows.score.tolist(), rows.verb.tolist()
    annotations = [
        {
            "id": number,
            "image_id": image,
            "category_id": 1,
            "bbox": box,
            "area": box[2] * box[3],
            "score": score,
            "iscrowd": int(verb == IGNORED),
        }
        for number, (image, box, score, verb) in enumerate(zip(*columns, strict=True), start=1)
    ]
    listed = [{"id": image} for image in range(images)]
    return COCO({"images": listed, "categories": [{"id": 1}], "annotations": annotations})


def score_boxes(found: Detections, truth: Truth, vocabulary: Vocabulary) -> Scores:
    from faster_coco_eval import COCOeval_faster

    if not (truth.rows.verb != IGNORED).any():
        return Scores({})
    images = len(truth.images)
    evaluator = COCOeval_faster(_as_coco(truth.rows, images), _as_coco(found, images), "bbox")
    evaluator.params.iouThrs = THRESHOLDS
    evaluator.params.maxDets = [int(np.bincount(found.image).max(initial=1))]
    evaluator.params.areaRng, evaluator.params.areaRngLbl = [[0, np.inf]], ["all"]
    evaluator.evaluate()
    evaluator.accumulate()
    ap = 100 * evaluator.eval["precision"].reshape(len(THRESHOLDS), -1).mean(axis=1)
    metrics = {"ap": ap[1:].mean(), "ap25": ap[0], "ap50": ap[1], "ap75": ap[6]}
    return Scores({key: float(value) for key, value in metrics.items()})


def _share_inside(boxes: Array, regions: Array) -> Array:
    sides = np.minimum(boxes[:, 2:], regions[:, 2:]) - np.maximum(boxes[:, :2], regions[:, :2])
    area = (boxes[:, 2:] - boxes[:, :2]).prod(axis=1)
    share: Array = sides.clip(min=0).prod(axis=1) / np.where(area > 0, area, np.inf)
    return share


def _match_at(found: Detections, true: Detections, thresholds: Array) -> list[Matching]:
    """COCO's matching row by row, which its evaluators do not give out."""
    f, t = candidates(found.image, true.image)
    is_crowd = true.verb == IGNORED
    iou = overlap_of(found.object_box, f, true.object_box, t)
    in_crowd, share = is_crowd[t], np.zeros(len(found))
    shares = _share_inside(found.object_box[f[in_crowd]], true.object_box[t[in_crowd]])
    np.maximum.at(share, f[in_crowd], shares)

    # From the best score down, a detection takes the free label that it overlaps most.
    close = np.flatnonzero(~in_crowd & (iou >= thresholds.min()))
    close = close[np.lexsort((-t[close], -iou[close], f[close], -found.score[f[close]]))]
    ranked = Matching.ranked(
        "ap50",
        hundred_and_one_point,
        lambda _: "active object",
        found=found,
        classes=np.zeros(len(found), dtype=np.int32),
        taken=np.full(len(found), NO_LABEL),
        true=true,
        true_classes=np.zeros(len(true), dtype=np.int32),
    ).with_labels(~is_crowd)
    matchings = []
    for threshold in thresholds:
        enough, taken = close[iou[close] >= threshold], np.full(len(found), NO_LABEL)
        claims = claims_in_turn(f[enough], t[enough])
        taken[list(claims)] = list(claims.values())
        counted = (taken != NO_LABEL) | (share < threshold)
        matching = replace(ranked, taken=taken[ranked.row])
        matchings.append(matching.with_detections(counted[ranked.row]))
    return matchings


def match_boxes(found: Detections, truth: Truth, vocabulary: Vocabulary) -> Matching:
    """At IoU 0.5."""
    return _match_at(found, truth.rows, np.array([0.5]))[0]


def match_at_each_iou(found: Detections, truth: Truth) -> Matching:
    """With each IoU from 0.50 to 0.95 as a class, so every row is there up to ten times."""
    thresholds = THRESHOLDS[1:]
    parts = _match_at(found, truth.rows, thresholds)
    copied = "row", "image", "score", "taken", "true_row", "true_image"
    return Matching(
        "ap",
        hundred_and_one_point,
        lambda number: f"IoU {thresholds[number]:.2f}",
        classes=np.concatenate([part.classes + n for n, part in enumerate(parts)]),
        true_classes=np.concatenate([part.true_classes + n for n, part in enumerate(parts)]),
        **{name: np.concatenate([getattr(part, name) for part in parts]) for name in copied},
    )
