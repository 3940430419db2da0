"""Untidy downloads give the clean result, and broken ones a list of what is wrong."""

import json
import unicodedata
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import downloads
from oraq.stream.dataset import Dataset
from oraq.stream.layout import carry_labels, whole
from oraq_data.errors import OraqError
from oraq_data.images import decode_image
from oraq_pipeline import survey
from stand_in import invent_hico
from support import configure, oraq_pipeline, run_stages, write_json

HUMAN, THING = (4, 4, 20, 44), (40, 8, 64, 24)


def picture():
    pixels = np.full((48, 64), 40, dtype=np.uint8)
    pixels[THING[1] : THING[3], THING[0] : THING[2]] = 200
    return Image.fromarray(pixels)


def turned(orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    return exif


def download(records, **changes):
    for split in ("train", "test"):
        write_json(Path(f"download/{split}.json"), records)
    splits = {
        s: {"format": "pairs", "labels": f"{s}.json", "images": "images"} for s in ("train", "test")
    }
    write_json(
        Path("card.yaml"),
        {"task": "hoi", "objects": ["person", "ball"], "verbs": ["hold"], "splits": splits},
    )
    return configure("card.yaml", **changes)


@pytest.fixture
def images(here):
    (here / "download/images").mkdir(parents=True)
    return here / "download/images"


def record(name, thing=THING):
    return downloads.pair_record(name, human=HUMAN, thing=thing)


def test_untidy_images_come_out_clean(images):
    decomposed = unicodedata.normalize("NFD", "café à côté.jpg")
    savers = {
        "cmyk.jpg": lambda path: picture().convert("CMYK").save(path),
        "grey.jpg": lambda path: picture().save(path),
        "deep.png": lambda path: Image.fromarray(
            np.asarray(picture()).astype(np.uint16) * 257
        ).save(path),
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
    records[-1] = record("one-past.jpg", thing=(40, 8, 65, 24))
    records[0]["hoi_annotation"] = [{"subject_id": "0", "object_id": "1", "category_id": "1\n"}]
    download(records)
    build = run_stages()

    dataset = Dataset(Path("manifests/small.json"))
    assert dataset.names == list(savers) * 2
    for image, content in dataset.read(range(len(savers))).items():
        pixels = np.asarray(decode_image(content, apply_exif=dataset.apply_exif[image]), dtype=int)
        assert np.abs(pixels - np.asarray(picture())[..., None]).mean() < 2, dataset.names[image]
        assert carry_labels(whole(dataset, image), dataset.labels).boxes.round(3).tolist() == [
            [list(HUMAN), list(THING)]
        ]
    noted = {(row["image"], row["kind"]) for row in build.read("problems").to_pylist()}
    assert noted >= {("one-past.jpg", "clipped box"), ("stored.jpg", "EXIF rotation")}


def test_all_faults_are_named_at_once_and_skipped_only_on_request(images):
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
        record("far.jpg", thing=(400, 8, 640, 24)),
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
    assert build.read("images")["image"].to_pylist() == ["good.jpg"] * 2
    assert "14 of 14 rows" in oraq_pipeline("inspect", "small", "problems", "--where", "kind~bad")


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
        survey.run(build)
        return {path.stem: path.read_text() for path in Path("data/small/survey").iterdir()}

    def changed_by(action):
        before = surveyed()
        action()
        return [name for name, text in surveyed().items() if text != before[name]]

    picture().save(images / "a.jpg")
    build = download([record("a.jpg")])
    assert changed_by(lambda: (images / ".DS_Store").write_text("")) == []
    assert changed_by(lambda: picture().rotate(180).save(images / "a.jpg")) == ["ingest"]
    assert changed_by(lambda: Path("download/test.json").write_text(json.dumps([]))) == ["ingest"]
    assert changed_by(lambda: monkeypatch.setattr(survey.STAGES["words"], "VERSION", -1)) == [
        "words"
    ]
