"""What a stage says when its workers cannot work. The clusters run inside this process."""

import threading

import distributed
import pytest
import torch
from distributed.core import Status

from oraq_data import progress
from oraq_data.errors import OraqError
from oraq_pipeline import cluster
from oraq_pipeline.cluster import run_tasks
from oraq_pipeline.models import clip
from oraq_pipeline.params import Clip, Cluster
from support import configure, run_stages


@pytest.fixture
def dask(monkeypatch):
    monkeypatch.setattr(cluster, "SECONDS_STALLED", 1)
    with distributed.LocalCluster(
        n_workers=0,
        threads_per_worker=1,
        processes=False,
        protocol="tcp",
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        memory_limit=0,
    ) as local:
        yield local


def count_on(address):
    return run_tasks(len, [[1], [2, 3]], "Counting", Cluster(scheduler=address))


def paused_worker(dask):
    dask.scale(1)
    dask.wait_for_workers(1)

    async def pause():
        dask.workers[0].status = Status.paused

    dask.sync(pause)


def test_paused_workers_stop_the_stage(dask):
    paused_worker(dask)
    with pytest.raises(OraqError, match=r"has paused.*--memory-limit 0"):
        count_on(dask.scheduler_address)


@pytest.mark.parametrize("lost", ["worker", "scheduler"])
def test_a_lost_cluster_stops_the_stage(dask, monkeypatch, lost):
    monkeypatch.setattr(cluster, "SECONDS_STALLED", 3)
    if lost == "worker":
        paused_worker(dask)
        threading.Timer(1, dask.sync, [dask.workers[0].close]).start()
    else:
        threading.Timer(1, dask.close).start()
    with pytest.raises(OraqError, match=f"{lost} has gone"):
        count_on(dask.scheduler_address)


def test_workers_still_to_come_are_waited_for_aloud(dask, capfd):
    threading.Timer(3, dask.scale, [1]).start()
    assert count_on(dask.scheduler_address.replace("//", "//alice:hunter2@")) == [1, 2]
    said = capfd.readouterr().err
    assert "waiting for a worker" in said
    assert "hunter2" not in said


def test_tasks_without_workers_show_progress(monkeypatch, capfd):
    monkeypatch.setattr(progress, "SECONDS_BETWEEN_LINES", -1)
    run_tasks(len, [[1], [2, 3]], "Counting", Cluster(workers=0))
    assert "Counting: 1 of 3" in capfd.readouterr().err


def test_a_full_gpu_is_not_taken_for_a_lost_connection(monkeypatch):
    def full(*_, **__):
        raise torch.OutOfMemoryError("CUDA out of memory.")

    monkeypatch.setattr(clip.open_clip, "create_model_from_pretrained", full)
    with pytest.raises(OraqError, match="ran out of memory"):
        clip.load(Clip(pretrained="not yet loaded"))
    with pytest.raises(OraqError, match="Scenes ran out of memory"):
        run_tasks(full, [[1]], "Scenes", Cluster(workers=0))


@pytest.mark.parametrize("name", ["scenes", "prior_images"])
def test_a_gpu_gets_one_worker(here, monkeypatch, name):
    def stop(task, batches, title, settings, at_most=cluster.MAX_LOCAL_WORKERS):
        raise InterruptedError(at_most)

    configure(scenes={"source": "clip"}, prior_images={"source": "crops"})
    build = run_stages("ingest")
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 2)
    monkeypatch.setattr(f"oraq_pipeline.stages.{name}.run_tasks", stop)
    with pytest.raises(InterruptedError, match=r"^2$"):
        build.stages[name].run(build)
