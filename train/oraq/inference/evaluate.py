"""Running a detector over a split, and scoring it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from oraq.checkpoints.fetch import fetch_model
from oraq.config.schema import Precision, RuntimeConfig
from oraq.data.dataset import Dataset
from oraq.data.feature_steps import CachedFeatures
from oraq.data.loader import loading
from oraq.hardware import autocast, default_workers
from oraq.inference.batches import group_by_size
from oraq.inference.detector import Detector, Info
from oraq.inference.onnx_file import ExportInfo, is_onnx
from oraq.inference.subset import ClassSubset
from oraq.structures import map_tensors
from oraq_data.files import writing
from oraq_data.formats.detections import Detections
from oraq_data.formats.jsonl import claim_detections, encode, named
from oraq_data.formats.manifest import Manifest
from oraq_data.formats.official import OfficialFiles
from oraq_data.pictures.images import decode_image, read_header
from oraq_data.pictures.views import View, Views
from oraq_data.progress import console, progress
from oraq_data.scoring.evaluation import Evaluation

COCO_OVERLAP = (
    "This model started from weights trained on COCO, whose training set holds V-COCO's test "
    "images. Unless those were left out, the score is not comparable with clean ones."
)
CACHED_BATCH = 32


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
        images = self.dataset.images_of(split).tolist()
        sizes = [self.detector.input_size(self.dataset.size(image)) for image in images]
        batches = group_by_size(sizes, self.detector.batch_limit)
        return [[images[position] for position in batch] for batch in batches]

    def read(self, images: Sequence[int]) -> list[_Batch]:
        """The pictures as `predict` sees them, in batches of one real shape, so none is padded."""
        contents, pixels, views = self.dataset.read(images), [], []
        for image in images:
            pixels.append(self.detector.prepare(decode_image(contents[image], apply_exif=True)))
            labelled, apply_exif = self.dataset.size(image), self.dataset.apply_exif[image]
            views.append(View.of(read_header(contents[image]), labelled, apply_exif))
        sizes = [self.detector.input_size(view.displayed) for view in views]
        return [
            _Batch(
                [images[n] for n in batch],
                torch.stack([pixels[n] for n in batch]),
                [views[n] for n in batch],
            )
            for batch in group_by_size(sizes, self.detector.batch_limit)
        ]


class RankDetections(NamedTuple):
    batches: list[Detections]  # in the pixels of the files as displayed
    views: dict[str, View]  # by image: how those pixels relate to its labels


def detect_split(
    detector: Detector,
    dataset: Dataset,
    split: str,
    names: Sequence[str],
    workers: int,
    rank: int = 0,
    world_size: int = 1,
) -> RankDetections:
    """One rank's part of a split. A detection's `image` is a position in `names`."""
    source, positions = _TestImages(dataset, detector), {name: n for n, name in enumerate(names)}
    groups, part = source.groups(split)[rank::world_size], RankDetections([], {})
    with (
        loading(source.read, groups, workers, pin=detector.device.type == "cuda") as loaded,
        progress("Scoring", sum(map(len, groups)), quiet=rank > 0) as advance,
    ):
        for batch in chain.from_iterable(loaded):
            detections = detector.detect(batch.pixels, [view.displayed for view in batch.views])
            its_names = [dataset.names[image] for image in batch.images]
            where = np.array([positions[name] for name in its_names], dtype=np.int32)
            part.batches.append(replace(detections, image=where[detections.image]))
            part.views.update(zip(its_names, batch.views, strict=True))
            advance(len(its_names))
    return part


def detect_cached(
    detector: Detector,
    cached: CachedFeatures,
    images: list[int],
    names: Sequence[str],
    rank: int = 0,
    world_size: int = 1,
) -> RankDetections:
    """`detect_split`, for a detector whose student reads features. No pixel is read."""
    positions, part = {name: n for n, name in enumerate(names)}, RankDetections([], {})
    for start in range(0, len(images), CACHED_BATCH)[rank::world_size]:
        batch = images[start : start + CACHED_BATCH]
        features = map_tensors(lambda tensor: tensor.to(detector.device), cached.read(batch))
        with torch.inference_mode():
            with autocast(detector.device, detector.bf16):
                outputs = detector.student(features)
            candidates = detector.student.candidates(outputs, detector.info.detect)
        views = {cached.dataset.names[image]: cached.view(image) for image in batch}
        found, _ = detector.postprocess(candidates, [view.displayed for view in views.values()])
        where = np.array([positions[name] for name in views], dtype=np.int32)
        part.batches.append(replace(found, image=where[found.image]))
        part.views.update(views)
    return part


def join_ranks(parts: Sequence[RankDetections], names: Sequence[str]) -> tuple[Detections, Views]:
    """In one order for any number of ranks, so that ties fall the same way."""
    detections = Detections.join([batch for part in parts for batch in part.batches]).by_image()
    views = {name: view for part in parts for name, view in part.views.items()}
    return detections, Views.of([views.get(name) for name in names])


def provenance(info: Info, manifest: Manifest, split: str) -> dict[str, Any]:
    """What a reader must know beside the scores."""
    record = {
        "dataset": manifest.dataset,
        "split": split,
        "labels": manifest.splits[split].labels,
        "images": manifest.splits[split].images,
        **manifest.splits[split].caveats,
        "prior_models": info.prior_models,
        "started_from": info.started_from,
        "oraq_version": info.oraq_version,
        "commit": info.commit,
    }
    if manifest.test_images_in_coco:
        record["pretraining_saw_test_images"] = info.seen_coco
    return record


def evaluate(
    model: str | Path,
    manifest_path: Path,
    split: str | None,
    precision: Precision,
    data_root: str | None,
    detections: Path | None,
    official: Path | None,
    nms: float | None = None,
    image_size: int | None = None,
) -> Evaluation:
    detections = claim_detections(detections) if detections else None
    dataset, model = Dataset(manifest_path, RuntimeConfig(data_root=data_root)), fetch_model(model)
    split, cached = split or dataset.manifest.test_split, None
    if not is_onnx(model):
        from oraq.inference.cached import detector_for

        detector, cached = detector_for(model, dataset, split, precision, nms, image_size)
    else:
        detector = Detector.load(model, precision=precision, nms=nms, image_size=image_size)
    manifest, info, vocabulary = dataset.manifest, detector.info, dataset.manifest.vocabulary
    subset = ClassSubset.of(info.vocabulary, vocabulary, manifest.dataset)
    truth, about = dataset.truth(split), provenance(info, manifest, split)
    about |= {"image_size": info.image_size, "nms": info.detect.nms}
    about |= {"threshold": info.threshold, "threshold_split": info.threshold_split}
    if subset:
        truth, left_out = subset.restrict(truth)
        about |= left_out
    export = OfficialFiles(official, vocabulary) if official else None
    if manifest.test_images_in_coco and info.seen_coco:
        console.print(COCO_OVERLAP)
    if cached:
        part = detect_cached(detector, cached, dataset.images_of(split).tolist(), truth.images)
    else:
        part = detect_split(
            detector, dataset, split, truth.images, default_workers(detector.device)
        )
    found, views = join_ranks([part], truth.images)
    if subset:
        found = subset.translate(found)
    if detections:
        with writing(detections) as lines:
            for rows in np.array_split(np.arange(len(found)), len(found) // 100_000 + 1):
                lines.write(encode(named(found[rows], truth.images, vocabulary), vocabulary))
    found = views.into_labels(found)
    if export:
        export.write(found, truth.images)
    if isinstance(info, ExportInfo) and info.calibration_pictures:
        about["int8_calibration_pictures"] = info.calibration_pictures
    return Evaluation(found, truth, vocabulary, about, manifest_path)
