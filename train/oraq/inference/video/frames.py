"""A video's frames: decoded beside the model, and run through it in batches."""

from collections.abc import Iterator
from contextlib import closing
from itertools import chain, islice, repeat, takewhile
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from PIL import Image, ImageOps

from oraq.data.layout import Size
from oraq.inference.batches import map_ahead
from oraq_data.errors import OraqError
from oraq_data.formats.detections import Detections
from oraq_data.pictures.video import VideoPicture, read_video

if TYPE_CHECKING:
    from oraq.inference.detector import Detector, Input

KEPT_SIZE = 1920  # the longest side of a picture that is kept, since several batches are held


class Detected(NamedTuple):
    number: int
    time: float
    until: float
    size: Size  # as displayed
    found: Detections  # best first
    picture: Image.Image | None


def detect_frames(
    detector: "Detector", path: Path, fps: float | None, keep_pictures: bool
) -> Iterator[Detected]:
    """Damage raises after the frames before it."""
    damage: list[OraqError] = []

    def until_damage() -> Iterator[VideoPicture]:
        try:
            yield from pictures
        except OraqError as error:
            damage.append(error)

    def prepare(frame: VideoPicture) -> tuple[VideoPicture, "Input", Image.Image | None]:
        picture = frame.displayed()
        return frame, detector.read(picture), _shrunk(picture) if keep_pictures else None

    with closing(read_video(path, fps)) as pictures:
        first = next(pictures)
        size = first.header.displayed_size
        batch_size = detector.batch_limit(detector.input_size(size))
        frames = chain([first], until_damage())
        with (
            # One thread, so that the frames stay in order.
            map_ahead(lambda _: next(frames, None), repeat(None), 1, batch_size) as decoded,
            map_ahead(prepare, _before_none(decoded), detector.threads, batch_size) as prepared,
        ):
            while batch := list(islice(prepared, batch_size)):
                results = detector.detect_each([model_input for _, model_input, _ in batch])
                for (frame, _, picture), result in zip(batch, results, strict=True):
                    yield Detected(
                        frame.number, frame.time, frame.until, size, result.detections, picture
                    )
    if damage:
        raise damage[0]


def _before_none(frames: Iterator[VideoPicture | None]) -> Iterator[VideoPicture]:
    return filter(None, takewhile(bool, frames))


def _shrunk(picture: Image.Image) -> Image.Image:
    if max(picture.size) <= KEPT_SIZE:
        return picture
    return ImageOps.contain(picture, (KEPT_SIZE, KEPT_SIZE), Image.Resampling.BILINEAR)
