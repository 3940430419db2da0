"""`oraq.train`: what the command does, from Python."""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any, NamedTuple

from oraq.data.dataset import Dataset
from oraq.engine.best import BEST
from oraq.engine.callbacks import Callback
from oraq.engine.checkpoint import MODEL
from oraq.engine.distributed import join_world
from oraq.engine.loop import Run
from oraq.engine.request import make_request
from oraq.engine.setup import fit_to_dataset
from oraq_data.formats.manifest import Manifest


class TrainResult(NamedTuple):
    folder: Path
    model: Path
    metrics: dict[str, Any]  # as in metrics.json; empty on all ranks but the first

    @property
    def best(self) -> Path | None:
        """The model that scored best on the val split, if there is one."""
        return self.folder / BEST if "best" in self.metrics else None


def train(
    shards: str | Path,
    recipe: str | Path | None = None,
    out: str | Path | None = None,
    settings: Mapping[str, Any] | None = None,
    callbacks: Sequence[Callback] = (),
) -> TrainResult:
    """Train on a manifest, or resume. `settings` takes what `--set` does, dotted or nested."""
    manifest = Path(shards)
    name, folder = str(recipe) if recipe else None, Path(out) if out else None
    request = make_request(Manifest.read(manifest), name, settings or {}, folder)
    dataset = Dataset(manifest, request.config.runtime)
    request = fit_to_dataset(request, dataset)
    folder = folder or request.default_folder
    with join_world() as world, ExitStack() as resources:
        metrics = Run(dataset, request, folder, world, callbacks, resources).run()
    return TrainResult(folder, folder / MODEL, metrics)
