"""Readers turn a download, as it comes, into records.

A new format is a file, a line here, and a line in the card's FORMATS.
"""

from collections import Counter
from collections.abc import Callable, Iterable
from pathlib import Path

from oraq_data.errors import OraqError
from oraq_data.readers import coco, doh, ego4d, faults, hico, pairs, vcoco, visor
from oraq_data.readers.layouts import locate
from oraq_data.readers.problems import check_formats, check_problems
from oraq_data.readers.split import SplitFiles
from oraq_data.records import Record

__all__ = ["check_formats", "check_problems", "locate", "read_records"]

READERS: dict[str, Callable[[SplitFiles, Path], Iterable[Record]]] = {
    "pairs": pairs.read,
    "hico-mat": hico.read_mat,
    "hico-upt": hico.read_upt,
    "vcoco": vcoco.read,
    "coco": coco.read,
    "ego4d": ego4d.read,
    "visor": visor.read,
    "100doh": doh.read,
}


def read_records(files: SplitFiles) -> list[Record]:
    """A split's records. What is wrong with them is added to `files.problems`.

    Training loses a record that cannot be read whole. A scored split keeps it, with the labels that
    can be read, so that a fault never shrinks the truth.
    """
    listed: dict[str, tuple[Record, Path]] = {}
    for path in files.labels:
        files.reading = path
        for record in READERS[files.source.format](files, path):
            first, its_file = listed.setdefault(record.name, (record, path))
            if its_file != path:
                raise OraqError(
                    f"{its_file} and {path} both list {record.name}, so they are not parts of one "
                    f"split. Make the card's `labels` for {files.name} match only one of them."
                )
            with files.entry(record):
                _check_interactions(files, record)
                if first is not record:
                    files.fault("it is listed twice", faults.REPEATED)
                    first.labels += [label for label in record.labels if label not in first.labels]
    files.reading = None
    files.records = [record for record, _ in listed.values()]

    # Files that each count their images from 1 give no id by which to know one.
    ids = Counter(record.id for record in files.records)
    for record in files.records:
        if ids[record.id] > 1:
            record.id = None
    if files.name != "train":
        return list(files.records)
    unreadable = {p.image for p in files.problems if p.fatal and not p.readable}
    return [record for record in files.records if record.name not in unreadable]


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
