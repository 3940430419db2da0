"""`oraq predict` on one video: its rows, its events and its drawing."""

import math
from collections import deque
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import BinaryIO

from oraq.inference.batches import map_ahead
from oraq.inference.detector import Detector
from oraq.inference.video.tracked import Frame, TrackedVideo
from oraq_data.errors import OraqError
from oraq_data.files import claim
from oraq_data.formats.events import Event
from oraq_data.formats.jsonl import encode
from oraq_data.pictures.drawing import DRAWING_MARK
from oraq_data.pictures.video import length_of
from oraq_data.pictures.video_writer import comment_of, writing_video
from oraq_data.progress import progress


@dataclass
class VideoOutcome:
    frames: int = 0
    detections: int = 0
    events: list[Event] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)


def predict_video(
    detector: Detector,
    name: str,
    path: Path,
    lines: BinaryIO,
    fps: float | None,
    min_score: float | None,
    drawing: Path | None,
) -> VideoOutcome:
    """Whatever is wrong with the video or its drawing, all that can be written is."""
    outcome = VideoOutcome()
    try:
        video = TrackedVideo(detector, path, fps, min_score, name=name, keep_pictures=bool(drawing))
    except OraqError as error:
        return VideoOutcome(faults=[f"{path} is left out. {error}"])

    def written() -> Iterator[Frame]:
        seconds = 0
        try:
            for frame in video:
                lines.write(encode(frame.detections, detector.info.vocabulary))
                outcome.frames += 1
                outcome.detections += len(frame.detections)
                advance(int(frame.time) - seconds)
                seconds = int(frame.time)
                yield frame
        except OraqError as error:
            outcome.faults.append(str(error))

    length = math.ceil(length_of(path))
    with closing(video), progress(f"Seconds of {name}", length) as advance:
        frames = written()
        if drawing and (first := next(frames, None)):
            ahead = detector.batch_limit(detector.input_size(first.size))
            if fault := _draw(chain([first], frames), drawing, detector.threads, ahead):
                outcome.faults.append(f"{path} is not drawn: {fault}")
        deque(frames, maxlen=0)  # all of them, or those after a drawing failed
        outcome.events = video.events()
    return outcome


def _draw(frames: Iterator[Frame], path: Path, threads: int, ahead: int) -> str | None:
    """What went wrong, if anything."""
    try:
        path = claim(path, "a drawing that Oraq made", lambda old: comment_of(old) == DRAWING_MARK)
        path.parent.mkdir(parents=True, exist_ok=True)
    except (OraqError, OSError) as error:
        return str(error)
    # Not OSError from here on: it may be the detections' file that cannot be written.
    try:
        with (
            writing_video(path, DRAWING_MARK) as writer,
            map_ahead(
                lambda one: (one.draw(), one.time, one.until), frames, threads, ahead
            ) as drawn,
            # One thread, so that the frames stay in order.
            map_ahead(lambda arguments: writer.add(*arguments), drawn, 1, ahead) as encoded,
        ):
            deque(encoded, maxlen=0)
    except OraqError as error:
        return str(error)
    return None
