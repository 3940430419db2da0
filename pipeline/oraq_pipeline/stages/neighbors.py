"""Each training image's nearest others, by the cosine of their scene features."""

from itertools import pairwise
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from pydantic import Field

from oraq_data.progress import progress
from oraq_data.settings import Settings
from oraq_pipeline.build import Build, Vectors, vectors_of
from oraq_pipeline.stages.base import Prior

K = 15
QUERIES = 4096  # a search; the size of FAISS's own blocks
SCHEMA = pa.schema(
    {
        "image_id": pa.int32(),
        "image": pa.string(),
        "rank": pa.int32(),
        "neighbor_id": pa.int32(),
        "neighbor": pa.string(),
        "similarity": pa.float32(),
    }
)


class Neighbors(Prior):
    """Stitching reads these. They are ids, and no vectors that the teacher could be told."""

    class Config(Settings):
        k: int = Field(K, ge=1, le=2047)  # FAISS searches at most 2,048 on a GPU

    config: Config
    reads_tables = ("scenes",)
    presets = {"full": {"k": K}, "doq": {"k": K}, "light": {"k": K}, "none": {"k": K}}

    def run(self, build: Build) -> None:
        scenes = build.read("scenes")
        if len(scenes) < 2:
            build.write(self.name, SCHEMA.empty_table())
            return
        k = min(self.config.k, len(scenes) - 1)
        similarity, found = _search(vectors_of(scenes), k + 1)  # each [images, k + 1]

        # Among duplicates an image need not come first in its own list, or be in it at all.
        is_itself = found == np.arange(len(found))[:, None]
        others = np.argsort(is_itself, axis=1, kind="stable")[:, :k].ravel()
        image, rank = np.divmod(np.arange(len(others)), k)
        named = scenes.select(["image_id", "image"])
        columns = [
            *named.take(image).columns,
            rank + 1,
            *named.take(found[image, others]).columns,
            similarity[image, others],
        ]
        table = pa.table(columns, names=SCHEMA.names).cast(SCHEMA)
        build.write(self.name, table, model=f"{k} nearest by {build.notes('scenes')['model']}")

    def array(self, build: Build) -> NDArray[np.int32] | None:
        """[images, K] image ids, nearest first. -1 pads."""
        table = build.read(self.name, columns=["image_id", "rank", "neighbor_id"])
        if not len(table):
            return None
        images = len(build.read("images", columns=["image_id"]))
        rank = table["rank"].to_numpy()
        neighbors = np.full((images, rank.max()), -1, dtype=np.int32)
        neighbors[table["image_id"].to_numpy(), rank - 1] = table["neighbor_id"].to_numpy()
        return neighbors


def _search(features: Vectors, k: int) -> tuple[Vectors, NDArray[Any]]:
    import faiss

    vectors = features.copy()
    faiss.normalize_L2(vectors)
    index: faiss.Index = faiss.IndexFlatIP(vectors.shape[1])
    if faiss.get_num_gpus():
        index = faiss.index_cpu_to_all_gpus(index)
    index.add(vectors)
    # The remainder joins the last block: FAISS rounds differently when it gets only a few queries.
    starts = range(0, max(1, len(vectors) - QUERIES + 1), QUERIES)
    similarities, positions = [], []
    with progress("Neighbours", len(vectors)) as advance:
        for start, end in pairwise([*starts, len(vectors)]):
            similarity, found = index.search(vectors[start:end], k)
            similarities.append(similarity)
            positions.append(found)
            advance(end - start)
    return np.concatenate(similarities), np.concatenate(positions)
