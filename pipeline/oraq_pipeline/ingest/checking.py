"""Decoding every image of a dataset once, to learn what it is like or what is wrong with it."""

import hashlib
import zlib
from collections.abc import Sequence
from functools import partial
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from PIL import Image

from oraq_data.errors import OraqError
from oraq_data.pictures.images import TURNS, Header, decode_image, read_header
from oraq_data.records import Record
from oraq_pipeline.build import Build
from oraq_pipeline.cluster import chunks, run_tasks
from oraq_pipeline.ingest.media import Media


class Checked(NamedTuple):
    header: Header
    size: int
    crc32: int
    sha256: bytes
    thumbnail: bytes  # of the picture as it is displayed


def check_images(build: Build, records: list[Record]) -> list[Checked | str]:
    # A video's frames stay together, so that it is decoded once.
    order = sorted(range(len(records)), key=lambda n: (records[n].path, records[n].frame or 0))
    ordered = [records[position] for position in order]
    bare = [Record(r.name, r.path, member=r.member, frame=r.frame) for r in ordered]
    results = run_tasks(
        partial(_check_images, build.media),
        chunks(bare, 250),
        "Checking images",
        build.params.cluster,
    )
    by_position = dict(zip(order, (check for part in results for check in part), strict=True))
    return [by_position[position] for position in range(len(records))]


def _check_images(media: Media, records: Sequence[Record]) -> list[Checked | str]:
    checks: list[Checked | str] = []
    for path, group in groupby(records, attrgetter("path")):
        together = list(group)
        try:
            if frames := [record.frame for record in together if record.frame is not None]:
                media.extract(path, frames)
        except OraqError as error:
            checks += [str(error)] * len(together)
        else:
            checks += [_check_image(media, record) for record in together]
    return checks


def _check_image(media: Media, record: Record) -> Checked | str:
    try:
        content = media.read({"path": record.path, "member": record.member, "frame": record.frame})
        # At an eighth of the size, a JPEG's every byte is still read.
        picture = decode_image(content, apply_exif=False, at_least=32)
        header = read_header(content)
    except OraqError as error:
        return str(error).encode(errors="backslashreplace").decode()
    digest = hashlib.sha256(content).digest()
    return Checked(header, len(content), zlib.crc32(content), digest, _thumbnail(picture, header))


def _thumbnail(picture: Image.Image, header: Header) -> bytes:
    """Brightness in 16×16 cells, and colour, which JPEG keeps less well, in 4×4."""
    # A JPEG that was decoded small has its sides rounded up.
    scale = max(1, round(header.size[0] / picture.width))
    width = min(header.size[0] / scale, picture.width)
    height = min(header.size[1] / scale, picture.height)
    small = picture.resize((16, 16), Image.Resampling.BILINEAR, box=(0, 0, width, height))
    if header.orientation in TURNS:
        small = small.transpose(TURNS[header.orientation])
    return small.convert("L").tobytes() + small.reduce(4).tobytes()
