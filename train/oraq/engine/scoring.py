"""Scoring a run's weights as they are now. Every rank detects, and the first gets the result."""

import numpy as np

from oraq.checkpoints.model_file import ModelInfo, student_with
from oraq.data.dataset import Dataset
from oraq.engine.prefetch import workers_for
from oraq.engine.trainer import Trainer
from oraq.inference.detector import Detector
from oraq.inference.evaluate import detect_split, join_ranks, provenance
from oraq_data.scoring.evaluation import Evaluation
from oraq_data.scoring.thresholds import Curve
from oraq_data.scoring.truth import Truth

SAMPLE = 128  # training images, which choose the threshold where no val split does


class Scorer:
    def __init__(self, dataset: Dataset, trainer: Trainer, info: ModelInfo) -> None:
        self.dataset, self.trainer, self.info = dataset, trainer, info
        manifest = dataset.manifest
        # Read now, so that a damaged file stops the run before it has trained.
        splits = {manifest.test_split, manifest.val_split}
        self._truths = {split: dataset.truth(split) for split in splits if split}

    def on_split(self, split: str) -> Evaluation | None:
        return self._evaluate(self.dataset, split, self._truths[split])

    def on_training_sample(self) -> Evaluation | None:
        # Evenly spaced, since label files are often sorted by class or by video.
        images = self.dataset.images_of("train")
        images = images[np.linspace(0, len(images) - 1, min(SAMPLE, len(images))).astype(int)]
        protocol = self._truths[self.dataset.manifest.test_split].protocol
        records = [self.dataset.record(image) for image in images.tolist()]
        truth = Truth.of_records(protocol, records, self.info.vocabulary)
        return self._evaluate(self.dataset.only(images), "train", truth)

    def _evaluate(self, dataset: Dataset, split: str, truth: Truth) -> Evaluation | None:
        trainer, world, names = self.trainer, self.trainer.world, truth.images
        student = student_with(trainer.weights(), self.info, "The trained student")
        detector = Detector(student, self.info, world.device, trainer.model.bf16)
        workers = workers_for(trainer.config, world.device)
        part = detect_split(detector, dataset, split, names, workers, world.rank, world.size)
        if (parts := world.gather(part)) is None:
            return None
        found, views = join_ranks(parts, names)
        about = provenance(self.info, dataset.manifest, split)
        vocabulary = self.info.vocabulary
        return Evaluation(views.into_labels(found), truth, vocabulary, about, dataset.path)


def with_threshold(info: ModelInfo, evaluation: Evaluation) -> ModelInfo:
    """A model without one right detection gets none."""
    if not (point := Curve.of(evaluation.match()).best()):
        return info
    chosen = {"threshold": point.threshold, "threshold_split": evaluation.about["split"]}
    return info.model_copy(update=chosen)


def with_scores(info: ModelInfo, split: str, metrics: dict[str, float]) -> ModelInfo:
    return info.model_copy(update={"scores": info.scores | {split: metrics}})
