"""A scene feature for each training image, and the names of its likeliest scenes."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa

from oraq_data.vocabulary import phrase
from oraq_pipeline.build import VECTOR, Build, Vectors, vector_column
from oraq_pipeline.cache import sha256
from oraq_pipeline.cluster import chunks, model_workers, run_tasks
from oraq_pipeline.ingest.media import Media, Row
from oraq_pipeline.models import places365
from oraq_pipeline.params import Clip

VERSION = 1
NAMES_KEPT = 3
SCENES = pa.schema(
    {
        "image_id": pa.int32(),
        "image": pa.string(),
        "scenes": pa.list_(pa.string()),
        "vector": VECTOR,
    }
)


def inputs(build: Build) -> str | None:
    settings = build.settings.scenes
    if settings.source == "places365" and not places365.is_download(settings.weights):
        return sha256(places365.find_weights(build))
    return str(build.params.clip) if settings.source == "clip" else None


def check(build: Build) -> None:
    if build.settings.scenes.source == "places365":
        places365.find_weights(build)


def run(build: Build) -> None:
    source = build.settings.scenes.source
    if source == "none":
        return build.write("scenes", SCENES.empty_table())
    images = build.read("images", filters=[("split", "=", "train")])
    if source == "places365":
        weights = places365.find_weights(build)
        model, task = (
            f"Places365 (SHA-256 {sha256(weights)})",
            partial(_places, weights, build.media),
        )
    else:
        model, task = str(build.params.clip), partial(_clip, build.params.clip, build.media)
    batches = chunks(images.to_pylist(), 64)
    parts = run_tasks(task, batches, "Scene features", build.params.cluster, model_workers())
    vectors, best = (np.concatenate(column) for column in zip(*parts, strict=True))
    names = [[places365.SCENE_NAMES[scene] for scene in row] for row in best]
    columns = [images["image_id"], images["image"], names, vector_column(vectors)]
    return build.write("scenes", pa.table(columns, schema=SCENES), model=model)


def _best(scores: Vectors) -> np.ndarray:
    return np.argsort(-scores, axis=1, kind="stable")[:, :NAMES_KEPT]


def _places(weights: Path, media: Media, rows: Sequence[Row]) -> tuple[Vectors, np.ndarray]:
    pictures = [media.picture(row, at_least=places365.CROPPED) for row in rows]
    features, scores = places365.classify(weights, pictures)
    return features, _best(scores)


def _clip(clip: Clip, media: Media, rows: Sequence[Row]) -> tuple[Vectors, np.ndarray]:
    from oraq_pipeline.models.clip import embed_pictures, embed_prompts

    features = embed_pictures(clip, [media.picture(row, at_least=224) for row in rows])
    prompts = tuple(f"a photo of a {phrase(n).replace('/', ', ')}" for n in places365.SCENE_NAMES)
    return features, _best(features @ embed_prompts(clip, prompts).T)
