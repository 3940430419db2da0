"""The training job, and the detectors that it makes.

result = oraq.train("manifests/hico.json", recipe="doq")
detections = oraq.Detector.load(result.model)("photo.jpg")
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from oraq.engine.api import train
    from oraq.engine.callbacks import Callback
    from oraq.inference.detector import Detector
    from oraq.inference.found import Found

__all__ = ["Callback", "Detector", "Found", "train"]

_MODULES = {
    "Callback": "oraq.engine.callbacks",
    "Detector": "oraq.inference.detector",
    "Found": "oraq.inference.found",
    "train": "oraq.engine.api",
}


def __getattr__(name: str) -> Any:
    # Importing torch takes seconds, which `oraq score` and --help should not pay.
    if name not in _MODULES:
        raise AttributeError(name)
    return getattr(import_module(_MODULES[name]), name)
