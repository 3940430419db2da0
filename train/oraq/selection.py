"""From a model's candidates to detections: the validity mask, the best few, NMS and clipping."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch
from numpy.typing import NDArray

from oraq.config import DetectConfig
from oraq.stream.layout import Size
from oraq.tensors import Candidates, map_tensors
from oraq_data.detections import ABSENT, Detections
from oraq_data.jsonl import DECIMALS
from oraq_data.scoring.precision import overlap
from oraq_data.vocabulary import Vocabulary


class Selector:
    def __init__(self, config: DetectConfig, vocabulary: Vocabulary) -> None:
        self.config, self.named_objects = config, len(vocabulary.objects)
        self.validity = torch.from_numpy(vocabulary.validity())

    def __call__(
        self, found: Candidates, sizes: Sequence[Size]
    ) -> tuple[Detections, NDArray[np.int64]]:
        """Each image's detections in its own pixels, best first, and the query behind each."""
        found = map_tensors(torch.Tensor.cpu, found)
        count, queries, verbs = found.scores.shape
        scores = (
            found.scores if found.objects is None else found.scores * self.validity[found.objects]
        )
        best = scores.flatten(1).topk(min(self.config.top_k or queries * verbs, queries * verbs))
        query, verb = np.divmod(best.indices.numpy().ravel(), verbs)
        image = np.arange(count).repeat(best.indices.shape[1])

        scale = np.tile(np.array(sizes, dtype=np.float32), 2)[:, None]
        things = found.object_boxes.numpy() * scale
        if found.human_boxes is None or found.objects is None:
            humans, objects = np.full_like(things, np.nan), np.full((count, queries), ABSENT)
            verb = np.full_like(verb, ABSENT)
        else:
            humans, objects = found.human_boxes.numpy() * scale, found.objects.numpy()
            objects = np.where(objects < self.named_objects, objects, ABSENT)
            things[objects == ABSENT] = np.nan
        detections = Detections(
            image.astype(np.int32),
            humans[image, query],
            things[image, query],
            objects[image, query].astype(np.int32),
            verb.astype(np.int32),
            best.values.numpy().ravel(),
        )
        kept = detections.score != 0  # a forbidden pair is no detection
        if self.config.nms is not None:
            kept &= np.concatenate(
                [self._survivors(detections[image == n], query[image == n]) for n in range(count)]
            )
        return _as_written(detections[kept], scale[image[kept], 0]), query[kept]

    def _survivors(self, found: Detections, query: NDArray[np.int64]) -> NDArray[np.bool_]:
        if self.config.nms_by == "interaction":
            return self._suppress(found, found.verb[:, None] == found.verb)
        # Whole queries, each ranked by its best verb.
        first = np.sort(np.unique(query, return_index=True)[1])
        return np.isin(query, query[first][self._suppress(found[first], np.True_)])

    def _suppress(
        self, found: Detections, rivals: NDArray[np.bool_] | np.bool_
    ) -> NDArray[np.bool_]:
        """CDN's pair-wise NMS, over rows that are in the order of their scores."""
        better, worse = np.nonzero(np.triu(rivals & (found.object[:, None] == found.object), k=1))
        human, thing = (
            np.where(np.isnan(boxes[better, 0]), 1, overlap(boxes[better], boxes[worse], pad=1))
            for boxes in (found.human_box, found.object_box)
        )
        close = (
            human * np.where(np.isnan(found.human_box[better, 0]), thing, thing**0.5)
            > self.config.nms
        )
        kept = np.ones(len(found), dtype=bool)
        for winner, loser in zip(better[close].tolist(), worse[close].tolist(), strict=True):
            if kept[winner]:
                kept[loser] = False
        return kept


def _as_written(found: Detections, limits: NDArray[np.float32]) -> Detections:
    """Clipped and rounded here alone, so that a file scores exactly as the model's own rows do."""
    human_box, object_box = (
        boxes.clip(0, limits).astype(np.float64).round(DECIMALS)
        for boxes in (found.human_box, found.object_box)
    )
    score = found.score.astype(np.float64)
    return replace(found, human_box=human_box, object_box=object_box, score=score)
