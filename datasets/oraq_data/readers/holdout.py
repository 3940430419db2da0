"""Splits that are held out of the training labels.

A picture's content, or its video's name, gives it a place between 0 and 1. The test split takes the
lowest places and validation the highest, so neither other images nor the other share move it.
"""

import hashlib
import math
import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import PurePosixPath

from oraq_data.card import Card
from oraq_data.errors import OraqError
from oraq_data.files import sha256
from oraq_data.pictures.containers import find_file, unzip
from oraq_data.readers.fitting import hide_unseen
from oraq_data.readers.split import SplitFiles
from oraq_data.records import Problem, Record

Digests = Mapping[str, bytes]  # the SHA-256 of each picture that can be read, by its name


def video_of(card: Card, record: Record) -> str | None:
    if record.video is not None:
        return record.video
    if record.frame is not None:
        return record.path
    if card.holdout.video and (found := re.search(card.holdout.video, record.name)):
        # CVAT starts every video with frame_000000, so only the folder tells them apart.
        return found[1] or str(PurePosixPath(record.path).parent)
    return None


def take_out(train: SplitFiles, digests: Digests) -> list[SplitFiles]:
    """Move the held-out records of `train`, and their problems, into splits of their own."""
    card, places = train.card, _places(train, digests)
    splits = []
    for name, role in card.held_out.items():
        share = getattr(card.holdout, role)
        distances = _distances(places, role)
        taken = {image for image, distance in distances.items() if distance < share}
        records = [replace(record) for record in train.records if record.name in taken]
        # A zero-shot split's unseen interactions must not choose a setting either.
        quiet = replace(train, problems=[])
        records = [record for record in records if hide_unseen(quiet, record)]
        if not any(record.labels for record in records):
            raise _nothing_held_out(train, role, distances)
        problems = [problem for problem in train.problems if problem.image in taken]
        splits.append(replace(train, name=name, records=records, problems=problems))

    for split in splits:
        taken = {r.name for r in split.records} | {p.image for p in split.problems}
        train.records = [record for record in train.records if record.name not in taken]
        train.problems = [problem for problem in train.problems if problem.image not in taken]
    if splits and not any(record.labels for record in train.records):
        raise OraqError(
            f"`holdout` leaves no labelled image of {train.description} to train on. "
            + (_too_few(train.card, [r for s in splits for r in s.records]) or "Hold out less.")
        )
    return splits


def filling_shares(train: SplitFiles, digests: Digests) -> dict[str, float]:
    """Larger shares for the splits that would be empty, if those leave something to train on."""
    labelled = {record.name for record in train.records if record.labels}
    places = {name: place for name, place in _places(train, digests).items() if name in labelled}
    own = {role: getattr(train.card.holdout, role) for role in train.card.held_out.values()}
    shares = {
        role: max(share, _share_that_takes(min(_distances(places, role).values(), default=1)))
        for role, share in own.items()
    }
    if not any(shares.get("test", 0) <= p <= 1 - shares.get("val", 0) for p in places.values()):
        return {}
    return {role: share for role, share in shares.items() if share != own[role]}


def _distances(places: Mapping[str, float], role: str) -> dict[str, float]:
    return {name: place if role == "test" else 1 - place for name, place in places.items()}


def _share_that_takes(distance: float) -> float:
    return (math.floor(100 * distance) + 1) / 100


def read_digests(train: SplitFiles) -> Digests:
    """For a command that has no build, in which ingest would have read every picture."""
    digests = {}
    for record in train.records:
        if video_of(train.card, record) is not None:
            continue
        try:
            path = find_file(train.root, record.path)
            if record.member is None:
                digests[record.name] = bytes.fromhex(sha256(path))
            else:
                digests[record.name] = hashlib.sha256(unzip(path, record.member)).digest()
        except OraqError as error:
            detail = f"its content decides its split, but {error}"
            train.problems.append(Problem(record.name, "bad image", detail, fatal=True))
    return digests


def _places(train: SplitFiles, digests: Digests) -> dict[str, float]:
    places = {}
    for record in train.records:
        video = video_of(train.card, record)
        if video is not None:
            digest = hashlib.sha256(video.encode(errors="backslashreplace")).digest()
        elif record.name in digests:
            digest = digests[record.name]
        else:
            continue
        places[record.name] = int.from_bytes(digest[:6]) / 2**48
    return places


def _nothing_held_out(train: SplitFiles, role: str, distances: Mapping[str, float]) -> OraqError:
    card = train.card
    labelled = [r for r in train.records if r.labels and r.name in distances]
    nearest = min((distances[record.name] for record in labelled), default=1)
    needed = _share_that_takes(nearest)
    other = card.holdout.val if role == "test" else card.holdout.test
    advice = _too_few(card, labelled)
    if not advice:
        advice = "Label more images, or more videos."
        if needed + other < 1:
            advice += f" Or raise it: {needed:g} takes the first."
    return OraqError(
        f"holdout.{role} is {getattr(card.holdout, role):g}, which takes none of the "
        f"{len(labelled):,} labelled images of {train.description}. {advice}"
    )


def _too_few(card: Card, records: list[Record]) -> str | None:
    videos = {video_of(card, record) for record in records}
    if None in videos or not 0 < len(videos) <= len(card.held_out):
        return None
    advice = "Label more videos"
    if all(record.video is None and record.frame is None for record in records):
        advice += (
            ", or set holdout.video to null if these are not a video's frames, or to "
            '"(.*)/" if each folder is a video'
        )
    count = "one video" if len(videos) == 1 else f"{len(videos)} videos"
    return f"They are frames of {count}, and each split needs its own. {advice}."
