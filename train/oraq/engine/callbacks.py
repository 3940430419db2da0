"""Hooks into a run. The loggers are callbacks too."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from oraq.engine.loop import Run


class Callback:
    """Override what you need, and pass it to `oraq.train`. Only the first rank calls it.

    A `run` has `config`, `folder`, `student`, `step` and `last_step`, and `stop()` ends it early.
    """

    def on_start(self, run: "Run") -> None:
        """Before the first step, also of a resumed run."""

    def on_step(self, run: "Run", step: int, values: Mapping[str, float]) -> None:
        """With the step's losses, rate and speed, as in log.jsonl. Steps count from 1."""

    def on_score(self, run: "Run", step: int, metrics: Mapping[str, float]) -> None:
        """After each epoch's scoring, the last one included, on `run.scored_split`."""

    def on_test(self, run: "Run", step: int, metrics: Mapping[str, float]) -> None:
        """Once, with the test scores, if the epochs were scored on another split."""

    def on_end(self, run: "Run", results: Mapping[str, Any]) -> None:
        """After the model is saved, with what metrics.json holds."""

    def close(self, finished: bool) -> None:
        """However the run ends, if it started."""
