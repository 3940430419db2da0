"""Where the report's pictures come from: a build's shards, or the dataset's own folder."""

import tarfile
import zlib
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import pyarrow as pa
import pyarrow.parquet as pq

from oraq.data.storage import REBUILD, Store
from oraq_data.errors import OraqError
from oraq_data.formats.manifest import Manifest
from oraq_data.pictures.containers import find_file, unzip
from oraq_data.pictures.frames import Frame
from oraq_data.pictures.images import check_file_size
from oraq_data.records import Record


class Picture(NamedTuple):
    content: bytes
    frame: Frame  # that of its labels


class Pictures(Protocol):
    def read(self, name: str) -> Picture:
        """Raises an OraqError or an OSError that says why a picture cannot be had."""
        ...


class _Build(NamedTuple):
    manifest: Manifest
    store: Store
    index: pa.Table


class BuildPictures:
    def __init__(self, manifest: Path | None, split: str, data_root: str | None) -> None:
        self._path, self._split, self._data_root = manifest, split, data_root

    @cached_property
    def _build(self) -> _Build | OraqError:
        """A failure is kept too, so that a store that does not answer is waited for once."""
        if not (self._path and self._path.is_file()):
            return OraqError("the dataset's manifest was not found. Name it with --shards")
        try:
            manifest = Manifest.read(self._path)
            store = Store(self._data_root or str(manifest.folder(self._path)))
            index = pq.ParquetFile(pa.BufferReader(store.whole(manifest.index)))
        except OraqError as error:
            return error
        return _Build(manifest, store, index.read(use_threads=False))

    @cached_property
    def _positions(self) -> dict[str, int]:
        assert isinstance(self._build, _Build)
        splits, names = (self._build.index[column].to_pylist() for column in ("split", "image"))
        return {name: n for n, name in enumerate(names) if splits[n] == self._split}

    def read(self, name: str) -> Picture:
        if isinstance(self._build, OraqError):
            raise self._build
        manifest, store, index = self._build
        if name not in self._positions:
            raise OraqError(f"it is missing from the {self._split} split of {manifest.dataset}")
        row: dict[str, Any] = index.slice(self._positions[name], 1).to_pylist()[0]
        shard = manifest.shards[row["shard"]]
        record = store.part(shard, row["offset"], row["size"])
        if zlib.crc32(record) != row["crc32"]:
            raise OraqError(f"{store.name(shard)} is damaged. {REBUILD}")
        content = record[tarfile.BLOCKSIZE : tarfile.BLOCKSIZE + row["image_bytes"]]
        return Picture(content, Frame(row["width"], row["height"], row["apply_exif"]))


class FolderPictures:
    def __init__(self, root: Path, records: list[Record], frames: list[Frame | None]) -> None:
        self._root = root
        self._known = {r.name: (r, frame) for r, frame in zip(records, frames, strict=True)}

    def read(self, name: str) -> Picture:
        record, frame = self._known[name]
        path = find_file(self._root, record.path)
        if record.frame is not None:
            raise OraqError("it is a frame of a video. Name a build of the dataset with --shards")
        check_file_size(0 if record.member else path.stat().st_size)
        content = unzip(path, record.member) if record.member else path.read_bytes()
        if frame is None:
            raise OraqError("it is not an image that can be read here")
        return Picture(content, frame)
