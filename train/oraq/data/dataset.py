"""A built dataset: its tables and priors in memory, and its images by offset."""

import copy
import hashlib
import tarfile
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from numpy.typing import NDArray
from scipy.sparse import csr_array

from oraq.config.schema import RuntimeConfig
from oraq.data.cache import RecordCache
from oraq.data.storage import REBUILD, Store
from oraq.structures import LabelCounts
from oraq_data.errors import OraqError
from oraq_data.formats.manifest import File, Manifest
from oraq_data.formats.priors import Priors, unpack_priors
from oraq_data.records import Label, Record
from oraq_data.scoring.truth import Truth
from oraq_data.vocabulary import Vocabulary


@dataclass(frozen=True)
class Labels:
    """Pairs, or active objects, as columns."""

    boxes: NDArray[np.float32]  # [N, 2, 4] the human's and the object's corners; NaN for none
    objects: NDArray[np.int64]  # [N] past the last class: no object, or one without a name
    verbs: NDArray[np.bool_]  # [N, verbs]
    image_ids: NDArray[np.int64]  # [N]

    def __len__(self) -> int:
        return len(self.objects)

    def __getitem__(self, rows: NDArray[Any]) -> "Labels":
        return Labels(self.boxes[rows], self.objects[rows], self.verbs[rows], self.image_ids[rows])


@dataclass(frozen=True)
class LabelTable:
    """All of a dataset's labels. Few of the verbs apply to any one, so those are sparse."""

    boxes: NDArray[np.float32]
    objects: NDArray[np.int64]
    verbs: csr_array
    image_ids: NDArray[np.int64]

    def take(self, rows: Sequence[int]) -> Labels:
        index = np.array(rows, dtype=np.intp)
        verbs = self.verbs[index].toarray()
        return Labels(self.boxes[index], self.objects[index], verbs, self.image_ids[index])


class Dataset:
    def __init__(self, path: Path, runtime: RuntimeConfig | None = None) -> None:
        runtime = runtime or RuntimeConfig()
        self.path = path
        self.manifest = manifest = Manifest.read(path)
        self.store = Store(runtime.data_root or str(manifest.folder(path)))
        self.store.each(self.store.check_size, manifest.shards)

        index = self._table(manifest.index)
        self.names: list[str] = index["image"].to_pylist()
        self._split = index["split"]
        self.shard, self._offset, self._size, self._crc32, self.apply_exif = (
            index[name].to_numpy() for name in ("shard", "offset", "size", "crc32", "apply_exif")
        )
        self._image_bytes = index["image_bytes"].to_numpy()
        # Empty for an earlier build, whose index has none.
        has_digests = "picture" in index.column_names and not index["picture"].null_count
        self.picture_digests: list[str] = index["picture"].to_pylist() if has_digests else []
        self._sides = np.column_stack([index["width"], index["height"]])

        annotations = self._table(manifest.annotations)
        self.labels = _as_labels(annotations, manifest.vocabulary)
        self._first = np.searchsorted(annotations["image_id"], np.arange(len(index) + 1))

        # A fixed share of the records is cached. That needs no locks between readers, and in
        # a shuffled epoch no eviction policy hits more often.
        self._cacheable = self.store.is_remote & (self._size.cumsum() <= runtime.cache_gb * 1e9)
        self._cache = None
        if self._cacheable.any():
            folder = Path(runtime.cache_dir, "shards", manifest.dataset).expanduser()
            self._cache = RecordCache(folder, manifest.index.sha256)

    def _table(self, file: File) -> pa.Table:
        return pq.ParquetFile(pa.BufferReader(self.store.whole(file))).read(use_threads=False)

    @cached_property
    def priors(self) -> Priors:
        return unpack_priors(self.store.whole(self.manifest.priors))

    @cached_property
    def descriptions(self) -> dict[str, list[str]]:
        """The sentences that were built for each object."""
        by_object: dict[str, list[str]] = {}
        if file := self.manifest.descriptions:
            objects = self.manifest.vocabulary.objects
            for row in self._table(file).select(["object_id", "description"]).to_pylist():
                by_object.setdefault(objects[row["object_id"]], []).append(row["description"])
        return by_object

    def truth(self, split: str) -> Truth:
        scored = {name: s.truth for name, s in self.manifest.splits.items() if s.truth}
        if split not in scored:
            raise OraqError(f"{self.manifest.dataset} can be scored on: {', '.join(scored)}.")
        return Truth.from_bytes(self.store.whole(scored[split]))

    def images_of(self, split: str) -> NDArray[np.intp]:
        return np.flatnonzero(pc.equal(self._split, split))

    def only(self, images: NDArray[np.intp]) -> Self:
        """A view whose splits have no other images."""
        view, is_kept = copy.copy(self), np.isin(np.arange(len(self.names)), images)
        view._split = pc.if_else(is_kept, self._split, "")
        return view

    def record(self, image: int) -> Record:
        """An image's labels as they are trained on, with names for their classes."""
        vocabulary, labels = self.manifest.vocabulary, self.labels.take(self.rows(image))
        record = Record(self.names[image], path="")
        for boxes, noun, verbs in zip(labels.boxes, labels.objects, labels.verbs, strict=True):
            human, target = (None if np.isnan(box[0]) else tuple(box.tolist()) for box in boxes)
            name = vocabulary.objects[noun] if noun < len(vocabulary.objects) else None
            its_verbs = tuple(vocabulary.verbs[verb] for verb in np.flatnonzero(verbs))
            record.labels.append(Label(human, target, name, its_verbs))
        return record

    def size(self, image: int) -> tuple[int, int]:
        width, height = self._sides[image].tolist()
        return width, height

    def rows(self, image: int) -> range:
        """Where an image's labels are."""
        return range(self._first[image], self._first[image + 1])

    def label_counts(self, split: str) -> NDArray[np.intp]:
        """How many labels each of a split's images has."""
        return np.diff(self._first)[self.images_of(split)]

    @cached_property
    def training_counts(self) -> LabelCounts:
        is_training = np.repeat(np.asarray(pc.equal(self._split, "train")), np.diff(self._first))
        objects, verbs = self.labels.objects[is_training], self.labels.verbs[is_training]
        classes = len(self.manifest.vocabulary.objects) + 1
        by_object = np.zeros((classes, verbs.shape[1]), dtype=np.int64)
        label, verb = verbs.nonzero()
        np.add.at(by_object, (objects[label], verb), 1)
        return LabelCounts(np.bincount(objects, minlength=classes), by_object)

    @property
    def training_digest(self) -> str:
        """Tells one training split's pictures and labels from another's."""
        numbers = np.unique(self.shard[self.images_of("train")])
        checksums = "".join(self.manifest.shards[number].sha256 for number in numbers)
        return hashlib.sha256(checksums.encode()).hexdigest()[:12]

    def read(self, images: Sequence[int]) -> dict[int, bytes]:
        distinct = list(dict.fromkeys(images))
        return dict(zip(distinct, self.store.each(self._read, distinct), strict=True))

    def _read(self, image: int) -> bytes:
        return self._record(image)[tarfile.BLOCKSIZE : tarfile.BLOCKSIZE + self._image_bytes[image]]

    def _record(self, image: int) -> bytes:
        cache = self._cache if self._cacheable[image] else None
        if cache and (content := cache.read(image)) and zlib.crc32(content) == self._crc32[image]:
            return content
        shard = self.manifest.shards[self.shard[image]]
        content = self.store.part(shard, int(self._offset[image]), int(self._size[image]))
        if zlib.crc32(content) != self._crc32[image]:
            raise OraqError(
                f"{self.store.name(shard)} is damaged, or does not belong to this manifest: the "
                f"checksum of {self.names[image]} is wrong. {REBUILD}"
            )
        if cache:
            cache.write(image, content)
        return content


def spread(images: Sequence[int], most: int) -> list[int]:
    """Evenly spaced, since label files are often sorted by class or by video."""
    places = np.linspace(0, len(images) - 1, min(most, len(images)))
    return [images[place] for place in places.astype(int)]


def _as_labels(table: pa.Table, vocabulary: Vocabulary) -> LabelTable:
    boxes = np.full((len(table), 2, 4), np.nan, dtype=np.float32)
    for side, name in enumerate(("human_box", "object_box")):
        present = table[name].is_valid().to_numpy()
        boxes[present, side] = pc.list_flatten(table[name]).to_numpy().reshape(-1, 4)
    listed = table["verb_ids"].combine_chunks()
    label, verb = pc.list_parent_indices(listed).to_numpy(), listed.flatten().to_numpy()
    shape = len(table), len(vocabulary.verbs)
    verbs = csr_array((np.ones(len(verb), dtype=bool), (label, verb)), shape=shape)
    objects = table["object_id"].fill_null(len(vocabulary.objects)).to_numpy().astype(np.int64)
    return LabelTable(boxes, objects, verbs, table["image_id"].to_numpy().astype(np.int64))
