"""A video as `Detector.video` gives it: its frames, with tracked detections, and its events."""

import math
from collections.abc import Generator, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Self

from PIL import Image

from oraq.data.layout import Size
from oraq.inference.pictures import printable
from oraq.inference.threshold import shown_from
from oraq.inference.video.drawing import draw_frame
from oraq.inference.video.events import EventFinder, statement_of
from oraq.inference.video.frames import Detected, detect_frames
from oraq.inference.video.tracking import WEAK_SHARE, Track, Tracker
from oraq_data.errors import OraqError
from oraq_data.formats.events import Event
from oraq_data.formats.jsonl import VideoDetection, named
from oraq_data.vocabulary import Vocabulary

if TYPE_CHECKING:
    from oraq.inference.detector import Detector


@dataclass(frozen=True)
class Frame:
    number: int  # among all the video's frames, from 0
    time: float  # in seconds
    until: float  # the time of the next frame that is looked at
    size: Size  # as displayed
    detections: list[VideoDetection]  # best first
    shown: list[VideoDetection]  # from the threshold, and weaker ones whose event goes on
    picture: Image.Image | None

    def draw(self) -> Image.Image:
        if self.picture is None:
            raise OraqError("The frame's picture was not kept. Pass keep_pictures=True.")
        return draw_frame(self.picture, self.size, self.shown)


class TrackedVideo:
    """An iterator of frames. Damage raises after the frames before it."""

    def __init__(
        self,
        detector: "Detector",
        path: Path,
        fps: float | None = None,
        min_score: float | None = None,
        *,
        name: str | None = None,
        keep_pictures: bool = True,
    ) -> None:
        check_fps(fps)
        self._follower = Follower(
            name or printable(path.name), detector.info.vocabulary, detector.threshold, min_score
        )
        self._frames = self._follower.follow(detect_frames(detector, path, fps, keep_pictures))

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Frame:
        return next(self._frames)

    def events(self) -> list[Event]:
        """All of them, by their start. It first goes through the frames that are left."""
        for _ in self:
            pass
        return self._follower.finder.events()

    def close(self) -> None:
        """Stop early. The events are then those so far."""
        self._frames.close()


def check_fps(fps: float | None) -> None:
    if fps is not None and not 0 < fps < math.inf:
        raise OraqError(f"fps is how many frames a second to look at, and more than 0, not {fps}.")


class _Tracked(NamedTuple):
    frame: Detected
    threshold: float
    humans: list[Track | None]
    objects: list[Track | None]


class Follower:
    """Gives one video's detections their tracks, and finds their events."""

    def __init__(
        self, name: str, vocabulary: Vocabulary, threshold: float | None, min_score: float | None
    ) -> None:
        self._name, self._vocabulary = name, vocabulary
        self._threshold = threshold if min_score is None else min_score
        self._min_score = min_score or 0
        self._best_score = 0.0
        self._tracker = Tracker(vocabulary)
        self.finder = EventFinder()

    def follow(self, frames: Iterable[Detected]) -> Generator[Frame, None, None]:
        """One frame behind, since only the next tells whether a new box starts a track."""
        held, damage = None, None
        try:
            for frame in frames:
                tracked = self._track(frame)
                if held:
                    yield self._finish(held)
                held = tracked
        except OraqError as error:
            damage = error
        if held:
            yield self._finish(held)
        if damage:
            raise damage

    def _track(self, frame: Detected) -> _Tracked:
        # By a frame's own best, something would be shown even where nothing happens.
        self._best_score = frame.found.score.max(initial=self._best_score)
        threshold = shown_from(self._threshold, self._best_score)
        found = frame.found[frame.found.score >= min(self._min_score, WEAK_SHARE * threshold)]
        humans, objects = self._tracker.update(found, threshold, frame.time)
        return _Tracked(frame._replace(found=found), threshold, humans, objects)

    def _finish(self, tracked: _Tracked) -> Frame:
        frame, threshold, humans, objects = tracked
        time, plain = round(frame.time, 6), named(frame.found, [self._name], self._vocabulary)
        rows = [
            VideoDetection(
                **row.to_dict(),
                frame=frame.number,
                time=time,
                human_track=human.number if human else None,
                object_track=thing.number if thing else None,
            )
            for row, human, thing in zip(plain, humans, objects, strict=True)
        ]
        strong = [row for row in rows if row.score >= WEAK_SHARE * threshold]
        self.finder.add(strong, threshold, frame.until - frame.time)
        shown = [
            row
            for row in strong
            if row.score >= threshold or self.finder.is_going_on(statement_of(row))
        ]
        kept = [row for row in rows if row.score >= self._min_score]
        return Frame(frame.number, time, frame.until, frame.size, kept, shown, frame.picture)
