"""Scoring a run's weights, and choosing their threshold."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from oraq.checkpoints.model_file import ModelInfo, student_with
from oraq.data.dataset import Dataset, spread
from oraq.data.feature_steps import CachedFeatures
from oraq.engine.prefetch import workers_for
from oraq.engine.trainer import Trainer
from oraq.inference.detector import Detector
from oraq.inference.evaluate import (
    RankDetections,
    detect_cached,
    detect_split,
    join_ranks,
    provenance,
)
from oraq.models.pretrained import Weights
from oraq_data.formats.detections import Detections
from oraq_data.scoring.evaluation import Evaluation
from oraq_data.scoring.thresholds import Curve
from oraq_data.scoring.truth import Truth

# A threshold from fewer val labels is worse on new photographs than one from training images.
ENOUGH_LABELS = 100
SAMPLE = 128  # training images, which then help to choose it


class Scorer:
    def __init__(
        self, dataset: Dataset, trainer: Trainer, info: ModelInfo, cached: CachedFeatures | None
    ) -> None:
        self.dataset, self.trainer, self.info, self.cached = dataset, trainer, info, cached
        manifest = dataset.manifest
        # Read now, so that a damaged file stops the run before it has trained.
        splits = {manifest.test_split, manifest.val_split}
        self._truths = {split: dataset.truth(split) for split in splits if split}

    def on_split(self, split: str) -> Evaluation | None:
        """Of the present weights. Every rank detects in its part, and the first gets them all."""
        world, truth = self.trainer.world, self._truths[split]
        detector = self._detector(self.trainer.weights())
        part = self._detect(detector, self.dataset, split, truth, world.rank, world.size)
        parts = world.gather(part)
        return self._evaluation(parts, split, truth) if parts else None

    def with_final_threshold(self, weights: Weights, info: ModelInfo) -> ModelInfo:
        """Where val is too little to go by, training images join it. For one rank alone."""
        val = self.dataset.manifest.val_split
        if val and info.threshold is not None and self._has_enough_labels(val):
            return info
        sources = [(self.dataset, val, self._truths[val])] if val else []
        detector, evaluations = self._detector(weights), []
        for dataset, split, truth in (*sources, self._training_sample()):
            part = self._detect(detector, dataset, split, truth)
            evaluations.append(self._evaluation([part], split, truth))
        return with_threshold(info, _pooled(evaluations))

    def _has_enough_labels(self, split: str) -> bool:
        return bool(self.dataset.label_counts(split).sum() >= ENOUGH_LABELS)

    def _training_sample(self) -> tuple[Dataset, str, Truth]:
        images = spread(self.dataset.images_of("train").tolist(), SAMPLE)
        protocol = self._truths[self.dataset.manifest.test_split].protocol
        records = [self.dataset.record(image) for image in images]
        truth = Truth.of_records(protocol, records, self.info.vocabulary)
        return self.dataset.only(np.array(images)), "train", truth

    def _detector(self, weights: Weights) -> Detector:
        student = student_with(weights, self.info, "The trained student")
        return Detector(student, self.info, self.trainer.world.device, self.trainer.model.bf16)

    def _detect(
        self,
        detector: Detector,
        dataset: Dataset,
        split: str,
        truth: Truth,
        rank: int = 0,
        world_size: int = 1,
    ) -> RankDetections:
        if self.cached:
            images = dataset.images_of(split).tolist()
            return detect_cached(detector, self.cached, images, truth.images, rank, world_size)
        workers = workers_for(self.trainer.config, detector.device)
        return detect_split(detector, dataset, split, truth.images, workers, rank, world_size)

    def _evaluation(self, parts: list[RankDetections], split: str, truth: Truth) -> Evaluation:
        found, views = join_ranks(parts, truth.images)
        about = provenance(self.info, self.dataset.manifest, split)
        vocabulary = self.info.vocabulary
        return Evaluation(views.into_labels(found), truth, vocabulary, about, self.dataset.path)


def _pooled(evaluations: Sequence[Evaluation]) -> Evaluation:
    """As if their images were one split."""
    found, rows, images = [], [], list[str]()
    for each in evaluations:
        found.append(replace(each.found, image=each.found.image + len(images)))
        rows.append(replace(each.truth.rows, image=each.truth.rows.image + len(images)))
        images += each.truth.images
    first = evaluations[0]
    truth = replace(first.truth, images=images, rows=Detections.join(rows))
    about = {"split": " and ".join(each.about["split"] for each in evaluations)}
    return Evaluation(Detections.join(found), truth, first.vocabulary, about)


def with_threshold(info: ModelInfo, evaluation: Evaluation) -> ModelInfo:
    """A model without one right detection gets none."""
    if not (point := Curve.of(evaluation.match()).best()):
        return info
    chosen = {"threshold": point.threshold, "threshold_split": evaluation.about["split"]}
    return info.model_copy(update=chosen)


def with_scores(info: ModelInfo, split: str, metrics: dict[str, float]) -> ModelInfo:
    return info.model_copy(update={"scores": info.scores | {split: metrics}})
