"""The metrics loggers: log.jsonl, TensorBoard, Weights & Biases and MLflow."""

import json
import time
from collections.abc import Mapping
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

from oraq.config.schema import RuntimeConfig
from oraq.engine.callbacks import Callback
from oraq_data.errors import OraqError
from oraq_data.files import write_file
from oraq_data.settings import flatten

if TYPE_CHECKING:
    from oraq.engine.loop import Run

LOG = "log.jsonl"
DASHBOARD_EVERY = 10  # steps


def read_log(folder: Path) -> list[dict[str, Any]]:
    entries = []
    if (folder / LOG).exists():
        for line in (folder / LOG).read_text().splitlines():
            with suppress(json.JSONDecodeError):  # a kill can cut the last line off
                entries.append(json.loads(line))
    return entries


class JsonLinesLogger(Callback):
    def on_start(self, run: "Run") -> None:
        # Steps past the checkpoint are about to be taken again.
        kept = [entry for entry in read_log(run.folder) if run.step and entry["step"] <= run.step]
        write_file(run.folder / LOG, "".join(json.dumps(entry) + "\n" for entry in kept))
        self._scored = {(e["step"], e.get("split")) for e in kept if "metrics" in e}
        self._file = (run.folder / LOG).open("a", buffering=1)
        self._write(run.step, {"speed_ups": run.speed_ups.names, "chosen": run.speed_ups.reason})
        if run.resumed:
            self._write(run.step, {"resumed_from": run.step})

    def on_step(self, run: "Run", step: int, values: Mapping[str, float]) -> None:
        self._write(step, values)

    def on_score(self, run: "Run", step: int, metrics: Mapping[str, float]) -> None:
        self._write_score(run, run.scored_split, metrics)

    def on_test(self, run: "Run", step: int, metrics: Mapping[str, float]) -> None:
        self._write_score(run, run.dataset.manifest.test_split, metrics)

    def close(self, finished: bool) -> None:
        self._file.close()

    def _write_score(self, run: "Run", split: str, metrics: Mapping[str, float]) -> None:
        if (run.step, split) not in self._scored:  # a resumed run scores its checkpoint again
            self._write(run.step, {"epoch": run.epoch, "split": split, "metrics": metrics})

    def _write(self, step: int, values: Mapping[str, Any]) -> None:
        self._file.write(json.dumps({"step": step, **values}) + "\n")


class Dashboard(Callback):
    """Gets every score, and every tenth step's numbers."""

    def log(self, step: int, values: dict[str, float]) -> None:
        raise NotImplementedError

    def on_step(self, run: "Run", step: int, values: Mapping[str, float]) -> None:
        if step % DASHBOARD_EVERY == 1:
            self.log(step, {name.replace(".", "/"): value for name, value in values.items()})

    def on_score(self, run: "Run", step: int, metrics: Mapping[str, float]) -> None:
        self.log(step, {f"score/{name}": value for name, value in metrics.items()})

    def on_test(self, run: "Run", step: int, metrics: Mapping[str, float]) -> None:
        self.log(step, {f"test/{name}": value for name, value in metrics.items()})


class TensorBoardLogger(Dashboard):
    def on_start(self, run: "Run") -> None:
        from torch.utils.tensorboard import SummaryWriter

        self._writer = SummaryWriter(str(run.folder / "tensorboard"), purge_step=run.step + 1)

    def log(self, step: int, values: dict[str, float]) -> None:
        for name, value in values.items():
            self._writer.add_scalar(name, value, step)

    def close(self, finished: bool) -> None:
        self._writer.close()


class WandbLogger(Dashboard):
    """W&B's own variables, such as WANDB_MODE and WANDB_ENTITY, say where the run goes."""

    def on_start(self, run: "Run") -> None:
        import wandb

        try:
            self._run = wandb.init(
                project=run.config.runtime.project,
                name=run.folder.name,
                id=run.id,
                resume="allow",
                dir=run.folder,
                # W&B would otherwise record the command line, with any secret in --data-root.
                settings=wandb.Settings(x_disable_meta=True, console="off"),
            )
        except wandb.Error as error:
            raise OraqError(f"Weights & Biases did not start: {error}") from None
        self._run.config.update(run.description(), allow_val_change=True)
        # An axis of its own, since W&B's cannot go back to a checkpoint.
        self._run.define_metric("*", step_metric="step")

    def log(self, step: int, values: dict[str, float]) -> None:
        self._run.log({"step": step, **values})

    def close(self, finished: bool) -> None:
        self._run.finish(exit_code=0 if finished else 1)


class MlflowLogger(Dashboard):
    """MLFLOW_TRACKING_URI says where the run goes."""

    def on_start(self, run: "Run") -> None:
        from mlflow import MlflowClient, MlflowException

        try:
            self._client = MlflowClient()
            self._id = self._find_or_create(run)
        except MlflowException as error:
            raise OraqError(f"MLflow did not start: {error}") from None

    def _find_or_create(self, run: "Run") -> str:
        from mlflow.entities import Param

        client, project = self._client, run.config.runtime.project
        found = client.get_experiment_by_name(project)
        experiment = found.experiment_id if found else client.create_experiment(project)
        if earlier := client.search_runs([experiment], f"tags.oraq_run = '{run.id}'"):
            client.update_run(earlier[0].info.run_id, status="RUNNING")
            return str(earlier[0].info.run_id)
        created = client.create_run(experiment, tags={"oraq_run": run.id}, run_name=run.folder.name)
        settings = [Param(key, str(value)) for key, value in flatten(run.description()).items()]
        client.log_batch(created.info.run_id, params=settings)
        return str(created.info.run_id)

    def log(self, step: int, values: dict[str, float]) -> None:
        from mlflow.entities import Metric

        now = round(1000 * time.time())
        self._client.log_batch(self._id, [Metric(k, v, now, step) for k, v in values.items()])

    def close(self, finished: bool) -> None:
        self._client.set_terminated(self._id, "FINISHED" if finished else "KILLED")


DASHBOARDS = {"tensorboard": TensorBoardLogger, "wandb": WandbLogger, "mlflow": MlflowLogger}


def build_loggers(runtime: RuntimeConfig) -> list[Callback]:
    for name in runtime.loggers:
        if not find_spec(name):
            raise OraqError(
                f"runtime.loggers names {name}, which needs the `{name}` extra: in Oraq's folder, "
                f'`pip install ".[{name}]"`.'
            )
    return [JsonLinesLogger(), *(DASHBOARDS[name]() for name in dict.fromkeys(runtime.loggers))]
