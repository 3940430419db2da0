"""`oraq.train` from Python, its callbacks, and the loggers."""

import json
import subprocess
from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import version

import pytest

import oraq
from oraq_data.errors import OraqError
from stand_in import build_stand_in
from support import TINY, log_of


class Recorder(oraq.Callback):
    def __init__(self, stop_at=None):
        self.calls, self.stop_at = [], stop_at

    def on_start(self, run):
        self.calls.append(("start", run.step))

    def on_step(self, run, step, values):
        self.calls.append(("step", step))
        self.loss = values["loss"]
        if step == self.stop_at:
            run.stop()

    def on_score(self, run, step, metrics):
        self.calls.append(("score", step))

    def on_end(self, run, results):
        self.calls.append(("end", results["step"]))

    def close(self, finished):
        self.calls.append(("close", finished))


def test_train_calls_back_and_returns_the_model(manifests, here):
    recorder, changes = Recorder(), TINY | {"batch_size": 12, "epochs": 2}
    result = oraq.train(manifests["hoi"], recipe="doq", settings=changes, callbacks=[recorder])
    steps = [("step", 1), ("step", 2), ("score", 2), ("step", 3), ("step", 4), ("score", 4)]
    assert recorder.calls == [("start", 0), *steps, ("end", 4), ("close", True)]
    assert result.folder.resolve() == here / "runs/demo-doq"
    assert result.metrics == json.loads((result.folder / "metrics.json").read_text())
    assert recorder.loss == log_of(result.folder)[-1]["loss"]
    assert oraq.Detector.load(result.model).info.image_size == 64


def test_a_callback_ends_a_run_that_can_go_on_later_in_any_thread(manifests, tmp_path):
    def train(*callbacks):
        changes = TINY | {"steps": 5, "optimizer": {"lr": 5e-5}}
        return oraq.train(manifests["hoi"], "doq", tmp_path, changes, callbacks)

    assert train(Recorder(stop_at=2)).metrics["step"] == 3
    with ThreadPoolExecutor() as pool:
        assert pool.submit(train).result().metrics["step"] == 5
    assert [(e["step"], e["lr"]) for e in log_of(tmp_path)] == [(n, 5e-5) for n in range(1, 6)]


def test_a_failed_run_closes_its_callbacks(manifests, tmp_path):
    class Failing(oraq.Callback):
        def on_step(self, run, step, values):
            raise KeyError

    with pytest.raises(KeyError):
        oraq.train(manifests["hoi"], None, tmp_path, TINY, [recorder := Recorder(), Failing()])
    assert recorder.calls[-1] == ("close", False)


def test_a_run_records_oraqs_version_and_the_workspaces_commit(here):
    def git(*arguments):
        identity = "-c", "user.name=A", "-c", "user.email=a@example.org"
        return subprocess.check_output(["git", *identity, *arguments], text=True).strip()

    manifest = build_stand_in(here, "demo", here / "drawn", drawn={"train": 4, "test": 1})
    (here / "notes").write_text("")
    for command in ("init --quiet", "add notes", "commit --quiet --message first"):
        git(*command.split())
    for out, suffix in (("clean", ""), ("changed", "-dirty")):
        result = oraq.train(manifest, out=out, settings=TINY | {"steps": 0})
        recorded = result.metrics["oraq_version"], result.metrics["commit"]
        assert recorded == (version("oraq"), git("rev-parse", "HEAD") + suffix)
        assert oraq.Detector.load(result.model).info.commit == recorded[1]
        (here / "notes").write_text("changed")


def train_in_two_parts(manifest, out, logger):
    for steps in (3, 12):
        changes = {"steps": steps, "runtime": {"loggers": [logger], "project": "trial"}}
        oraq.train(manifest, out=out, settings=TINY | changes)
    assert not (out / "tensorboard").exists()
    return {entry["step"]: entry["loss"] for entry in log_of(out) if entry["step"] in (1, 11)}


def test_mlflow_gets_one_run_across_a_resume(manifests, here, monkeypatch):
    from mlflow import MlflowClient

    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"sqlite:///{here}/mlflow.db")
    losses = train_in_two_parts(manifests["hoi"], here / "run", "mlflow")
    client = MlflowClient()
    (run,) = client.search_runs([client.get_experiment_by_name("trial").experiment_id])
    assert (run.info.status, run.data.params["student.width"]) == ("FINISHED", "32")
    history = {name: client.get_metric_history(run.info.run_id, name) for name in run.data.metrics}
    assert {entry.step: entry.value for entry in history["loss"]} == pytest.approx(losses)
    assert [entry.step for entry in history["score/map"]] == [3, 12]


def test_wandb_offline(manifests, here, monkeypatch):
    import wandb
    from wandb.proto.wandb_internal_pb2 import Record

    monkeypatch.setenv("WANDB_MODE", "offline")
    for name in ("CACHE", "CONFIG", "DATA"):
        monkeypatch.setenv(f"WANDB_{name}_DIR", str(here / "home"))
    try:
        losses = train_in_two_parts(manifests["hoi"], here / "run", "wandb")
    finally:
        wandb.teardown()
    files, rows = list((here / "run/wandb").glob("offline-*/*.wandb")), []
    assert len({path.name for path in files}) == 1  # one run id
    for path in files:
        # A header of 7 bytes, then records, each behind its checksum, length and type.
        content = path.read_bytes()[7:]
        assert len(content) < 2**15  # one block, so no record is split
        while content:
            end = 7 + int.from_bytes(content[4:6], "little")
            items, content = Record.FromString(content[7:end]).history.item, content[end:]
            rows.append({i.key or i.nested_key[0]: json.loads(i.value_json) for i in items})
    assert {row["step"]: row["loss"] for row in rows if "loss" in row} == pytest.approx(losses)
    assert sorted(row["step"] for row in rows if "score/map" in row) == [3, 12]


def test_a_logger_that_is_not_installed_names_its_extra(manifests, tmp_path, monkeypatch):
    monkeypatch.setattr("oraq.engine.logging.find_spec", lambda _: None)
    with pytest.raises(OraqError, match=r'pip install "\.\[wandb\]"'):
        oraq.train(manifests["hoi"], out=tmp_path, settings=TINY | {"runtime.loggers": ["wandb"]})
