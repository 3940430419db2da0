"""A step's samples as tensors: this rank's share, cut into micro-batches."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from oraq.stream.dataset import Labels
from oraq.stream.layout import Size, carry_labels
from oraq.stream.pixels import Collage, cut_out, paint
from oraq.stream.plan import Plan, Sample
from oraq.tensors import Batch, Images, Targets, Totals

# A micro-batch is padded to its busiest image, so one with more labels than this goes alone.
BUSY = 128
# Only as many labels as there are queries can be matched, yet each costs the teacher a query.
MAX_LABELS = 512


class Step(NamedTuple):
    totals: Totals
    parts: list[Batch]  # empty for a rank that has no share


class BatchSketch(NamedTuple):
    width: int  # with the padding
    height: int
    collages: list[Collage]
    sizes: Tensor
    jitter: Tensor | None
    targets: Targets

    def painted(self, in_floats: bool) -> Batch:
        shape = len(self.collages), self.height, self.width, 3
        pixels = self.sizes.new_zeros(shape, dtype=torch.uint8)
        for canvas, collage in zip(pixels, self.collages, strict=True):
            paint(canvas, collage, in_floats)
        return Batch(Images(pixels, self.sizes, self.jitter), self.targets)


class Sketch(NamedTuple):
    """A step whose pictures are still to be resized, on whichever device they are."""

    totals: Totals
    parts: list[BatchSketch]

    def painted(self, in_floats: bool = False) -> Step:
        return Step(self.totals, [part.painted(in_floats) for part in self.parts])


@dataclass(frozen=True)
class Steps:
    """Indexed by the step's number."""

    plan: Plan
    rank: int = 0
    ranks: int = 1
    micro_batch: int | None = None
    pixel_budget: float = float("inf")  # of a micro-batch whose size is not given
    few_shapes: bool = False

    def __getitem__(self, step: int) -> Step:
        return self.sketch(step).painted()

    def sketch(self, step: int) -> Sketch:
        samples, dataset = self.plan.batch(step), self.plan.dataset
        # Every rank knows the whole batch's labels, so the losses' divisors need no messages.
        labels = [carry_labels(sample.layout, dataset.labels) for sample in samples]
        limit = max(MAX_LABELS, self.plan.config.student.queries)
        labels = [_at_most(limit, its, [self.plan.config.seed, step]) for its in labels]
        width, height = (max(sample.layout.size[axis] for sample in samples) for axis in (0, 1))
        if self.few_shapes:
            width, height = (-(-side // 64) * 64 for side in (width, height))

        share = np.array_split(np.arange(len(samples)), self.ranks)[self.rank]
        size = self.micro_batch or max(
            1, int(min(self.pixel_budget / (width * height), len(samples)))
        )
        counts = np.array([len(its) for its in labels])
        ordinary, busy = share[counts[share] <= BUSY], share[counts[share] > BUSY]
        groups = np.array_split(ordinary, -(-len(ordinary) // size)) if len(ordinary) else []
        usual_slots = counts[counts <= BUSY].max(initial=1)
        parts = []
        for group in (*groups, *busy[:, None]):
            slots = int(max(usual_slots, *counts[group]))
            if self.few_shapes:
                slots = next(size for size in (32, BUSY, limit) if size >= slots)
            its_samples, its_labels = [samples[n] for n in group], [labels[n] for n in group]
            parts.append(self._part(its_samples, its_labels, (width, height), slots))
        classes = len(dataset.manifest.vocabulary.objects) + 1
        return Sketch(as_totals(labels, classes, self.plan.config.student.queries), parts)

    def _part(
        self, samples: Sequence[Sample], labels: Sequence[Labels], padded: Size, slots: int
    ) -> BatchSketch:
        layouts = [sample.layout for sample in samples]
        sizes, jitters = [layout.size for layout in layouts], [sample.jitter for sample in samples]
        return BatchSketch(
            *padded,
            cut_out(layouts, self.plan.dataset),
            torch.tensor(sizes),
            torch.tensor(jitters) if self.plan.config.augment.jitter else None,
            as_targets(labels, sizes, slots),
        )


def _at_most(limit: int, labels: Labels, seed: list[int]) -> Labels:
    if len(labels) <= limit:
        return labels
    kept = np.random.default_rng(seed).choice(len(labels), limit, replace=False)
    return Labels(labels.boxes[kept], labels.objects[kept], labels.verbs[kept])


def as_targets(labels: Sequence[Labels], sizes: Sequence[Size], slots: int) -> Targets:
    boxes = np.full((len(labels), slots, 2, 4), np.nan, dtype=np.float32)
    objects = np.zeros((len(labels), slots), dtype=np.int64)
    verbs = np.zeros((len(labels), slots, labels[0].verbs.shape[1]), dtype=np.float32)
    for image, (its, size) in enumerate(zip(labels, sizes, strict=True)):
        boxes[image, : len(its)] = its.boxes / (size * 2)
        objects[image, : len(its)], verbs[image, : len(its)] = its.objects, its.verbs
    low, high = boxes[..., :2], boxes[..., 2:]
    centred = np.nan_to_num(np.concatenate([(low + high) / 2, high - low], axis=-1))
    present = ~np.isnan(boxes[..., 0])
    arrays = (
        present.any(axis=-1),
        present[..., 1],
        centred[:, :, 0],
        centred[:, :, 1],
        objects,
        verbs,
    )
    return Targets(*(torch.from_numpy(np.ascontiguousarray(array)) for array in arrays))


def as_totals(labels: Sequence[Labels], classes: int, queries: int) -> Totals:
    counts = np.array([len(its) for its in labels])
    boxes = np.concatenate([its.boxes for its in labels])
    values = (
        len(labels),
        counts.sum(),
        counts.clip(max=queries).sum(),
        counts.max(),
        (~np.isnan(boxes[:, 1, 0])).sum(),
        np.bincount(np.concatenate([its.objects for its in labels]), minlength=classes),
        sum(its.verbs.sum(axis=0) for its in labels),
    )
    return Totals(*(torch.tensor(value, dtype=torch.float32) for value in values))
