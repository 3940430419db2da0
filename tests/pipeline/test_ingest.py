"""Untidy downloads give the clean result, and broken ones a list of what is wrong."""

import io
import json
import unicodedata
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, PngImagePlugin

import downloads
from oraq.data.dataset import Dataset
from oraq.data.layout import carry_labels, whole
from oraq_data.errors import OraqError
from oraq_data.pictures.frames import probe_frames
from oraq_data.pictures.images import decode_image
from oraq_data.readers import locate, read_records
from oraq_data.records import NOWHERE
from oraq_data.scoring.truth import Truth
from oraq_data.synthetic.scenes import draw_scene
from oraq_pipeline.stages import shards
from oraq_pipeline.stages.words import Words
from stand_in import invent_hico
from support import configure, oraq_pipeline, run_stages, write_json, write_picture

HUMAN, OBJECT = (4, 4, 20, 44), (40, 8, 64, 24)


def picture():
    pixels = np.full((48, 64), 40, dtype=np.uint8)
    pixels[OBJECT[1] : OBJECT[3], OBJECT[0] : OBJECT[2]] = 200
    return Image.fromarray(pixels)


def turned(orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    return exif


def download(records, test=None, card=None, **changes):
    write_picture(Path("download/images/other.png"))
    write_json(Path("download/train.json"), records)
    write_json(Path("download/test.json"), test or [record("other.png")])
    splits = {
        s: {"format": "pairs", "labels": f"{s}.json", "images": "images"} for s in ("train", "test")
    }
    lines = {"task": "hoi", "objects": ["person", "ball"], "verbs": ["hold"], "splits": splits}
    write_json(Path("card.yaml"), lines | (card or {}))
    return configure("card.yaml", **changes)


@pytest.fixture
def images(here):
    (here / "download/images").mkdir(parents=True)
    return here / "download/images"


def record(name, object_box=OBJECT):
    return downloads.pair_record(name, human_box=HUMAN, object_box=object_box)


def test_untidy_images_come_out_clean(images):
    decomposed = unicodedata.normalize("NFD", "café à côté.jpg")
    savers = {
        "cmyk.jpg": lambda path: picture().convert("CMYK").save(path),
        "grey.jpg": lambda path: picture().save(path),
        "deep.png": lambda path: Image.fromarray(
            np.asarray(picture()).astype(np.uint16) * 257
        ).save(path),
        "float.tif": lambda path: Image.fromarray(np.float32(picture()) / 255).save(path),
        "int.tif": lambda path: picture().convert("I").save(path),
        "lab.tif": lambda path: picture().convert("RGB").convert("LAB").save(path),
        "netpbm.pgm": lambda path: picture().save(path),
        "targa.tga": lambda path: picture().save(path),
        "shown.tif": lambda path: picture().rotate(90, expand=True).save(path, exif=turned(6)),
        "stored.tif": lambda path: picture().save(path, exif=turned(6)),
        "alpha.png": lambda path: picture().convert("RGBA").save(path),
        "palette.png": lambda path: picture().convert("P").save(path),
        "png.jpg": lambda path: picture().save(path, "PNG"),
        "displayed.jpg": lambda path: picture().rotate(90, expand=True).save(path, exif=turned(6)),
        "upside-down.jpg": lambda path: picture().rotate(180).save(path, exif=turned(3)),
        "stored.jpg": lambda path: picture().save(path, exif=turned(6)),
        "clip.001.v2 copy.JPG": lambda path: picture().save(path),
        "café à côté.jpg": lambda path: picture().save(path.with_name(decomposed)),
        "one-past.jpg": lambda path: picture().save(path),
    }
    for name, save in savers.items():
        save(images / name)
    (images / "Thumbs.db").write_bytes(b"stray")
    records = [record(name) for name in savers]
    records[-1] = record("one-past.jpg", object_box=(40, 8, 65, 24))
    records[1] = record("grey.jpg", object_box=(40, 8, 64.3, 24))
    records[0]["hoi_annotation"] = [{"subject_id": "0", "object_id": "1", "category_id": "1\n"}]
    download(records)
    build = run_stages()

    dataset = Dataset(Path("manifests/small.json"))
    assert dataset.names == [*savers, "other.png"]
    for image, content in dataset.read(range(len(savers))).items():
        pixels = np.asarray(decode_image(content, apply_exif=dataset.apply_exif[image]), dtype=int)
        assert np.abs(pixels - np.asarray(picture())[..., None]).mean() < 2, dataset.names[image]
        assert carry_labels(whole(dataset, image), dataset.labels).boxes.round(3).tolist() == [
            [list(HUMAN), list(OBJECT)]
        ]
    noted = {(row["image"], row["kind"]) for row in build.read("problems").to_pylist()}
    assert noted == {
        ("one-past.jpg", "clipped box"),
        ("stored.jpg", "EXIF rotation"),
        ("stored.tif", "EXIF rotation"),
    }


def test_all_faults_are_named_at_once_and_skipped_only_on_request(images, capsys):
    for name in ("good.jpg", "cut.jpg", "index.jpg", "far.jpg", "size.jpg"):
        Image.effect_noise((64, 48), 60).save(images / name)
    (images / "cut.jpg").write_bytes((images / "cut.jpg").read_bytes()[:-400])
    (images / "text.jpg").write_text("<html>404</html>")
    Image.new("1", (9000, 9000)).save(images / "huge.png")
    records = [
        record(name)
        for name in ("good.jpg", "cut.jpg", "text.jpg", "gone.jpg", "huge.png", "index.jpg")
    ]
    records[-1]["hoi_annotation"][0]["subject_id"] = 5
    records += [
        record("far.jpg", object_box=(400, 8, 640, 24)),
        record("size.jpg") | {"width": 48, "height": 64},
    ]
    download(records)
    with pytest.raises(OraqError) as refused:
        run_stages()
    for line in (
        "cut.jpg: it is damaged or cut off",
        "text.jpg: it is not an image",
        "gone.jpg: it is missing",
        "huge.png: its 9000×9000 pixels pass the limit",
        "index.jpg: subject_id is 5",
        "far.jpg: the box from 400, 8 to 640, 24 lies outside",
        "size.jpg: its labels state 48×64 pixels",
        "skip_bad",
    ):
        assert line in str(refused.value)

    download(records, **{"ingest.skip_bad": True})
    build = run_stages()
    assert build.read("images")["image"].to_pylist() == ["good.jpg", "other.png"]
    assert "cut.jpg" in "".join(capsys.readouterr())
    assert "7 of 7 rows" in oraq_pipeline("inspect", "small", "problems", "--where", "kind~bad")


def test_video_frames_are_the_numbered_ones(here):
    downloads.ego4d(here / "download")
    configure("ego4d")
    run_stages()
    dataset = Dataset(Path("manifests/small.json"))
    shown = [
        downloads.number_shown(decode_image(c, apply_exif=False))
        for c in dataset.read(range(8)).values()
    ]
    assert shown == [0, 23, 25, 131, 249, 96, 97, 200]


def test_a_frame_past_the_end_is_named(here):
    downloads.ego4d(here / "download")
    downloads.write_video(here / "download/v1/full_scale/v1.mp4", frames=240)
    configure("ego4d")
    with pytest.raises(OraqError, match=r"v1/249\.jpg: its video has no frame 249"):
        run_stages()


def test_zero_shot_hides_the_unseen_from_training_alone(here):
    invent_hico(here / "download", train=40, test=40)
    configure("hico", **{"ingest.set": {"zero_shot": "rare_first"}})
    build = run_stages()
    train = set(build.read("images", filters=[("split", "=", "train")])["image_id"].to_pylist())
    rows = build.read("annotations").to_pylist()
    unseen = [
        row["image_id"] for row in rows if (row["verbs"][0], row["object"]) in build.card.unseen
    ]
    assert unseen
    assert not train.intersection(unseen)
    assert "unseen" in build.read("problems")["kind"].to_pylist()
    assert len(Dataset(Path("manifests/small.json")).truth("test").unseen) == 120


def test_the_survey_notices_media_labels_and_versions(images, monkeypatch):
    def surveyed():
        run_stages("survey")
        return {path.stem: path.read_text() for path in Path("data/small/survey").iterdir()}

    def changed_by(action):
        before = surveyed()
        action()
        return [name for name, text in surveyed().items() if text != before[name]]

    picture().save(images / "a.jpg")
    download([record("a.jpg")])
    assert changed_by(lambda: (images / ".DS_Store").write_text("")) == []
    assert changed_by(lambda: picture().rotate(180).save(images / "a.jpg")) == ["ingest"]
    assert changed_by(lambda: picture().save(images / "a.photo", "JPEG")) == ["ingest"]
    assert changed_by(lambda: (images / "dvc.lock").write_text("stages:")) == []
    assert changed_by(lambda: [(images / name).symlink_to(images) for name in "xy"]) == []
    assert changed_by(lambda: Path("download/test.json").write_text(json.dumps([]))) == ["ingest"]
    assert changed_by(lambda: monkeypatch.setattr(Words, "version", -1)) == ["words"]


def scenes(images, *names):
    """A different picture under each name."""
    for name in names:
        (images / name).parent.mkdir(exist_ok=True)
        draw_scene(name, look_alikes=False)[0].save(images / name, quality=95)
    return [record(name) for name in names]


def names_of(build, split):
    return build.read("images", filters=[("split", "=", split)])["image"].to_pylist()


def test_a_clean_dataset_has_no_problems(images):
    download(scenes(images, "a/0.jpg", "a/1.jpg"), scenes(images, "b/0.jpg", "b/1.jpg"))
    build = run_stages("ingest")
    assert (len(build.read("problems")), build.notes("images")["caveats"]) == (0, {})


def test_a_class_that_only_the_test_split_has_is_noted(images):
    test = scenes(images, "b.jpg")
    test[0]["annotations"][1]["category_id"] = 3
    download(scenes(images, "a.jpg"), test, {"objects": ["person", "ball", "cup", "unused"]})
    (row,) = run_stages("ingest").read("problems").to_pylist()
    assert "cup" in row["detail"]


@pytest.mark.parametrize("published", [False, True])
def test_test_images_leave_a_users_training_split(published, images, capsys):
    train = scenes(images, "a/clean.jpg", "a/same.jpg", "a/copied.jpg", "a/resaved.jpg")
    test = [*scenes(images, "b/clean.jpg"), *map(record, ["a/same.jpg", "c.jpg", "resaved.webp"])]
    (images / "c.jpg").write_bytes((images / "a/copied.jpg").read_bytes())
    Image.open(images / "a/resaved.jpg").save(images / "resaved.webp", quality=60)
    download(train, test, {"published": published})
    build = run_stages("ingest")
    leaked = ["a/same.jpg", "a/copied.jpg", "a/resaved.jpg"]
    assert build.read("problems")["image"].to_pylist() == leaked
    assert "a/copied.jpg" in "".join(capsys.readouterr())
    assert len(names_of(build, "test")) == 4
    assert names_of(build, "train") == ["a/clean.jpg", *(leaked if published else [])]
    assert build.notes("images")["caveats"] == ({"test": {"also_in_train": 3}} if published else {})


def test_splits_that_are_the_same_are_refused_unless_they_are_one_picture(images):
    train = scenes(images, "a.jpg", "b.jpg")
    for name in "ab":
        (images / f"{name}2.jpg").write_bytes((images / f"{name}.jpg").read_bytes())
    download(train, [record("a2.jpg"), record("b2.jpg")])
    with pytest.raises(OraqError, match="the splits are the same"):
        run_stages("ingest")
    download(train[:1], [record("a2.jpg")])
    assert run_stages("ingest").notes("images")["caveats"] == {"test": {"also_in_train": 1}}


def test_skipping_never_changes_the_test_truth(images):
    test = scenes(images, *(f"{n}.jpg" for n in range(9)))
    test[0]["hoi_annotation"].append({"subject_id": 0, "object_id": 9, "category_id": 1})
    test[1]["annotations"][1]["bbox"] = [40, 8, 30, 24]
    test[2]["annotations"][1]["bbox"] = [4000, 8, 4030, 24]
    del test[3]["hoi_annotation"]
    note = PngImagePlugin.PngInfo()
    note.add_text("note", "x" * 2**21, zip=True)
    picture().save(images / "4.jpg", "PNG", pnginfo=note)
    download(scenes(images, "a.jpg"), test, **{"ingest.skip_bad": True})
    (stale := Path("data/small/truth/old.npz")).parent.mkdir(parents=True)
    stale.touch()
    build = run_stages("ingest")
    truth = Truth.from_bytes((build.folder / "truth/test.npz").read_bytes())
    assert truth.images == [f"{n}.jpg" for n in range(9)]
    assert truth.rows.image.tolist() == [0, 1, 2, 4, 5, 6, 7, 8]
    assert tuple(truth.rows.object_box[1]) == NOWHERE
    assert names_of(build, "test") == [name for name in truth.images if name != "4.jpg"]
    assert build.notes("images")["caveats"] == {"test": {"bad_records": 5}}
    assert not stale.exists()


def test_a_benchmarks_impossible_pairs_are_scored_but_not_trained_on(images):
    splits = [scenes(images, *(f"{split}{n}.jpg" for n in range(4))) for split in "ab"]
    for records in splits:
        records[0]["annotations"][0]["category_id"] = 2
        records[1]["annotations"][1]["category_id"] = 1
    download(*splits, {"published": True, "combinations": {"ball": ["hold"]}})
    build = run_stages("ingest")
    assert build.read("images")["labels"].to_pylist() == [0, 0, 1, 1] * 2
    kinds = ["subject is no person", "outside combinations"]
    assert build.read("problems")["kind"].to_pylist() == kinds * 2
    assert len(Truth.from_bytes((build.folder / "truth/test.npz").read_bytes()).rows) == 4


def test_mostly_missing_images_are_skipped_but_that_is_not_advised(images):
    records = [*scenes(images, "a.jpg"), record("b.jpg"), record("c.jpg")]
    download(records)
    with pytest.raises(OraqError, match="2 of 3 train images cannot be read") as refused:
        run_stages("ingest")
    assert "skip" not in str(refused.value).replace(str(images), "")
    download(records, **{"ingest.skip_bad": True})
    assert names_of(run_stages("ingest"), "train") == ["a.jpg"]


@pytest.mark.parametrize(
    ("card", "info", "other_box", "displayed"),
    [
        ({}, {}, [4, 4, 9, 9], False),
        ({"box_frame": "displayed"}, {}, [40, 4, 22, 9], True),
        ({"box_frame": "stored"}, {"contributor": "Label Studio"}, [4, 40, 9, 22], False),
        ({}, {"contributor": "Label Studio"}, [4, 4, 9, 9], True),
        ({}, {}, [4, 40, 9, 22], True),
    ],
)
def test_the_stated_size_is_the_last_clue_to_the_frame(card, info, other_box, displayed, images):
    for split, names in (("train", ["a.jpg", "b.jpg"]), ("val", ["c.jpg"])):
        boxes = zip(names, ([4, 4, 9, 9], other_box), strict=False)
        content = downloads.coco({name: [box] for name, box in boxes}, width=64, height=48)
        write_json(Path(f"download/{split}.json"), content | {"info": info})
        for name in names:
            Image.effect_noise((64, 48), 60).save(images / name, exif=turned(6))
    splits = {
        s: {"format": "coco", "labels": f"{s}.json", "images": "images"} for s in ("train", "val")
    }
    write_json(Path("card.yaml"), {"task": "active", "splits": splits, **card})
    configure("card.yaml")
    build = run_stages("ingest")
    row = build.read("images").to_pylist()[0]
    expected = (48, 64, True) if displayed else (64, 48, False)
    assert (row["width"], row["height"], row["apply_exif"]) == expected
    files = locate(build.card, build.root, "train")
    assert probe_frames(files, read_records(files))[0] == (expected, ((64, 48), 6))


@pytest.mark.parametrize("name", ["ego4d", "epic"])
def test_frames_are_probed_in_videos_and_zips(name, here):
    downloads.ACTIVE[name](here / "download")
    files = locate(configure(name).card, here / "download", "val")
    size = (128, 96) if name == "ego4d" else (64, 48)
    assert set(probe_frames(files, read_records(files))) == {((*size, False), (size, 1))}


def test_shards_keep_their_size_with_headers_and_labels(images, monkeypatch):
    for number in range(30):
        write_picture(images / f"{number}.png", colour=(number, 0, 0))
    download([record(f"{number}.png") for number in range(30)])
    monkeypatch.setattr(shards, "SHARD_BYTES", 25_000)
    sizes = [shard["size"] for shard in run_stages("ingest", "shards").notes("index")["shards"]]
    assert sizes == [20_480] * 3 + [10_240] * 2


def test_postscript_is_never_run():
    picture().save(content := io.BytesIO(), "EPS")
    with pytest.raises(OraqError, match="not an image"):
        decode_image(content.getvalue(), apply_exif=True)
