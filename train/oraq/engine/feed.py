"""What a run's student is fed: pictures, or the cached features of frozen models."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager

from oraq.config.schema import Config
from oraq.data.collate import Step
from oraq.data.dataset import Dataset
from oraq.data.feature_steps import CachedFeatures, FeatureSampler
from oraq.data.sampler import Sampler
from oraq.engine import setup
from oraq.engine.cached import features_of, frozen_of, start_on_dataset
from oraq.engine.distributed import World
from oraq.engine.prefetch import prefetching, prefetching_features
from oraq.models.student import Student


class Feed:
    def __init__(self, dataset: Dataset, config: Config, student: Student, world: World) -> None:
        self.dataset, self.config, self.student, self.world = dataset, config, student, world
        self.frozen = frozen_of(config)
        self.cached: CachedFeatures | None = None
        if self.frozen:
            self.sampler: Sampler = FeatureSampler(dataset, config)
        else:
            self.sampler = Sampler(dataset, config, student.backbone.strides[-1])

    def start_student(self) -> bool:
        """Give it all that a new run starts from, and return whether that has seen COCO."""
        seen_coco = setup.load_start(self.student, self.config)
        if self.frozen:
            start_on_dataset(self.student, self.frozen, self.dataset, self.config, self.world)
            seen_coco |= self.frozen.info.detector.seen_coco
        self.student.start_from_counts(self.dataset.training_counts)
        return seen_coco

    def prepare(self) -> None:
        """This can take hours, so it comes after whatever may refuse the run."""
        if self.frozen:
            self.cached = features_of(self.dataset, self.frozen, self.config, self.world)

    def steps(self, numbers: Sequence[int]) -> AbstractContextManager[Iterator[Step]]:
        if self.cached:
            return prefetching_features(self.sampler, self.cached, numbers, self.world)
        return prefetching(self.sampler, numbers, self.world, self.student.memory_factor)

    def images_in(self, step: int) -> list[str]:
        tiles = [tile for sample in self.sampler.batch(step) for tile in sample.layout.tiles]
        return list(dict.fromkeys(self.dataset.names[tile.image] for tile in tiles))
