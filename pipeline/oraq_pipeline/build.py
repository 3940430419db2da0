"""One dataset's build in a workspace: its settings, and where its files lie."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from oraq_data.card import Card, load_card
from oraq_data.errors import OraqError
from oraq_data.files import writing
from oraq_data.readers import locate, read_records
from oraq_data.settings import read_yaml
from oraq_data.vocabulary import Vocabulary
from oraq_pipeline.cache import Cache
from oraq_pipeline.ingest.media import Media
from oraq_pipeline.params import Params
from oraq_pipeline.stages import load_stage, stage_names
from oraq_pipeline.stages.base import Stage

PARAMS = Path("params.yaml")
VECTOR = pa.list_(pa.float32())

Vectors = NDArray[np.float32]


def read_params() -> Params:
    if not PARAMS.is_file():
        raise OraqError(
            f"{Path.cwd()} is no workspace: it has no params.yaml. Change to one, or make one "
            "with `oraq-pipeline init DIR`."
        )
    return Params.checked(read_yaml(PARAMS), str(PARAMS))


@dataclass(frozen=True)
class Build:
    name: str
    params: Params

    @classmethod
    def open(cls, name: str) -> Self:
        params = read_params()
        if name not in params.datasets:
            raise OraqError(f"{name} is not in params.yaml. Run `oraq-pipeline add {name} ROOT`.")
        return cls(name, params)

    @property
    def settings(self) -> dict[str, Any]:
        """The `Config` of each stage that has one, by the stage's name."""
        return self.params.datasets[self.name]

    @cached_property
    def stages(self) -> dict[str, Stage]:
        """In the order in which they run."""
        names = stage_names(self.settings)
        return {name: load_stage(name, self.settings.get(name)) for name in names}

    @property
    def tables(self) -> list[str]:
        return [table for stage in self.stages.values() for table in stage.tables]

    @cached_property
    def card(self) -> Card:
        return load_card(self.settings["ingest"].card, self.settings["ingest"].set)

    @cached_property
    def class_count(self) -> int:
        """How many object classes there will be, at most. This is known before ingest has run."""
        if self.card.objects:
            return len(self.card.objects)
        records = read_records(locate(self.card, self.root, "train"))
        return len({label.object for record in records for label in record.labels if label.object})

    # Paths are absolute, since Dask's workers may have been started anywhere.
    @property
    def root(self) -> Path:
        return Path(self.settings["ingest"].root).expanduser().absolute()

    @property
    def folder(self) -> Path:
        return Path("data", self.name).absolute()

    @property
    def manifest_path(self) -> Path:
        return Path("manifests", f"{self.name}.json").absolute()

    @property
    def cache(self) -> Cache:
        return Cache(Path("data", "cache").absolute())

    @property
    def media(self) -> Media:
        return Media(self.root, self.cache)

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return Vocabulary.model_validate_json((self.folder / "vocabulary.json").read_bytes())

    def table_path(self, table: str) -> Path:
        return self.folder / "tables" / f"{table}.parquet"

    def read(self, table: str, **options: Any) -> pa.Table:
        if not self.table_path(table).is_file():
            raise OraqError(f"{self.name}'s {table} table has not been built. Run `dvc repro`.")
        return pq.read_table(self.table_path(table), **options)

    def write(self, name: str, table: pa.Table, **notes: Any) -> None:
        """`notes`, such as the model that made the table, go into the file's metadata."""
        with writing(self.table_path(name)) as file:
            noted = table.replace_schema_metadata({"oraq": json.dumps(notes)})
            pq.write_table(noted, file, compression="zstd")

    def notes(self, table: str) -> Mapping[str, Any]:
        return dict(json.loads(pq.read_schema(self.table_path(table)).metadata[b"oraq"]))

    def setting(self, key: str) -> str:
        """How messages point at a line of params.yaml."""
        return f"datasets.{self.name}.{key} in params.yaml"


def vector_column(vectors: Vectors) -> pa.Array:
    return pa.FixedSizeListArray.from_arrays(vectors.ravel(), vectors.shape[1]).cast(VECTOR)


def vectors_of(table: pa.Table) -> Vectors:
    flat: Vectors = table["vector"].combine_chunks().flatten().to_numpy()
    return flat.reshape(len(table), -1)


def ranked_vectors(build: Build, name: str) -> Vectors | None:
    """[objects, n, D] from a table with up to n vectors a class. Zeros mark a gap."""
    table = build.read(name, columns=["object_id", "rank", "vector"])
    if not len(table):
        return None
    vectors, rank = vectors_of(table), table["rank"].to_numpy()
    array = np.zeros((len(build.vocabulary.objects), rank.max(), vectors.shape[1]), np.float32)
    array[table["object_id"].to_numpy(), rank - 1] = vectors
    return array
