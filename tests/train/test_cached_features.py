"""The frozen models run once, and what is cached is what they would give now."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
import pytest
import torch
import webdataset
from PIL import ExifTags, Image

import oraq as api
from oraq.checkpoints.model_file import read_info
from oraq.config.recipe import load_config
from oraq.data.dataset import Dataset
from oraq.engine.cached import frozen_of
from oraq.engine.features import make_features
from oraq.frozen import caching, detr, extractor, language, text
from oraq.frozen.caching import FeatureMaker
from oraq_data.errors import OraqError
from oraq_data.pictures.views import Views
from stand_in import build_stand_in
from support import (
    Handler,
    configure,
    log_of,
    oraq,
    run_stages,
    serving,
    settings,
    tiny,
    write_json,
)
from tiny_frozen import save_detr, save_siglip, tiny_frozen

SHORT = {"steps": 3, "batch_size": 4, "runtime.loggers": []}


@pytest.fixture(scope="module", autouse=True)
def in_float32():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(caching, "uses_bf16", lambda *_: False)
        patch.setattr("oraq.inference.cached.uses_bf16", lambda *_: False)
        patch.setattr("oraq.engine.ending.draw_curves", lambda *_: None)
        yield


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("home")


@pytest.fixture(scope="module")
def frozen(home):
    return tiny_frozen(home) | {"runtime.cache_dir": str(home / ".cache/oraq")}


@pytest.fixture(scope="module")
def manifest(home):
    drawn, holdout = {"train": 12, "test": 3}, {"val": 0.2}
    return build_stand_in(home, "demo", home / "drawn", drawn=drawn, holdout=holdout)


@pytest.fixture(scope="module")
def trained(home, manifest, frozen):
    return api.train(manifest, "fast", home / "run", frozen | SHORT)


@pytest.fixture
def seen(monkeypatch):
    """The names of the pictures that the frozen models have run on."""
    names, original = [], FeatureMaker._features

    def noting(self, pixels, name, size):
        names.append(name)
        return original(self, pixels, name, size)

    monkeypatch.setattr(FeatureMaker, "_features", noting)
    return names


def cached(manifest, changes):
    config = load_config("fast", "hoi", None, changes)
    dataset, cpu = Dataset(manifest, config.runtime), torch.device("cpu")
    maker = FeatureMaker(dataset, frozen_of(config), config.image_size, config.runtime, cpu)
    return maker.complete(dataset.manifest.splits)


def forbid(monkeypatch, *targets):
    for owner, name in targets:
        monkeypatch.setattr(owner, name, lambda *_, name=name: pytest.fail(f"{name} was called"))


def test_cached_and_live_features_give_the_same_detections(
    trained, manifest, home, here, monkeypatch
):
    def detections(*options):
        oraq("evaluate", trained.model, "--shards", manifest, "--detections", "found", *options)
        return [json.loads(line) for line in Path("found").read_text().splitlines()]

    monkeypatch.setenv("HOME", str(home))
    with monkeypatch.context() as patch:
        forbid(patch, (Dataset, "read"))
        from_cache = detections()
    with monkeypatch.context() as patch:
        forbid(patch, (caching.FeatureStore, "read"))
        live = detections("--precision", "fp32")
    assert len({row["score"] for row in live}) > 20
    for ours, theirs in zip(from_cache, live, strict=True):
        assert ours | {"score": 0} == theirs | {"score": 0}
        assert ours["score"] == pytest.approx(theirs["score"], rel=1e-4)


def test_a_further_run_reads_no_pixel_and_builds_no_frozen_model(
    trained, manifest, frozen, here, monkeypatch
):
    forbid(monkeypatch, (Dataset, "read"), (extractor.Extractor, "__init__"), (text, "TextTower"))
    api.train(manifest, "fast", "again", frozen | SHORT | {"steps": 2})
    again = api.train(manifest, "fast", "again", frozen | SHORT)
    assert [e["loss"] for e in log_of(again.folder)] == [e["loss"] for e in log_of(trained.folder)]
    assert b"frozen." not in (again.folder / "checkpoint.safetensors").read_bytes()

    other = frozen | {"student.detector": str(save_detr(here / "other.safetensors", seed=1))}
    with pytest.raises(OraqError, match="the features were rebuilt"):
        api.train(manifest, "fast", "again", other | SHORT)


def test_a_model_file_predicts_without_the_frozen_models_files(trained, home, monkeypatch):
    forbid(monkeypatch, *((m, "describe") for m in (detr, language)))
    picture = next((home / "drawn/images").iterdir())
    for model in (trained.model, trained.best):
        assert api.Detector.load(model)(picture)


@pytest.mark.parametrize("change", ["picture", "detector", "language", "size", "labels", "place"])
def test_what_has_changed_is_never_served_from_the_cache(change, here, seen):
    def build():
        return build_stand_in(here, "demo", here / "drawn", drawn={"train": 3, "test": 1})

    def regions(manifest):
        features = cached(manifest, changes)
        return features.read(np.argsort(features.dataset.names).tolist()).regions

    changes, manifest = tiny_frozen(here), build()
    before, redone = regions(manifest), sorted(seen)
    seen.clear()
    if change == "picture":
        redone = redone[-1:]
        path = here / "drawn/images" / redone[0]
        Image.open(path).transpose(Image.Transpose.FLIP_TOP_BOTTOM).save(path)
    elif change == "detector":
        save_detr(Path(changes["student.detector"]), seed=1)
    elif change == "language":
        save_siglip(Path(changes["student.language"]), seed=1)
    elif change == "size":
        changes["image_size"] = 96
    elif change == "labels":
        path, redone = here / "drawn/annotations/train.json", []
        write_json(path, json.loads(path.read_text())[::-1])  # which renumbers the images too
    else:
        redone = []
        changes["student.detector"] = str(shutil.move(changes["student.detector"], "b.safetensors"))
    after = regions(build())
    assert sorted(seen) == redone
    assert after.equal(before) == (not redone)


def test_an_interruption_and_a_cut_off_shard_lose_nothing_else(manifest, here, seen, monkeypatch):
    changes, noting = tiny_frozen(here), FeatureMaker._features

    def interrupted(*arguments):
        if len(seen) == 4:
            raise KeyboardInterrupt
        return noting(*arguments)

    with monkeypatch.context() as patch:
        patch.setattr(FeatureMaker, "_features", interrupted)
        with pytest.raises(KeyboardInterrupt):
            cached(manifest, changes)
    (first,) = (here / "cache/features").glob("*.tar")
    cached(manifest, changes)
    assert len(seen) == len(set(seen)) == 15

    first.write_bytes(first.read_bytes()[:2000])
    whole = cached(manifest, changes)
    assert seen[15:] == seen[:4]
    content = bytearray(first.read_bytes())
    content[1500] ^= 1
    first.write_bytes(content)
    with pytest.raises(OraqError, match=f"{first.name} is damaged"):
        whole.read(range(15))


def test_ranks_share_the_work(manifest, here, seen, monkeypatch):
    monkeypatch.setattr(caching, "LEAST_PICTURES", 2)
    changes = tiny_frozen(here) | {"student.language": None}
    with ThreadPoolExecutor(2) as pool:
        first, second = pool.map(lambda _: cached(manifest, changes).read(range(15)), range(2))
    assert len(seen) == 15
    assert first.boxes.equal(second.boxes)


def test_the_stage_keeps_its_shards_in_the_build(here, seen, monkeypatch):
    def stage(pictures, **changes):
        shutil.rmtree("download", ignore_errors=True)
        card = {"drawn": {"train": pictures, "test": 2}, "recipe": "fast"}
        card["settings"] = {"fast": tiny_frozen(here) | changes}
        configure(ingest={"set": card}, cached_features={"source": "auto"})
        seen.clear()
        return run_stages()

    def in_process(command, check):
        oraq(*command[3:])
        return type("Done", (), {"returncode": 0})

    monkeypatch.setattr("oraq_pipeline.stages.cached_features.subprocess.run", in_process)
    stage(3, image_size=96)
    stage(3)
    build = stage(5)
    assert len(seen) == 2
    folder = build.folder / "features"
    rows = pq.read_table(sorted(folder.glob("*.parquet"))).to_pylist()
    shards = [str(path) for path in folder.glob("*.tar")]
    keys = [sample["__key__"] for sample in webdataset.WebDataset(shards, shardshuffle=False)]
    assert sorted(keys) == sorted(build.read("index")["picture"].to_pylist())
    assert {row["picture"] for row in rows} == set(keys)
    assert "person" in rows[0]["classes"]

    class Files(Handler):
        def do_GET(self):
            content = (build.folder / self.path[1:]).read_bytes()
            start, _, end = self.headers.get("Range", "bytes=0-")[6:].partition("-")
            self.answer(200, content[int(start) : int(end) + 1 if end else None])

        do_HEAD = do_GET

    forbid(monkeypatch, (Dataset, "read"))
    local = cached(build.manifest_path, tiny_frozen(here))
    assert not (here / "cache/features").exists()
    with serving(Files) as url:
        remote = cached(build.manifest_path, tiny_frozen(here) | {"runtime.data_root": url})
    assert remote.read(range(7)).regions.equal(local.read(range(7)).regions)


def test_a_cache_that_cannot_be_written_is_named(manifest, frozen, here):
    Path("file").write_text("")
    with pytest.raises(OraqError, match=r"--set runtime\.cache_dir"):
        make_features(manifest, "fast", frozen | {"runtime.cache_dir": "file/x"}, in_build=False)


def test_a_build_without_digests_finds_the_same_features(
    trained, manifest, frozen, seen, monkeypatch
):
    expected, read = cached(manifest, frozen).pictures, Dataset._table

    def as_version_1(self, file):
        table = read(self, file)
        return table.select([name for name in table.column_names if name != "picture"])

    monkeypatch.setattr(Dataset, "_table", as_version_1)
    assert cached(manifest, frozen).pictures == expected
    assert not seen


def test_labels_on_the_stored_pixels_are_turned_into_the_features_frame(here):
    def build():
        options = {"drawn": {"train": 8, "test": 1}, "box_frame": "stored"}
        return build_stand_in(here, "demo", here / "drawn", **options)

    build()
    for orientation, path in enumerate(sorted((here / "drawn/images").glob("train*")), 1):
        exif = Image.Exif()
        exif[ExifTags.Base.Orientation] = orientation
        Image.open(path).copy().save(path, exif=exif)
    features = cached(build(), tiny_frozen(here) | {"student.language": None})
    views = [features.view(image) for image in range(9)]
    assert {view.turn for view in views} == set(range(1, 9))
    for image, view in enumerate(views):
        displayed = features.labels(image).boxes[:, 0] * (view.displayed * 2)
        carried = Views.of([view]).carry(displayed, np.zeros(len(displayed), dtype=int))
        labelled = features.dataset.labels.take(features.dataset.rows(image)).boxes[:, 0]
        np.testing.assert_allclose(carried, labelled, atol=1e-3)


def test_a_model_from_names_predicts_and_fine_tunes_onto_other_classes(
    manifest, frozen, home, here
):
    own = tiny_frozen(here)
    new = "new", "--objects", "bike,ball", "--verbs", "hold,ride", *settings(own), "--out"
    oraq(*new, "new.safetensors")
    Path(own["student.detector"]).unlink()
    detector = api.Detector.load("new.safetensors")
    found = detector(next((home / "drawn/images").iterdir()))
    assert {row.verb for row in found} == {"hold", "ride"}
    assert {row.object for row in found} <= {"bike", "ball"}
    assert detector.threshold

    tuning = SHORT | {"init": "new.safetensors", "runtime.cache_dir": own["runtime.cache_dir"]}
    tuned = api.train(manifest, settings=tuning)
    assert api.Detector.load(tuned.model).info.vocabulary == Dataset(manifest).manifest.vocabulary
    with pytest.raises(OraqError, match="fits no other frozen model"):
        api.train(manifest, out="other", settings=tuning | {"student.language": None})
    with pytest.raises(OraqError, match="left as it is"):
        oraq(*new, tuned.model)


def test_a_small_dataset_gets_enough_steps_unless_the_epochs_are_chosen(
    trained, manifest, frozen, here
):
    def epochs(out, changes):
        api.train(manifest, "fast", out, frozen | {"steps": 0, "min_steps": 900} | changes)
        return load_config(f"{out}/config.yaml", "hoi").epochs

    assert (epochs("a", {}), epochs("b", {"epochs": 2})) == (900, 2)


def test_a_run_and_a_model_of_the_earlier_fast_go_on(manifest, here):
    changes, lines = tiny("paired") | {"runtime.loggers": []}, {"optimizer.lr": 0.01}
    api.train(manifest, "paired", "runs/demo-fast", changes | lines | {"steps": 1})
    with_card = json.loads(manifest.read_text()) | {"settings": {"fast": lines}}
    with_card = write_json(manifest.with_name("with-card.json"), with_card)
    result = api.train(with_card, "fast", settings=changes | {"steps": 2})
    assert [entry["resumed_from"] for entry in log_of(result.folder, "resumed_from")] == [1]

    tuned = api.train(manifest, "fast", "tuned", changes | {"steps": 0, "init": result.model})
    assert read_info(tuned.model).recipe.base == "paired"
