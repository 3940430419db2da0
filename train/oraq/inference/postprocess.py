"""The post-processor: from a model's candidates to detections, by mask, top-k, NMS and clipping."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch
from numpy.typing import NDArray

from oraq.config.schema import DetectConfig
from oraq.data.layout import Size
from oraq.structures import Candidates, map_tensors
from oraq_data.formats.detections import ABSENT, Detections
from oraq_data.formats.jsonl import DECIMALS
from oraq_data.scoring.precision import overlap
from oraq_data.vocabulary import Vocabulary


class PostProcessor:
    def __init__(self, config: DetectConfig, vocabulary: Vocabulary) -> None:
        self.config, self.named_objects = config, len(vocabulary.objects)
        self.validity = torch.from_numpy(vocabulary.validity())  # [C, V]

    def mask_invalid(self, candidates: Candidates) -> Candidates:
        """With a score of 0 for each verb that its object cannot take."""
        if candidates.objects is None:
            return candidates
        return candidates._replace(scores=candidates.scores * self.validity[candidates.objects])

    def __call__(
        self, candidates: Candidates, sizes: Sequence[Size]
    ) -> tuple[Detections, NDArray[np.int64]]:
        """Each image's detections in its own pixels, best first, and the query behind each."""
        candidates = self.mask_invalid(map_tensors(torch.Tensor.cpu, candidates))
        images, queries, verbs = candidates.scores.shape
        count = min(self.config.top_k or queries * verbs, queries * verbs)
        best = candidates.scores.flatten(1).topk(count)
        query, verb = np.divmod(best.indices.numpy().ravel(), verbs)
        image = np.arange(images).repeat(count)

        scale = np.tile(np.array(sizes, dtype=np.float32), 2)[:, None]  # [B, 1, 4]
        object_boxes = candidates.object_boxes.numpy() * scale
        if candidates.human_boxes is None or candidates.objects is None:
            human_boxes = np.full_like(object_boxes, np.nan)
            objects, verb = np.full((images, queries), ABSENT), np.full_like(verb, ABSENT)
        else:
            human_boxes, objects = (
                candidates.human_boxes.numpy() * scale,
                candidates.objects.numpy(),
            )
            objects = np.where(objects < self.named_objects, objects, ABSENT)
            object_boxes[objects == ABSENT] = np.nan
        detections = Detections(
            image.astype(np.int32),
            human_boxes[image, query],
            object_boxes[image, query],
            objects[image, query].astype(np.int32),
            verb.astype(np.int32),
            best.values.numpy().ravel(),
        )
        kept = detections.score != 0  # a forbidden pair is no detection
        if self.config.nms is not None:
            by_image = [self._nms(detections[image == n], query[image == n]) for n in range(images)]
            kept &= np.concatenate(by_image)
        return _as_written(detections[kept], scale[image[kept], 0]), query[kept]

    def _nms(self, detections: Detections, query: NDArray[np.int64]) -> NDArray[np.bool_]:
        if self.config.nms_by == "interaction":
            return self._pairwise_nms(detections, detections.verb[:, None] == detections.verb)
        # Whole queries, each ranked by its best verb.
        first = np.sort(np.unique(query, return_index=True)[1])
        return np.isin(query, query[first][self._pairwise_nms(detections[first], np.True_)])

    def _pairwise_nms(
        self, detections: Detections, rivals: NDArray[np.bool_] | np.bool_
    ) -> NDArray[np.bool_]:
        """CDN's, over rows that are in the order of their scores. Gives those that are kept."""
        same_object = detections.object[:, None] == detections.object
        better, worse = np.nonzero(np.triu(rivals & same_object, k=1))

        def iou(boxes: NDArray[np.floating]) -> NDArray[np.floating]:
            is_absent = np.isnan(boxes[better, 0])
            return np.where(is_absent, 1, overlap(boxes[better], boxes[worse], pad=1))

        human, object_ = iou(detections.human_box), iou(detections.object_box)
        is_pair = ~np.isnan(detections.human_box[better, 0])
        close = np.where(is_pair, human * object_**0.5, object_) > self.config.nms
        kept = np.ones(len(detections), dtype=bool)
        for winner, loser in zip(better[close].tolist(), worse[close].tolist(), strict=True):
            if kept[winner]:
                kept[loser] = False
        return kept


def _as_written(detections: Detections, limits: NDArray[np.float32]) -> Detections:
    """Clipped and rounded here alone, so that a file scores exactly as the model's own rows do."""
    return replace(
        detections,
        human_box=detections.human_box.clip(0, limits).astype(np.float64).round(DECIMALS),
        object_box=detections.object_box.clip(0, limits).astype(np.float64).round(DECIMALS),
        score=detections.score.astype(np.float64),
    )
