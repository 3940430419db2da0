"""A split that was labelled in rounds, in any tools. A picture keeps its last labels."""

import os
from collections import Counter
from typing import NamedTuple

from oraq_data.pictures.containers import existing_file
from oraq_data.readers.problems import check_formats
from oraq_data.readers.split import SplitFiles
from oraq_data.records import Record

EMPTY = "pictures without labels, taken to show nothing"


class Round(NamedTuple):
    files: SplitFiles  # which has been read
    empty: list[Record]  # pictures that nobody may have looked at


def count_empty(files: SplitFiles, count: int) -> None:
    if count:
        files.tally[EMPTY] += count


def join(files: SplitFiles, rounds: list[Round]) -> None:
    """Give `files` each picture's last record, and the problems of the records that remain."""
    latest: dict[str, tuple[int, Record]] = {}
    replaced = set()
    for number, (part, _) in enumerate(rounds):
        for record in part.records:
            picture = _picture(files, record)
            if picture in latest and latest[picture][0] != number:
                replaced.add(picture)
            latest[picture] = number, record
    labelled = len(latest)
    for number, (_, empty) in enumerate(rounds):
        for record in empty:
            latest.setdefault(_picture(files, record), (number, record))
    count_empty(files, len(latest) - labelled)
    if replaced:
        files.tally["pictures in several files, which keep the last one's labels"] += len(replaced)

    # Two rounds may each have a 001.jpg, in folders of their own.
    uses = Counter(record.name for _, record in latest.values())
    names = {
        (number, record.name): record.path if uses[record.name] > 1 else record.name
        for number, record in latest.values()
    }
    for number, (part, empty) in enumerate(rounds):
        files.tally.update(part.tally)
        listed = {record.name for record in (*part.records, *empty)}
        gone = {name for name in listed if (number, name) not in names}
        part.records = [record for record in part.records if record.name not in gone]
        part.problems = [problem for problem in part.problems if problem.image not in gone]
        # A small round that is misread as a whole would pass among the others.
        check_formats([part])
        for problem in part.problems:
            name = names.get((number, problem.image), problem.image)
            files.problems.append(problem._replace(image=name))
    for number, record in latest.values():
        record.name = names[number, record.name]
        record.box_frame = record.box_frame or rounds[number].files.tool_frame
    files.records = [record for _, record in latest.values()]


def _picture(files: SplitFiles, record: Record) -> str:
    path = existing_file(files.root, record.path) or files.root / record.path
    return f"{os.path.realpath(path)} {record.member} {record.frame}"
