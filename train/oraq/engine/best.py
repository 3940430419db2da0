"""best.safetensors: the weights that scored best on the val split. The file is its own record."""

import os
from collections.abc import Callable
from pathlib import Path

from oraq.checkpoints.model_file import ModelInfo, read_info, read_tensors, save_model
from oraq.models.pretrained import Weights
from oraq_data.errors import OraqError

BEST = "best.safetensors"


class BestModel:
    def __init__(self, folder: Path, split: str) -> None:
        self.path, self.split = folder / BEST, split
        self.info: ModelInfo | None = None

    def resume(self, ours: ModelInfo, epoch: float) -> None:
        """`ours` describes the run's model, and `epoch` is that of its checkpoint."""
        if not os.path.lexists(self.path):
            return
        info = read_info(self.path)
        is_alike = all(getattr(info, k) == getattr(ours, k) for k in ("student", "seed"))
        if not is_alike or self.split not in info.scores or (info.epoch or 0) > epoch:
            raise OraqError(
                f"{self.path} was not written on the way to this run's checkpoint. Move it away, "
                "and the same command goes on."
            )
        self.info = info

    def offer(self, weights: Weights, info: ModelInfo) -> None:
        """Of equal scores, the earliest stays."""
        if self.info is None or self.figure(info) > self.figure(self.info):
            save_model(self.path, weights, info)
            self.info = info

    def settle(self, last: ModelInfo, choose: Callable[[Weights, ModelInfo], ModelInfo]) -> None:
        """Store the threshold that `choose` gives, and has given to the `last` weights already."""
        if self.info is None:
            return
        weights = read_tensors(self.path, "model")
        info = last if last.epoch == self.epoch else choose(weights, self.info)
        if info != self.info:
            save_model(self.path, weights, info)
            self.info = info

    def add(self, frozen: Weights) -> None:
        """The frozen models' weights, which are too large to be written with every better epoch."""
        if self.info and frozen:
            save_model(self.path, read_tensors(self.path, "model") | frozen, self.info)

    def figure(self, info: ModelInfo) -> float:
        """The protocol's first, which is the one that papers report."""
        return next(iter(info.scores[self.split].values()), 0)

    @property
    def epoch(self) -> float:
        return (self.info and self.info.epoch) or 0
