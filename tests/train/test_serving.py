"""What a service gives a Detector, what it gets back, and where its model may come from."""

import io
import json
import pickle
import shutil
from pathlib import Path

import numpy as np
import pytest
import torch
import yaml
from huggingface_hub import ModelCard, constants
from PIL import Image

from oraq import Detector
from oraq.checkpoints import fetch
from oraq.checkpoints.fetch import fetch_model
from oraq.checkpoints.model_file import load_model, save_model
from oraq.inference.model_card import write_model_card
from oraq_data.errors import OraqError
from oraq_data.synthetic.scenes import draw_scene
from support import REPOSITORY, Handler, oraq, serving

MODEL = REPOSITORY / "tests/stored/1/models/qpic.safetensors"
PICTURE = draw_scene("a", look_alikes=False)[0]
PLANES = torch.tensor(np.array(PICTURE)).permute(2, 0, 1)


@pytest.fixture(scope="module")
def detector():
    return Detector.load(MODEL, precision="fp32")


def test_every_kind_of_picture_gives_the_same_rows(detector):
    exif, file = Image.Exif(), io.BytesIO()
    exif[0x0112] = 6
    PICTURE.rotate(90, expand=True).save(file, "PNG", exif=exif)
    expected = detector(PICTURE)
    assert expected
    for picture in (
        file,  # which stands at its end
        file.getvalue(),
        file.getbuffer(),
        PLANES,
        PLANES.permute(1, 2, 0),
        (PLANES / 255).requires_grad_(),
        np.array(PICTURE)[..., ::-1].copy()[..., ::-1],
    ):
        assert detector(picture) == expected


def test_a_batch_is_one_pass(detector, monkeypatch):
    batch = torch.stack([PLANES, PLANES.flip(2)])
    alone = [detector(planes)[0].score for planes in batch]
    passes, run = [], Detector.run
    monkeypatch.setattr(Detector, "run", lambda self, x: passes.append(len(x)) or run(self, x))
    for pictures in (batch, batch.permute(0, 2, 3, 1).numpy(), iter(batch)):
        assert [found[0].score for found in detector(pictures)] == pytest.approx(alone, abs=1e-6)
    assert passes == [2, 2, 2]
    assert detector([]) == []


@pytest.mark.parametrize(
    ("picture", "message"),
    [
        (b"", "0 bytes cannot be read"),
        (io.StringIO("text"), '"rb"'),
        (PLANES.float(), "Do not normalise"),
        (PLANES / 255 * torch.nan, "from 0 to 1"),
        (PLANES.long(), "uint8"),
        (np.zeros((0, 4, 3), np.uint8), "uint8"),
        ("clip.mp4", r"detector\.video"),
        (None, "not a NoneType"),
    ],
)
def test_what_is_no_picture_is_refused(detector, picture, message):
    with pytest.raises(OraqError, match=message):
        detector(picture)


def test_results_are_lists_that_turn_into_dicts_and_draw_themselves(detector, here):
    PICTURE.save("a.png")
    found = detector("a.png")
    oraq("predict", MODEL, "a.png", "--out", "found", "--precision", "fp32")
    lines = Path("found").read_text().splitlines()
    assert json.loads(json.dumps(found.to_dicts())) == list(map(json.loads, lines))
    assert isinstance(found, list)
    assert found[:2].to_dicts() == found.to_dicts()[:2]
    assert pickle.loads(pickle.dumps(found)) == found

    assert found.draw(min_score=1).tobytes() == PICTURE.tobytes()
    assert found.draw().tobytes() != PICTURE.tobytes()
    assert found[:1].draw(0) == found.draw(found[0].score)
    # It draws all that was asked for, also below what it would show by itself.
    assert detector(PICTURE, min_score=0).draw() == found.draw(0) != found.draw()


@pytest.fixture
def server(here, monkeypatch):
    """It serves `files`, also as the hub does, and notes each GET."""
    files, downloads = {}, []

    class Files(Handler):
        def do_GET(self):
            path = self.path.partition("?")[0]
            if self.command == "GET":
                downloads.append(self.path)
            if path not in files:
                return self.answer(403, b"")
            version = {} if "unversioned" in path else {"ETag": f'"{hash(files[path]):x}"'}
            if "cut" in path:
                version["Content-Length"] = len(files[path]) + 1
            return self.answer(200, files[path], X_Repo_Commit="1" * 40, **version)

        do_HEAD = do_GET

    monkeypatch.setenv("HOME", str(here))
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(here / "hub"))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    with serving(Files) as address:
        template = address + "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setattr(constants, "ENDPOINT", address)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        yield address, files, downloads


def test_a_url_is_downloaded_once_and_again_when_it_changes(server, detector, here, capsys):
    address, files, downloads = server
    files["/m"] = MODEL.read_bytes()
    url = address.replace("//", "//me:hunter2@") + "/m?signature=hunter2%2F"
    assert Detector.load(url, precision="fp32")(PICTURE) == detector(PICTURE)
    fetch_model(url)
    assert downloads == ["/m?signature=hunter2%2F"]
    for name in ("/m", "/unversioned"):
        for content in (b"one", b"two"):
            files[name] = content
            assert fetch_model(address + name).read_bytes() == content
    kept = [path for path in here.rglob("*") if path.is_file()]
    assert len(kept) == 2
    assert "hunter2" not in f"{kept} {capsys.readouterr()}"


def test_commands_take_a_url_and_keep_none_of_its_secrets(server, manifests, here, capsys):
    address, files, _ = server
    files["/m"] = MODEL.read_bytes()
    url, shards = address.replace("//", "//me:hunter2@") + "/m?token=hunter2", manifests["hoi"]
    PICTURE.save("a.png")
    said = [
        oraq("info", url),
        oraq("predict", url, "a.png", "--out", "found", "--format", "label-studio"),
        oraq("evaluate", url, "--shards", shards, "--out", "scored"),
        oraq("train", "--shards", shards, "--init", url, "--steps", 1, "--batch-size", 2),
    ]
    (card,) = here.glob("runs/*/model.safetensors.md")
    assert f"{address}/m" in card.read_text()
    assert "hunter2" not in f"{said} {capsys.readouterr()}"
    assert not [p for p in here.rglob("*") if p.is_file() and b"hunter2" in p.read_bytes()]


def test_a_download_that_fails_is_named_and_not_kept(server, here, monkeypatch):
    address, files, _ = server
    files |= {"/cut": b"half", "/page": b"<!DOCTYPE html>", "/large": bytes(101)}
    monkeypatch.setattr(fetch, "MAX_BYTES", 100)
    for name, message in (
        ("missing", "HTTP status 403"),
        ("cut", "cannot be downloaded"),
        ("page", "is a web page"),
        ("large", "larger than"),
    ):
        with pytest.raises(OraqError, match=f"/{name} .*{message}") as raised:
            Detector.load(f"{address}/{name}?token=hunter2")
        assert "hunter2" not in str(raised.value)
    assert not [path for path in here.rglob("*") if path.is_file()]


def test_a_hub_name_is_fetched_but_a_mistyped_path_is_not(server, detector):
    _, files, _ = server
    files["/you/kitchen/resolve/main/model.safetensors"] = MODEL.read_bytes()
    files["/you/kitchen/resolve/v2/small/int8.onnx"] = b"another"
    assert Detector.load("you/kitchen", precision="fp32")(PICTURE) == detector(PICTURE)
    assert oraq("info", "you/kitchen") == oraq("info", MODEL)
    assert fetch_model("hf://you/kitchen@v2/small/int8.onnx").read_bytes() == b"another"
    with pytest.raises(OraqError, match=r"hub did not give .* you/private: HTTP status 403"):
        Detector.load("you/private")
    Path("you").mkdir()
    for path in ("you/kitchen", "runs/model.onnx", "runs/a/model", "./runs", "model"):
        assert fetch_model(path) == Path(path)


def test_a_card_keeps_names_as_text_and_spares_edits(here, capsys):
    student, info = load_model(MODEL)
    verbs = ["<b>a|b</b>\n# [x](y)", *info.vocabulary.verbs[1:]]
    vocabulary = info.vocabulary.model_copy(update={"verbs": verbs})
    changes = {"vocabulary": vocabulary, "started_from": "https://me:hunter2@example.org/m"}
    model, card = Path("m.safetensors"), Path("m.safetensors.md")
    shutil.copy(MODEL, model)
    write_model_card(model)
    save_model(model, student.state_dict(), info.model_copy(update=changes))
    write_model_card(model)
    text = card.read_text()
    assert r"\<b\>a\|b\</b\> # \[x\](y)" in text
    assert "example.org/m" in text
    assert "hunter2" not in text
    assert yaml.safe_load(ModelCard(text).data.to_yaml())["library_name"] == "oraq"

    card.write_text(edited := text.replace("## Limits", "## Mine"))
    write_model_card(model)
    assert card.read_text() == edited
    assert "left as it is" in capsys.readouterr().err
