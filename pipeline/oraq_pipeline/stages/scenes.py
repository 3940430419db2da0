"""A scene feature for each training image, and the names of its likeliest scenes."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Literal

import numpy as np
import pyarrow as pa

from oraq_data.files import sha256
from oraq_data.settings import Settings
from oraq_data.vocabulary import phrase
from oraq_pipeline.build import VECTOR, Build, Vectors, vector_column
from oraq_pipeline.cluster import chunks, model_workers, run_tasks
from oraq_pipeline.ingest.media import Media, Row
from oraq_pipeline.models import places365
from oraq_pipeline.params import Clip
from oraq_pipeline.stages.base import Prior

NAMES_KEPT = 3
SCHEMA = pa.schema(
    {
        "image_id": pa.int32(),
        "image": pa.string(),
        "scenes": pa.list_(pa.string()),
        "vector": VECTOR,
    }
)


class Scenes(Prior):
    class Config(Settings):
        source: Literal["places365", "clip", "none"]
        weights: str = places365.URL  # or a file
        sha256: str = places365.SHA256  # of the download

    config: Config
    per_image = True
    reads_tables = ("images",)
    presets = {
        "full": {"source": "places365", "weights": places365.URL},
        "doq": {"source": "places365", "weights": places365.URL},
        "light": {"source": "clip"},
        "none": {"source": "none"},
    }

    def inputs(self, build: Build) -> str | None:
        if self.config.source == "places365" and not places365.is_download(self.config.weights):
            return sha256(places365.find_weights(build))
        return str(build.params.clip) if self.config.source == "clip" else None

    def check(self, build: Build) -> None:
        if self.config.source == "places365":
            places365.find_weights(build)

    def requirements(self, build: Build) -> list[str]:
        if self.config.source == "places365":
            return [f"Places365's weights, from {self.config.weights}"]
        return []

    def run(self, build: Build) -> None:
        if self.config.source == "none":
            build.write(self.name, SCHEMA.empty_table())
            return
        if self.config.source == "places365":
            weights = places365.find_weights(build)
            model = f"Places365 (SHA-256 {sha256(weights)})"
            task = partial(_places365, weights, build.media)
        else:
            model = str(build.params.clip)
            task = partial(_clip, build.params.clip, build.media)
        images = build.read("images", filters=[("split", "=", "train")])
        batches = chunks(images.to_pylist(), 64)
        parts = run_tasks(task, batches, "Scene features", build.params.cluster, model_workers())
        vectors = np.concatenate([features for features, _ in parts])
        likeliest = np.concatenate([scenes for _, scenes in parts])
        names = [[places365.SCENE_NAMES[scene] for scene in row] for row in likeliest]
        columns = [images["image_id"], images["image"], names, vector_column(vectors)]
        build.write(self.name, pa.table(columns, schema=SCHEMA), model=model)

    def array(self, build: Build) -> None:
        """Training reads only the neighbours that are found with these features."""


def _best(scores: Vectors) -> np.ndarray:
    return np.argsort(-scores, axis=1, kind="stable")[:, :NAMES_KEPT]


def _places365(weights: Path, media: Media, rows: Sequence[Row]) -> tuple[Vectors, np.ndarray]:
    pictures = [media.picture(row, at_least=places365.CROPPED) for row in rows]
    features, scores = places365.classify(weights, pictures)
    return features, _best(scores)


def _clip(clip: Clip, media: Media, rows: Sequence[Row]) -> tuple[Vectors, np.ndarray]:
    from oraq_pipeline.models.clip import embed_pictures, embed_prompts

    features = embed_pictures(clip, [media.picture(row, at_least=224) for row in rows])
    prompts = tuple(f"a photo of a {phrase(n).replace('/', ', ')}" for n in places365.SCENE_NAMES)
    return features, _best(features @ embed_prompts(clip, prompts).T)
