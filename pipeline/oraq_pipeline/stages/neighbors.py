"""Each training image's nearest others, by the cosine of their scene features."""

import numpy as np
import pyarrow as pa

from oraq_pipeline.build import Build, vectors_of

VERSION = 1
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
    similarity, found = index.search(vectors, k + 1)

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
