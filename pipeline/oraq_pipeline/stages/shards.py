"""The images' original bytes and their labels as WebDataset shards, with an offset index."""

import hashlib
import json
import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import pairwise
from math import ceil
from pathlib import Path
from tarfile import BLOCKSIZE, RECORDSIZE
from typing import Any

import pyarrow as pa

from oraq_data.errors import OraqError
from oraq_data.files import remove_partial, writing
from oraq_data.formats.tables import INDEX, picture_digest
from oraq_data.pictures.images import open_image
from oraq_pipeline.build import Build
from oraq_pipeline.cluster import run_tasks
from oraq_pipeline.ingest.media import Media
from oraq_pipeline.stages.base import Output, Stage
from oraq_pipeline.workspace.signatures import is_shard

SHARD_BYTES = 64 * 2**20
LABEL_COLUMNS = ["human_box", "object_box", "object", "verbs"]

Row = dict[str, Any]


class Shards(Stage):
    version = 2
    reads_tables = ("images", "annotations")
    tables = ("index",)
    makes_files = (Output("data/{dataset}/shards", is_shard, is_folder=True),)

    def run(self, build: Build) -> None:
        images = build.read("images")
        labels = defaultdict(list)
        for label in build.read("annotations", columns=["image_id", *LABEL_COLUMNS]).to_pylist():
            labels[label.pop("image_id")].append(label)
        rows = images.to_pylist()
        for row in rows:
            sample = {key: row[key] for key in ("image", "width", "height", "apply_exif")}
            row["json"] = json.dumps({**sample, "labels": labels[row["image_id"]]}).encode()

        shards = [shard for split in build.card.split_names for shard in _fill_shards(rows, split)]
        folder = build.folder / "shards"
        written = run_tasks(
            partial(_write, build.media, folder), shards, "Shards", build.params.cluster
        )
        remove_partial(folder)
        for number, (shard, (records, _)) in enumerate(zip(shards, written, strict=True)):
            for row, record in zip(shard, records, strict=True):
                row.update(record, shard=number, image_bytes=row["size"])
        build.write(
            "index", pa.Table.from_pylist(rows, INDEX), shards=[file for _, file in written]
        )


def _fill_shards(rows: list[Row], split: str) -> Iterator[list[Row]]:
    members = [row for row in rows if row["split"] == split]
    if split == "train":
        # Label files are often sorted by video or class, and training mixes only a few shards.
        members.sort(key=lambda row: zlib.crc32(row["image"].encode()))
    shard: list[Row] = []
    size = number = 0
    for row in members:
        # The image and its JSON each have a header, and fill whole blocks.
        packed = sum(BLOCKSIZE * (1 + ceil(n / BLOCKSIZE)) for n in (row["size"], len(row["json"])))
        # A tar ends with two empty blocks, and is padded to a whole record.
        if shard and ceil((size + packed + 2 * BLOCKSIZE) / RECORDSIZE) * RECORDSIZE > SHARD_BYTES:
            yield shard
            shard, size, number = [], 0, number + 1
        row["file"] = f"{split}-{number:05d}.tar"
        shard.append(row)
        size += packed
    yield shard


def _write(media: Media, folder: Path, rows: Sequence[Row]) -> tuple[list[Row], Row]:
    from webdataset.writer import TarWriter

    path, offsets, digests = folder / rows[0]["file"], [], []
    with (
        writing(path) as file,
        TarWriter(file, user="", group="", mtime=0, encoder=False) as writer,
    ):
        for row in rows:
            content = media.read(row)
            if zlib.crc32(content) != row["crc32"]:
                raise OraqError(f"{row['image']} changed during the build. Run `dvc repro` again.")
            # Numbers as keys: WebDataset would take a dot in a name for the start of the suffix.
            key, kind = f"{row['image_id']:09d}", str(open_image(content).format).lower()
            digests.append(picture_digest(content))
            offsets.append(writer.tarstream.offset)
            writer.write({"__key__": key, "jpg" if kind in ("jpeg", "mpo") else kind: content})
            writer.write({"__key__": key, "json": row["json"]})
    packed = memoryview(path.read_bytes())
    records = [
        {"offset": start, "size": end - start, "crc32": zlib.crc32(packed[start:end])}
        for start, end in pairwise([*offsets, len(packed)])
    ]
    for record, picture in zip(records, digests, strict=True):
        record["picture"] = picture
    digest = hashlib.sha256(packed).hexdigest()
    return records, {"path": f"shards/{path.name}", "size": len(packed), "sha256": digest}
