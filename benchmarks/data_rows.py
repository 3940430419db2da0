"""The timings of the pipeline, the scorers and the commands. Each row yields its lines."""

import json
import os
import subprocess
import time
from collections.abc import Iterator
from contextlib import chdir
from dataclasses import replace
from functools import partial
from multiprocessing import Pool
from pathlib import Path

import av
import numpy as np
import psutil
import torch
from PIL import Image
from torchvision import models, transforms

from model_rows import built
from oraq.config.schema import DetectConfig
from oraq.data.dataset import Dataset
from oraq.inference.postprocess import PostProcessor
from oraq.structures import Candidates
from oraq_data.card import load_card
from oraq_data.formats.detections import ABSENT, Detections
from oraq_data.formats.jsonl import encode, named
from oraq_data.pictures.images import IMAGENET_STATISTICS
from oraq_data.scoring import score
from oraq_data.scoring.truth import Truth
from oraq_pipeline.cache import Cache
from oraq_pipeline.ingest.media import Media
from timing import call, seconds


def _boxes(*shape: int) -> torch.Tensor:
    low = torch.rand(*shape, 2) / 2
    return torch.cat([low, low + 0.1 + torch.rand(*shape, 2) * 0.4], dim=-1)


def scoring(hico: Path) -> Iterator[str]:
    dataset = Dataset(built(hico))
    truth, vocabulary = dataset.truth("test"), dataset.manifest.vocabulary
    select, parts, took = PostProcessor(DetectConfig(), vocabulary), [], 0.0
    for images in np.array_split(np.arange(len(truth.images)), len(truth.images) // 16):
        shape = len(images), 100
        raw = Candidates(
            torch.rand(*shape, 117), _boxes(*shape), _boxes(*shape), torch.randint(80, shape)
        )
        began = time.perf_counter()
        found = select(raw, [(640, 480)] * len(images))[0]
        parts.append(replace(found, image=images[found.image]))
        took += time.perf_counter() - began
    took += seconds(lambda: score(Detections.join(parts), truth, vocabulary))
    yield f"{100 * len(truth.images):,} detections chosen and scored in both modes in {took:.2f} s"

    (path := Path("found.jsonl")).write_bytes(
        encode(named(Detections.join(parts), truth.images, vocabulary), vocabulary)
    )
    whole = seconds(lambda: call("oraq", "score", path, "--dataset", "hico", "--root", hico))
    bare = seconds(lambda: all(map(json.loads, path.read_text().splitlines())))
    yield f"oraq score takes {whole:.1f} s; json.loads of each line takes {bare:.1f} s"


def other_scorers(hico: Path) -> Iterator[str]:
    rng = np.random.default_rng(0)

    def rows(images: int, each: int, verbs: int) -> Detections:
        count = images * each
        boxes = (400 * _boxes(count).numpy() for _ in range(2))
        classes = (
            rng.integers(0, 2, count),
            rng.integers(0, verbs, count) if verbs else np.full(count, ABSENT),
        )
        return Detections(np.arange(images).repeat(each), *boxes, *classes, rng.random(count))

    for name, images, each in (("hoia", 8787, 100), ("vcoco", 495, 2900), ("ego4d", 960, 300)):
        card = load_card(name)
        for count in (images, 10 * images):
            true = rows(count, 4, len(card.verbs))
            if name == "vcoco":
                true.verb[::2] = ABSENT  # a person, then a role
            truth, found = (
                Truth(card.protocol, [""] * count, true),
                rows(count, each, len(card.verbs)),
            )
            took = seconds(partial(score, found, truth, card.vocabulary()))
            yield f"{card.protocol}: {len(found):,} detections in {took:.1f} s"


def _watched(*command: str) -> tuple[float, float]:
    """Seconds, and the peak GB of the command and its children together."""
    began, peak, process = time.perf_counter(), 0, psutil.Popen(command, stdout=subprocess.DEVNULL)
    while process.poll() is None:
        family = [process, *process.children(recursive=True)]
        infos = (
            member.as_dict(["memory_full_info"])
            for member in filter(psutil.Process.is_running, family)
        )
        peak = max(peak, sum(getattr(info["memory_full_info"], "pss", 0) for info in infos))
        time.sleep(0.5)
    assert process.returncode == 0
    return time.perf_counter() - began, peak / 1e9


def _decode(path: Path) -> None:
    with Image.open(path) as image:
        image.load()


def pipeline(hico: Path) -> Iterator[str]:
    with Pool() as pool:
        decoding = seconds(lambda: pool.map(_decode, list(hico.glob("images/*/*.jpg"))))
    packing = seconds(lambda: call("tar", "cf", "all.tar", "-C", hico, "images"))
    Path("all.tar").unlink()
    yield f"decoding every image on all cores takes {decoding:.0f} s, and tar {packing:.0f} s"
    call("oraq-pipeline", "init", ".")
    call("oraq-pipeline", "add", "hico", hico, "--priors", "none")
    yield "dvc repro of ingest and shards: {:.0f} s, {:.2f} GB".format(
        *_watched("dvc", "repro", "-q", "-f", "shards@hico")
    )
    call("dvc", "repro", "-q")
    yield f"dvc repro with nothing to do: {seconds(lambda: call('dvc', 'repro', '-q')):.1f} s"
    yield f"the report: {seconds(lambda: call('oraq-pipeline', 'report', 'hico')):.1f} s"


class _PlainImages(torch.utils.data.Dataset):
    def __init__(self, paths: list[Path]) -> None:
        steps = transforms.Resize((256, 256)), transforms.CenterCrop(224), transforms.ToTensor()
        self.paths, self.prepare = (
            paths,
            transforms.Compose([*steps, transforms.Normalize(*IMAGENET_STATISTICS)]),
        )

    def __getitem__(self, number: int) -> torch.Tensor:
        return self.prepare(Image.open(self.paths[number]).convert("RGB"))

    def __len__(self) -> int:
        return len(self.paths)


def scenes(hico: Path) -> Iterator[str]:
    """The stage as DVC starts it, with its cluster and imports; the plain loop without any."""
    model, workspace = models.resnet18(num_classes=365).eval(), Path("scenes")
    records = json.loads((hico / "annotations/trainval_hico.json").read_text())[:6000]
    call("oraq-pipeline", "init", workspace)
    os.chdir(workspace)
    torch.save({"state_dict": model.state_dict()}, "places.pth")
    Path("some.json").write_text(json.dumps(records))
    source = {
        "format": "pairs",
        "labels": str(Path("some.json").absolute()),
        "images": "images/train2015",
    }
    call(
        "oraq-pipeline",
        "add",
        "hico",
        hico,
        "--set",
        f"splits={json.dumps({'train': source, 'test': source})}",
    )
    params = Path("params.yaml")
    params.write_text(
        params.read_text().replace(
            "http://places2.csail.mit.edu/models_places365/resnet18_places365.pth.tar", "places.pth"
        )
    )
    call("dvc", "repro", "-q", "ingest@hico")
    ours = len(records) / seconds(lambda: call("oraq-pipeline", "run", "scenes", "hico"))
    os.chdir("..")
    images = _PlainImages(
        [hico / "images/train2015" / record["file_name"] for record in records[:1024]]
    )
    with torch.no_grad():
        plain = len(images) / seconds(
            lambda: [model(b) for b in torch.utils.data.DataLoader(images, 64, num_workers=2)]
        )
    yield f"{ours:.0f} images/s; a plain DataLoader loop makes {plain:.0f}"


def frames(hico: Path) -> Iterator[str]:
    for length in (300, 3000):
        with av.open(name := f"{length}.mp4", "w") as video:
            stream = video.add_stream(
                "libx264", rate=30, options={"g": "60", "preset": "ultrafast"}
            )
            stream.width, stream.height = 1920, 1080
            frame = av.VideoFrame.from_image(
                Image.radial_gradient("L").resize((1920, 1080))
            ).reformat(format="yuv420p")
            for frame.pts in range(length):
                video.mux(stream.encode(frame))
            video.mux(stream.encode())
        wanted = [start + offset for start in range(0, length, 300) for offset in (200, 215, 240)]
        took = seconds(partial(Media(Path(), Cache(Path("frames"))).extract, name, wanted))
        yield f"{len(wanted)} frames of a 1080p video of {length:,} in {took:.2f} s"


def report(hico: Path) -> Iterator[str]:
    """With every prior. The descriptions are those of the smaller build, from its cache."""
    call("oraq-pipeline", "init", "report")
    with chdir("report"):
        for images in (100, 1000):
            drawn = json.dumps({"train": images, "test": 10})
            call("oraq-pipeline", "add", "demo", f"drawn-{images}", "--set", f"drawn={drawn}")
            call("dvc", "repro", "-q")
            took = seconds(partial(call, "oraq-pipeline", "report", "demo"))
            yield f"of {images:,} images in {took:.1f} s"


def helps(hico: Path) -> Iterator[str]:
    for command in ("oraq", "oraq train", "oraq-pipeline", "oraq-pipeline add"):
        yield f"{command} --help: {seconds(partial(call, *command.split(), '--help')):.2f} s"


ROWS = scoring, other_scorers, pipeline, scenes, frames, report, helps
