"""A dataset as its cached features, and the training steps that are made of those."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from random import Random

import numpy as np

from oraq.config.schema import Config
from oraq.data.collate import MAX_LABELS, Step, as_targets, as_totals, at_most
from oraq.data.dataset import Dataset, Labels
from oraq.data.features import FeatureStore
from oraq.data.layout import whole
from oraq.data.sampler import Sample, Sampler
from oraq.structures import Batch, Features
from oraq_data.pictures.views import MIRROR_X, MIRROR_Y, SWAP, View

FEW_LENGTHS = (32, 128, MAX_LABELS)


@dataclass(frozen=True)
class CachedFeatures:
    dataset: Dataset
    store: FeatureStore
    pictures: Sequence[str]  # each image's name in the store

    def read(self, images: Sequence[int]) -> Features:
        return self.store.read([self.pictures[image] for image in images])

    def view(self, image: int) -> View:
        entry = self.store.entries[self.pictures[image]]
        turn = 1 if self.dataset.apply_exif[image] else entry.orientation
        return View((entry.width, entry.height), self.dataset.size(image), turn)

    def labels(self, image: int) -> Labels:
        """Normalised, and in the frame of the features, which is the picture as displayed."""
        labels, view = self.dataset.labels.take(self.dataset.rows(image)), self.view(image)
        size = np.array(view.labelled, dtype=np.float32)
        corners = labels.boxes.reshape(-1, 2, 2, 2) / size  # [N, box, corner, axis]
        if view.turn in SWAP:
            corners = corners[..., ::-1]
        for axis, orientations in enumerate((MIRROR_X, MIRROR_Y)):
            if view.turn in orientations:
                corners[..., axis] = 1 - corners[..., ::-1, axis]
        return replace(labels, boxes=corners.reshape(-1, 2, 4))


class FeatureSampler(Sampler):
    """Features are of whole pictures, so all that is drawn is their order."""

    def __init__(self, dataset: Dataset, config: Config) -> None:
        plain = {
            "augment": config.augment.model_copy(update={"group_sizes": False}),
            "stitch": config.stitch.model_copy(update={"probability": 0}),
        }
        super().__init__(dataset, config.model_copy(update=plain))

    def _draw_sample(self, image: int, rng: Random) -> Sample:
        return Sample(image, whole(self.dataset, image), [])


@dataclass(frozen=True)
class FeatureCollator:
    """Indexed by the step's number."""

    sampler: Sampler
    cached: CachedFeatures
    rank: int = 0
    world_size: int = 1
    few_shapes: bool = False  # pad the labels to one of few lengths

    def __getitem__(self, step: int) -> Step:
        config, images = self.sampler.config, [one.image for one in self.sampler.batch(step)]
        seed = [config.seed, step]
        labels = [at_most(MAX_LABELS, self.cached.labels(image), seed) for image in images]
        length = max(1, *map(len, labels))
        if self.few_shapes:
            length = next(size for size in FEW_LENGTHS if size >= length)
        own = np.array_split(np.arange(len(images)), self.world_size)[self.rank].tolist()
        size, micro_batches = config.runtime.micro_batch or len(images), []
        for start in range(0, len(own), size):
            group = own[start : start + size]
            targets = as_targets([labels[n] for n in group], [(1, 1)] * len(group), length)
            micro_batches.append(Batch(self.cached.read([images[n] for n in group]), targets))
        classes = len(self.cached.dataset.manifest.vocabulary.objects) + 1
        return Step(as_totals(labels, classes, config.student.queries), micro_batches)
