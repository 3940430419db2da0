"""Scene features, the neighbours found with them, and word vectors."""

import base64
import hashlib
import io
from pathlib import Path

import numpy as np
import pyarrow as pa
import pytest
import torch
from torchvision import models, transforms

from oraq_data import progress
from oraq_data.errors import OraqError
from oraq_pipeline.build import vector_column, vectors_of
from oraq_pipeline.models import clip
from oraq_pipeline.models.places365 import SCENE_NAMES
from oraq_pipeline.params import Clip
from oraq_pipeline.stages import neighbors
from support import Handler, configure, free_port, oraq_pipeline, run, run_stages, serving


@pytest.fixture(scope="module")
def places():
    """A model, and its file in the official one's layout and legacy format."""
    torch.manual_seed(0)
    model = models.resnet18(num_classes=365)
    model(torch.rand(4, 3, 64, 64))  # gives BatchNorm something to fold
    weights = {f"module.{k}": v for k, v in model.state_dict().items() if "num_batches" not in k}
    saved = {"arch": "resnet18", "epoch": 45, "state_dict": weights}
    torch.save(saved, content := io.BytesIO(), _use_new_zipfile_serialization=False)
    return model.eval(), content.getvalue()


@pytest.fixture
def url(places):
    class Download(Handler):
        def do_GET(self):
            self.answer(200, places[1])

    with serving(Download) as address:
        yield f"{address}/resnet18_places365.pth.tar"


def test_places365_features_match_the_plain_model(here, places, url):
    model, content = places
    configure(
        scenes={
            "source": "places365",
            "weights": url,
            "sha256": hashlib.sha256(content).hexdigest(),
        }
    )
    build = run_stages("ingest", "scenes")
    prepare = transforms.Compose(
        [
            transforms.Resize((256, 256)),
            transforms.CenterCrop(224),
            transforms.ToTensor(),
            transforms.Normalize((0.485, 0.456, 0.406), (0.229, 0.224, 0.225)),
        ]
    )
    pixels = torch.stack(
        [prepare(build.media.picture(row)) for row in build.read("images").to_pylist()[:12]]
    )
    with torch.no_grad():
        expected = torch.nn.Sequential(*list(model.children())[:-1])(pixels).flatten(1)
        likeliest = model.fc(expected).argmax(dim=1)
    scenes = build.read("scenes")
    assert torch.cdist(torch.tensor(vectors_of(scenes)), expected).argmin(dim=1).tolist() == list(
        range(12)
    )
    np.testing.assert_allclose(vectors_of(scenes), expected, atol=0.03 * expected.max().item())
    assert all(
        SCENE_NAMES[n] in names
        for n, names in zip(likeliest, scenes["scenes"].to_pylist(), strict=True)
    )

    Path("copy.pth.tar").write_bytes(content)
    configure(scenes={"source": "places365", "weights": "copy.pth.tar"})
    assert run_stages("scenes").read("scenes").equals(scenes)


def test_a_download_with_another_checksum_is_not_kept(here, url):
    configure(scenes={"source": "places365", "weights": url})
    with pytest.raises(OraqError, match="has the SHA-256"):
        run_stages()
    assert not [path for path in Path("data/cache").rglob("*") if path.is_file()]


def test_a_download_behind_a_login_keeps_it_secret(here):
    class Guarded(Handler):
        def do_GET(self):
            sent = self.headers["Authorization"]
            if sent == f"Basic {base64.b64encode(b'alice:p@ss').decode()}":
                self.answer(200, self.path.encode())
            else:
                self.send_error(403, f"Not {sent}")

    with serving(Guarded) as address:
        url = address.replace("//", "//alice:p%40ss@") + "/weights?signature=se%2Fsame"
        digest = hashlib.sha256(b"/weights?signature=se%2Fsame").hexdigest()
        scenes = {"source": "places365", "sha256": digest}
        configure(scenes=scenes | {"weights": url.replace("p%40ss", "wrong")})
        with pytest.raises(OraqError, match=r"403: Not Basic \[hidden\]"):
            run_stages("ingest")
        configure(scenes=scenes | {"weights": url})
        run_stages("ingest")
    said = oraq_pipeline("add", "small", "download")
    for text in (said, Path("data/small/survey/scenes.json").read_text()):
        assert f"{address}/weights" in text
        assert "signature" not in text


def test_an_unreachable_download_gets_one_message(here):
    configure(scenes={"source": "places365", "weights": f"http://127.0.0.1:{free_port()}/weights"})
    output = run("oraq-pipeline", "run", "survey", "small", fails=True)
    assert output.startswith("error: Places365 could not be downloaded")
    assert "datasets.small.scenes.weights" in output
    assert output.count("\n") == 1


@pytest.mark.parametrize("k", [3, 100])
def test_neighbors_are_exact_and_never_the_image_itself(here, k):
    build = configure(neighbors={"k": k})
    vectors = np.random.default_rng(0).standard_normal((30, 8), np.float32)
    vectors[:6] = vectors[0] * np.arange(1, 7)[:, None]
    scenes = {
        "image_id": np.arange(30),
        "image": list(map(str, range(30))),
        "vector": vector_column(vectors),
    }
    build.write("scenes", pa.table(scenes), model="made up")
    table = run_stages("neighbors").read("neighbors")
    unit = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    cosines = unit @ unit.T - 9 * np.eye(30)
    found = cosines[table["image_id"].to_numpy(), table["neighbor_id"].to_numpy()].reshape(30, -1)
    np.testing.assert_allclose(found, -np.sort(-cosines)[:, : min(k, 29)], atol=1e-5)


def test_the_search_shows_progress_and_equals_a_single_one(monkeypatch, capfd):
    import faiss

    monkeypatch.setattr(progress, "SECONDS_BETWEEN_LINES", -1)
    vectors = np.random.default_rng(0).standard_normal((2 * 4096 + 3, 32), np.float32)
    index = faiss.IndexFlatIP(32)
    unit = vectors.copy()
    faiss.normalize_L2(unit)
    index.add(unit)
    np.testing.assert_equal(neighbors._search(vectors, 4), index.search(unit, 4))
    assert "Neighbours: 4,096 of 8,195" in capfd.readouterr().err


def test_clip_features_and_words_know_what_things_are(here):
    configure(words={"source": "clip"}, prior_images={"source": "crops"})
    build = run_stages("ingest", "words", "descriptions", "prior_images")
    words, crops = (
        build.read("words"),
        build.read("prior_images", filters=[("object", "=", "cone")]),
    )
    assert words["text"].to_pylist()[1] == "a photo of a ball"
    assert (
        words["object"][(vectors_of(words) @ vectors_of(crops).mean(axis=0)).argmax()].as_py()
        == "cone"
    )


def test_cutting_the_padding_off_leaves_clips_text_vectors_alone():
    import open_clip

    texts = ["a cat", "a photo of a very small dog, asleep"]
    with torch.no_grad():
        expected = clip.load(Clip())[0].encode_text(open_clip.tokenize(texts), normalize=True)
    np.testing.assert_allclose(clip.embed_texts(Clip(), texts), expected, atol=1e-5)


def test_the_users_own_word_vectors(here):
    Path("vectors.txt").write_text("6 2\nperson 1 0\nBall 9 9\nball 2 0\nbox 3 0\ncone 4 0\n")
    configure(words={"source": "file", "file": "vectors.txt"})
    with pytest.raises(OraqError, match="no vector for 'wheel'"):
        run_stages("ingest", "words")
    Path("vectors.txt").write_text(Path("vectors.txt").read_text() + "wheel 5 0\n")
    assert vectors_of(run_stages("words").read("words"))[:, 0].tolist() == [1, 2, 3, 4, 5]
