"""Scoring a model file on a dataset's cached features, where it has them."""

from pathlib import Path

from oraq.checkpoints.model_file import read_info, read_tensors, student_with
from oraq.config.schema import Precision, RuntimeConfig
from oraq.data.dataset import Dataset
from oraq.data.feature_steps import CachedFeatures
from oraq.frozen.boxes import OwnBoxes
from oraq.frozen.caching import FeatureMaker
from oraq.frozen.origin import Frozen
from oraq.hardware import default_device, uses_bf16
from oraq.inference.detector import Detector, adjusted


def detector_for(
    model: Path,
    dataset: Dataset,
    split: str,
    precision: Precision,
    nms: float | None,
    image_size: int | None,
) -> tuple[Detector, CachedFeatures | None]:
    """With features, the detector is the student alone. Without, it takes the pictures."""
    info, device = adjusted(read_info(model), nms, image_size), default_device()
    if info.frozen:
        detector = info.frozen.detector
        # Such a model cannot look for itself, so it goes by the file that it was trained with.
        boxes = OwnBoxes(Path(detector.source)) if detector.kind == "boxes" else None
        frozen = Frozen(info.frozen, model, boxes)
        maker = FeatureMaker(dataset, frozen, info.image_size, RuntimeConfig(), device)
        # Whoever names a precision asks what the frozen models give in it.
        if boxes or (precision == "auto" and maker.has(split)):
            student = student_with(read_tensors(model, "model"), info, str(model))
            alone = Detector(student, info, device, uses_bf16(precision, device))
            return alone, maker.complete([split])
    return Detector.load(model, precision=precision, nms=nms, image_size=image_size), None
