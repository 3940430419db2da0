"""A step's samples as tensors: this rank's share, cut into micro-batches."""

import signal
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import torch
from torch.utils.data import DataLoader

from oraq.stream.dataset import Labels
from oraq.stream.layout import Size, carry_labels
from oraq.stream.pixels import paint
from oraq.stream.plan import Plan, Sample
from oraq.tensors import Batch, Images, Targets, Totals
from oraq_data.errors import OraqError


class Step(NamedTuple):
    totals: Totals
    parts: list[Batch]  # empty for a rank that has no share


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
        samples, dataset = self.plan.batch(step), self.plan.dataset
        # Every rank knows the whole batch's labels, so the losses' divisors need no messages.
        labels = [carry_labels(sample.layout, dataset.labels) for sample in samples]
        width, height = (max(sample.layout.size[axis] for sample in samples) for axis in (0, 1))
        slots = max(1, *map(len, labels))
        if self.few_shapes:
            width, height = (-(-side // 64) * 64 for side in (width, height))
            slots = next(size for size in (32, 128, 512, slots) if size >= slots)

        share = np.array_split(np.arange(len(samples)), self.ranks)[self.rank]
        size = self.micro_batch or max(
            1, int(min(self.pixel_budget / (width * height), len(samples)))
        )
        parts = [
            Batch(
                self._images([samples[n] for n in part], (width, height)),
                as_targets(
                    [labels[n] for n in part], [samples[n].layout.size for n in part], slots
                ),
            )
            for part in (np.array_split(share, -(-len(share) // size)) if len(share) else [])
        ]
        classes = len(dataset.manifest.vocabulary.objects) + 1
        return Step(as_totals(labels, classes, self.plan.config.student.queries), parts)

    def _images(self, samples: Sequence[Sample], size: Size) -> Images:
        dataset = self.plan.dataset
        contents = dataset.read([tile.image for sample in samples for tile in sample.layout.tiles])
        pixels = torch.zeros(len(samples), size[1], size[0], 3, dtype=torch.uint8)
        for canvas, sample in zip(pixels, samples, strict=True):
            paint(canvas, sample.layout, dataset, contents)
        sizes = torch.tensor([sample.layout.size for sample in samples])
        jitters = [sample.jitter for sample in samples]
        return Images(
            pixels, sizes, torch.tensor(jitters) if self.plan.config.augment.jitter else None
        )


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


@dataclass(frozen=True)
class _Guarded:
    """Hands an error over as it is; the DataLoader would paste a traceback into its message."""

    source: Any

    def __getitem__(self, key: Any) -> Any:
        try:
            return self.source[key]
        except (OraqError, OSError) as error:
            return error


def _as_is(item: Any) -> Any:
    return item


def _outlive_signals(_: int) -> None:
    # Schedulers signal every process of a job, and the job needs its workers until it has saved.
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, signal.SIG_IGN)


@contextmanager
def loading(source: Any, keys: Sequence[Any], workers: int, pin: bool) -> Iterator[Iterator[Any]]:
    """Yield an iterator over `source[key]`, which worker processes prepare ahead."""
    loader: DataLoader[Any] = DataLoader(
        _Guarded(source),  # type: ignore[arg-type]
        batch_size=None,
        sampler=keys,
        collate_fn=_as_is,
        num_workers=workers,
        pin_memory=pin,
        worker_init_fn=_outlive_signals,
        generator=torch.Generator(),  # or it would draw from the model's random numbers
        multiprocessing_context="fork" if workers else None,
    )
    iterator = iter(loader)

    def items() -> Iterator[Any]:
        for item in iterator:
            if isinstance(item, Exception):
                raise item
            yield item

    try:
        yield items()
    finally:
        if workers:
            iterator._shutdown_workers()  # type: ignore[attr-defined]
