"""Fitting a record's labels to its picture. Whatever is repaired or dropped is noted."""

from oraq_data.frames import SLACK, Frame, probe_frames, same_shape
from oraq_data.images import Header
from oraq_data.readers.split import SplitFiles
from oraq_data.records import Box, Label, Problem, Record

__all__ = ["Frame", "fit_labels", "hide_unseen", "note_frame", "probe_frames"]


def note_frame(split: SplitFiles, record: Record, frame: Frame, header: Header) -> None:
    if header.orientation != 1 and not frame.apply_exif and not split.card.box_frame:
        split.problems.append(
            Problem(record.name, "EXIF rotation", "its boxes are taken as stored")
        )
    if record.size and record.size not in (header.size, header.displayed_size):
        sizes = "its labels state {}×{} pixels, but it has {}×{}".format(*record.size, *header.size)
        if not any(same_shape(record.size, size) for size in (header.size, header.displayed_size)):
            raise ValueError(sizes)
        split.problems.append(Problem(record.name, "other size", f"{sizes}: it is scaled to fit"))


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
        if any(x2 <= x1 or y2 <= y1 for x1, y1, x2, y2 in inside.boxes):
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
