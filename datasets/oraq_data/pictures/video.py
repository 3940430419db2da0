"""Reading a user's video: its frames as they are displayed, each at its own time."""

import math
from collections.abc import Generator, Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

import numpy as np
from PIL import Image

from oraq_data.errors import OraqError
from oraq_data.files import first_bytes
from oraq_data.pictures.images import MAX_PIXELS, TURNS, Header

if TYPE_CHECKING:
    from av import Packet, VideoFrame, VideoStream
    from av.container import InputContainer
    from av.filter import Graph

VIDEO_SUFFIXES = {
    *(".mp4", ".m4v", ".mov", ".3gp", ".3g2", ".mkv", ".webm", ".avi", ".wmv", ".asf", ".flv"),
    *(".ogv", ".mpg", ".mpeg", ".vob", ".mts", ".m2ts", ".ts", ".mxf"),
}
# FFmpeg goes by a file's content, and some of its other formats, such as playlists, open URLs.
CONTAINERS = "mov,matroska,avi,asf,flv,ogg,mpeg,mpegvideo,mpegts,mxf"
# From the signs of a display matrix's a, b, c and d to EXIF's orientation.
ORIENTATIONS = {
    (-1, 0, 0, 1): 2,
    (-1, 0, 0, -1): 3,
    (1, 0, 0, -1): 4,
    (0, 1, 1, 0): 5,
    (0, 1, -1, 0): 6,
    (0, -1, -1, 0): 7,
    (0, -1, 1, 0): 8,
}
HDR_TRANSFERS = 16, 18  # FFmpeg's numbers for PQ and HLG
TICK = 0.001  # seconds; Matroska rounds its times to this
USUAL_RATE = 25  # FFmpeg's own guess
MISSING_SECONDS = 1.0  # of a file's stated length, from which it counts as cut off


@dataclass(frozen=True)
class VideoPicture:
    number: int  # among all the video's frames, from 0
    time: float  # in seconds, as a player shows it
    until: float  # the time of the next picture, or the video's end
    stored: "VideoFrame"
    header: Header

    def displayed(self) -> Image.Image:
        width, height = self.header.size
        pixels = self.stored.to_ndarray(format="rgb24", width=width, height=height, threads=1)
        picture = Image.fromarray(pixels)
        turn = TURNS.get(self.header.orientation)
        return picture if turn is None else picture.transpose(turn)


def is_video(path: Path) -> bool:
    suffix = path.suffix.lower()
    if suffix == ".ts":  # which is also TypeScript's
        try:
            return path.is_file() and first_bytes(path, 189)[::188] == b"GG"
        except OSError:
            return False
    return suffix in VIDEO_SUFFIXES


def read_video(path: Path, fps: float | None = None) -> Generator[VideoPicture, None, None]:
    """Every frame, or the first of each 1/`fps` seconds. Damage raises after those before it."""
    tone_mapper = None  # one for all frames, as its tables take seconds to make
    with closing(_chosen_pictures(path, fps)) as pictures:
        for picture in pictures:
            if picture.stored.color_trc not in HDR_TRANSFERS:
                yield picture
                continue
            tone_mapper = tone_mapper or _tone_mapper(picture.stored)
            tone_mapper.vpush(picture.stored)
            yield replace(picture, stored=tone_mapper.vpull())


def _tone_mapper(frame: "VideoFrame") -> "Graph":
    """Phones record HDR, which would look pale to a model that learnt from photographs."""
    from av.filter import Graph

    # Not `reformat`, which takes a file's stated peak for the result's too, and so darkens it.
    graph = Graph()
    graph.link_nodes(
        graph.add_buffer(
            width=frame.width, height=frame.height, format=frame.format, time_base=frame.time_base
        ),
        graph.add("scale", "out_transfer=bt709:out_primaries=bt709"),
        graph.add("format", "rgb24"),
        graph.add("buffersink"),
    )
    return graph


def _chosen_pictures(path: Path, fps: float | None) -> Generator[VideoPicture, None, None]:
    import av

    held: VideoPicture | None = None  # until the next one tells how long it lasts
    fault = None
    try:
        with _open_file(path) as file, _open_container(file) as container:
            for picture in _pictures(container):
                if held and fps and _period(picture, fps) == _period(held, fps):
                    held = replace(held, until=picture.until)
                    continue
                if held:
                    yield replace(held, until=picture.time)
                held = picture
    except (av.FFmpegError, OSError) as error:
        fault = error.strerror or str(error)
    except OraqError as error:
        fault = str(error)
    if held is None:
        raise OraqError(f"{path} cannot be read: {fault or 'it has no frames'}")
    yield held
    if fault:
        raise OraqError(
            f"{path} is damaged from {held.until:.2f} s on, and only the frames before that "
            f"were read: {fault}"
        )


def length_of(path: Path) -> float:
    """In seconds, without decoding; 0 for a file that cannot be read."""
    import av

    try:
        with _open_file(path) as file, _open_container(file) as container:
            if container.duration:
                return container.duration / av.time_base
            return max(map(_end_of, container.demux()), default=0)  # a browser's recording has none
    except (av.FFmpegError, OSError, OraqError):
        return 0


def _end_of(packet: "Packet[Any]") -> float:
    stamp = packet.dts if packet.pts is None else packet.pts
    if stamp is None or not packet.time_base:
        return 0
    return float((stamp + (packet.duration or 0)) * packet.time_base)


def _period(picture: VideoPicture, fps: float) -> int:
    return math.floor((picture.time + TICK) * fps)


def _open_file(path: Path) -> BinaryIO:
    if path.exists() and not path.is_file():  # opening a pipe would wait for ever
        raise OraqError("it is not an ordinary file")
    return path.open("rb")


def _open_container(file: BinaryIO) -> "InputContainer":
    import av

    options = {"format_whitelist": CONTAINERS}
    try:
        return av.open(file, "r", container_options=options, metadata_errors="replace")
    except (av.FFmpegError, OSError):
        raise OraqError(
            "it is not a video that can be read here, or its recording was never finished"
        ) from None


def _pictures(container: "InputContainer") -> Iterator[VideoPicture]:
    import av

    stream = container.streams.best("video")
    if not isinstance(stream, av.VideoStream):
        raise OraqError("it has no video track")
    if stream.codec_context is None:
        raise OraqError("its codec cannot be decoded here; convert it to H.264")
    stream.thread_type = "AUTO"
    stream.codec_context.options = {"max_pixels": str(MAX_PIXELS)}
    start = (container.start_time or 0) / av.time_base
    usual = 1 / float(stream.guessed_rate or USUAL_RATE)
    # AVI stores no times but those of decoding, which may start some frames late.
    is_avi = container.format.name == "avi"
    last = None
    for number, frame in enumerate(_decode(container, stream)):
        if frame.is_corrupt:
            raise OraqError(f"frame {number:,} has errors")
        stamp = frame.dts if is_avi else frame.pts
        if is_avi and not last:
            start = (stamp or 0) * _time_base(stream)
        time = None if stamp is None else max(0.0, stamp * _time_base(stream) - start)
        if time is None or (last and time <= last.time):  # as where recordings were joined
            time = last.until if last else 0.0
        lasts = frame.duration * _time_base(stream) or usual
        header = last.header if last else _header(stream, frame)
        last = VideoPicture(number, time, time + lasts, frame, header)
        yield last


def _time_base(stream: "VideoStream") -> float:
    return float(stream.time_base or 0)


def _decode(container: "InputContainer", stream: "VideoStream") -> Iterator["VideoFrame"]:
    """A file that is cut off between two frames just ends, so its length is checked too."""
    reached, started, is_cut = 0.0, False, False
    # All tracks, since the sound may last longer than the pictures.
    for packet in container.demux():
        reached = max(reached, _end_of(packet))
        if packet.stream is not stream or not packet.size:
            continue
        # A transport stream also marks a good packet where two recordings were joined.
        if packet.is_corrupt and container.format.name != "mpegts":
            is_cut = True
            break
        # A recording may start with frames that refer to earlier ones.
        started = started or packet.is_keyframe
        if started:
            yield from stream.decode(packet)
    yield from stream.decode(None)
    if is_cut or _is_short(container, stream, reached):
        raise OraqError("its data is cut off")


def _is_short(container: "InputContainer", stream: "VideoStream", reached: float) -> bool:
    import av

    # FFmpeg shortens an AVI's length to the bytes that are there, but not its count of frames.
    if container.format.name == "avi":
        return stream.frames * _time_base(stream) - reached > MISSING_SECONDS
    return (container.duration or 0) / av.time_base - reached > MISSING_SECONDS


def _header(stream: "VideoStream", frame: "VideoFrame") -> Header:
    """The first frame's size serves them all, as a player's window does."""
    import av

    try:
        frame.reformat(format="rgb24")
    except av.FFmpegError:
        raise OraqError("its colour space cannot be read here; convert it to BT.709") from None
    width = round(frame.width * (stream.sample_aspect_ratio or 1))
    if not 0 < width * frame.height <= MAX_PIXELS:
        raise OraqError(f"its {width}×{frame.height} pixels pass the limit of {MAX_PIXELS:,}")
    orientation = 1
    if (matrix := frame.side_data.get("DISPLAYMATRIX")) is not None:
        corner = np.frombuffer(bytes(matrix), np.int32)[[0, 1, 3, 4]].astype(float)
        a, b, c, d = np.rint(corner / max(1, np.abs(corner).max())).astype(int).tolist()
        orientation = ORIENTATIONS.get((a, b, c, d), 1)
    return Header((width, frame.height), orientation)
