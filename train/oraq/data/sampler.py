"""Which samples make up each step: a pure function of the seed, the step and the tables.

So the batches are the same for any number of ranks and workers, and a resume is a step number.
"""

from collections import defaultdict
from functools import lru_cache
from random import Random
from typing import NamedTuple

from oraq.config.schema import Config
from oraq.data.ccs import Stitcher
from oraq.data.dataset import Dataset
from oraq.data.layout import Layout, whole
from oraq.data.transforms import Jitter, augment, draw_jitter
from oraq_data.errors import OraqError

WINDOW_SHARDS = 8  # shards that are read, and mixed, at one time
POOL_IMAGES = 2048  # images among which similar sizes find each other


class Sample(NamedTuple):
    image: int
    layout: Layout
    jitter: Jitter


class Sampler:
    def __init__(self, dataset: Dataset, config: Config, stride: int = 32) -> None:
        """`stride` is that of the backbone's last feature map."""
        self.dataset, self.config, self.stride = dataset, config, stride
        images = dataset.images_of("train").tolist()
        self.steps_per_epoch = len(images) // config.batch_size
        if not self.steps_per_epoch:
            raise OraqError(
                f"{dataset.manifest.dataset} has {len(images)} training images, fewer than a "
                f"batch of {config.batch_size}. Lower --batch-size."
            )
        self._by_shard = defaultdict(list)
        for image in images:
            self._by_shard[dataset.shard[image]].append(image)
        self._stitcher = Stitcher(dataset, config.stitch) if config.stitch.probability else None
        self._pool_steps = 1
        if config.augment.group_sizes:
            self._pool_steps = max(1, POOL_IMAGES // config.batch_size)
        self._order, self._pool = lru_cache(1)(self._draw_order), lru_cache(1)(self._draw_pool)

    def batch(self, step: int) -> list[Sample]:
        """The global batch of a step, which counts from 0 through all epochs."""
        epoch, within = divmod(step, self.steps_per_epoch)
        pool, position = divmod(within, self._pool_steps)
        return self._pool(epoch, pool)[position]

    def _draw_order(self, epoch: int) -> list[int]:
        rng, order = Random(f"{self.config.seed} {epoch}"), []
        shards = rng.sample(list(self._by_shard.values()), len(self._by_shard))
        for start in range(0, len(shards), WINDOW_SHARDS):
            window = [image for shard in shards[start : start + WINDOW_SHARDS] for image in shard]
            order += rng.sample(window, len(window))
        return order[: self.steps_per_epoch * self.config.batch_size]

    def _draw_pool(self, epoch: int, pool: int) -> list[list[Sample]]:
        rng = Random(f"{self.config.seed} {epoch} {pool}")
        count = self._pool_steps * self.config.batch_size
        images = self._order(epoch)[pool * count : (pool + 1) * count]
        batches = _by_size(
            [self._draw_sample(image, rng) for image in images], self.config.batch_size
        )
        return rng.sample(batches, len(batches))

    def _draw_sample(self, image: int, rng: Random) -> Sample:
        config, mosaic = self.config, None
        if self._stitcher and rng.random() < config.stitch.probability:
            mosaic = self._stitcher.stitch(image, rng)
        layout = mosaic or whole(self.dataset, image)
        layout = augment(layout, config.augment, config.image_size, self.stride, rng)
        return Sample(image, layout, draw_jitter(config.augment.jitter, rng))


def _by_size(samples: list[Sample], batch_size: int) -> list[list[Sample]]:
    """Halve the samples again and again, each time by the side that saves more padding."""
    if len(samples) == batch_size:
        return [samples]
    half = len(samples) // batch_size // 2 * batch_size
    orders = [sorted(samples, key=lambda s: s.layout.size[::step]) for step in (1, -1)]
    best = min(orders, key=lambda order: _padded_area(order[:half]) + _padded_area(order[half:]))
    return _by_size(best[:half], batch_size) + _by_size(best[half:], batch_size)


def _padded_area(samples: list[Sample]) -> int:
    widths, heights = zip(*(sample.layout.size for sample in samples), strict=True)
    return len(samples) * int(max(widths) * max(heights))
