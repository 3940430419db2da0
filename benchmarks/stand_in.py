"""A dataset built without DVC, Dask or any model. Its priors are random."""

import json
from contextlib import chdir
from pathlib import Path
from random import Random
from typing import Any

import numpy as np
import pyarrow as pa
from PIL import Image

from oraq_data.card import load_card
from oraq_pipeline.build import Build, vector_column
from oraq_pipeline.ingest.drawn import draw_if_needed
from oraq_pipeline.params import Params, preset

PHOTO_SIZES = [(640, 480)] * 4 + [(640, 427)] * 6 + [(480, 640), (427, 640), (500, 375), (640, 360)]


def build_stand_in(workspace: Path, card: str, root: Path, **changes: Any) -> Path:
    """Ingest and shard `root` with the real stages, and return the manifest's path."""
    name = Path(card).stem
    dataset = {
        "ingest": {"root": str(root.absolute()), "card": card, "set": changes},
        **preset("none"),
    }
    build = Build(
        name, Params.checked({"cluster": {"workers": 0}, "datasets": {name: dataset}}, name)
    )
    workspace.mkdir(parents=True, exist_ok=True)
    with chdir(workspace):
        draw_if_needed(build)
        build.stages["ingest"].run(build)
        build.stages["shards"].run(build)
        _random_priors(build)
        build.stages["manifest"].run(build)
    return workspace / "manifests" / f"{name}.json"


def _random_priors(build: Build) -> None:
    rng, vocabulary = np.random.default_rng(0), build.vocabulary
    train = build.read("images", filters=[("split", "=", "train")])["image_id"].to_numpy()
    image, rank = np.divmod(np.arange(15 * len(train)), 15)
    neighbors = {
        "image_id": train[image],
        "rank": rank + 1,
        "neighbor_id": rng.choice(train, len(rank)),
    }
    build.write("neighbors", pa.table(neighbors), model="random")
    for table, count in (("words", 1), ("descriptions", 10), ("prior_images", 100)):
        classes = vocabulary.object_classes if table == "words" else len(vocabulary.objects)
        label, rank = np.divmod(np.arange(classes * count), count)
        vectors = vector_column(rng.standard_normal((len(rank), 512), np.float32) / 512**0.5)
        build.write(
            table,
            pa.table({"object_id": label, "rank": rank + 1, "vector": vectors}),
            model="random",
        )


def invent_hico(root: Path, train: int, test: int = 32) -> Path:
    """A folder in HICO-DET's layout, with its usual sizes, and noise for pictures."""
    rng, card = Random(0), load_card("hico")
    verb_ids = {name: id_ for id_, name in card.verbs.items()}
    object_ids = {name: id_ for id_, name in card.objects.items()}
    noise = Image.fromarray(np.random.default_rng(0).integers(0, 256, (90, 120, 3), dtype=np.uint8))
    (root / "annotations").mkdir(parents=True)

    def box(width: int, height: int) -> list[int]:
        x, y = rng.randrange(width // 2), rng.randrange(height // 2)
        return [x, y, rng.randrange(x + 30, width), rng.randrange(y + 30, height)]

    for labels, folder, count in (("trainval", "train2015", train), ("test", "test2015", test)):
        (root / "images" / folder).mkdir(parents=True)
        records = []
        for number in range(1, count + 1):
            name, size = f"HICO_{folder}_{number:08d}.jpg", rng.choice(PHOTO_SIZES)
            noise.resize(size).save(root / "images" / folder / name, quality=80)
            boxes: list[Any] = []
            relations = []
            for verb, noun in rng.sample(card.interactions, 1 + int(rng.expovariate(0.5))):
                relations.append(
                    {
                        "subject_id": len(boxes),
                        "object_id": len(boxes) + 1,
                        "category_id": verb_ids[verb],
                    }
                )
                boxes += [
                    {"bbox": box(*size), "category_id": object_ids[n]} for n in ("person", noun)
                ]
            records.append({"file_name": name, "annotations": boxes, "hoi_annotation": relations})
        (root / "annotations" / f"{labels}_hico.json").write_text(json.dumps(records))
    return root
