"""Running a detector over a split, and scoring it."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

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
from oraq_data.images import decode_image, read_header
from oraq_data.jsonl import claim_detections, encode, named
from oraq_data.manifest import Manifest
from oraq_data.official import OfficialFiles
from oraq_data.progress import console, progress
from oraq_data.scoring import score
from oraq_data.scoring.precision import Scores
from oraq_data.views import View, Views

PIXELS_A_BATCH = {"cpu": 600_000, "cuda": 14_000_000}

COCO_OVERLAP = (
    "This model started from weights trained on COCO, whose training set holds V-COCO's test "
    "images. Unless those were left out, the score is not comparable with clean ones."
)


class _Batch(NamedTuple):
    images: list[int]
    pixels: Tensor  # [images, height, width, 3]
    views: list[View]


@dataclass(frozen=True)
class _TestImages:
    dataset: Dataset
    detector: Detector

    def groups(self, split: str) -> list[list[int]]:
        """Images whose labels state one shape. They are the same for any number of ranks."""
        by_size = defaultdict(list)
        for image in self.dataset.images_of(split).tolist():
            by_size[self.detector.input_size(self.dataset.size(image))].append(image)
        groups = []
        for (width, height), images in sorted(by_size.items()):
            count = min(32, max(1, PIXELS_A_BATCH[self.detector.device.type] // (width * height)))
            groups += [images[start : start + count] for start in range(0, len(images), count)]
        return groups

    def read(self, images: Sequence[int]) -> list[_Batch]:
        """The pictures as `predict` sees them, in batches of one real shape, so none is padded."""
        contents, by_shape = self.dataset.read(images), defaultdict(list)
        for image in images:
            pixels = self.detector.prepare(decode_image(contents[image], apply_exif=True))
            labelled, apply_exif = self.dataset.size(image), self.dataset.apply_exif[image]
            view = View.of(read_header(contents[image]), labelled, apply_exif)
            by_shape[pixels.shape].append((image, pixels, view))
        columns = (zip(*entries, strict=True) for entries in by_shape.values())
        return [
            _Batch(list(ids), torch.stack(pixels), list(views)) for ids, pixels, views in columns
        ]


def _detect(
    detector: Detector,
    dataset: Dataset,
    split: str,
    names: Sequence[str],
    ranks: Ranks,
    workers: int,
) -> tuple[Detections, Views] | None:
    """Detections in the pixels of the files as displayed, and how those relate to the labels."""
    source, positions = _TestImages(dataset, detector), {name: n for n, name in enumerate(names)}
    groups = source.groups(split)[ranks.rank :: ranks.count]
    parts: list[Detections] = []
    views: dict[str, View] = {}
    with (
        loading(source.read, groups, workers, pin=detector.device.type == "cuda") as loaded,
        progress("Scoring", sum(map(len, groups)), quiet=not ranks.is_first) as advance,
    ):
        for batch in chain.from_iterable(loaded):
            found = detector.detect(batch.pixels, [view.displayed for view in batch.views])
            its_names = [dataset.names[image] for image in batch.images]
            where = np.array([positions[name] for name in its_names], dtype=np.int32)
            parts.append(replace(found, image=where[found.image]))
            views.update(zip(its_names, batch.views, strict=True))
            advance(len(its_names))
    if (by_rank := ranks.gather((parts, views))) is None:
        return None
    found = Detections.join([part for parts, _ in by_rank for part in parts]).by_image()
    views = {name: view for _, its_views in by_rank for name, view in its_views.items()}
    return found, Views.of([views.get(name) for name in names])


def detect_split(
    detector: Detector,
    dataset: Dataset,
    split: str,
    names: Sequence[str],
    ranks: Ranks,
    workers: int,
) -> Detections | None:
    """Every image's detections, on the first rank, and ready to be scored.

    They are in the frame of the labels, and their `image` is a position in `names`.
    """
    if (detected := _detect(detector, dataset, split, names, ranks, workers)) is None:
        return None
    found, views = detected
    return views.into_labels(found)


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
    detections = claim_detections(detections) if detections else None
    dataset = Dataset(manifest_path, RuntimeConfig(data_root=data_root))
    manifest, detector = dataset.manifest, Detector.load(model, precision=precision)
    check_fit(detector.info, manifest)
    split, vocabulary = split or manifest.test_split, manifest.vocabulary
    truth = dataset.truth(split)
    export = OfficialFiles(official, vocabulary) if official else None
    if manifest.test_images_in_coco and detector.info.seen_coco:
        console.print(COCO_OVERLAP)
    workers = default_workers(detector.device)
    detected = _detect(detector, dataset, split, truth.images, Ranks(detector.device), workers)
    assert detected
    found, views = detected
    if detections:
        with writing(detections) as lines:
            for rows in np.array_split(np.arange(len(found)), len(found) // 100_000 + 1):
                lines.write(encode(named(found[rows], truth.images, vocabulary), vocabulary))
    found = views.into_labels(found)
    if export:
        export.write(found, truth.images)
    return score(found, truth, vocabulary), provenance(detector.info, manifest, split)
