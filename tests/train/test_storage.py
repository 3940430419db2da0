"""Shards on other machines, and shards that are not what the manifest says."""

import itertools
import json
import re
import shutil
import threading
import urllib.request

import pytest
import s3fs
from moto.server import ThreadedMotoServer

from oraq.config.recipe import load_config
from oraq.config.schema import RuntimeConfig
from oraq.data import storage as store
from oraq.data.cache import RecordCache
from oraq.data.collate import Collator
from oraq.data.dataset import Dataset
from oraq.data.sampler import Sampler
from oraq_data.errors import OraqError
from oraq_data.files import write_file
from support import TINY, Handler, free_port, log_of, oraq, serving, settings


@pytest.fixture(autouse=True)
def no_pauses(monkeypatch):
    monkeypatch.setattr(store, "PATIENCE", (0,) * 8)


@pytest.fixture
def built(manifests, tmp_path):
    shutil.copytree(manifests["hoi"].parents[1] / "data/demo", tmp_path / "data/demo")
    shutil.copytree(manifests["hoi"].parent, tmp_path / "manifests")
    return tmp_path / "manifests/demo.json", tmp_path / "data/demo"


def losses(manifest, out, **changes):
    oraq("train", "--shards", manifest, "--steps", 6, "--out", out, *settings(TINY | changes))
    return [entry["loss"] for entry in log_of(out)]


def test_s3_through_dropped_connections(built, tmp_path, monkeypatch):
    (manifest, folder), port, requests = built, free_port(), itertools.count()

    class Unreliable(Handler):
        """Stands before the S3 server, and drops every fifth answer halfway."""

        def do_GET(self):
            request = urllib.request.Request(
                f"http://127.0.0.1:{port}{self.path}",
                headers=dict(self.headers),
                method=self.command,
            )
            with urllib.request.urlopen(request) as answer:
                content = answer.read()
            drop = next(requests) % 5 == 4
            self.answer(
                answer.status, content[: len(content) // 2] if drop else content, **answer.headers
            )

        do_HEAD = do_GET

    for name in ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"):
        monkeypatch.setenv(name, "test")
    monkeypatch.setenv("AWS_DEFAULT_REGION", "us-east-1")
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    server = ThreadedMotoServer("127.0.0.1", port, verbose=False)
    server.start()
    try:
        bucket = s3fs.S3FileSystem(endpoint_url=f"http://127.0.0.1:{port}")
        bucket.mkdir("shards")
        bucket.put(str(folder), "shards/demo", recursive=True)
        expected = losses(manifest, tmp_path / "local")
        shutil.rmtree(folder)
        with serving(Unreliable) as url:
            monkeypatch.setenv("AWS_ENDPOINT_URL", url)
            remote = {
                "runtime.data_root": "s3://shards/demo",
                "runtime.cache_dir": str(tmp_path / "cache"),
            }
            assert (
                losses(manifest, tmp_path / "remote", **remote, **{"runtime.workers": 1})
                == expected
            )
    finally:
        server.stop()
    assert next(requests) > 30


@pytest.fixture
def web(built):
    class Files(Handler):
        sent, ranges, drop_every, asked = [], True, 10**9, set()

        def do_GET(self):
            name, _, query = self.path.partition("?")
            self.asked.add((query, self.headers["Authorization"]))
            path = built[1] / name.lstrip("/")
            if not path.exists():
                return self.answer(404, b"")
            content, wanted = path.read_bytes(), re.findall(r"\d+", self.headers["Range"] or "")
            if not (wanted and self.ranges):
                return self.answer(200, content)
            content = content[int(wanted[0]) : int(wanted[1]) + 1]
            self.sent.append(len(content))
            dropped = len(self.sent) % self.drop_every == 0
            return self.answer(
                206, content[: 9 if dropped else None], **{"Content-Length": len(content)}
            )

        do_HEAD = do_GET

    with serving(Files) as Files.url:
        yield Files


def stream_an_epoch(manifest, runtime, epoch=0, ranks=3):
    for rank in range(ranks):
        sampler = Sampler(Dataset(manifest, runtime), load_config("doq", "hoi", changes=TINY))
        for step in range(sampler.steps_per_epoch):
            Collator(sampler, rank, ranks)[epoch * sampler.steps_per_epoch + step]


def test_an_epoch_fetches_little_and_the_cache_keeps_its_bound(built, web, tmp_path):
    (manifest, folder), cache = built, tmp_path / "cache"
    stream_an_epoch(manifest, RuntimeConfig(data_root=web.url, cache_dir=str(cache), cache_gb=0))
    # Each rank also reads the priors, which at this size outweigh the images.
    fetched = sum(web.sent) - 3 * (folder / "priors.tar").stat().st_size
    assert fetched < 2.5 * sum(path.stat().st_size for path in folder.glob("shards/train*"))

    web.drop_every = 4
    stream_an_epoch(manifest, RuntimeConfig(data_root=web.url, cache_dir=str(cache), cache_gb=1e-4))
    files = [path for path in cache.rglob("*") if path.name.isdigit()]
    assert 50_000 < sum(path.stat().st_size for path in files) <= 100_000

    dataset = Dataset(manifest, RuntimeConfig(data_root=web.url, cache_dir=str(cache)))
    min(files, key=lambda path: int(path.name)).write_bytes(b"damaged")
    web.sent.clear()
    assert dataset.read([0, 1, 2]) == Dataset(manifest).read([0, 1, 2])
    assert len(web.sent) == 1


def test_a_cache_goes_once_no_run_uses_it_and_takes_nothing_else_along(built, web, tmp_path):
    def cached():
        return sorted(str(p.relative_to(folder)) for p in folder.glob("*/[!.]*"))

    folder = tmp_path / "shards/demo"
    for name in ("mine/0", f"{'b' * 64}/0", f"{'b' * 64}/notes"):
        write_file(folder / name, "")
    running = RecordCache(folder, "a" * 64)
    running.write(0, b"in use")
    runtime = RuntimeConfig(data_root=web.url, cache_dir=str(tmp_path))
    Dataset(built[0], runtime)
    assert cached() == [f"{'a' * 64}/0", f"{'b' * 64}/notes", "mine/0"]
    del running
    Dataset(built[0], runtime)
    assert cached() == [f"{'b' * 64}/notes", "mine/0"]


def test_a_urls_secrets_reach_the_server_and_nothing_else(built, web, tmp_path, capfd):
    url = web.url.replace("//", "//alice:SECRET@")
    remote = {"runtime.data_root": f"{url}/?sig=SECRET", "runtime.cache_dir": str(tmp_path / "c")}
    assert len(losses(built[0], tmp_path / "run", **remote)) == 6
    assert web.asked == {("sig=SECRET", "Basic YWxpY2U6U0VDUkVU")}
    files = [path for path in (tmp_path / "run").rglob("*") if path.is_file()]
    assert not [path for path in files if b"SECRET" in path.read_bytes()]
    with pytest.raises(OraqError, match="cannot be read") as refused:
        Dataset(built[0], RuntimeConfig(data_root=web.url.replace("//", "//SECRET@") + "/x?SECRET"))
    assert "SECRET" not in str(refused.value) + "".join(capfd.readouterr())


def test_a_stalled_server_is_given_up(built, monkeypatch):
    monkeypatch.setattr(store, "TRY_SECONDS", 0.2)
    monkeypatch.setattr(store, "GIVE_UP_SECONDS", 0.5)
    released = threading.Event()

    class Stalled(Handler):
        def do_HEAD(self):
            released.wait(600)

    with serving(Stalled) as url:
        with pytest.raises(OraqError, match=r"cannot be read: \w*Timeout"):
            Dataset(built[0], RuntimeConfig(data_root=url))
        released.set()


def test_a_server_that_cannot_serve_the_shards_is_named(built, web):
    with pytest.raises(OraqError, match=r"elsewhere/shards/train-00000\.tar cannot be read"):
        Dataset(built[0], RuntimeConfig(data_root=f"{web.url}/elsewhere"))
    web.ranges = False
    with pytest.raises(OraqError, match="does not do range requests"):
        Dataset(built[0], RuntimeConfig(data_root=web.url, cache_gb=0)).read([0])


@pytest.mark.parametrize(("workers", "position"), [(0, 2000), (1, 2000), (0, 3), (0, -1)])
def test_a_flipped_byte_is_reported_by_name(built, tmp_path, workers, position):
    shard = built[1] / "shards/train-00001.tar"
    content = bytearray(shard.read_bytes())
    content[position] ^= 1
    shard.write_bytes(content)
    with pytest.raises(
        OraqError, match=r"^\S+train-00001\.tar is damaged.*checksum of train_\d+\.jpg"
    ):
        losses(built[0], tmp_path / "run", **{"runtime.workers": workers})


@pytest.mark.parametrize(
    "file", ["shards/train-00000.tar", "tables/index.parquet", "priors.tar", "truth/test.npz"]
)
def test_files_of_another_build_are_reported_by_name(built, manifests, tmp_path, file):
    shutil.copy(manifests["active"].parents[1] / "data/demo-active" / file, built[1] / file)
    with pytest.raises(OraqError, match=f"{file} .*does not belong to this manifest"):
        losses(built[0], tmp_path / "run")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format_version": 99}, "format version 99"),
        ({"dataset": "../x"}, "dataset"),
        *(
            ({"priors": {"path": path, "size": 1, "sha256": "0" * 64}}, "leads outside")
            for path in ("../x", "/x", "pipe:ls", "a\\..\\..\\x")
        ),
    ],
)
def test_a_manifest_cannot_lead_elsewhere(built, change, message):
    built[0].write_text(json.dumps(json.loads(built[0].read_text()) | change))
    with pytest.raises(OraqError, match=message):
        Dataset(built[0])
