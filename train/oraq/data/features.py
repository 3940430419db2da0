"""Cached features on the disk: WebDataset shards, each with its detections in Parquet.

A shard's name begins with the key of the models and the size that made it, and a sample's name is
the digest of its picture. So nothing can be stale: what has changed is simply not found.
"""

import hashlib
import io
import os
import tarfile
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq
import safetensors.torch
import torch
from torch import Tensor

from oraq.box_ops import cxcywh_to_xyxy
from oraq.data.layout import Size
from oraq.structures import Features
from oraq_data.errors import OraqError
from oraq_data.files import write_file, writing
from oraq_data.formats.tables import DETECTIONS

MOST_DETECTIONS = 40
OF_DETECTIONS = ("valid", "boxes", "probabilities", "embeddings", "regions")
# Stored in half precision. Prediction rounds them likewise, so that it sees what training saw.
HALVED = ("probabilities", "embeddings", "regions", "views")
PLACE = ["picture", "offset", "size", "crc32", "width", "height", "orientation"]


class Extracted(NamedTuple):
    picture: str  # its digest
    name: str
    size: Size  # as displayed
    orientation: int
    features: Features  # of a batch of one


class Entry(NamedTuple):
    shard: Path
    offset: int
    size: int
    crc32: int
    width: int  # as displayed
    height: int
    orientation: int


class FeatureStore:
    def __init__(self, folders: Sequence[Path], key: str) -> None:
        self.folders, self.key = folders, key
        self.entries: dict[str, Entry] = {}
        self._listed: set[Path] = set()
        self.refresh()

    def refresh(self) -> None:
        """Take in the shards that were written since. The first folder's have precedence."""
        for folder in self.folders:
            for table in sorted(set(folder.glob(f"{self.key}-*.parquet")) - self._listed):
                if entries := read_entries(table):
                    self._listed.add(table)
                for picture, entry in entries.items():
                    self.entries.setdefault(picture, entry)

    def read(self, pictures: Sequence[str]) -> Features:
        return _unpacked([_read(self.entries[picture]) for picture in pictures])


def read_entries(table: Path) -> dict[str, Entry]:
    """None of a shard that is missing or cut off, so that its pictures are simply done again."""
    shard = table.with_suffix(".tar")
    try:
        with pq.ParquetFile(table) as file:
            columns = file.read(PLACE, use_threads=False).to_pydict()
        size = shard.stat().st_size
    except (OSError, pa.ArrowException):
        return {}
    rows = zip(*(columns[name] for name in PLACE), strict=True)
    entries = {picture: Entry(shard, *place) for picture, *place in rows}
    return entries if all(one.offset + one.size <= size for one in entries.values()) else {}


def _read(entry: Entry) -> dict[str, Tensor]:
    with entry.shard.open("rb", buffering=0) as file:
        content = os.pread(file.fileno(), entry.size, entry.offset)
    if zlib.crc32(content) != entry.crc32:
        raise OraqError(
            f"{entry.shard} is damaged. Delete it, and the same command makes it again."
        )
    return safetensors.torch.load(content)


def _packed(features: Features) -> dict[str, Tensor]:
    """Without the padding."""
    tensors = {name: batch[0] for name, batch in features._asdict().items()}
    tensors |= {name: tensors[name][features.valid[0]] for name in OF_DETECTIONS}
    tensors |= {name: tensors[name].half() for name in HALVED}
    return {name: tensor.contiguous() for name, tensor in tensors.items()}


def _unpacked(pictures: Sequence[dict[str, Tensor]]) -> Features:
    batch = {}
    for name in Features._fields:
        first = pictures[0][name]
        rows = MOST_DETECTIONS if name in OF_DETECTIONS else len(first)
        dtype = torch.float32 if name in HALVED else first.dtype
        batch[name] = torch.zeros(len(pictures), rows, *first.shape[1:], dtype=dtype)
        for place, picture in zip(batch[name], pictures, strict=True):
            place[: len(picture[name])] = picture[name]
    return Features(**batch)


def write_shard(folder: Path, key: str, samples: Sequence[Extracted], classes: list[str]) -> None:
    """The table is written last, and only with it does the shard count."""
    packed, rows = io.BytesIO(), []
    with tarfile.open(fileobj=packed, mode="w", format=tarfile.USTAR_FORMAT) as archive:
        for sample in samples:
            tensors = _packed(sample.features)
            content = safetensors.torch.save(tensors)
            member = tarfile.TarInfo(f"{sample.picture}.safetensors")
            member.size, offset = len(content), archive.offset + tarfile.BLOCKSIZE
            archive.addfile(member, io.BytesIO(content))
            place = {"offset": offset, "size": len(content), "crc32": zlib.crc32(content)}
            rows.append(place | _row(sample, tensors, classes))
    name = f"{key}-{hashlib.sha256(packed.getbuffer()).hexdigest()[:16]}"
    write_file(folder / f"{name}.tar", packed.getvalue())
    with writing(folder / f"{name}.parquet") as file:
        pq.write_table(pa.Table.from_pylist(rows, DETECTIONS), file, compression="zstd")


def _row(sample: Extracted, tensors: dict[str, Tensor], classes: list[str]) -> dict[str, object]:
    scores, numbers = tensors["probabilities"].float().max(dim=1)
    corners = cxcywh_to_xyxy(tensors["boxes"]).clamp(0, 1) * torch.tensor(sample.size * 2)
    return {
        "picture": sample.picture,
        "image": sample.name,
        "width": sample.size[0],
        "height": sample.size[1],
        "orientation": sample.orientation,
        "boxes": corners.tolist(),
        "classes": [classes[number] for number in numbers.tolist()],
        "scores": scores.tolist(),
    }
