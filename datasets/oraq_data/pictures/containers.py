"""Where a dataset's pictures lie: in files, zips and videos. Errors speak of "it"."""

import lzma
import os
import unicodedata
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING

from oraq_data.errors import OraqError
from oraq_data.pictures.images import check_file_size

if TYPE_CHECKING:
    from av.container import InputContainer


def existing_file(folder: Path, name: str) -> Path | None:
    # A Mac stores accents apart from their letters, and label files seldom do.
    spellings = (name, *(unicodedata.normalize(form, name) for form in ("NFC", "NFD")))
    for spelling in dict.fromkeys(spellings):
        if os.path.isfile(folder / spelling):  # noqa: PTH113 (Path raises on too long a name)
            return folder / spelling
    return None


def find_file(root: Path, name: str) -> Path:
    if path := existing_file(root, name):
        return path
    raise OraqError(f"it is missing: there is no {root / name}")


@lru_cache(maxsize=4)
def _archive(path: Path, modified: int) -> tuple[zipfile.ZipFile, dict[str, zipfile.ZipInfo]]:
    archive = zipfile.ZipFile(path)
    return archive, {PurePosixPath(member.filename).name: member for member in archive.infolist()}


def unzip(path: Path, name: str) -> bytes:
    try:
        archive, members = _archive(path, path.stat().st_mtime_ns)
        if name not in members:
            raise OraqError(f"it is missing from {path}")
        check_file_size(members[name].file_size)
        return archive.read(members[name])
    except (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError) as error:
        raise OraqError(f"{path} is damaged or cut off: {error}") from None
    except (OSError, RuntimeError) as error:  # such as a password, or an unknown compression
        raise OraqError(f"{path} cannot be read: {error}") from None


@contextmanager
def open_video(path: Path) -> Iterator["InputContainer"]:
    try:
        import av
    except ImportError:
        raise OraqError("its video needs PyAV: install oraq[pipeline]") from None
    try:
        with path.open("rb") as file, av.open(file, "r", format="mp4") as container:
            yield container
    except (av.FFmpegError, IndexError, OSError) as error:
        raise OraqError(f"its video cannot be decoded: {error}") from None


def video_size(path: Path) -> tuple[int, int]:
    with open_video(path) as container:
        stream = container.streams.video[0]
        return stream.width, stream.height
