"""Drawn videos in which people cross, with the truth about them, and scores against that truth."""

import random
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

from oraq.inference.video.tracked import Frame
from oraq_data.formats.detections import Detections
from oraq_data.formats.events import Event
from oraq_data.pictures.video_writer import writing_video
from oraq_data.scoring.precision import overlap
from oraq_data.synthetic.scenes import COLOURS, POSES, SMOOTHING, WIDTH, Scene
from oraq_data.vocabulary import Vocabulary

VOCABULARY = Vocabulary(task="hoi", objects=["person", *COLOURS], verbs=list(POSES))
SECONDS, PAUSE, MARGIN = 8, 0.4, 55
SCORED = range(200, 220)  # seeds that the tracker's settings were not tried on


class Act(NamedTuple):
    person: int
    verb: str
    object: str
    start: float
    end: float


class Sighting(NamedTuple):
    act: Act
    human_box: list[float]
    object_box: list[float]


class _Stage(Scene):
    hip = 0.0, 0.0

    def _shift_into_cell(self, boxes):
        return self.hip


class Play:
    """Three people each do two things. Two walk through each other, and past the third."""

    def __init__(self, seed: int) -> None:
        self.seed, rng = seed, random.Random(seed)
        left, right, level = MARGIN, WIDTH - MARGIN, rng.uniform(75, 105)
        spot = rng.choice((-1, 1)) * rng.uniform(35, 60) + WIDTH / 2
        self.walks = [
            (left, right, level),
            (right, left, level + rng.uniform(-12, 12)),
            (spot, spot, level + rng.uniform(25, 45)),
        ]
        self._scrap = _Stage(random.Random(0))  # drawn on only to learn the boxes
        self.acts = []
        for person in range(len(self.walks)):
            change = rng.uniform(2, SECONDS - 2)
            spans = (rng.uniform(0, 0.5), change), (change + PAUSE, SECONDS)
            for verb, span in zip(rng.sample(list(POSES), 2), spans, strict=True):
                self.acts.append(Act(person, verb, rng.choice(list(COLOURS)), *span))

    def picture(self, time: float) -> Image.Image:
        stage = _Stage(random.Random(self.seed))
        self._put_on(stage, time)
        return stage.image.reduce(SMOOTHING)

    def truth(self, time: float) -> list[Sighting]:
        return self._put_on(self._scrap, time)

    def _put_on(self, stage: _Stage, time: float) -> list[Sighting]:
        sightings = []
        for act in self.acts:
            if act.start <= time < act.end:
                start, end, level = self.walks[act.person]
                stage.hip = start + (end - start) * time / SECONDS, level
                stage.rng = random.Random(f"{self.seed} {act.person}")  # so that they look the same
                sightings.append(Sighting(act, *stage.add_figure(POSES[act.verb], act.object)))
        return sightings

    def write(self, path: Path, rate: float) -> None:
        with writing_video(path, "") as video:
            for number in range(round(SECONDS * rate)):
                video.add(self.picture(number / rate), number / rate, (number + 1) / rate)

    def flickering(self, rate: float) -> Iterator[Detections]:
        """What a poor detector, whose threshold is 0.5, would give for each frame."""
        rng = np.random.default_rng(self.seed)

        def shaken(box):
            return box + rng.normal(0, 0.04, 4) * np.tile(np.subtract(box[2:], box[:2]), 2)

        for number in range(round(SECONDS * rate)):
            rows, sightings = [], self.truth(number / rate)
            for position, (act, human, thing) in enumerate(sightings):
                in_front = [other.human_box for other in sightings[position + 1 :]]
                is_hidden = any(overlap(np.array(human), np.array(box)) > 0.5 for box in in_front)
                if is_hidden or rng.random() < 0.15:
                    continue
                noun, verb = VOCABULARY.objects.index(act.object), VOCABULARY.verbs.index(act.verb)
                for _ in range(rng.integers(1, 3)):  # two queries may find the same pair
                    classes = [noun, verb]
                    if rng.random() < 0.1:
                        classes[0] = rng.integers(1, len(VOCABULARY.objects))
                    if rng.random() < 0.1:
                        classes[1] = rng.integers(len(VOCABULARY.verbs))
                    rows.append((0, shaken(human), shaken(thing), *classes, rng.uniform(0.35, 1)))
            if rng.random() < 0.2:
                corners = rng.uniform(0, 150, (2, 2))
                boxes = np.hstack([corners, corners + 35])
                rows.append((0, *boxes, 1, 0, rng.uniform(0.3, 0.7)))
            yield Detections.from_rows(sorted(rows, key=lambda row: -row[-1]))


class Verdict(NamedTuple):
    people: int
    people_kept: int  # with one track throughout, which no one else has
    acts: int
    found: int  # by an event of that person, verb and object, with a temporal IoU of 0.5
    events: int


def judge(play: Play, frames: Iterable[Frame], events: Sequence[Event]) -> Verdict:
    tracks: dict[int, Counter[int]] = defaultdict(Counter)
    for frame in frames:
        sightings = play.truth(frame.time)
        truth = np.reshape([one.human_box for one in sightings], (-1, 4))
        for row in frame.shown:
            iou = overlap(truth, np.array(row.human_box))
            # Where two people overlap, a box does not tell whose it is.
            if row.human_track and iou.max(initial=0) >= 0.5 and (iou > 0.25).sum() == 1:
                tracks[sightings[iou.argmax()].act.person][row.human_track] += 1
    own = {person: counts.most_common(1)[0][0] for person, counts in tracks.items()}
    owners = Counter(track for counts in tracks.values() for track in counts)
    kept = sum(len(tracks[person]) == 1 and owners[track] == 1 for person, track in own.items())

    def finds(event: Event, act: Act) -> bool:
        shared = min(event.end, act.end) - max(event.start, act.start)
        whole = max(event.end, act.end) - min(event.start, act.start)
        says = event.human_track, event.verb, event.object
        return says == (own.get(act.person), act.verb, act.object) and shared >= 0.5 * whole

    found = sum(any(finds(event, act) for event in events) for act in play.acts)
    return Verdict(len(play.walks), kept, len(play.acts), found, len(events))


def score_plays(follow: Callable[[Play, int], Verdict], rate: int) -> str:
    total = Verdict(*np.sum([follow(Play(seed), rate) for seed in SCORED], axis=0))
    return (
        f"{rate} frames/s: {total.people_kept} of {total.people} people keep one track; "
        f"{total.found} of {total.acts} events are found, among {total.events} written"
    )
