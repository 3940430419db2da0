"""The priors' shard, and the manifest that lists all that training reads."""

from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np

from oraq_data.files import write_file
from oraq_data.formats.manifest import File, Manifest, Split
from oraq_data.formats.priors import pack_priors
from oraq_data.progress import console
from oraq_pipeline.build import Build, Vectors, vectors_of
from oraq_pipeline.cache import sha256
from oraq_pipeline.workspace import last_build

VERSION = 2
PRIORS = ("neighbors", "words", "descriptions", "prior_images")


def inputs(build: Build) -> dict[str, Any]:
    return build.card.model_dump(include={"recipe", "settings", "test_images_in_coco"})


def run(build: Build) -> None:
    def listed(path: Path) -> File:
        name = path.relative_to(build.folder).as_posix()
        return File(path=name, size=path.stat().st_size, sha256=sha256(path))

    counts = Counter(build.read("index", columns=["split"])["split"].to_pylist())
    words = build.read("words")
    priors = {
        "neighbors": _neighbors(build, counts.total()),
        "words": vectors_of(words) if len(words) else None,
        "descriptions": _by_class(build, "descriptions"),
        "prior_images": _by_class(build, "prior_images"),
    }
    built = {name: array for name, array in priors.items() if array is not None}
    write_file(build.folder / "priors.tar", pack_priors(built))
    caveats = build.notes("images").get("caveats", {})
    splits = {
        name: Split(
            images=counts[name],
            labels=labels,
            truth=None if name == "train" else listed(build.folder / "truth" / f"{name}.npz"),
            caveats=caveats.get(name, {}),
        )
        for name, labels in build.notes("images")["labels"].items()
    }
    manifest = Manifest(
        dataset=build.name,
        root=f"../data/{build.name}",
        vocabulary=build.vocabulary,
        splits=splits,
        test_split=build.card.test_split,
        shards=build.notes("index")["shards"],
        index=listed(build.table_path("index")),
        annotations=listed(build.table_path("annotations")),
        priors=listed(build.folder / "priors.tar"),
        prior_models={p: model for p in PRIORS if (model := build.notes(p).get("model"))},
        **inputs(build),
    )
    write_file(build.manifest_path, manifest.model_dump_json(indent=1))
    last_build.release(build)
    _note_unbuilt(build)


def _note_unbuilt(build: Build) -> None:
    """`dvc pull` runs nothing of Oraq's, so this is the last place to say it."""
    others = [Build(name, build.params) for name in build.params.datasets]
    if unbuilt := [other.name for other in others if not other.manifest_path.exists()]:
        console.print(
            f"{build.name} is built. A plain `dvc pull` fails while params.yaml lists unbuilt "
            f"datasets ({', '.join(unbuilt)}); `dvc pull --with-deps manifest@{build.name}` "
            "fetches this one."
        )


def _neighbors(build: Build, images: int) -> np.ndarray | None:
    table = build.read("neighbors", columns=["image_id", "rank", "neighbor_id"])
    if not len(table):
        return None
    image, rank, neighbor = (column.to_numpy() for column in table.columns)
    neighbors = np.full((images, rank.max()), -1, dtype=np.int32)
    neighbors[image, rank - 1] = neighbor
    return neighbors


def _by_class(build: Build, name: str) -> Vectors | None:
    table = build.read(name, columns=["object_id", "rank", "vector"])
    if not len(table):
        return None
    vectors, rank = vectors_of(table), table["rank"].to_numpy()
    packed = np.zeros((len(build.vocabulary.objects), rank.max(), vectors.shape[1]), np.float32)
    packed[table["object_id"].to_numpy(), rank - 1] = vectors
    return packed
