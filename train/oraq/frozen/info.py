"""What identifies the frozen models, and all that is needed to build them again from weights."""

import hashlib
from typing import Any, Literal

from oraq_data.settings import Settings

# Raise it when the same models give other features, so that no stored ones are read.
FEATURES_VERSION = 1
FROZEN = "frozen."  # in a model file, before the names of their weights


class DetectorInfo(Settings):
    kind: Literal["detr", "transformers", "boxes"]
    source: str
    digest: str  # of its files
    classes: list[str]
    width: int  # of a detection's embedding
    seen_coco: bool
    architecture: dict[str, Any] = {}


class LanguageInfo(Settings):
    source: str
    digest: str
    width: int
    architecture: dict[str, Any]  # open_clip's configuration


class FrozenInfo(Settings):
    detector: DetectorInfo
    language: LanguageInfo | None

    def key(self, image_size: int) -> str:
        """Names the features that these models give at this size, wherever their files lie."""
        language = self.language.digest if self.language else None
        return digest_of(FEATURES_VERSION, self.detector.digest, language, image_size)[:16]


def digest_of(*parts: object) -> str:
    return hashlib.sha256("\n".join(map(str, parts)).encode()).hexdigest()
