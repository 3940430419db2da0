"""Readers turn a download, as it comes, into records.

A new built-in format is a file here, and a line in the card's READERS. Another package's is an
entry point.
"""

from collections import Counter
from dataclasses import replace
from functools import partial
from pathlib import Path

from oraq_data.card import READERS
from oraq_data.errors import OraqError
from oraq_data.readers import faults, holdout, rounds
from oraq_data.readers.base import Reader
from oraq_data.readers.layouts import locate
from oraq_data.readers.problems import check_formats, check_problems
from oraq_data.readers.split import SplitFiles
from oraq_data.readers.values import listed_class
from oraq_data.records import Label, Record, into_pairs

__all__ = ["Reader", "SplitFiles", "check_formats", "check_problems", "locate", "read_records"]


def read_records(files: SplitFiles) -> list[Record]:
    """A split's records. What is wrong with them is added to `files.problems`.

    Training loses a record that cannot be read whole. A scored split keeps it, with the labels that
    can be read, so that a fault never shrinks the truth.
    """
    if files.name in files.card.held_out:
        return _read_held_out(files)
    if files.rounds:
        parts = [replace(p, problems=list(p.problems), tally=Counter()) for p in files.rounds]
        rounds.join(files, [rounds.Round(part, _read_source(part)) for part in parts])
    else:
        empty = _read_source(files)
        files.records += empty
        rounds.count_empty(files, len(empty))

    # Files that each count their images from 1 give no id by which to know one.
    ids = Counter(record.id for record in files.records)
    for record in files.records:
        if ids[record.id] > 1:
            record.id = None
    if files.name != "train":
        return list(files.records)
    unreadable = {p.image for p in files.problems if p.fatal and not p.readable}
    return [record for record in files.records if record.name not in unreadable]


def _read_source(files: SplitFiles) -> list[Record]:
    """Set `files.records`, and return the pictures that only count as empty for want of labels."""
    reader = files.source.reader()
    is_plug_in = files.source.format not in READERS.built_in
    listed: dict[str, tuple[Record, Path]] = {}
    for path in files.labels:
        files.reading = path
        for record in reader.read(files, path):
            first, its_file = listed.setdefault(record.name, (record, path))
            if its_file != path:
                raise OraqError(
                    f"{its_file} and {path} both list {record.name}, so they are not parts of one "
                    f"split. Make the card's `labels` for {files.name} match only one of them."
                )
            with files.entry(record):
                if is_plug_in:
                    labels = files.each(record.labels, partial(_checked_label, files))
                    record.labels = into_pairs(labels) if files.card.task == "hoi" else labels
                _check_interactions(files, record)
                if first is not record:
                    files.fault("it is listed twice", faults.REPEATED)
                    first.labels += [label for label in record.labels if label not in first.labels]
    files.reading = None
    files.records = [record for record, _ in listed.values()]
    empty = {r.name: r for r in reader.empty_pictures(files) if r.name not in listed}
    if files.card.skip_empty and empty:
        files.tally["pictures without labels, left out since `skip_empty` is true"] += len(empty)
        return []
    return list(empty.values())


def _read_held_out(files: SplitFiles) -> list[Record]:
    train = replace(files, name="train", problems=[], left_out=[], tally=Counter())
    read_records(train)
    everything, digests = train.records, holdout.read_digests(train)
    # Any picture that is missing may be one of this split's.
    files.problems += [problem for problem in train.problems if problem.kind == "bad image"]
    if not digests:  # say that the pictures are missing, rather than that the split is empty
        check_problems([replace(files, records=everything)], skip_bad=False, how_to_skip="")
    split = next(part for part in holdout.take_out(train, digests) if part.name == files.name)
    files.records, files.tool_frame = split.records, split.tool_frame
    files.problems += split.problems
    names = {record.name for record in split.records}
    files.left_out = [r for r in (*everything, *train.left_out) if r.name not in names]
    return list(files.records)


def _checked_label(files: SplitFiles, label: Label) -> Label:
    """A plug-in's label, as the built-in readers make theirs: whole, and in the card's spelling."""
    card = files.card
    if card.task == "active":
        if not label.object_box or label.human_box or label.verbs:
            raise ValueError("an active object has an object box, and no human box or verb")
    elif not (label.human_box and label.verbs):
        raise ValueError("an interaction needs a human box and a verb")
    elif bool(label.object_box) != (label.object is not None):
        raise ValueError("an interaction's object needs both a box and a class")
    elif not label.object_box and not card.optional_object:
        raise faults.Fault("it has no object, but the card needs one", faults.NO_OBJECT)
    noun = label.object
    if noun is not None and card.objects:
        noun = listed_class(card.object_list, noun)
    verbs = tuple(listed_class(card.verb_list, verb) for verb in label.verbs)
    return label._replace(object=noun, verbs=verbs)


def _check_interactions(files: SplitFiles, record: Record) -> None:
    def note(kind: str, detail: str, likely: str) -> None:
        # Nobody can mend a benchmark's labels, and its scores are those on them as they are.
        if files.card.published:
            files.note(record, kind, f"{detail}, so it is not trained on", likely)
        else:
            files.fault(detail, likely, readable=True)

    for label in record.labels:
        for verb in dict.fromkeys(label.verbs):
            pair = f"{verb} {label.object or ''}".strip()
            if label.irregular:
                detail = f"the subject of '{pair}' is no {files.card.person}"
                note("subject is no person", detail, faults.SUBJECTS)
            elif not files.card.allows(verb, label.object):
                detail = f"'{pair}' is not among the card's combinations"
                # V-COCO's protocol ignores an object's class, so its scores hold all the same.
                is_ignored = files.card.protocol == "vcoco" and files.name != "train"
                note("outside combinations", detail, "" if is_ignored else faults.COMBINATIONS)
