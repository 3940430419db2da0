"""Fitting a record's labels to its picture. Whatever is repaired or dropped is noted."""

from oraq_data.pictures.frames import SLACK, Frame, same_shape
from oraq_data.pictures.images import Header
from oraq_data.readers.faults import OTHER_SHAPE, OUTSIDE
from oraq_data.readers.split import SplitFiles
from oraq_data.records import NOWHERE, Box, Label, Record

ROUNDING = 0.5  # pixels past the edge, which are nobody's mistake


def note_frame(split: SplitFiles, record: Record, frame: Frame, header: Header) -> None:
    if header.orientation != 1 and not frame.apply_exif and not split.card.box_frame:
        split.note(record, "EXIF rotation", "its boxes are taken as stored")
    sizes = header.size, header.displayed_size
    if not record.size or record.size in sizes:
        return
    detail = "its labels state {}×{} pixels, but it has {}×{}".format(*record.size, *header.size)
    if not any(same_shape(record.size, size) for size in sizes):
        with split.entry(record):
            split.fault(detail, OTHER_SHAPE, readable=True)
    elif record.frame is None:  # videos are published in several sizes
        split.note(record, "other size", f"{detail}: it is scaled to fit")


def fit_labels(split: SplitFiles, record: Record, frame: Frame) -> list[Label]:
    """The labels to train on: possible ones, inside the picture, and with an area."""

    def clip(box: Box | None) -> Box | None:
        if box is None:
            return None
        x1, y1, x2, y2 = box
        past_edge = max(-x1, -y1, x2 - frame.width, y2 - frame.height)
        if past_edge <= 0:
            return box
        where = f"the box from {x1:g}, {y1:g} to {x2:g}, {y2:g}"
        if max(-x2, -y2, x1 - frame.width, y1 - frame.height) > SLACK:
            with split.entry(record):
                detail = f"{where} lies outside its {frame.width}×{frame.height} pixels"
                split.fault(detail, OUTSIDE, readable=True)
            return NOWHERE
        if past_edge >= ROUNDING:
            split.note(record, "clipped box", f"{where} passes the edge")
        return max(x1, 0), max(y1, 0), min(x2, frame.width), min(y2, frame.height)

    fitted = []
    for label in record.labels:
        verbs = tuple(v for v in dict.fromkeys(label.verbs) if split.card.allows(v, label.object))
        if label.verbs and (label.irregular or not verbs):
            continue  # noted when it was read
        inside = Label(clip(label.human_box), clip(label.object_box), label.object, verbs)
        if NOWHERE in inside.boxes:
            continue  # likewise
        if any(x2 <= x1 or y2 <= y1 for x1, y1, x2, y2 in inside.boxes):
            detail = f"a label of {label.object or 'an object'} has a box without area"
            split.note(record, "empty box", detail)
        elif label.irregular:
            split.note(record, "crowd", "a crowd region is neither trained on nor scored")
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
        for verb in hidden:
            split.note(record, "unseen", f"{verb} {label.object}")
        if verbs := tuple(verb for verb in label.verbs if verb not in hidden):
            labels.append(label._replace(verbs=verbs))
    record.labels = labels
    return bool(labels)
