"""An image's bytes, whether it is a file, a member of a zip or a frame of a video."""

import io
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from PIL import Image

from oraq_data.errors import OraqError
from oraq_data.files import write_file
from oraq_data.pictures.containers import find_file, open_video, unzip
from oraq_data.pictures.images import check_file_size, decode_image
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
        path = find_file(self.root, row["path"])
        if row["member"] is not None:
            return unzip(path, row["member"])
        if row["frame"] is not None:
            self.extract(row["path"], [row["frame"]])
            path = self._frame(path, row["frame"])
            if not path.exists():
                raise OraqError(f"its video has no frame {row['frame']}")
        try:
            check_file_size(path.stat().st_size)
            return path.read_bytes()
        except OSError as error:
            raise OraqError(f"it cannot be read: {error}") from None

    def picture(self, row: Row, at_least: int | None = None) -> Image.Image:
        return decode_image(self.read(row), apply_exif=row["apply_exif"], at_least=at_least)

    def _frame(self, video: Path, number: int) -> Path:
        status = video.stat()
        folder = self.cache.path("frames", video.name, status.st_size, status.st_mtime_ns)
        return folder / f"{number}.jpg"

    def extract(self, name: str, numbers: Iterable[int]) -> None:
        """Put a video's frames into the cache, in one pass. Frames count from 0."""
        video = find_file(self.root, name)
        wanted = sorted({n for n in numbers if not self._frame(video, n).exists()})
        if wanted:
            for number, picture in _decode_frames(video, wanted):
                encoded = io.BytesIO()
                picture.save(encoded, "JPEG", quality=95)
                write_file(self._frame(video, number), encoded.getvalue())


def _decode_frames(video: Path, wanted: list[int]) -> Iterable[tuple[int, Image.Image]]:
    with open_video(video) as container:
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
