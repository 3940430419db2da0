"""An epoch of `fast` over made-up features at HICO-DET's size: its time, memory and disk.

    python benchmarks/feature_store.py FOLDER [--images N]

The labels and the text vectors are invented too. The build has no pictures, so the run shows that
it reads none.
"""

import argparse
import json
import time
from pathlib import Path
from unittest.mock import patch

import numpy as np
import psutil
import pyarrow as pa
import pyarrow.parquet as pq
import torch
from torch.nn import functional as F

import oraq
from oraq.config.recipe import load_config
from oraq.data.features import MOST_DETECTIONS, Extracted, write_shard
from oraq.engine.cached import frozen_of
from oraq.frozen.caching import MOST_PICTURES
from oraq.frozen.text import TextVectors
from oraq.structures import Features
from oraq_data.files import sha256
from stand_in import build_stand_in, invent_hico

TRAINING_IMAGES, REAL = 38_118, 64


def grown_build(folder: Path, images: int) -> Path:
    """A small build, whose tables then repeat its training images under new names and digests."""
    path = build_stand_in(folder, "hico", invent_hico(folder / "download", REAL, 16))
    manifest, root = json.loads(path.read_text()), folder / "data/hico"
    index, labels = (pq.read_table(root / manifest[n]["path"]) for n in ("index", "annotations"))
    copied = np.concatenate([np.arange(len(index)), np.arange(images - REAL) % REAL])
    rows = [np.flatnonzero(labels["image_id"].to_numpy() == image) for image in range(len(index))]
    owners = np.repeat(np.arange(len(copied), dtype=np.int32), [len(rows[n]) for n in copied])
    labels = labels.take(np.concatenate([rows[n] for n in copied])).drop_columns("image_id")
    digests = [f"{n:032x}" for n in range(len(copied))]
    names = [*index["image"].to_pylist(), *digests[len(index) :]]
    index = index.take(copied).drop_columns(["picture", "image"]).append_column("image", [names])
    tables = {
        "index": index.append_column("picture", [digests]),
        "annotations": labels.append_column("image_id", pa.array(owners)),
    }
    for name, table in tables.items():
        pq.write_table(table, file := root / manifest[name]["path"])
        manifest[name] |= {"size": file.stat().st_size, "sha256": sha256(file)}
    for shard in manifest["shards"]:
        (root / shard["path"]).write_bytes(bytes(shard["size"]))
    path.write_text(json.dumps(manifest))
    return path


def made_up(count: int) -> list[Features]:
    """With every place taken, which is the most that a picture can need."""
    shape, each = (1, MOST_DETECTIONS), []
    for _ in range(count):
        probabilities = (4 * torch.randn(*shape, 80)).softmax(dim=-1)
        probabilities[:, :4] = torch.eye(80)[0]  # people
        boxes = torch.rand(*shape, 4) * 0.4 + torch.tensor([0.3, 0.3, 0.05, 0.05])
        features = Features(
            sizes=torch.tensor([[1067.0, 800]]),
            valid=torch.ones(shape, dtype=torch.bool),
            boxes=boxes,
            probabilities=probabilities,
            embeddings=torch.randn(*shape, 256),
            views=torch.randn(1, 3, 768) / 768**0.5,
            view_boxes=boxes[:, :3],
            regions=torch.randn(*shape, 768) / 768**0.5,
        )
        each.append(features)
    return each


def made_up_texts(vectors: TextVectors, texts: list[str]) -> torch.Tensor:
    return F.normalize(torch.randn(len(texts), vectors.info.width))


class Meter(oraq.Callback):
    def on_start(self, run: "oraq.engine.loop.Run") -> None:
        self.began, self.on_core, self.waited = time.monotonic(), time.process_time(), 0.0

    def on_step(self, run: "oraq.engine.loop.Run", step: int, values: dict[str, float]) -> None:
        self.waited += values["data_wait"]
        if step % max(1, run.last_step // 10) == 0 or step == run.last_step:
            print(
                f"step {step:,}: {time.monotonic() - self.began:.0f} s, "
                f"{time.process_time() - self.on_core:.0f} core-seconds, "
                f"{self.waited / step:.0%} of it loading, "
                f"{psutil.Process().memory_info().rss / 1e6:,.0f} MB resident",
                flush=True,
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--images", type=int, default=TRAINING_IMAGES)
    options = parser.parse_args()
    manifest, build = grown_build(options.folder, options.images), options.folder / "data/hico"
    store = build / "features"
    config = load_config("fast", "hoi")
    frozen, samples = frozen_of(config).info, made_up(MOST_PICTURES)
    pictures = pq.read_table(build / "tables/index.parquet")["picture"].to_pylist()
    for start in range(0, len(pictures), MOST_PICTURES):
        named = zip(pictures[start : start + MOST_PICTURES], samples, strict=False)
        shard = [Extracted(name, name, (640, 480), 1, features) for name, features in named]
        write_shard(store, frozen.key(config.image_size), shard, frozen.detector.classes)
    del samples, shard
    size = sum(file.stat().st_size for file in store.iterdir())
    print(f"The features of {len(pictures):,} pictures take {size / 1e9:.2f} GB.", flush=True)
    with patch.object(TextVectors, "__call__", made_up_texts):
        oraq.train(manifest, "fast", options.folder / "run", {"epochs": 1}, [Meter()])


if __name__ == "__main__":
    main()
