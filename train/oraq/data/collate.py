"""A step's samples as tensors: this rank's part of the batch, cut into micro-batches."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from oraq.data.dataset import Labels
from oraq.data.layout import Size, carry_labels
from oraq.data.pixels import Crops, load_crops, paste
from oraq.data.sampler import Sample, Sampler
from oraq.structures import Batch, Images, Targets, Totals

# A micro-batch is padded to its busiest image, so one with more labels than this goes alone.
BUSY = 128
# Only as many labels as there are queries can be matched, yet each costs the teacher a query.
MAX_LABELS = 512
SIDE_MULTIPLE = 64  # with `few_shapes`


class Step(NamedTuple):
    totals: Totals
    micro_batches: list[Batch]  # empty for a rank that has no sample


class UnresizedBatch(NamedTuple):
    width: int  # with the padding
    height: int
    samples: list[Crops]
    sizes: Tensor
    jitter: Tensor | None
    needs_mask: bool
    targets: Targets

    def resized(self, in_floats: bool) -> Batch:
        shape = len(self.samples), self.height, self.width, 3
        pixels = self.sizes.new_zeros(shape, dtype=torch.uint8)
        for canvas, sample in zip(pixels, self.samples, strict=True):
            paste(canvas, sample, in_floats)
        return Batch(Images(pixels, self.sizes, self.jitter, self.needs_mask), self.targets)


class UnresizedStep(NamedTuple):
    """A step whose pictures are still to be resized, on whichever device they are."""

    totals: Totals
    micro_batches: list[UnresizedBatch]

    def resized(self, in_floats: bool = False) -> Step:
        return Step(self.totals, [batch.resized(in_floats) for batch in self.micro_batches])


@dataclass(frozen=True)
class Collator:
    """Indexed by the step's number."""

    sampler: Sampler
    rank: int = 0
    world_size: int = 1
    micro_batch: int | None = None
    pixel_budget: float = math.inf  # of a micro-batch whose size is not given
    few_shapes: bool = False  # pad the images and the labels to one of few sizes

    def __getitem__(self, step: int) -> Step:
        return self.unresized(step).resized()

    def unresized(self, step: int) -> UnresizedStep:
        samples = self.sampler.batch(step)
        dataset, config = self.sampler.dataset, self.sampler.config
        # Every rank knows the whole batch's labels, so the losses' divisors need no messages.
        limit = max(MAX_LABELS, config.student.queries)
        labels = [carry_labels(sample.layout, dataset.labels) for sample in samples]
        labels = [at_most(limit, its, [config.seed, step]) for its in labels]
        counts = np.array([len(its) for its in labels])
        width = max(sample.layout.size[0] for sample in samples)
        height = max(sample.layout.size[1] for sample in samples)
        if self.few_shapes:
            width = math.ceil(width / SIDE_MULTIPLE) * SIDE_MULTIPLE
            height = math.ceil(height / SIDE_MULTIPLE) * SIDE_MULTIPLE

        micro_batches = []
        for group in self._groups(counts, width * height):
            length = int(max(counts[counts <= BUSY].max(initial=1), *counts[group]))
            if self.few_shapes:
                length = next(size for size in (32, BUSY, limit) if size >= length)
            its_samples, its_labels = [samples[n] for n in group], [labels[n] for n in group]
            micro_batches.append(self._collate(its_samples, its_labels, (width, height), length))
        classes = len(dataset.manifest.vocabulary.objects) + 1
        return UnresizedStep(as_totals(labels, classes, config.student.queries), micro_batches)

    def _groups(self, counts: NDArray[np.intp], pixels: int) -> list[NDArray[np.intp]]:
        """Which of the batch's samples make up each of this rank's micro-batches."""
        own = np.array_split(np.arange(len(counts)), self.world_size)[self.rank]
        ordinary, busy = own[counts[own] <= BUSY], own[counts[own] > BUSY]
        size = self.micro_batch or max(1, int(min(self.pixel_budget / pixels, len(counts))))
        groups = np.array_split(ordinary, math.ceil(len(ordinary) / size)) if len(ordinary) else []
        return [*groups, *busy[:, None]]

    def _collate(
        self, samples: Sequence[Sample], labels: Sequence[Labels], padded: Size, length: int
    ) -> UnresizedBatch:
        layouts = [sample.layout for sample in samples]
        sizes, jitters = [layout.size for layout in layouts], [sample.jitter for sample in samples]
        return UnresizedBatch(
            *padded,
            load_crops(layouts, self.sampler.dataset),
            torch.tensor(sizes),
            torch.tensor(jitters) if self.sampler.config.augment.jitter else None,
            needs_mask(sizes, padded, self.sampler.stride),
            as_targets(labels, sizes, length),
        )


def needs_mask(sizes: Sequence[Size], padded: Size, stride: int) -> bool:
    """Whether a row or a column of cells is all padding. Without a mask, attention is faster."""
    cells = np.ceil(np.array(padded) / stride)
    return bool(((cells - 1) * padded >= np.array(sizes) * cells).any())


def at_most(limit: int, labels: Labels, seed: list[int]) -> Labels:
    if len(labels) <= limit:
        return labels
    return labels[np.random.default_rng(seed).choice(len(labels), limit, replace=False)]


def as_targets(labels: Sequence[Labels], sizes: Sequence[Size], length: int) -> Targets:
    """Each image's labels, normalised by its size and padded to `length`."""
    shape = len(labels), length
    corners = np.full((*shape, 2, 4), np.nan, dtype=np.float32)  # the human's and the object's
    objects, image_ids = np.zeros(shape, dtype=np.int64), np.zeros(shape, dtype=np.int64)
    verbs = np.zeros((*shape, labels[0].verbs.shape[1]), dtype=np.float32)
    for image, (its, (width, height)) in enumerate(zip(labels, sizes, strict=True)):
        filled = image, slice(len(its))
        corners[filled] = its.boxes / (width, height, width, height)
        objects[filled], verbs[filled], image_ids[filled] = its.objects, its.verbs, its.image_ids
    low, high = corners[..., :2], corners[..., 2:]
    boxes = np.nan_to_num(np.concatenate([(low + high) / 2, high - low], axis=-1))
    has_box = ~np.isnan(corners[..., 0])
    return Targets(
        valid=torch.tensor(has_box.any(axis=-1)),
        has_object=torch.tensor(has_box[..., 1]),
        human_boxes=torch.tensor(boxes[:, :, 0]),
        object_boxes=torch.tensor(boxes[:, :, 1]),
        objects=torch.from_numpy(objects),
        verbs=torch.from_numpy(verbs),
        image_ids=torch.from_numpy(image_ids),
    )


def as_totals(labels: Sequence[Labels], classes: int, queries: int) -> Totals:
    counts = np.array([len(its) for its in labels])
    boxes = np.concatenate([its.boxes for its in labels])
    totals = {
        "images": len(labels),
        "labels": counts.sum(),
        "matched": counts.clip(max=queries).sum(),
        "max_labels": counts.max(),
        "with_object": (~np.isnan(boxes[:, 1, 0])).sum(),
        "objects": np.bincount(np.concatenate([its.objects for its in labels]), minlength=classes),
        "verbs": sum(its.verbs.sum(axis=0) for its in labels),
    }
    return Totals(**{key: torch.tensor(n, dtype=torch.float32) for key, n in totals.items()})
