"""The real `dvc repro`, on real Dask clusters."""

import contextlib
import json
import os
import re
import shutil
import signal
import subprocess
import time
from pathlib import Path

import distributed
import duckdb
import psutil
import pytest
import torch
import webdataset
import yaml
from torchvision.models import resnet18

import downloads
from oraq_data.errors import OraqError
from oraq_data.settings import overlay
from oraq_pipeline.build import Build
from oraq_pipeline.cluster import run_tasks
from oraq_pipeline.params import Cluster
from support import (
    TINY,
    free_port,
    log_of,
    oraq,
    oraq_pipeline,
    run,
    settings,
    spawn,
    wait_for,
)


def edit_params(changes):
    params = Path("params.yaml")
    params.write_text(yaml.safe_dump(overlay(yaml.safe_load(params.read_text()), changes)))


def repro(*options):
    """The stages that ran, the survey apart."""
    return sorted(
        set(re.findall(r"Running stage '(\w+)@", run("dvc", "repro", *options))) - {"survey"}
    )


def outputs():
    files = [
        *Path("data/small").glob("[st][ha][ab]*/*"),
        Path("data/small/priors.tar"),
        Path("manifests/small.json"),
    ]
    return {path: path.read_bytes() for path in files}


def forget_the_build():
    for folder in ("data/small", ".dvc/cache", "manifests"):
        shutil.rmtree(folder)
    Path("dvc.lock").unlink()


@pytest.fixture(scope="module")
def first_build(tmp_path_factory):
    folder = tmp_path_factory.mktemp("workspace")
    oraq_pipeline("init", folder)
    with contextlib.chdir(folder):
        oraq_pipeline(
            "add",
            "small",
            "download",
            "--card",
            "demo",
            "--priors",
            "doq",
            "--set",
            "drawn={train: 70, test: 4}",
        )
        torch.save({"state_dict": resnet18(num_classes=365).state_dict()}, "places.pth")
        Path("words.txt").write_text(
            "".join(f"{w} 1 {len(w)}\n" for w in ("person", "ball", "box", "cone", "wheel"))
        )
        edit_params(
            {
                "datasets.small": {
                    "scenes.weights": "places.pth",
                    "words": {"source": "file", "file": "words.txt"},
                }
            }
        )
        assert len(repro()) == 9
        return folder, outputs()


@pytest.fixture
def built(first_build, monkeypatch):
    monkeypatch.chdir(first_build[0])
    return first_build[1]


def test_a_second_repro_does_nothing_and_a_new_k_little(built):
    assert repro() == []
    edit_params({"datasets.small.neighbors.k": 4})
    assert repro() == ["cached_features", "manifest", "neighbors"]
    assert len(Build.open("small").read("neighbors")) == 70 * 4
    edit_params({"datasets.small.neighbors.k": 15})
    repro()
    assert outputs() == built


def test_other_programs_read_the_shards_and_tables(built):
    samples = list(
        webdataset.WebDataset("data/small/shards/train-00000.tar", shardshuffle=False).decode()
    )
    assert len(samples) == 70
    for sample in samples:
        assert sample["jpg"] == Path("download/images", sample["json"]["image"]).read_bytes()
        assert sample["json"]["labels"][0]["verbs"]
    (priors,) = webdataset.WebDataset("data/small/priors.tar", shardshuffle=False).decode()
    assert priors["neighbors.npy"].shape == (74, 15)
    query = "select count(*) from 'data/small/tables/neighbors.parquet' where image != neighbor"
    assert duckdb.sql(query).fetchall() == [(70 * 15,)]


def test_push_and_pull_carry_a_build(built, tmp_path):
    run("dvc", "remote", "add", "--default", "--force", "store", tmp_path / "store")
    run("dvc", "push")
    oraq_pipeline("init", elsewhere := tmp_path / "elsewhere")
    for name in ("dvc.lock", "params.yaml", ".dvc/config"):
        shutil.copy(name, elsewhere / name)
    with contextlib.chdir(elsewhere):
        run("dvc", "pull")
        assert outputs() == built
        oraq("train", "--shards", "manifests/small.json", "--steps", 1, *settings(TINY))
        assert len(log_of(Path("runs/small-demo"))) == 1


def test_each_stage_recovers_from_a_kill_and_gives_the_same_bytes(built):
    forget_the_build()
    killed = []
    while True:
        dvc = spawn(
            "dvc",
            "repro",
            stdout=subprocess.PIPE,
            text=True,
            env={**os.environ, "PYTHONUNBUFFERED": "1"},
        )
        stages = (
            found[1]
            for line in dvc.stdout
            if (found := re.match(r"> oraq-pipeline run (\w+)", line))
        )
        if not (stage := next((name for name in stages if name not in killed), None)):
            break
        time.sleep(1.5 if stage in ("ingest", "scenes", "shards") else 0.2)
        os.killpg(dvc.pid, signal.SIGKILL)
        dvc.communicate()
        killed.append(stage)
    assert dvc.wait() == 0
    assert len(killed) == 10
    assert outputs() == built


def test_an_existing_cluster_survives_a_workers_death(built, tmp_path):
    address, options = (
        f"tcp://127.0.0.1:{free_port()}",
        {"cwd": tmp_path, "stderr": subprocess.DEVNULL},
    )
    quiet = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"
    processes = [spawn("dask", "scheduler", "--port", address.split(":")[-1], *quiet, **options)]
    processes += [
        spawn("dask", "worker", address, "--nthreads", 1, "--no-nanny", *quiet, **options)
        for _ in range(2)
    ]
    try:
        with distributed.Client(address, timeout=60) as client:
            client.wait_for_workers(2)
            pids = client.run(os.getpid)
            forget_the_build()
            edit_params({"cluster.scheduler": address})
            dvc, busy = spawn("dvc", "repro"), []

            def at_scene_features():
                busy.extend(
                    w
                    for w, keys in client.processing().items()
                    if any("places365" in k for k in keys)
                )
                return busy or dvc.poll() is not None

            wait_for(at_scene_features)
            os.kill(pids[busy[0]], signal.SIGKILL)
            assert dvc.wait() == 0
    finally:
        for process in processes:
            process.kill()
            process.wait()
        edit_params({"cluster.scheduler": None})
    assert outputs() == built


def test_the_local_cluster_listens_on_loopback_only():
    def addresses(pids):
        family = [psutil.Process(pids[0]), *psutil.Process(pids[0]).children(recursive=True)]
        return {
            c.laddr.ip
            for process in family
            for c in process.net_connections()
            if c.status == "LISTEN"
        }

    assert run_tasks(addresses, [[os.getpid()]], "Looking", Cluster()) == [{"127.0.0.1"}]


def test_the_active_datasets_go_from_their_downloads_to_a_training_step(here):
    oraq_pipeline("init", ".")
    for name, lay_out in downloads.ACTIVE.items():
        lay_out(here / name)
        oraq_pipeline("add", name, name, "--priors", "none")
    edit_params({"cluster.workers": 0})
    repro()
    for name in downloads.ACTIVE:
        images = json.loads(Path(f"manifests/{name}.json").read_text())["splits"]["train"]["images"]
        train = (
            "train",
            "--shards",
            f"manifests/{name}.json",
            "--steps",
            1,
            *settings(TINY | {"batch_size": images}),
        )
        if name in ("ego4d", "epic"):
            with pytest.raises(OraqError, match=f"`oraq-pipeline add {name} ROOT --priors full`"):
                oraq(*train)
        oraq(*train, *settings({"teacher.descriptions": 0, "teacher.images": 0}))
        assert log_of(Path(f"runs/{name}-kad"))[0]["teacher.l1"] > 0


def test_add_keeps_comments_and_choices(here):
    oraq_pipeline("init", ".")
    downloads.hoia(here / "hoia")
    assert "train: 4 images" in oraq_pipeline("add", "hoia", "hoia")
    params = Path("params.yaml")
    params.write_text(
        params.read_text().replace("k: 15", "k: 7  # mine"), "utf-8-sig", newline="\r\n"
    )
    oraq_pipeline("add", "hoia", here / "hoia")
    assert re.search(r"k: 7 +# mine", params.read_text())
    said = oraq_pipeline("add", "hoia", "hoia", "--priors", "full")
    assert "11 requests" in said
    assert "1,100 images" in said
    assert re.search(r"k: 7 +# mine", params.read_text())


def test_mistakes_get_one_message_without_a_traceback(here):
    assert "oraq-pipeline init DIR" in run("oraq-pipeline", "add", "hico", "nowhere", fails=True)
    oraq_pipeline("init", ".")
    before = Path("params.yaml").read_text()
    downloads.hoia(here / "hoia")
    labels = Path("hoia/annotations/train_2019.json")
    labels.write_text(labels.read_text().replace('"object_id": 1', '"object_id": 9', 1))
    for command, parts in {
        "oraq-pipeline add hico nowhere": ["There is no folder", "nowhere"],
        "oraq-pipeline add hico hoia": ["lacks the train labels", "trainval_hico.json"],
        "oraq-pipeline add hoia hoia": ["trainval_0.png: object_id is 9", "--skip-bad"],
        "oraq-pipeline add a;b hoia": ["cannot name a dataset"],
        "oraq train --shards manifests/hico.json": ["has not been built", "dvc repro"],
    }.items():
        output = run(*command.split(), fails=True)
        assert output.startswith("error: ")
        assert all(part in output for part in parts), output
    assert Path("params.yaml").read_text() == before
