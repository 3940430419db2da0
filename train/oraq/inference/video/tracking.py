"""Identities for the people and objects in a video's detections, through ByteTrack."""

from dataclasses import dataclass
from importlib import import_module
from typing import Any

import numpy as np
from numpy.typing import NDArray

from oraq_data.errors import OraqError
from oraq_data.formats.detections import Detections
from oraq_data.pictures.pairs import SAME_THING
from oraq_data.scoring.precision import overlap
from oraq_data.vocabulary import Vocabulary

WEAK_SHARE = 0.5  # of the threshold: from here a detection continues a track, but starts none
MEMORY_SECONDS = 2  # for which a lost track waits
# The tracker's motion model takes this many steps a second, whatever the video's rate. With more,
# it follows the boxes' jitter, and loses its way while people hide each other.
STEPS_A_SECOND = 2
TURN_SECONDS = 0.35  # within which a new track may take over from one that was just lost
BUFFER = 0.1  # boxes are enlarged for matching, so that quick ones still overlap
# Hands move objects by their own width. With as little, a hidden person's track takes a passer-by.
OBJECTS_IOU, PEOPLES_IOU = 0.1, 0.25
SURE, WEAK = 1.0, 0.5  # as confidences, since the tracker's own thresholds suit no short training

Boxes = NDArray[np.floating]


def require_video_extra() -> None:
    try:
        import_module("av")
        import_module("trackers")
    except ModuleNotFoundError as error:
        raise OraqError(
            f"Video needs the `video` extra, as {error.name} is missing: in Oraq's folder, "
            '`pip install ".[video]"`.'
        ) from None
    except ImportError as error:
        raise OraqError(
            f"The tracker's OpenCV does not load: {error}. On a server without a screen, run: "
            "pip uninstall opencv-python && pip install opencv-python-headless"
        ) from None


@dataclass(eq=False)
class Track:
    """One person or object. It gets its number when it is seen in a second frame."""

    box: Boxes  # where it was last seen
    seen: float  # and when
    number: int | None = None
    before: "Track | None" = None  # the lost track that it may continue


class Tracker:
    """People and objects are tracked apart, but numbered together, from 1."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        require_video_extra()
        self._person = vocabulary.person
        self._people, self._objects = _ByteTrack(PEOPLES_IOU), _ByteTrack(OBJECTS_IOU)
        self._count = 0

    def update(
        self, found: Detections, threshold: float, time: float
    ) -> tuple[list[Track | None], list[Track | None]]:
        """Each row's human track and object track."""
        rows = len(found)
        # A person who is the object of a pair is the same one who acts in another.
        is_person = (found.object == self._person)[:, None]
        people = np.concatenate([found.human_box, np.where(is_person, found.object_box, np.nan)])
        objects = np.where(is_person, np.nan, found.object_box)
        of_people = self._follow(self._people, people, np.tile(found.score, 2), threshold, time)
        of_objects = self._follow(self._objects, objects, found.score, threshold, time)
        pairs = zip(of_people[rows:], of_objects, strict=True)
        return of_people[:rows], [person or thing for person, thing in pairs]

    def _follow(
        self,
        tracker: "_ByteTrack",
        boxes: Boxes,
        scores: NDArray[np.floating],
        threshold: float,
        time: float,
    ) -> list[Track | None]:
        """Rows repeat a thing for each verb and each query, and the tracker must see it once."""
        leaders, owners = _distinct(boxes, scores, WEAK_SHARE * threshold)
        tracks, seen_again = tracker.update(boxes[leaders], scores[leaders] >= threshold, time)
        for track in seen_again:
            if track.number is None:
                self._count += 1
                track.number = self._count
        return [None if owner < 0 else tracks[owner] for owner in owners.tolist()]


def _distinct(
    boxes: Boxes, scores: NDArray[np.floating], least: float
) -> tuple[list[int], NDArray[np.int64]]:
    """The best row of each thing that scores `least`, and which of those each row shows, or -1."""
    leaders: list[int] = []
    owners, closeness = np.full(len(boxes), -1), np.zeros(len(boxes))
    has_area = (boxes[:, 2:] > boxes[:, :2]).all(axis=1)
    while (free := has_area & (owners < 0) & (scores >= least)).any():
        leader = int(np.where(free, scores, -np.inf).argmax())
        iou = overlap(boxes, boxes[leader])
        its_rows = (iou >= SAME_THING) & (iou > closeness)
        owners[its_rows], closeness[its_rows] = len(leaders), iou[its_rows]
        leaders.append(leader)
    return leaders, owners


class _ByteTrack:
    """The library's tracker, with two additions.

    A track's first box belongs to it too. And where something turns too sharply for the motion
    model, as a hand's object does, the new track that starts there continues the old one.
    """

    def __init__(self, least_iou: float) -> None:
        from trackers import BIoU, ByteTrackTracker

        self._tracker = ByteTrackTracker(
            lost_track_buffer=30 * MEMORY_SECONDS,  # always in thirtieths of a second
            frame_rate=STEPS_A_SECOND,
            track_activation_threshold=SURE,
            high_conf_det_threshold=SURE,
            minimum_consecutive_frames=2,
            minimum_iou_threshold=least_iou,
            iou=BIoU(BUFFER),
        )
        self._tracks: dict[Any, Track] = {}  # by the library's tracklet
        self._time = 0.0

    def update(
        self, boxes: Boxes, is_sure: NDArray[np.bool_], time: float
    ) -> tuple[list[Track | None], list[Track]]:
        """Each box's track, and those of them that were seen before."""
        import supervision

        # However few frames are looked at, a track must live to see the next.
        self._tracker.maximum_time_without_update = max(MEMORY_SECONDS, 1.5 * (time - self._time))
        recently = min(self._time, time - TURN_SECONDS)
        self._time = time
        given = supervision.Detections(
            boxes, confidence=np.where(is_sure, SURE, WEAK), data={"row": np.arange(len(boxes))}
        )
        answer = self._tracker.update(given, timestamp=time)
        rows = dict(zip(answer.tracker_id.tolist(), answer.data.get("row", []), strict=True))

        earlier, self._tracks = self._tracks, {}
        tracks: list[Track | None] = [None] * len(boxes)
        seen_again, started = [], []
        for tracklet in self._tracker.tracks:
            if tracklet not in earlier:  # it was started just now, exactly on one of the boxes
                row = int(overlap(boxes, tracklet.get_state_bbox()).argmax())
                tracks[row] = self._tracks[tracklet] = Track(boxes[row], time)
                started.append(self._tracks[tracklet])
                continue
            track = self._tracks[tracklet] = earlier[tracklet]
            if tracklet.tracker_id in rows:
                row = rows[tracklet.tracker_id]
                tracks[row], track.box, track.seen = track, boxes[row], time
                seen_again.append(track)
        for track in seen_again:
            self._take_over(track)
        lost = [one for one in self._tracks.values() if recently <= one.seen < time]
        for track in started:
            track.before = _nearest(lost, track.box)
        return tracks, seen_again

    def _take_over(self, track: Track) -> None:
        before, track.before = track.before, None
        if before is None or before.seen == track.seen:  # both are there, so they are two
            return
        for tracklet, other in list(self._tracks.items()):
            if other is before:
                track.number = before.number
                self._tracker.tracks.remove(tracklet)
                del self._tracks[tracklet]


def _nearest(tracks: list[Track], box: Boxes) -> Track | None:
    iou = overlap(np.reshape([track.box for track in tracks], (-1, 4)), box)
    return tracks[iou.argmax()] if iou.max(initial=0) > 0 else None
