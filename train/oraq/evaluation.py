"""Running a detector over a split, and scoring it."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

from oraq.config import Precision, RuntimeConfig
from oraq.detector import Detector
from oraq.hardware import default_workers
from oraq.stream.dataset import Dataset
from oraq.stream.workers import loading
from oraq.training.ranks import Ranks
from oraq.weights.model_file import ModelInfo
from oraq_data.detections import Detections
from oraq_data.errors import OraqError
from oraq_data.files import writing
from oraq_data.images import decode_image
from oraq_data.jsonl import encode, named
from oraq_data.manifest import Manifest
from oraq_data.official import exporter
from oraq_data.progress import console, progress
from oraq_data.scoring import score
from oraq_data.scoring.precision import Scores

PIXELS_A_BATCH = {"cpu": 600_000, "cuda": 14_000_000}

COCO_OVERLAP = (
    "This model started from weights trained on COCO, whose training set holds V-COCO's test "
    "images. Unless those were left out, the score is not comparable with clean ones."
)


@dataclass(frozen=True)
class _TestImages:
    dataset: Dataset
    detector: Detector

    def batches(self, split: str) -> list[list[int]]:
        """Images of one size, so none is padded. They are the same for any number of ranks."""
        by_size = defaultdict(list)
        for image in self.dataset.images_of(split).tolist():
            by_size[self.detector.input_size(self.dataset.size(image))].append(image)
        batches = []
        for (width, height), images in sorted(by_size.items()):
            count = min(32, max(1, PIXELS_A_BATCH[self.detector.device.type] // (width * height)))
            batches += [images[start : start + count] for start in range(0, len(images), count)]
        return batches

    def read(self, images: Sequence[int]) -> Tensor:
        contents, apply_exif = self.dataset.read(images), self.dataset.apply_exif
        pictures = (decode_image(contents[image], apply_exif=apply_exif[image]) for image in images)
        return torch.stack(list(map(self.detector.prepare, pictures)))


def detect_split(
    detector: Detector,
    dataset: Dataset,
    split: str,
    names: Sequence[str],
    ranks: Ranks,
    workers: int,
) -> Detections | None:
    """Every image's detections, on the first rank. Their `image` is a position in `names`."""
    source, positions = _TestImages(dataset, detector), {name: n for n, name in enumerate(names)}
    batches, parts = source.batches(split)[ranks.rank :: ranks.count], []
    with (
        loading(source.read, batches, workers, pin=detector.device.type == "cuda") as loaded,
        progress("Scoring", sum(map(len, batches)), quiet=not ranks.is_first) as advance,
    ):
        for images, pixels in zip(batches, loaded, strict=True):
            found = detector.detect(pixels, [dataset.size(image) for image in images])
            where = np.array([positions[dataset.names[image]] for image in images], dtype=np.int32)
            parts.append(replace(found, image=where[found.image]))
            advance(len(images))
    if (by_rank := ranks.gather(parts)) is None:
        return None
    found = Detections.join([part for parts in by_rank for part in parts])
    # One order for any number of ranks, so that ties fall the same way.
    return found[np.argsort(found.image, kind="stable")]


def check_fit(info: ModelInfo, manifest: Manifest) -> None:
    ours, theirs = info.vocabulary, manifest.vocabulary
    same_classes = (ours.objects, ours.verbs) == (theirs.objects, theirs.verbs)
    if ours.task != theirs.task or (ours.task == "hoi" and not same_classes):
        raise OraqError(
            f"The model was trained for another task or other classes than {manifest.dataset} has. "
            "To fine-tune it there, train with --init."
        )


def provenance(info: ModelInfo, manifest: Manifest, split: str) -> dict[str, Any]:
    """What a reader must know beside the scores."""
    record = {
        "dataset": manifest.dataset,
        "split": split,
        "labels": manifest.splits[split].labels,
        "images": manifest.splits[split].images,
        **manifest.splits[split].caveats,
        "prior_models": info.prior_models,
        "started_from": info.started_from,
    }
    if manifest.test_images_in_coco:
        record["pretraining_saw_test_images"] = info.seen_coco
    return record


def evaluate(
    model: Path,
    manifest_path: Path,
    split: str | None,
    precision: Precision,
    data_root: str | None,
    detections: Path | None,
    official: Path | None,
) -> tuple[Scores, dict[str, Any]]:
    dataset = Dataset(manifest_path, RuntimeConfig(data_root=data_root))
    manifest, detector = dataset.manifest, Detector.load(model, precision=precision)
    check_fit(detector.info, manifest)
    split, vocabulary = split or manifest.test_split, manifest.vocabulary
    truth, export = dataset.truth(split), official and exporter(vocabulary)
    if manifest.test_images_in_coco and detector.info.seen_coco:
        console.print(COCO_OVERLAP)
    workers = default_workers(detector.device)
    found = detect_split(detector, dataset, split, truth.images, Ranks(detector.device), workers)
    assert found is not None
    if detections:
        with writing(detections) as lines:
            for rows in np.array_split(np.arange(len(found)), len(found) // 100_000 + 1):
                lines.write(encode(named(found[rows], truth.images, vocabulary), vocabulary))
    if official and export:
        export(official, found, truth.images, vocabulary)
    return score(found, truth, vocabulary), provenance(detector.info, manifest, split)
