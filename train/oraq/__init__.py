"""The training job, and the detectors that it makes: `Detector.load(path)(image)`."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from oraq.detector import Detector

__all__ = ["Detector"]


def __getattr__(name: str) -> Any:
    # Importing torch takes seconds, which `oraq score` and --help should not pay.
    if name == "Detector":
        from oraq.detector import Detector

        return Detector
    raise AttributeError(name)
