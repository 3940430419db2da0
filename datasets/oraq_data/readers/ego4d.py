"""Ego4D's state-change object detection: boxes on numbered frames of the full videos."""

from collections.abc import Iterator

from oraq_data.readers.split import SplitFiles, stated_size, within_limit
from oraq_data.records import Label, Record


def read(files: SplitFiles) -> Iterator[Record]:
    # Clips overlap, so a frame can recur: it becomes one record with each distinct box.
    records: dict[str, Record] = {}
    for number, clip in enumerate(files.load(files.labels[0], "clips")["clips"], start=1):
        with files.entry(f"clip {number}"):
            for frame in filter(None, (clip.get(f"{kind}_frame") for kind in files.card.frames)):
                video, position = clip["video_uid"], int(frame["frame_number"])
                labels = [
                    Label(
                        None,
                        files.sized_box([box["bbox"][k] for k in ("x", "y", "width", "height")]),
                        str(box.get("structured_noun") or "") or None,
                    )
                    for box in within_limit(frame.get("bbox") or [])
                    if box["object_type"] == "object_of_change"
                ]
                name, path = f"{video}/{position}.jpg", files.path(f"{video}.mp4")
                fresh = Record(name, path, size=stated_size(frame), frame=position)
                record = records.setdefault(name, fresh)
                record.labels = list(dict.fromkeys(record.labels + labels))
    yield from records.values()
