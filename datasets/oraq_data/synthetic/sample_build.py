"""A small build of drawn pictures with random priors, made without the pipeline or any download."""

import io
import tarfile
import zlib
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from oraq_data.card import load_card
from oraq_data.files import sha256, write_file
from oraq_data.formats.detections import ABSENT, NO_BOX, Detections
from oraq_data.formats.manifest import File, Manifest, Split
from oraq_data.formats.priors import pack_priors
from oraq_data.formats.tables import ANNOTATIONS, INDEX
from oraq_data.scoring.truth import Truth
from oraq_data.synthetic.scenes import draw_scene
from oraq_data.vocabulary import Task, Vocabulary

TRAIN, TEST = 64, 4
ZOOM = 2  # to about a photograph's size, so that loading takes as long
CHANNELS = 512

Row = dict[str, Any]


def write_sample_build(folder: Path, task: Task) -> Path:
    """Returns the manifest's path."""
    drawn = load_card("demo").vocabulary()
    vocabulary = drawn if task == "hoi" else Vocabulary(task=task, objects=drawn.objects)
    index, labels = _write_shard(folder / "shard.tar", vocabulary)
    pq.write_table(pa.Table.from_pylist(index, INDEX), folder / "index.parquet")
    pq.write_table(pa.Table.from_pylist(labels, ANNOTATIONS), folder / "annotations.parquet")
    write_file(folder / "truth.npz", _truth(index, labels, task).to_bytes())
    priors = _random_priors(len(vocabulary.objects))
    write_file(folder / "priors.tar", pack_priors(priors))

    def listed(name: str) -> File:
        return File(path=name, size=(folder / name).stat().st_size, sha256=sha256(folder / name))

    manifest = Manifest(
        dataset="sample",
        root=".",
        vocabulary=vocabulary,
        recipe="doq" if task == "hoi" else "kad",
        splits={
            "train": Split(images=TRAIN, labels="drawn"),
            "test": Split(images=TEST, labels="drawn", truth=listed("truth.npz")),
        },
        test_split="test",
        shards=[listed("shard.tar")],
        index=listed("index.parquet"),
        annotations=listed("annotations.parquet"),
        priors=listed("priors.tar"),
        prior_models=dict.fromkeys(priors, "random"),
    )
    write_file(folder / "manifest.json", manifest.model_dump_json())
    return folder / "manifest.json"


def _write_shard(path: Path, vocabulary: Vocabulary) -> tuple[list[Row], list[Row]]:
    """The rows of the index, and those of the annotations."""
    index, labels, is_hoi = [], [], vocabulary.task == "hoi"
    with tarfile.open(path, "w", format=tarfile.USTAR_FORMAT) as tar:
        for image in range(TRAIN + TEST):
            picture, interactions = draw_scene(str(image), look_alikes=not is_hoi)
            width, height = ZOOM * picture.width, ZOOM * picture.height
            picture.resize((width, height)).save(jpeg := io.BytesIO(), "JPEG")
            member = tarfile.TarInfo(f"{image:09d}.jpg")
            member.size = jpeg.tell()
            row = {"image_id": image, "split": "train" if image < TRAIN else "test", "shard": 0}
            row |= {"image": member.name, "width": width, "height": height, "apply_exif": False}
            index.append(row | {"offset": tar.offset, "image_bytes": member.size})
            tar.addfile(member, io.BytesIO(jpeg.getvalue()))
            labels += [
                {
                    "image_id": image,
                    "human_box": [ZOOM * value for value in human_box] if is_hoi else None,
                    "object_box": [ZOOM * value for value in object_box],
                    "object_id": vocabulary.objects.index(noun),
                    "verb_ids": [vocabulary.verbs.index(verb)] if is_hoi else [],
                }
                for human_box, object_box, noun, verb in interactions
            ]
    packed = path.read_bytes()
    spans = pairwise([*(int(row["offset"]) for row in index), len(packed)])
    for row, (start, end) in zip(index, spans, strict=True):
        row |= {"size": end - start, "crc32": zlib.crc32(packed[start:end])}
    return index, labels


def _truth(index: list[Row], labels: list[Row], task: Task) -> Truth:
    rows = []
    for label in labels:
        if (image := label["image_id"] - TRAIN) < 0:
            continue
        classes = (label["object_id"], *label["verb_ids"]) if task == "hoi" else (ABSENT, ABSENT)
        rows.append((image, label["human_box"] or NO_BOX, label["object_box"], *classes, 1))
    names = [row["image"] for row in index[TRAIN:]]
    return Truth("hico" if task == "hoi" else "coco", names, Detections.from_rows(rows))


def _random_priors(classes: int) -> dict[str, Any]:
    rng = np.random.default_rng(0)
    priors: dict[str, Any] = {"neighbors": rng.integers(TRAIN, size=(TRAIN + TEST, 15))}
    for name, shape in (("words", ()), ("descriptions", (10,)), ("prior_images", (100,))):
        priors[name] = rng.standard_normal((classes, *shape, CHANNELS), np.float32) / CHANNELS**0.5
    return priors
