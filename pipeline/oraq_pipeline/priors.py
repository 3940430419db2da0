"""Bases for a plug-in prior. A subclass has a `vector` method, and may have a `Config`."""

from abc import abstractmethod
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import ArrayLike
from PIL import Image

from oraq_data.errors import OraqError
from oraq_data.secrets import redact
from oraq_pipeline.build import Build, Vectors, vector_column, vectors_of
from oraq_pipeline.cluster import chunks, model_workers, run_tasks
from oraq_pipeline.ingest.media import Media, Row
from oraq_pipeline.stages.base import Prior

__all__ = ["ClassPrior", "ImagePrior", "Prior"]


class ImagePrior(Prior):
    """A vector for each training image, computed on Dask.

    Each task gets a copy of the prior, so load a model in a function under `functools.cache`.
    """

    per_image = True
    reads_tables = ("images",)

    @abstractmethod
    def vector(self, picture: Image.Image) -> ArrayLike:
        """[D] numbers for an RGB picture, which is turned as its annotator saw it."""

    def run(self, build: Build) -> None:
        images = build.read("images", filters=[("split", "=", "train")])
        batches = chunks(images.to_pylist(), 64)
        task = partial(self._vectors, build.media)
        parts = run_tasks(task, batches, self.name, build.params.cluster, model_workers())
        vectors = [vector for part in parts for vector in part]
        _write(self, build, images.select(["image_id", "image"]), vectors)

    def _vectors(self, media: Media, rows: Sequence[Row]) -> list[Vectors]:
        return [_checked(self, row["image"], self.vector(media.picture(row))) for row in rows]

    def array(self, build: Build) -> Vectors:
        """[images, D], by image_id. The images of scored splits have zeros."""
        table = build.read(self.name)
        vectors = vectors_of(table)
        images = len(build.read("images", columns=["image_id"]))
        array = np.zeros((images, vectors.shape[1]), np.float32)
        array[table["image_id"].to_numpy()] = vectors
        return array


class ClassPrior(Prior):
    """A vector for each object class."""

    reads_files = ("vocabulary.json",)

    @abstractmethod
    def vector(self, name: str) -> ArrayLike:
        """[D] numbers for a class, whose name is spelt as the dataset spells it."""

    def run(self, build: Build) -> None:
        names = build.vocabulary.objects
        if not names:
            raise OraqError(
                f"The prior {self.name} has a vector for each object class, but {build.name} names "
                f"no classes. Remove {build.setting(self.name)}, and run `oraq-pipeline init .`."
            )
        classes = pa.table({"object_id": np.arange(len(names), dtype=np.int32), "object": names})
        _write(self, build, classes, [_checked(self, name, self.vector(name)) for name in names])

    def array(self, build: Build) -> Vectors:
        """[objects, D]"""
        return vectors_of(build.read(self.name))


def _checked(prior: Prior, subject: str, given: Any) -> Vectors:
    try:
        vector = np.asarray(given, dtype=np.float32)
    except (TypeError, ValueError) as error:
        fault = f"no numbers ({error})"
    else:
        if vector.ndim != 1 or not vector.size:
            fault = f"the shape {list(vector.shape)}"
        elif not np.isfinite(vector).all():
            fault = "a number that is not finite"
        else:
            return vector
    raise OraqError(
        f"The prior {prior.name} gave {fault} for {subject}. Its `vector` must return one row of "
        "finite numbers."
    )


def _write(prior: Prior, build: Build, subjects: pa.Table, vectors: list[Vectors]) -> None:
    """`subjects` has an id and a name for each vector."""
    names = subjects.column(1).to_pylist()
    for name, vector in zip(names, vectors, strict=True):
        if len(vector) != len(vectors[0]):
            raise OraqError(
                f"The prior {prior.name} gave {len(vectors[0])} numbers for {names[0]}, but "
                f"{len(vector)} for {name}. Its `vector` must always return as many."
            )
    settings = redact(prior.config.model_dump(mode="json"))
    details = [f"version {prior.version}", *(f"{key}={value}" for key, value in settings.items())]
    table = subjects.append_column("vector", vector_column(np.stack(vectors)))
    build.write(prior.name, table, model=f"{prior.name} ({', '.join(details)})")
