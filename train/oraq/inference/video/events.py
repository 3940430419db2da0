"""From tracked detections, which flicker, to events, which do not.

A statement, such as "person 1 holds object 2", gains evidence while it is seen, and loses some
while it is not. Its event runs from where the evidence left zero to where it peaked. So short gaps
are bridged, and stray detections neither make an event nor lengthen one.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from oraq.inference.video.tracking import WEAK_SHARE
from oraq_data.formats.events import Event
from oraq_data.formats.jsonl import VideoDetection

# Evidence a second.
SEEN, WEAKLY_SEEN, UNSEEN = 1.0, -0.1, -0.5
LONGEST_GAP = 1.0  # seconds
LEAST_EVIDENCE, LEAST_FRAMES = 0.25, 2
ROUNDING = 1e-3  # of frames' times


class Statement(NamedTuple):
    """Without the object's class, which may flicker while its track does not."""

    human_track: int | None
    verb: str | None
    object_track: int | None


def statement_of(row: VideoDetection) -> Statement | None:
    """None where one of the row's boxes has no track."""
    if (row.human_box and not row.human_track) or (row.object_box and not row.object_track):
        return None
    return Statement(row.human_track, None if row.verb is None else str(row.verb), row.object_track)


@dataclass
class _Run:
    """A statement's evidence since it was last zero."""

    start: float
    first_frame: int
    evidence: float = 0.0
    peak: float = 0.0
    sightings: int = 0
    total_score: float = 0.0
    votes: dict[str | None, float] = field(default_factory=lambda: defaultdict(float))
    event: Event | None = None  # as it was at the peak


class EventFinder:
    def __init__(self) -> None:
        self._runs: dict[Statement, _Run] = {}
        self._ended: list[Event] = []

    def add(self, rows: Sequence[VideoDetection], threshold: float, seconds: float) -> None:
        """One frame's rows, best first, and for how long the frame stands."""
        best: dict[Statement, VideoDetection] = {}
        for row in rows:
            if row.score >= WEAK_SHARE * threshold and (statement := statement_of(row)):
                best.setdefault(statement, row)
        seen = {statement: row for statement, row in best.items() if row.score >= threshold}
        for statement, row in seen.items():
            self._note(statement, row, seconds)
        for statement in self._runs.keys() - seen.keys():
            run = self._runs[statement]
            run.evidence += seconds * (WEAKLY_SEEN if statement in best else UNSEEN)
            if run.evidence < max(0, run.peak + UNSEEN * LONGEST_GAP) - ROUNDING:
                del self._runs[statement]
                if run.event:
                    self._ended.append(run.event)

    def is_going_on(self, statement: Statement | None) -> bool:
        return statement in self._runs and self._runs[statement].event is not None

    def events(self) -> list[Event]:
        """Those so far, by their start."""
        events = [*self._ended, *(run.event for run in self._runs.values() if run.event)]
        return sorted(
            events, key=lambda e: (e.start, e.human_track or 0, e.object_track or 0, e.verb or "")
        )

    def _note(self, statement: Statement, row: VideoDetection, seconds: float) -> None:
        run = self._runs.setdefault(statement, _Run(row.time, row.frame))
        run.evidence += seconds * SEEN
        run.sightings += 1
        run.total_score += row.score
        run.votes[None if row.object is None else str(row.object)] += row.score
        if run.evidence <= run.peak:
            return
        run.peak = run.evidence
        if run.peak >= LEAST_EVIDENCE and run.sightings >= LEAST_FRAMES:
            run.event = Event(
                video=row.image,
                start=round(run.start, 3),
                end=round(row.time + seconds, 3),
                human_track=statement.human_track,
                verb=statement.verb,
                object=max(run.votes, key=run.votes.__getitem__),
                object_track=statement.object_track,
                score=round(run.total_score / run.sightings, 4),
                first_frame=run.first_frame,
                last_frame=row.frame,
            )
