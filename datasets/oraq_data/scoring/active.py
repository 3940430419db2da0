"""Class-agnostic COCO AP for active objects."""

from typing import Any

import numpy as np

from oraq_data.formats.detections import Detections
from oraq_data.scoring.precision import Scores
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
