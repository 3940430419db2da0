"""`predict` on untidy files, its outputs, and that with `score` it equals `evaluate`."""

import json
import os
import shutil
import threading
from pathlib import Path

import pytest
import yaml
from PIL import Image, PngImagePlugin

from oraq_data.errors import OraqError
from oraq_data.pictures.images import TURNS_BACK
from oraq_data.synthetic.scenes import draw_scene
from support import TINY, configure, oraq, run_stages, settings, write_json, write_picture

EXACT = "--precision", "fp32"


@pytest.fixture(scope="module")
def model(manifests, tmp_path_factory):
    out = tmp_path_factory.mktemp("model")
    options = "--recipe", "kad-detr", "--steps", 0, "--out", out, *settings(TINY)
    oraq("train", "--shards", manifests["active"], *options)
    return out / "model.safetensors"


def rows_of(path):
    return [json.loads(line) for line in Path(path).read_text().splitlines()]


def names_in(path):
    return {row["image"] for row in rows_of(path)}


def label_what_is_found(model, box_frame):
    """Turned and shrunken photographs, each labelled with the box that the model likes best."""
    Path("set/test").mkdir(parents=True)
    # Orientation, size, and how much larger the labels state it. 160×91 gives a higher input.
    cases = [(n, (320, 180), 1) for n in range(1, 9)] + [(1, (160, 90), 2), (1, (160, 91), 2)]
    cases.append((6, (160, 90), 2))
    for number, (orientation, size, _) in enumerate(cases):
        picture, exif = draw_scene(str(number), look_alikes=False)[0].resize(size), Image.Exif()
        exif[0x0112] = orientation
        stored = picture.transpose(TURNS_BACK[orientation]) if orientation > 1 else picture
        stored.save(f"set/test/{number}.jpg", exif=exif)
    oraq("predict", model, "set/test", "--out", "found.jsonl", *EXACT)

    best = {row["image"]: row["object_box"] for row in reversed(rows_of("found.jsonl"))}
    images, boxes = [], []
    for number, (orientation, _, zoom) in enumerate(cases):
        mask = Image.new("L", (320, 180))
        mask.paste(255, [round(zoom * value) for value in best[f"{number}.jpg"]])
        if box_frame == "stored" and orientation > 1:
            mask = mask.transpose(TURNS_BACK[orientation])
        x1, y1, x2, y2 = mask.getbbox()
        size = {"width": mask.width, "height": mask.height}
        images.append({"id": number, "file_name": f"{number}.jpg", **size})
        boxes.append({"image_id": number, "bbox": [x1, y1, x2 - x1, y2 - y1]})
    write_json(Path("set/test.json"), {"images": images, "annotations": boxes})

    write_picture(Path("set/train/a.jpg"))
    box = {"image_id": 0, "bbox": [5, 5, 20, 20]}
    training = {"images": [{"id": 0, "file_name": "a.jpg"}], "annotations": [box]}
    write_json(Path("set/train.json"), training)
    splits = {s: {"format": "coco", "labels": f"{s}.json", "images": s} for s in ("train", "test")}
    card = {"task": "active", "box_frame": box_frame, "splits": splits}
    Path("small.yaml").write_text(yaml.safe_dump(card))


def evaluated(model, *options, skip_bad=False):
    configure("small.yaml", "set", **{"ingest.skip_bad": skip_bad})
    run_stages()
    return json.loads(
        oraq("evaluate", model, "--shards", "manifests/small.json", "--json", *EXACT, *options)
    )


def scored(path, *options):
    options = "--dataset", "small.yaml", "--root", "set", "--json", *options
    return json.loads(oraq("score", path, *options)) | {"dataset": "small"}


@pytest.mark.parametrize("box_frame", ["stored", "displayed"])
def test_predict_then_score_equals_evaluate_on_turned_and_resized_pictures(box_frame, model, here):
    label_what_is_found(model, box_frame)
    scores = evaluated(model, "--detections", "same.jsonl")
    assert scores["images_with_detections"] == 11
    assert scored("found.jsonl").items() <= scores.items()
    assert scored("same.jsonl").items() <= scores.items()

    best = {row["image"]: row for row in reversed(rows_of("same.jsonl"))}
    assert scored(write_json(here / "best.json", list(best.values())))["ap75"] == pytest.approx(100)


@pytest.mark.parametrize("box", [[5, 5, -3, 10], [900, 900, 10, 10]])
def test_they_are_equal_with_a_bad_record_too(box, model, here):
    label_what_is_found(model, "displayed")
    labels = json.loads(Path("set/test.json").read_text())
    labels["annotations"][0]["bbox"] = box
    write_json(Path("set/test.json"), labels)
    scores = evaluated(model, skip_bad=True)
    assert (scores["images"], scores["bad_records"]) == (11, 1)
    assert scored("found.jsonl", "--skip-bad").items() <= scores.items()
    table = oraq("evaluate", model, "--shards", "manifests/small.json")
    assert "which still count: 1." in table


def test_only_oraqs_own_detections_are_replaced(model, manifests, here):
    write_picture(here / "a.jpg")
    shutil.copy(model, "model.safetensors")
    Path("theirs.jsonl").write_text(
        '{"image":"a.jpg","object_box":[1.0,2.0,3.0,4.0],"score":0.9}\n'
    )
    for out in map(Path, ("a.jpg", "model.safetensors", "theirs.jsonl")):
        before = out.read_bytes()
        with pytest.raises(OraqError, match="left as it is"):
            oraq("predict", model, "a.jpg", "--out", out)
        with pytest.raises(OraqError, match="left as it is"):
            oraq("evaluate", model, "--shards", manifests["active"], "--detections", out)
        assert out.read_bytes() == before
    oraq("evaluate", model, "--shards", manifests["active"], "--detections", "ours.jsonl")
    oraq("predict", model, "a.jpg", "--out", "ours.jsonl")
    assert names_in("ours.jsonl") == {"a.jpg"}


def test_a_pipe_is_written_to(model, here, capsys):
    write_picture(here / "a.jpg")
    os.mkfifo("pipe")
    names = set()
    reader = threading.Thread(target=lambda: names.update(names_in("pipe")), daemon=True)
    reader.start()
    assert oraq("predict", model, "a.jpg", "--out", "pipe") == ""
    reader.join(10)
    assert names == {"a.jpg"}
    assert Path("pipe").is_fifo()
    assert "Wrote" in capsys.readouterr().err


def test_detections_on_standard_output_are_not_mixed_with_scores(model, manifests, capfd):
    options = "--shards", manifests["active"], "--detections", "/dev/fd/1"
    assert oraq("evaluate", model, *options) == ""
    assert "ap50" in capfd.readouterr().err


def test_every_picture_is_read_and_every_other_file_is_named(model, here, capsys):
    write_picture(here / "elsewhere/b.ppm")
    write_picture(here / "photos/a.jpg")
    for name in ("c.jfif", "no ending", os.fsdecode(b"caf\xe9.jpg")):
        shutil.copy("photos/a.jpg", f"photos/{name}")
    for name, target in (("linked", "../elsewhere"), ("loop", "."), ("gone", "nowhere")):
        Path("photos", name).symlink_to(target)
    for name in ("notes.txt", "phone.heic"):
        Path("photos", name).write_text("no picture")
    os.mkfifo("photos/pipe.jpg")
    text = PngImagePlugin.PngInfo()
    text.add_text("comment", "x" * 2**21, zip=True)
    Image.new("RGB", (9, 9)).save("photos/wordy.png", pnginfo=text)

    with pytest.raises(OraqError, match="of the images were left out") as failure:
        oraq("predict", model, "photos", "--out", "found.jsonl", "--draw", "drawn")
    read = {"a.jpg", "c.jfif", "no ending", "caf%E9.jpg", "linked/b.ppm"}
    assert names_in("found.jsonl") - {"wordy.png"} == read
    assert all(Path("drawn", f"{name}.drawn.jpg").exists() for name in read)
    assert all(name in str(failure.value) for name in ("gone", "phone.heic", "pipe.jpg"))
    assert ("wordy.png" in str(failure.value)) != ("wordy.png" in names_in("found.jsonl"))
    assert "1 of the files, as not pictures: photos/notes.txt." in capsys.readouterr().err


def test_two_pictures_never_share_a_name_or_a_drawing(model, here, monkeypatch):
    for folder in ("a", "work/a", "work/b/a"):
        write_picture(here / folder / "x.jpg")
    monkeypatch.chdir("work")
    oraq("predict", model, "../a", "a", "b", "--out", "found.jsonl", "--draw", "drawn")
    assert len(names_in("found.jsonl")) == len(list(Path("drawn").rglob("*.drawn.jpg"))) == 3


def test_a_drawing_that_fails_ends_nothing_and_replaces_no_photograph(model, here):
    names = {"a.jpg", f"{'b' * 250}.jpg", "c.jpg"}
    for name in names:
        write_picture(here / "photos" / name)
    write_picture(here / "drawn/a.jpg.drawn.jpg")
    write_picture(here / "drawn/c.jpg.drawn.jpg", (720, 540))  # as version 0.1 left it
    for size in ((64, 48), (48, 64)):
        write_picture(here / "photos/c.jpg", size)
        with pytest.raises(OraqError, match="2 of the images were not drawn"):
            oraq("predict", model, "photos", "--out", "found.jsonl", "--draw", "drawn")
    assert names_in("found.jsonl") == names
    sizes = [Image.open(f"drawn/{name}.jpg.drawn.jpg").size for name in "ac"]
    assert sizes == [(64, 48), (540, 720)]
