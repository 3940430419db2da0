"""The real DVC: failed builds, settings and their secrets, linked disks and pulling."""

import json
from pathlib import Path

import pytest

from oraq_data.errors import OraqError
from oraq_data.formats.manifest import Manifest
from oraq_pipeline.build import Build
from support import configure, oraq_pipeline, run, run_stages

MANIFEST = Path("manifests/small.json")


def commit():
    run("git", "config", "user.name", "Test")
    run("git", "config", "user.email", "test@example.invalid")
    run("git", "add", "--all")
    run("git", "commit", "--message", "Build")


def test_a_failed_build_leaves_the_last_one_usable(here):
    oraq_pipeline("init", ".")
    configure()
    run("dvc", "repro")
    first, labels = Manifest.read(MANIFEST), Path("download/annotations/train.json")
    records = json.loads(labels.read_text())

    labels.write_text(labels.read_text()[:500])
    assert "ingest@small" in run("dvc", "repro", fails=True).splitlines()[-1]
    assert first.folder(MANIFEST) == Path("data/small")
    assert first.is_in(Path("data/small"))

    # The last stage fails, after ingest and shards have replaced their outputs.
    labels.write_text(json.dumps(records[:-2]))
    stages = Path("dvc.yaml").read_text()
    Path("dvc.yaml").write_text(stages.replace("oraq-pipeline run manifest", "exit 1 #"))
    assert "manifest@small" in run("dvc", "repro", fails=True).splitlines()[-1]
    assert Manifest.read(MANIFEST) == first
    assert not first.is_in(Path("data/small"))
    assert all(file.is_in(first.folder(MANIFEST), checksum=True) for file in first.files)

    Path("dvc.yaml").write_text(stages)
    other = Path("data/cache/builds", f"small-er-{'0' * 16}")
    other.mkdir()
    run("dvc", "repro")
    assert Manifest.read(MANIFEST).splits["train"].images == 10
    assert list(other.parent.iterdir()) == [other]


def test_settings_are_tracked_without_their_secrets_and_one_build_is_pulled(tmp_path, monkeypatch):
    oraq_pipeline("init", tmp_path / "first")
    monkeypatch.chdir(tmp_path / "first")
    url = "http://alice:hunter2@127.0.0.1/a?token=sesame"
    configure(root="data/small/download", scenes={"weights": url}, descriptions={"base_url": url})
    drawn = "drawn={train: 2, test: 2}"
    oraq_pipeline("add", "demo", "data/demo/download", "--set", drawn)
    assert "dvc pull --with-deps manifest@small" in run("dvc", "repro", "manifest@small")
    files = [path for path in Path().rglob("*") if path.is_file()]
    for secret in (b"alice", b"hunter2", b"sesame"):
        assert [path.name for path in files if secret in path.read_bytes()] == ["params.yaml"]

    run("dvc", "remote", "add", "--default", "store", tmp_path / "store")
    run("dvc", "push")
    commit()
    run("git", "clone", ".", tmp_path / "second")
    run("dvc", "pull", "--with-deps", "manifest@small", cwd=tmp_path / "second")
    assert Manifest.read(MANIFEST).is_in(tmp_path / "second/data/small")

    said = run("dvc", "exp", "run", "manifest@small", "-S", "datasets.small.neighbors.k=4")
    assert "Running stage 'neighbors@small'" in said
    assert "Running stage 'ingest@small'" not in said


def test_data_on_another_disk_stops_at_once_and_the_advice_works(tmp_path, monkeypatch):
    oraq_pipeline("init", tmp_path / "work")
    monkeypatch.chdir(tmp_path / "work")
    (scratch := tmp_path / "scratch").mkdir()
    Path("data").symlink_to(scratch)
    configure()
    with pytest.raises(OraqError, match=r"dvc config --local core\.no_scm true"):
        run_stages()
    assert not list(scratch.iterdir())
    run("dvc", "config", "--local", "core.no_scm", "true")
    run("dvc", "cache", "dir", "--local", scratch / "dvc-cache")
    run("dvc", "repro")
    assert Manifest.read(MANIFEST).is_in(Build.open("small").folder)
