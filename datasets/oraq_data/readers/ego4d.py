"""Ego4D's state-change object detection: boxes on numbered frames of videos, or of their clips."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from oraq_data.pictures.containers import existing_file
from oraq_data.readers.base import Reader
from oraq_data.readers.split import SplitFiles
from oraq_data.readers.values import class_name, stated_size, text, whole_number
from oraq_data.records import Label, Record


class Ego4dReader(Reader):
    task = "active"

    def read(self, files: SplitFiles, path: Path) -> Iterator[Record]:
        # Clips overlap, so a frame can recur: it becomes one record with each distinct box.
        records: dict[str, Record] = {}
        for number, clip in enumerate(files.load(path, "clips")["clips"], start=1):
            with files.entry(f"clip {number}"):
                video = text(clip["video_uid"], "video_uid")
                video_path, counter = _footage(files, video, clip.get("clip_uid"))
                for frame in filter(
                    None, (clip.get(f"{kind}_frame") for kind in files.card.frames)
                ):
                    # The name is the same whichever download holds the frame.
                    name = f"{video}/{_position(frame, 'frame_number')}.jpg"
                    fresh = Record(name, video_path, frame=_position(frame, counter), video=video)
                    record = records.setdefault(name, fresh)
                    with files.entry(record):
                        labels = files.each(frame.get("bbox"), partial(_label, files))
                        record.labels = list(dict.fromkeys(record.labels + labels))
                        record.size = record.size or stated_size(frame)
        yield from records.values()


def _footage(files: SplitFiles, video: str, clip: Any) -> tuple[str, str]:
    """The first file that shows a clip, and the key that numbers its frames."""
    for folder in files.folders.all:
        is_clips = folder.name == "clips"
        name = f"{clip if is_clips else video}.mp4"
        video_path = files.path(name, folder)
        if existing_file(folder, name):
            return video_path, "clip_frame_number" if is_clips else "frame_number"
    is_clips = files.images.name == "clips"
    return files.path(f"{clip if is_clips else video}.mp4"), "frame_number"


def _position(frame: dict[str, Any], key: str) -> int:
    position = whole_number(frame[key], key)
    if not 0 <= position < 2**31:
        raise ValueError(f"{key} is {position}, which no video has")
    return position


def _label(files: SplitFiles, box: dict[str, Any]) -> Label | None:
    if box["object_type"] != "object_of_change":
        return None
    noun = text(box["structured_noun"], "a noun") if box.get("structured_noun") else None
    if noun and files.card.objects:
        noun = class_name(files.card.object_list, noun)
    return Label(
        None, files.sized_box([box["bbox"][k] for k in ("x", "y", "width", "height")]), noun
    )
