"""`init`, `add` and the survey replace only what Oraq made."""

import io
import re
import shutil
import tarfile
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from dvc.repo import Repo

from oraq_data.errors import OraqError
from oraq_data.formats.manifest import Manifest
from oraq_pipeline.build import read_params
from oraq_pipeline.workspace import dvc_file
from oraq_pipeline.workspace.yaml_edit import values_of
from support import REPOSITORY, configure, oraq_pipeline, run, run_stages, write_picture

TEMPLATE = dvc_file.generated({})


def add(name, root, train=3, *options):
    drawn = f"drawn={{train: {train}, test: 2}}"
    return oraq_pipeline(
        "add", name, root, "--card", "demo", "--priors", "none", "--set", drawn, *options
    )


@pytest.fixture
def fresh(here):
    oraq_pipeline("init", ".")


def test_the_checkout_is_a_workspace_like_any_other(fresh):
    for path in ("dvc.yaml", "train/main.py", "manifests/README.md"):
        assert (REPOSITORY / path).read_text() == Path(path).read_text()
    for name in ("demo", "demo-active"):
        oraq_pipeline("add", name, f"data/{name}/download", "--set", "drawn={train: 2, test: 2}")
    params = values_of(Path("params.yaml").read_text())
    for sections in params["datasets"].values():
        del sections["ingest"]["set"]
    assert values_of((REPOSITORY / "params.yaml").read_text()) == params


def test_git_keeps_the_manifests_folder_but_no_manifest(fresh):
    assert set(Path(".gitignore").read_text().split()) <= set(
        (REPOSITORY / ".gitignore").read_text().split()
    )
    Path("manifests/small.json").write_text("{}")
    untracked = run("git", "ls-files", "--others", "--exclude-standard", "manifests")
    assert untracked.split() == ["manifests/README.md"]


def a_tar(member):
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w") as tar:
        info = tarfile.TarInfo(member)
        info.mtime = 1_700_000_000
        tar.addfile(info)
    return packed.getvalue()


def saved_by(save):
    save(content := io.BytesIO())
    return content.getvalue()


THEIRS = {
    "data/small/truth/test.json": b"[]",
    "data/small/truth/test.npz": saved_by(lambda file: np.savez(file, boxes=[1])),
    "data/small/shards/train-00000.tar": a_tar("000000001.jpg"),
    "data/small/shards/photos/a.jpg": b"x",
    "data/small/survey/ingest.json": b'{"question": 1}',
    "data/small/tables/images.parquet": saved_by(lambda f: pq.write_table(pa.table({"a": [1]}), f)),
    "data/small/vocabulary.json": b'{"mine": 1}',
    "data/small/priors.tar": a_tar("mine.npy"),
    "manifests/small.json": b"{}",
}


@pytest.mark.parametrize("name", THEIRS)
def test_a_users_file_among_the_outputs_stops_add_and_the_survey(here, name):
    configure(root="data/small/download")
    Path(name).parent.mkdir(parents=True)
    Path(name).write_bytes(THEIRS[name])
    for command in (run_stages, lambda: add("small", "data/small/download")):
        with pytest.raises(OraqError, match=re.escape(name.removesuffix("/a.jpg"))):
            command()
    assert Path(name).read_bytes() == THEIRS[name]


def test_oraqs_own_outputs_pass_beside_a_download(here):
    configure(root="data/small/download")
    run_stages()
    Path("data/small/shards/.DS_Store").write_text("x")
    shutil.rmtree("data/small/survey")  # as in a pulled build
    run_stages()


@pytest.mark.parametrize("root", ["data/two/shards/a", "data/one/truth", "link/a"])
def test_a_root_in_any_builds_outputs_is_refused(fresh, root):
    add("one", "drawn")
    Path("link").symlink_to("data/one/shards")
    with pytest.raises(OraqError, match=r"but building (one|two) deletes data/"):
        add("two", root)
    assert not Path(root).exists()


def test_labels_linked_into_another_builds_outputs_are_refused(fresh):
    add("one", "drawn")
    Path("data/one").mkdir(parents=True)
    Path("drawn/annotations").rename("data/one/truth")
    Path("drawn/annotations").symlink_to("../data/one/truth")
    with pytest.raises(OraqError, match=r"train\.json, but building one deletes data/one/truth"):
        add("two", "drawn")


def test_a_report_replaces_only_a_report(here):
    configure()
    run_stages()
    for _ in range(2):
        oraq_pipeline("report", "small", "--out", "report.html")
    with pytest.raises(OraqError, match="is not a report"):
        oraq_pipeline("report", "small", "--out", "download/annotations/test.json")


def test_the_manifest_repeats_the_caveats(here):
    configure()
    build = run_stages()
    notes = {**build.notes("images"), "caveats": {"test": {"also_in_train": 2}}}
    build.write("images", build.read("images"), **notes)
    splits = Manifest.read(run_stages("manifest").manifest_path).splits
    assert (splits["train"].caveats, splits["test"].caveats) == ({}, {"also_in_train": 2})


def test_a_build_that_cannot_be_kept_is_named(here, monkeypatch, capfd):
    def across_disks(*_):
        raise OSError(18, "Invalid cross-device link")

    configure()
    run_stages()
    monkeypatch.setattr(Path, "hardlink_to", across_disks)
    run_stages("words")
    assert "cannot be hard-linked" in capfd.readouterr().err
    assert not list(Path("data/cache/builds").iterdir())


def test_a_redraw_touches_only_what_was_drawn(fresh):
    add("demo", "drawn", 4)
    for name in ("mine.jpg", "train_00004.jpg"):
        write_picture(Path("drawn/images", name))
    mine = Path("drawn/images/mine.jpg").read_bytes()
    add("demo", "drawn", 2)
    assert not Path("drawn/images/train_00003.jpg").exists()
    with pytest.raises(OraqError, match=r"would overwrite .*train_00004\.jpg"):
        add("demo", "drawn", 5)
    for name in ("mine.jpg", "train_00004.jpg"):
        assert Path("drawn/images", name).read_bytes() == mine


def test_an_upgraded_dvc_yaml_reads_like_a_new_one(fresh):
    Path("dvc.yaml").write_text(TEMPLATE.replace(": {persist: true}", ""))
    oraq_pipeline("init", ".")
    assert Path("dvc.yaml").read_text() == TEMPLATE


def test_init_updates_its_stages_and_keeps_the_users(fresh):
    older = TEMPLATE.replace(": {persist: true}", "").replace(
        "cmd: oraq-pipeline run ingest ${key}\n      deps:\n",
        "cmd: srun ./wrapped.sh ${key}  # on a node\n"
        "      params:\n        - datasets.${key}.ingest\n"
        "      # what it reads\n      deps:\n        - wrapped.sh\n",
    )
    older = older.replace("truth\n", "truth: {push: false}\n", 1)
    older = re.sub(r"  words:\n.*?\n\n", "", older, count=1, flags=re.DOTALL)
    mine = "\n  # My own\n  my_train:\n    cmd: oraq train  # slow\nmetrics:\n  - scores.json\n"
    Path("dvc.yaml").write_text(older + mine)
    oraq_pipeline("init", ".")

    expected = values_of(TEMPLATE + mine)
    ingest = expected["stages"]["ingest"]["do"]
    ingest["cmd"] = "srun ./wrapped.sh ${key}"
    ingest["deps"].insert(0, "wrapped.sh")
    ingest["outs"][-1]["data/${key}/truth"]["push"] = False
    text = Path("dvc.yaml").read_text()
    assert values_of(text) == expected
    assert all(f"# {note}" in text for note in ("on a node", "what it reads", "My own", "slow"))

    files = [Path("dvc.yaml"), Path(".gitignore")]
    before = [(path.stat().st_ino, path.stat().st_mtime_ns) for path in files]
    oraq_pipeline("init", ".")
    assert [(path.stat().st_ino, path.stat().st_mtime_ns) for path in files] == before


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("dvc.yaml", "stages:\n  ingest:\n    cmd: python mine.py\n", "stage `ingest`"),
        ("params.yaml", "datasets: {mnist: {size: 28}}\n", "another project"),
    ],
)
def test_init_refuses_to_take_a_name_that_is_in_use(here, name, text, message):
    Path(name).write_text(text)
    with pytest.raises(OraqError, match=message):
        oraq_pipeline("init", ".")
    assert {path.name: path.read_text() for path in here.iterdir()} == {name: text}


@pytest.mark.parametrize("changed", ["one", "two"])
@pytest.mark.parametrize(
    "two",
    [
        "*base",
        "\n    <<: *base\n    neighbors: {k: 3}",
        "{<<: *base, ingest: *source}",
        "{<<: *base, ingest: {<<: *source, skip_bad: true}}",
    ],
)
def test_add_changes_only_the_dataset_named(fresh, two, changed):
    add("one", "first")
    params = Path("params.yaml")
    text = params.read_text().replace("  one:", "  one: &base").replace("k: 15", "k: 15  # mine")
    params.write_text(text.replace("ingest:", "ingest: &source") + f"  two: {two}\n")
    params.chmod(0o600)
    expected = read_params().model_dump()
    expected["datasets"][changed]["ingest"]["root"] = "second"
    add(changed, "second")
    assert read_params().model_dump() == expected
    assert "# mine" in params.read_text()
    assert params.stat().st_mode & 0o777 == 0o600


def test_names_that_yaml_could_misread(fresh):
    names = ["no", "null", "007", "2024-01-01", "True", "0o7", "0x1F", "1_000"]
    for name in names:
        add(name, name)
    assert {n: d["ingest"].root for n, d in read_params().datasets.items()} == {n: n for n in names}
    with Repo() as repo:
        commands = {stage.cmd for stage in repo.index.stages}
    assert {f"oraq-pipeline run manifest {name}" for name in names} <= commands
    for name in ("a\n", "cache", "1e3", "a" * 300):
        with pytest.raises(OraqError, match="cannot name a dataset"):
            add(name, "drawn")


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ({"words": {"source": "clip", "file": "a.txt"}}, "does not read `file`"),
        ({"words": {"source": "clip", "prompt": "a {noun}"}}, "prompt lacks"),
        ({"descriptions": {"own": "own.yaml"}}, "does not read `own`"),
        ({"descriptions": {"source": "local", "base_url": "http://127.0.0.1"}}, "asks no server"),
    ],
)
def test_a_line_that_would_be_ignored_is_refused(here, lines, message):
    with pytest.raises(OraqError, match=message):
        configure(**lines)
