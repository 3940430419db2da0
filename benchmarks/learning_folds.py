"""Five-fold cross-validation of the `fast` student, on a dataset's training photographs alone.

Each fold is trained by the engine's own steps, and the five folds' detections are scored together.
"""

import copy
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import torch

from oraq.box_ops import cxcywh_to_xyxy
from oraq.config.schema import Config
from oraq.data.dataset import Dataset
from oraq.data.feature_steps import CachedFeatures, FeatureCollator
from oraq.engine import setup
from oraq.engine.cached import features_of, frozen_of
from oraq.engine.distributed import World
from oraq.engine.feed import Feed
from oraq.engine.request import make_request
from oraq.engine.schedule import Schedule
from oraq.engine.trainer import Trainer
from oraq.frozen.names import person_among
from oraq.inference.detector import Detector
from oraq.inference.evaluate import RankDetections, detect_cached, join_ranks
from oraq.structures import Features
from oraq_data.progress import console
from oraq_data.scoring import match
from oraq_data.scoring.matching import Matching
from oraq_data.scoring.precision import overlap
from oraq_data.scoring.truth import Truth

FOLDS = 5
WORLD = World(torch.device("cpu"))
SURE, APART = 0.7, 0.4  # a bystander's least score, and its most overlap with a labelled person


@dataclass(frozen=True)
class Variant:
    title: str
    settings: Mapping[str, Any] = field(default_factory=dict)
    photographs: int | None = None  # of each fold's training photographs; 0 is a model from names
    names: Mapping[str, str] = field(default_factory=dict)  # objects that are called otherwise
    unknown_objects: Sequence[str] = ()  # which the card says that the detector lacks
    unlabelled_verbs: Sequence[str] = ()  # whose labels are withheld from training
    descriptions: bool = False  # whether the student may read those that were built
    combinations: bool = True  # whether the card says which verbs each object can take


class WithoutLanguage(CachedFeatures):
    """What `student.language=null` would cache, without running the detector again."""

    def read(self, images: Sequence[int]) -> Features:
        features = super().read(images)
        return features._replace(views=features.views[..., :0], regions=features.regions[..., :0])


class CrossValidation:
    def __init__(self, manifest: Path) -> None:
        self.dataset = dataset = Dataset(manifest)
        self.images = dataset.images_of("train")
        config = make_request(dataset.manifest, "fast", {}).config
        frozen = frozen_of(config)
        assert frozen
        self.cached = features_of(dataset.only(self.images), frozen, config, WORLD)
        self.person = person_among(frozen.info.detector.classes)
        self.folds = np.random.default_rng(0).permutation(len(self.images)) % FOLDS
        records = [dataset.record(image) for image in self.images.tolist()]
        protocol = dataset.truth(dataset.manifest.test_split).protocol
        if protocol == "vcoco":
            for image, record in zip(self.images.tolist(), records, strict=True):
                record.bystanders = self._bystanders(image)
        self.truth = Truth.of_records(protocol, records, dataset.manifest.vocabulary)

    def _bystanders(self, image: int) -> tuple[Any, ...]:
        """V-COCO ignores unlabelled people, whom only its test files box. DETR's stand in."""
        features, dataset = self.cached.read([image]), self.dataset
        sure = features.boxes[0, features.probabilities[0, :, self.person] > SURE]
        boxes = cxcywh_to_xyxy(sure).numpy() * (dataset.size(image) * 2)
        labelled = dataset.labels.take(dataset.rows(image)).boxes[:, 0]
        apart = [overlap(box[None], labelled, pad=0).max(initial=0) < APART for box in boxes]
        return tuple(map(tuple, boxes[apart].tolist()))

    def run(self, variant: Variant, seed: int) -> Matching:
        with console.capture():
            parts = [self._fold(variant, seed, fold) for fold in range(FOLDS)]
        found, views = join_ranks(parts, self.truth.images)
        return match(views.into_labels(found), self.truth, self.dataset.manifest.vocabulary)

    def _fold(self, variant: Variant, seed: int, fold: int) -> RankDetections:
        others = np.random.default_rng([seed, fold]).permutation(self.images[self.folds != fold])
        dataset = _changed(self.dataset.only(others[: variant.photographs or None]), variant)
        changes = {**variant.settings, "seed": seed}
        request = setup.fit_to_dataset(make_request(dataset.manifest, "fast", changes), dataset)
        config, cached = request.config, self.cached
        kind = CachedFeatures if config.student.language else WithoutLanguage
        cached = kind(dataset, cached.store, cached.pictures)
        trainer, feed = _trained(dataset, cached, config, variant.photographs != 0)
        info = setup.model_info(request, dataset, feed.frozen, True, {})
        detector = Detector(trainer.model.student, info, WORLD.device, bf16=False)
        held_out = self.images[self.folds == fold].tolist()
        return detect_cached(detector, cached, held_out, self.truth.images)


def _trained(
    dataset: Dataset, cached: CachedFeatures, config: Config, has_labels: bool
) -> tuple[Trainer, Feed]:
    setup.priors_used(config, dataset)
    model = setup.build_model(config, dataset)
    feed = Feed(dataset, config, model.student, WORLD)
    feed.start_student()
    steps = feed.sampler.steps_per_epoch
    phases = model.student.phases(config.optimizer, config.epochs)
    trainer = Trainer(model, Schedule(config.optimizer, config.epochs, steps, phases), WORLD)
    collator = FeatureCollator(feed.sampler, cached)
    for number in range(config.last_step(steps) if has_labels else 0):
        trainer.step(number, collator[number])
    model.student.load_state_dict(trainer.weights())
    return trainer, feed


def _changed(dataset: Dataset, variant: Variant) -> Dataset:
    """The dataset as the variant's user would have had it."""
    dataset, vocabulary = copy.copy(dataset), dataset.manifest.vocabulary
    objects = [variant.names.get(name, name) for name in vocabulary.objects]
    combinations = vocabulary.combinations if variant.combinations else None
    vocabulary = vocabulary.model_copy(update={"objects": objects, "combinations": combinations})
    descriptions = dataset.manifest.descriptions if variant.descriptions else None
    unknown = dict.fromkeys(variant.unknown_objects)
    update = {"vocabulary": vocabulary, "descriptions": descriptions, "detector_classes": unknown}
    dataset.manifest = dataset.manifest.model_copy(update=update)
    if variant.unlabelled_verbs:
        kept = ~np.isin(vocabulary.verbs, variant.unlabelled_verbs)
        verbs = dataset.labels.verbs.multiply(kept).tocsr()
        dataset.labels = replace(dataset.labels, verbs=verbs)
    if variant.photographs == 0:
        for counts in dataset.training_counts:
            counts.fill(0)
    return dataset
