"""Fitting a record's labels to its picture. Whatever is repaired or dropped is noted."""

from typing import NamedTuple

from oraq_data.readers.split import SplitFiles
from oraq_data.records import Box, Label, Problem, Record

# Labels that count from 1, or were rounded, pass the picture's edge by this much.
SLACK = 2


class Frame(NamedTuple):
    """The picture as the annotator saw it."""

    width: int
    height: int
    apply_exif: bool


def _boxes(label: Label) -> list[Box]:
    return [box for box in (label.human_box, label.object_box) if box]


def label_frame(
    split: SplitFiles, record: Record, stored: tuple[int, int], orientation: int
) -> Frame:
    """Some tools label a rotated photograph as displayed, and others as stored.

    The stated size tells which; failing that, which frame holds the boxes; and then the card.
    """
    frames = [Frame(*stored, apply_exif=False)]
    if orientation in range(2, 9):
        displayed = Frame(*(stored[::-1] if orientation >= 5 else stored), apply_exif=True)
        frames.insert(int(split.card.box_frame == "stored"), displayed)

    def holds(frame: Frame) -> bool:
        if record.size:
            return abs(record.size[0] * frame.height / (record.size[1] * frame.width) - 1) < 0.02
        boxes = (box for label in record.labels for box in _boxes(label))
        return all(b[2] <= frame.width + SLACK and b[3] <= frame.height + SLACK for b in boxes)

    frame = next(filter(holds, frames), frames[0]) if len(frames) > 1 else frames[0]
    if len(frames) > 1:
        detail = f"its boxes are taken as {'displayed' if frame.apply_exif else 'stored'}"
        split.problems.append(Problem(record.name, "EXIF rotation", detail))
    if record.size and record.size != frame[:2]:
        sizes = "its labels state {}×{} pixels, but it has {}×{}".format(*record.size, *frame[:2])
        if not holds(frame):
            raise ValueError(sizes)
        split.problems.append(Problem(record.name, "other size", f"{sizes}: it is scaled to fit"))
        return Frame(*record.size, frame.apply_exif)
    return frame


def fit_labels(split: SplitFiles, record: Record, frame: Frame) -> list[Label]:
    """The labels to train on: inside the picture, and with an area."""

    def note(kind: str, detail: str) -> None:
        split.problems.append(Problem(record.name, kind, detail))

    def clip(box: Box | None) -> Box | None:
        if box is None:
            return None
        x1, y1, x2, y2 = box
        if x1 >= 0 and y1 >= 0 and x2 <= frame.width and y2 <= frame.height:
            return box
        where = f"the box from {x1:g}, {y1:g} to {x2:g}, {y2:g}"
        if max(-x2, -y2, x1 - frame.width, y1 - frame.height) > SLACK:
            raise ValueError(f"{where} lies outside its {frame.width}×{frame.height} pixels")
        note("clipped box", f"{where} passes the edge")
        return max(x1, 0), max(y1, 0), min(x2, frame.width), min(y2, frame.height)

    fitted = []
    for label in record.labels:
        verbs = tuple(dict.fromkeys(label.verbs))
        inside = Label(clip(label.human_box), clip(label.object_box), label.object, verbs)
        if any(x2 <= x1 or y2 <= y1 for x1, y1, x2, y2 in _boxes(inside)):
            note("empty box", f"a label of {label.object or 'an object'} has a box without area")
        elif label.irregular and split.card.task == "active":
            note("crowd", "a crowd region is neither trained on nor scored")
        else:
            fitted.append(inside)
    return fitted


def hide_unseen(split: SplitFiles, record: Record) -> bool:
    """Take a zero-shot split's interactions out of training. False if no others are left."""
    unseen = split.card.unseen
    if split.name != "train" or not unseen or not record.labels:
        return True
    labels = []
    for label in record.labels:
        hidden = [verb for verb in label.verbs if (verb, label.object) in unseen]
        split.problems += [Problem(record.name, "unseen", f"{v} {label.object}") for v in hidden]
        if verbs := tuple(verb for verb in label.verbs if verb not in hidden):
            labels.append(label._replace(verbs=verbs))
    record.labels = labels
    return bool(labels)
