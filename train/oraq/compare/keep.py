"""The folder in which `score` and `evaluate` keep a result, for `compare` and `report` to take."""

from dataclasses import replace
from pathlib import Path

from oraq.inference.results import as_json
from oraq_data.errors import OraqError
from oraq_data.files import claim, read_json, write_file
from oraq_data.scoring.evaluation import FILE_NAME, Evaluation
from oraq_data.scoring.precision import Scores

METRICS = "metrics.json"


class ResultFolder:
    """Claims the folder at once, so that a refusal comes before the work."""

    def __init__(self, path: Path, group: str | None) -> None:
        if path.exists() and not path.is_dir():
            raise OraqError(f"{path} is a file. --out takes a folder.")
        if (path / "config.yaml").exists():
            raise OraqError(
                f"{path} has a config.yaml, as a run's folder does. Give another --out."
            )
        kind = "a result that `oraq score` or `oraq evaluate` kept"
        self._evaluation = claim(path / FILE_NAME, kind, _is_kept)
        self._metrics = claim(path / METRICS, kind, _is_kept)
        self._group = group

    def write(self, evaluation: Evaluation, scores: Scores) -> None:
        about = evaluation.about | {"group": self._group}
        replace(evaluation, about=about).write(self._evaluation)
        write_file(self._metrics, as_json(scores, about))


def _is_kept(path: Path) -> bool:
    """A training run's files have no `group`."""
    try:
        if path.name == FILE_NAME:
            return "group" in Evaluation.read(path).about
        metrics = read_json(path)
    except OraqError:
        return False
    return isinstance(metrics, dict) and {"group", "images_with_detections"} <= metrics.keys()
