"""Each training image's nearest others, by the cosine of their scene features."""

from itertools import pairwise
from typing import Any

import numpy as np
import pyarrow as pa

from oraq_data.progress import progress
from oraq_pipeline.build import Build, Vectors, vectors_of

VERSION = 1
QUERIES = 4096  # a search; the size of FAISS's own blocks
NEIGHBORS = pa.schema(
    {
        "image_id": pa.int32(),
        "image": pa.string(),
        "rank": pa.int32(),
        "neighbor_id": pa.int32(),
        "neighbor": pa.string(),
        "similarity": pa.float32(),
    }
)


def run(build: Build) -> None:
    scenes = build.read("scenes")
    if len(scenes) < 2:
        return build.write("neighbors", NEIGHBORS.empty_table())
    import faiss

    vectors = vectors_of(scenes).copy()
    faiss.normalize_L2(vectors)
    index: faiss.Index = faiss.IndexFlatIP(vectors.shape[1])
    if faiss.get_num_gpus():
        index = faiss.index_cpu_to_all_gpus(index)
    index.add(vectors)
    k = min(build.settings.neighbors.k, len(vectors) - 1)
    similarity, found = _search(index, vectors, k + 1)

    # Among duplicates an image need not come first in its own list, or be in it at all.
    others = np.argsort(found == np.arange(len(found))[:, None], axis=1, kind="stable")[:, :k]
    named = scenes.select(["image_id", "image"])
    own, rank = np.divmod(np.arange(others.size), k)
    kept = own, others.ravel()
    columns = [
        *named.take(own).columns,
        rank + 1,
        *named.take(found[kept]).columns,
        similarity[kept],
    ]
    table = pa.table(columns, names=NEIGHBORS.names).cast(NEIGHBORS)
    return build.write("neighbors", table, model=f"{k} nearest by {build.notes('scenes')['model']}")


def _search(index: Any, vectors: Vectors, k: int) -> tuple[np.ndarray, np.ndarray]:
    # The remainder joins the last block: FAISS rounds differently when it gets only a few queries.
    starts = range(0, max(1, len(vectors) - QUERIES + 1), QUERIES)
    parts = []
    with progress("Neighbours", len(vectors)) as advance:
        for start, end in pairwise([*starts, len(vectors)]):
            parts.append(index.search(vectors[start:end], k))
            advance(end - start)
    similarity, found = zip(*parts, strict=True)
    return np.concatenate(similarity), np.concatenate(found)
