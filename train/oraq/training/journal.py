"""What a run writes about itself: log.jsonl, TensorBoard's events, and a picture of the curves."""

import json
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from oraq_data.files import write_file, writing

TENSORBOARD_EVERY = 10  # steps


class Journal:
    def __init__(self, folder: Path, start: int) -> None:
        from torch.utils.tensorboard import SummaryWriter

        self.path = folder / "log.jsonl"
        # Steps past the checkpoint are about to be taken again.
        kept = [entry for entry in self._entries() if start and entry["step"] <= start]
        write_file(self.path, "".join(json.dumps(entry) + "\n" for entry in kept))
        self._file = self.path.open("a", buffering=1)
        self._board = SummaryWriter(str(folder / "tensorboard"), purge_step=start + 1)

    def _entries(self) -> list[dict[str, Any]]:
        entries = []
        for line in self.path.read_text().splitlines() if self.path.exists() else []:
            with suppress(json.JSONDecodeError):  # a kill can cut the last line off
                entries.append(json.loads(line))
        return entries

    def write(self, step: int, values: Mapping[str, Any]) -> None:
        self._file.write(json.dumps({"step": step, **values}) + "\n")
        if "metrics" in values or step % TENSORBOARD_EVERY == 1:
            for name, value in values.get("metrics", values).items():
                if isinstance(value, float):
                    group = "score/" if "metrics" in values else ""
                    self._board.add_scalar(group + name.replace(".", "/"), value, step)

    def close(self) -> None:
        self._file.close()
        self._board.close()

    def draw_curves(self) -> None:
        from matplotlib.figure import Figure

        entries = self._entries()
        steps, scored = ([e for e in entries if key in e] for key in ("loss", "metrics"))
        figure = Figure(figsize=(11, 4), layout="constrained")
        losses, scores = figure.subplots(1, 2)
        spans = np.array_split(np.arange(len(steps)), min(200, len(steps))) if steps else []
        for part in dict.fromkeys(key.split(".")[0] for e in steps[:1] for key in e if "." in key):
            sums = [
                [e["step"], sum(v for k, v in e.items() if k.startswith(f"{part}."))] for e in steps
            ]
            losses.plot(
                *np.transpose([np.mean(sums[s[0] : s[-1] + 1], axis=0) for s in spans]), label=part
            )
        for name in scored[-1]["metrics"] if scored else []:
            scores.plot(
                [e["step"] for e in scored], [e["metrics"][name] for e in scored], "o-", label=name
            )
        losses.set(title="Loss", xlabel="step", yscale="log")
        scores.set(title="Score", xlabel="step")
        for axes in (losses, scores):
            if axes.lines:
                axes.legend()
        with writing(self.path.with_name("curves.png")) as file:
            figure.savefig(file, format="png")
