"""Writing a video that browsers play: H.264 in MP4, with the index in front."""

from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from PIL import Image

from oraq_data.errors import OraqError
from oraq_data.files import writing

if TYPE_CHECKING:
    from av import Packet, VideoStream
    from av.container import OutputContainer

TICKS = 90_000  # a second; the usual frame rates divide it
BT709, LIMITED_RANGE = 1, 1  # FFmpeg's numbers


class VideoWriter:
    """Each picture keeps its own time, so that the copy runs in step with the original."""

    def __init__(self, container: "OutputContainer") -> None:
        self._container = container
        self._stream: VideoStream | None = None
        self._durations: dict[int | None, int] = {}  # by time, of the frames inside the encoder
        self._last = -1

    def add(self, picture: Image.Image, time: float, until: float) -> None:
        import av

        # H.264 shares a colour among 2×2 pixels.
        size = max(2, picture.width // 2 * 2), max(2, picture.height // 2 * 2)
        self._stream = self._stream or self._start(size, until - time)
        even = picture if picture.size == size else picture.crop((0, 0, *size))
        frame = av.VideoFrame.from_ndarray(np.asarray(even)).reformat(
            format="yuv420p", dst_colorspace="ITU709", dst_color_range="MPEG", threads=1
        )
        self._last = max(self._last + 1, round(time * TICKS))
        frame.pts, frame.time_base = self._last, Fraction(1, TICKS)
        self._durations[frame.pts] = max(1, round(until * TICKS) - self._last)
        self._mux(self._stream.encode(frame))

    def finish(self) -> None:
        if self._stream:
            self._mux(self._stream.encode(None))

    def _start(self, size: tuple[int, int], lasts: float) -> "VideoStream":
        rate = Fraction(min(max(round(1 / lasts), 1), 120))
        # Without B-frames, a player gets the length right however uneven the times are.
        options = {"preset": "superfast", "crf": "23", "bf": "0"}
        stream = self._container.add_stream("libx264", rate, options)
        stream.width, stream.height = size
        stream.pix_fmt = "yuv420p"
        codec = stream.codec_context
        stream.time_base = codec.time_base = Fraction(1, TICKS)
        codec.colorspace = codec.color_primaries = codec.color_trc = BT709
        codec.color_range = LIMITED_RANGE
        return stream

    def _mux(self, packets: list["Packet[VideoStream]"]) -> None:
        for packet in packets:
            packet.duration = self._durations.pop(packet.pts)
            self._container.mux(packet)


@contextmanager
def writing_video(path: Path, comment: str) -> Iterator[VideoWriter]:
    import av

    if "libx264" not in av.codecs_available:
        raise OraqError("this build of PyAV cannot write H.264; install PyPI's with pip")
    # By its name, since FFmpeg opens the file again to move the index.
    options = {"movflags": "faststart"}
    try:
        with writing(path) as scratch, av.open(scratch.name, "w", "mp4", options) as container:
            container.metadata["comment"] = comment
            writer = VideoWriter(container)
            yield writer
            writer.finish()
    except av.FFmpegError as error:
        raise OraqError(f"{path} cannot be written: {error.strerror}") from None


def comment_of(path: Path) -> str | None:
    import av

    try:
        with path.open("rb") as file, av.open(file, "r", "mp4", metadata_errors="replace") as video:
            return video.metadata.get("comment")
    except av.FFmpegError:
        return None
