"""`oraq features`: the frozen models' work on a dataset, ahead of any run."""

import json
import os
import re
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from oraq.data.dataset import Dataset
from oraq.data.feature_steps import CachedFeatures
from oraq.engine.cached import frozen_of, start_on_dataset
from oraq.engine.distributed import World
from oraq.engine.request import make_request
from oraq.engine.setup import fit_to_dataset
from oraq.frozen.caching import FeatureMaker
from oraq.frozen.coverage import describe_coverage
from oraq.hardware import default_device
from oraq.models.student import build_student
from oraq_data.errors import OraqError
from oraq_data.files import remove_partial, sha256, write_file, writing
from oraq_data.formats.manifest import FEATURES, FEATURES_FILE, FEATURES_LIST, Manifest


def make_features(manifest: Path, recipe: str, changes: Mapping[str, Any], in_build: bool) -> str:
    """Returns what they hold and where they are, in words."""
    request = make_request(Manifest.read(manifest), recipe, changes)
    dataset = Dataset(manifest, request.config.runtime)
    config = fit_to_dataset(request, dataset).config
    if not (frozen := frozen_of(config)):
        raise OraqError(f"The recipe {recipe} trains on pixels, and reads no cached features.")
    if in_build and dataset.store.is_remote:
        raise OraqError("A remote build cannot be written to. Leave out --in-build.")
    # A wrong line in the card stops it here, before the slow part.
    world = World(default_device())
    student = build_student(config.student, dataset.manifest.vocabulary)
    start_on_dataset(student, frozen, dataset, config, world)

    out = Path(dataset.store.root, FEATURES) if in_build else None
    maker = FeatureMaker(dataset, frozen, config.image_size, config.runtime, world.device, out)
    cached = maker.complete(dataset.manifest.splits)
    shards = _gather(cached, out) if out else _shards_of(cached)
    folders = ", ".join(sorted({os.path.relpath(shard.parent) for shard in shards}))
    size = sum(shard.stat().st_size for shard in shards)
    return (
        f"{describe_coverage(cached)}\n"
        f"The features of {len(dataset.names):,} pictures take {size / 1e6:,.1f} MB in {folders}."
    )


def _shards_of(cached: CachedFeatures) -> list[Path]:
    return sorted({cached.store.entries[picture].shard for picture in cached.pictures})


def _gather(cached: CachedFeatures, folder: Path) -> list[Path]:
    """Leave the dataset's shards in `folder`, and no others, with a list for remote readers."""
    shards = _shards_of(cached)
    files = [shard.with_suffix(suffix) for shard in shards for suffix in (".tar", ".parquet")]
    for file in files:
        if file.parent != folder:  # a run has made it, in the user's cache
            with file.open("rb") as source, writing(folder / file.name) as copy:
                shutil.copyfileobj(source, copy)
    names = [file.name for file in files]
    for old in set(os.listdir(folder)) - set(names):  # noqa: PTH208
        if re.fullmatch(FEATURES_FILE, old):
            (folder / old).unlink()
    remove_partial(folder)
    listed = [
        {"path": f"{FEATURES}/{path.name}", "size": path.stat().st_size, "sha256": sha256(path)}
        for path in (folder / name for name in names)
    ]
    write_file(folder / FEATURES_LIST, json.dumps({"files": listed}, indent=1))
    return [folder / shard.name for shard in shards]
