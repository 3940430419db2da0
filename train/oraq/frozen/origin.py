"""Finding the frozen models that a student's settings name, without building them."""

from dataclasses import dataclass
from pathlib import Path

from safetensors import safe_open

from oraq.frozen import any_detector, detr, language
from oraq.frozen.boxes import OwnBoxes
from oraq.frozen.info import FROZEN, DetectorInfo, FrozenInfo
from oraq.frozen.sources import model_file
from oraq.models.feature_student import FeatureStudentConfig
from oraq.models.pretrained import Weights
from oraq_data.errors import OraqError
from oraq_data.files import read_json


@dataclass(frozen=True)
class Frozen:
    info: FrozenInfo
    model: Path | None = None  # a model file that was made with them
    boxes: OwnBoxes | None = None

    @classmethod
    def named_by(cls, config: FeatureStudentConfig) -> "Frozen":
        boxes = OwnBoxes(Path(config.boxes)) if config.boxes else None
        info = FrozenInfo(
            detector=boxes.describe() if boxes else _describe_detector(config.detector),
            language=language.describe(config.language) if config.language else None,
        )
        return cls(info, boxes=boxes)

    def weights(self) -> Weights:
        """As a model file holds them. One that a run wrote before its end only names them."""
        if self.model:
            with safe_open(self.model, "pt") as file:
                names = [name for name in file.offset_keys() if name.startswith(FROZEN)]
                if names:
                    return {name: file.get_tensor(name) for name in names}
        parts, detector = {}, self.info.detector
        if detector.kind != "boxes":
            _check_is_same(
                detector.source, _describe_detector(detector.source).digest, detector.digest
            )
            kind = detr if detector.kind == "detr" else any_detector
            parts["detector"] = kind.read_weights(detector.source)
        if tower := self.info.language:
            _check_is_same(tower.source, language.describe(tower.source).digest, tower.digest)
            parts["language"] = language.read_weights(tower.source)
        return {
            f"{FROZEN}{part}.{name}": tensor
            for part, weights in parts.items()
            for name, tensor in weights.items()
        }


def _describe_detector(source: str) -> DetectorInfo:
    if Path(source).is_file():
        return detr.describe(source)
    config = read_json(model_file(source, "config.json", "student.detector"))
    return detr.describe(source) if detr.is_plain_detr(config) else any_detector.describe(source)


def _check_is_same(source: str, found: str, wanted: str) -> None:
    if found != wanted:
        raise OraqError(
            f"{source} has changed since this model was trained on it. Put the earlier files back."
        )
