"""An image's bytes, whether it is a file, a member of a zip or a frame of a video."""

import io
import unicodedata
import zipfile
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path, PurePosixPath
from typing import Any

from PIL import Image

from oraq_data.errors import OraqError
from oraq_data.files import write_file
from oraq_data.images import check_file_size, decode_image
from oraq_pipeline.cache import Cache

Row = Mapping[str, Any]  # of the images table

# Decoding this many frames in a row costs about as much as a seek.
SEEK_DISTANCE = 60


@dataclass(frozen=True)
class Media:
    """Errors speak of "it": the caller knows the image's name."""

    root: Path
    cache: Cache

    def read(self, row: Row) -> bytes:
        path = self._file(row["path"])
        if row["member"] is not None:
            return _unzip(path, row["member"])
        if row["frame"] is not None:
            self.extract(row["path"], [row["frame"]])
            path = self._frame(path, row["frame"])
            if not path.exists():
                raise OraqError(f"its video has no frame {row['frame']}")
        check_file_size(path.stat().st_size)
        return path.read_bytes()

    def picture(self, row: Row, at_least: int | None = None) -> Image.Image:
        return decode_image(self.read(row), apply_exif=row["apply_exif"], at_least=at_least)

    def _file(self, name: str) -> Path:
        # A Mac stores accents apart from their letters, and label files seldom do.
        for spelling in (name, *(unicodedata.normalize(form, name) for form in ("NFC", "NFD"))):
            if (path := self.root / spelling).is_file():
                return path
        raise OraqError(f"it is missing: there is no {self.root / name}")

    def _frame(self, video: Path, number: int) -> Path:
        status = video.stat()
        folder = self.cache.path("frames", video.name, status.st_size, status.st_mtime_ns)
        return folder / f"{number}.jpg"

    def extract(self, name: str, numbers: Iterable[int]) -> None:
        """Put a video's frames into the cache, in one pass. Frames count from 0."""
        video = self._file(name)
        wanted = sorted({n for n in numbers if not self._frame(video, n).exists()})
        if wanted:
            for number, picture in _decode_frames(video, wanted):
                picture.save(encoded := io.BytesIO(), "JPEG", quality=95)
                write_file(self._frame(video, number), encoded.getvalue())


def _decode_frames(video: Path, wanted: list[int]) -> Iterable[tuple[int, Image.Image]]:
    import av

    try:
        with video.open("rb") as file, av.open(file, "r", format="mp4") as container:
            stream = container.streams.video[0]
            if not (stream.guessed_rate and stream.time_base):
                raise OraqError("its video states no frame rate")
            ticks, start = 1 / (stream.guessed_rate * stream.time_base), stream.start_time or 0
            frames, position = container.decode(stream), -1
            for number in wanted:
                if number - position > SEEK_DISTANCE:
                    container.seek(start + int(number * ticks), stream=stream)
                    frames = container.decode(stream)
                for frame in frames:
                    position = round(((frame.pts or 0) - start) / ticks)
                    if position >= number:
                        if position == number:
                            yield number, Image.fromarray(frame.to_ndarray(format="rgb24"))
                        break
    except (av.FFmpegError, IndexError) as error:
        raise OraqError(f"its video cannot be decoded: {error}") from None


@lru_cache(maxsize=4)
def _archive(path: Path, modified: int) -> tuple[zipfile.ZipFile, dict[str, zipfile.ZipInfo]]:
    archive = zipfile.ZipFile(path)
    return archive, {PurePosixPath(member.filename).name: member for member in archive.infolist()}


def _unzip(path: Path, name: str) -> bytes:
    try:
        archive, members = _archive(path, path.stat().st_mtime_ns)
        if name not in members:
            raise OraqError(f"it is missing from {path}")
        check_file_size(members[name].file_size)
        return archive.read(members[name])
    except zipfile.BadZipFile as error:
        raise OraqError(f"{path} is damaged or cut off: {error}") from None
