"""What a reader of one label format declares about itself."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from pathlib import Path
from typing import Any, ClassVar, Literal

from oraq_data.readers.split import SplitFiles
from oraq_data.records import Record
from oraq_data.settings import Settings
from oraq_data.vocabulary import Task


class Reader(ABC):
    task: ClassVar[Task | Literal["any"]]
    version: ClassVar[int] = 1  # raise it when the same files give other records
    Config: ClassVar[type[Settings] | None] = None  # of a source's `options`, if it takes any
    needs_extra: ClassVar[bool] = False  # a second file, which a source names as `extra`

    def __init__(self, config: Settings | None) -> None:
        self.config: Any = config
        # In place of being yielded: pictures without labels, which nobody may have looked at.
        self.unsure: list[Record] = []

    @abstractmethod
    def read(self, files: SplitFiles, path: Path) -> Iterable[Record]:
        """One record for each image of the label file `path`.

        Make a record with `files.record`, and a box with `files.box` or `files.sized_box`. An error
        inside `with files.entry(...)` is noted as a fault of that entry, and reading goes on.
        """

    def empty_pictures(self, files: SplitFiles) -> Iterable[Record]:
        """After `read`: those `unsure` pictures, and any that no label file lists."""
        return self.unsure
