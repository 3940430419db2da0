"""Splits that are held out of the training labels."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import downloads
from oraq.data.dataset import Dataset
from oraq_data.card import load_card
from oraq_data.errors import OraqError
from oraq_data.readers import locate, read_records
from oraq_data.scoring import score
from oraq_data.scoring.truth import IGNORED, Truth
from stand_in import invent_hico
from support import configure, oraq, run_stages, write_json

SHARES = {"val": 0.25, "test": 0.25}


def draw(name, seed, **options):
    cells = np.random.default_rng(seed).integers(0, 256, (3, 4, 3), dtype=np.uint8)
    path = Path("download/images", name)
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(cells).resize((64, 48), Image.Resampling.BILINEAR).save(path, **options)
    return name


def photos(count, pattern="{}.png"):
    return [draw(pattern.format(number), number) for number in range(count)]


def describe(names, holdout=SHARES, **changes):
    write_json(Path("download/labels.json"), [downloads.pair_record(name) for name in names])
    train = {"format": "pairs", "labels": "labels.json", "images": "images"}
    classes = {"objects": ["person", "ball"], "verbs": ["hold"]}
    card = {"task": "hoi", **classes, "splits": {"train": train}, "holdout": holdout}
    write_json(Path("card.yaml"), card)
    configure("card.yaml", **changes)


def splits_of(build):
    return {row["image"]: row["split"] for row in build.read("images").to_pylist()}


def ingest(names, holdout=SHARES, **changes):
    describe(names, holdout, **changes)
    return splits_of(run_stages("ingest"))


def test_a_split_follows_from_the_content_alone(here):
    names = photos(40)
    few = ingest(names[:20])
    assert set(few.values()) == {"train", "val", "test"}
    more = ingest(names[::-1])
    assert few.items() <= more.items()

    for name in names:
        shutil.copy(f"download/images/{name}", f"download/images/copy of {name}")
    copied = ingest([*names, *(f"copy of {name}" for name in names)])
    assert {name: copied[f"copy of {name}"] for name in names} == more

    wider = ingest(names, SHARES | {"val": 0.5})
    moved = {(more[name], wider[name]) for name in names if more[name] != wider[name]}
    assert moved == {("train", "val")}


def test_a_picture_that_was_saved_again_is_not_trained_on(here):
    again = [draw(f"again {number}.jpg", number, quality=95, subsampling=0) for number in range(12)]
    splits = ingest(photos(12) + again)
    pairs = [{splits.get(f"{n}.png"), splits.get(f"again {n}.jpg")} for n in range(12)]
    assert any(None in pair for pair in pairs)
    assert all(pair == {"train"} for pair in pairs if "train" in pair)


@pytest.mark.parametrize(
    ("pattern", "lines"),
    [
        ("round{1}/v{0}_frame_{1}.png", {}),
        ("v{}_mp4-{}.png", {}),
        ("v{}/frame{}.png", {}),
        ("photo{}_png.rf.{:032x}.png", {}),
        ("v{}/{}.png", {"video": "(.*)/"}),
    ],
)
def test_no_video_is_in_two_splits(here, pattern, lines):
    videos = [[draw(pattern.format(v, n), 10 * v + n) for n in range(4)] for v in range(12)]
    splits = ingest([name for frames in videos for name in frames], SHARES | lines)
    assert all(len({splits[name] for name in frames}) == 1 for frames in videos)


@pytest.mark.parametrize("dataset", ["ego4d", "epic"])
def test_a_benchmarks_videos_are_known(here, dataset):
    getattr(downloads, dataset)(here)
    records = read_records(locate(load_card(dataset), here, "train"))
    assert all(record.name.startswith(record.video) for record in records)


def test_an_empty_split_is_refused_with_what_would_fill_it(here):
    with pytest.raises(OraqError, match="takes none of the 5 labelled images") as refusal:
        ingest(photos(5), {"val": 0.001})
    share = float(str(refusal.value).split("raise it: ")[1].split()[0])
    assert list(ingest(photos(5), {"val": share}).values()).count("val") == 1
    with pytest.raises(OraqError, match=r"frames of one video.*holdout\.video to null"):
        ingest(photos(20, "frame_{}.png"))
    assert "val" in ingest(photos(20, "frame_{}.png"), SHARES | {"video": None}).values()


def test_priors_see_only_training_and_score_finds_the_same_split(here, monkeypatch):
    def features(clip, media, rows):
        return np.random.default_rng(0).random((len(rows), 4), np.float32), [[0]] * len(rows)

    monkeypatch.setattr("oraq_pipeline.stages.scenes._clip", features)
    describe(photos(20), **{"scenes.source": "clip"})
    splits = splits_of(build := run_stages())
    neighbors = build.read("neighbors").to_pylist()
    assert {splits[row[key]] for row in neighbors for key in ("image", "neighbor")} == {"train"}

    dataset = Dataset(build.manifest_path)
    assert (dataset.manifest.val_split, dataset.manifest.test_split) == ("val", "test")
    tested = [name for name, split in splits.items() if split == "test"]
    assert dataset.truth("test").images == tested
    records = read_records(locate(build.card, build.root, "train"))
    downloads.truth_as_detections(here / "found.jsonl", "card.yaml", records)
    command = "score", "found.jsonl", "--dataset", "card.yaml", "--root", "download", "--json"
    scores = json.loads(oraq(*command))
    assert (scores["map"], scores["images"]) == (pytest.approx(100), len(tested))
    shutil.rmtree("download/images")
    with pytest.raises(OraqError, match="its content decides its split"):
        oraq(*command)


def test_hicos_held_out_split_has_no_unseen_interaction(here):
    invent_hico(here / "download", train=30, test=2)
    for number, path in enumerate(sorted(here.glob("download/images/*/*"))):
        path.write_bytes(path.read_bytes() + bytes(number))
    configure("hico", **{"ingest.set": {"holdout.val": 0.4, "zero_shot": "rare_first"}})
    build = run_stages("ingest")
    truth = Truth.from_bytes((build.folder / "truth/val.npz").read_bytes())
    assert truth.images == [name for name, split in splits_of(build).items() if split == "val"]
    classes = np.column_stack([truth.rows.verb, truth.rows.object]).tolist()
    assert not any(unseen in classes for unseen in truth.unseen)
    assert score(truth.rows, truth, build.vocabulary).metrics["map"] == pytest.approx(100)


def test_vcocos_pairs_give_the_official_truth(test_data):
    card, root = load_card("vcoco"), test_data / "data/vcoco-photos"
    files = locate(card, root, "test")
    official = Truth.of(files, read_records(files))
    source, labels = card.splits["train"][0], [root / "annotations/test_vcoco.json"]
    pairs = replace(files, source=source, labels=labels)
    by_name = {record.name: record for record in read_records(pairs)}
    ours = Truth.of(pairs, [by_name[name] for name in official.images])

    rng = np.random.default_rng(0)
    # Detections near every role, and on every person, of whom the ignored must not count.
    found = official.rows[rng.integers(len(official.rows), size=5000)]
    found = replace(
        found,
        human_box=found.human_box + rng.normal(0, 10, (5000, 4)),
        object_box=found.object_box + rng.normal(0, 10, (5000, 4)),
        verb=np.where(found.verb < 0, rng.integers(29, size=5000), found.verb),
        score=rng.random(5000),
    )
    expected = score(found, official, card.vocabulary())
    assert (official.rows.verb == IGNORED).any()
    assert score(found, ours, card.vocabulary()).metrics == pytest.approx(expected.metrics, abs=0.1)


@pytest.mark.parametrize(
    ("card", "changes", "val", "test"),
    [
        ("hico", {}, None, "test"),
        ("hico", {"holdout.val": 0.1}, "val", "test"),
        ("hico", {"holdout.test": 0.1}, None, "holdout_test"),
        ("meccano", {}, "val", "test"),
        ("ego4d", {}, None, "val"),
        ("ego4d", {"published": False}, "val", "val"),
        ("ego4d", {"holdout.val": 0.1}, "holdout_val", "val"),
        ("ego4d", {"holdout.test": 0.1}, "val", "test"),
    ],
)
def test_which_split_decides_and_which_is_reported(card, changes, val, test):
    loaded = load_card(card, changes)
    assert (loaded.val_split, loaded.test_split) == (val, test)
