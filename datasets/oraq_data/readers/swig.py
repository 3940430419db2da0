"""SWiG-HOI's JSON, which differs from the usual HOI JSON in its keys."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from oraq_data.readers.base import Reader
from oraq_data.readers.pairs import read_relation
from oraq_data.readers.split import SplitFiles
from oraq_data.readers.values import stated_size
from oraq_data.records import Label, Record, into_pairs


class SwigReader(Reader):
    task = "hoi"

    def read(self, files: SplitFiles, path: Path) -> Iterator[Record]:
        for number, entry in enumerate(files.load(path), start=1):
            with files.entry(f"record {number}"):
                record = files.record(entry["file_name"])
                with files.entry(record):
                    record.size = stated_size(entry)
                    if "img_id" in entry:
                        record.id = str(entry["img_id"])
                    relation = partial(_relation, files, record, entry["box_annotations"])
                    record.labels = into_pairs(files.each(entry["hoi_annotations"], relation))
                yield record


def _relation(
    files: SplitFiles, record: Record, boxes: Sequence[Any], relation: dict[str, Any]
) -> Label | None:
    label = read_relation(files, record, boxes, relation | {"category_id": relation["action_id"]})
    # The benchmark's scorer takes every subject for a person, whatever its box's class.
    return label._replace(irregular=False) if label and files.card.published else label
