"""What every reader is given: a split's files, and the checks that all formats share."""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from oraq_data.card import BoxFrame, Card, Source
from oraq_data.errors import OraqError
from oraq_data.files import leads_outside, read_json
from oraq_data.pictures.containers import find_file
from oraq_data.pictures.images import read_header
from oraq_data.readers.faults import FORMAT, MALFORMED, NORMALISED, WIDTHS, Fault
from oraq_data.readers.patterns import ImageFolders, is_upload
from oraq_data.readers.values import text, within_limit
from oraq_data.records import NOWHERE, Box, Problem, Record

T = TypeVar("T")
MAX_DETAIL = 300  # characters; a message may quote any value of the file


@dataclass
class SplitFiles:
    card: Card
    root: Path
    name: str
    source: Source
    labels: list[Path]
    extra: list[Path]
    folders: ImageFolders
    problems: list[Problem] = field(default_factory=list)
    records: list[Record] = field(default_factory=list)  # once read: all, with the faulty ones
    # Images that the benchmark's own rules set aside. Detections on them do not count.
    left_out: list[Record] = field(default_factory=list)
    tool_frame: BoxFrame | None = None  # where the labels name the tool that made them
    reading: Path | None = None  # the label file, while it is read
    rounds: list["SplitFiles"] = field(default_factory=list)  # its parts, if it has several
    tally: Counter[str] = field(default_factory=Counter)  # what is worth telling, but no problem
    _entry: Record | str = ""

    @property
    def images(self) -> Path:
        """The first of the image folders."""
        return self.folders.first

    @property
    def description(self) -> str:
        if role := self.card.held_out.get(self.name):
            return f"{100 * getattr(self.card.holdout, role):g}% of {self._label_files}"
        return self._label_files

    @property
    def _label_files(self) -> str:
        if self.rounds:
            return " and ".join(part._label_files for part in self.rounds)
        first = self.labels[0]
        if len(self.labels) == 1:
            return f"{first.name} ({self.source.format})"
        if len(self.labels) <= 3:
            return f"{', '.join(path.name for path in self.labels)} ({self.source.format})"
        return f"{len(self.labels)} files in {first.parent.name} ({self.source.format})"

    def load(self, path: Path, *keys: str) -> Any:
        """A JSON label file: an object with a list under each of `keys` or, without any, a list."""
        content = read_json(path)
        if keys:
            fits = isinstance(content, dict) and all(isinstance(content.get(k), list) for k in keys)
            needed = f"the lists {', '.join(keys)}"
        else:
            fits = isinstance(content, list)
            needed = "a list"
        if not fits:
            raise OraqError(f"{path} is not {self.source.format}: it should hold {needed}.")
        return content

    @contextmanager
    def entry(self, entry: Record | str) -> Iterator[None]:
        """Note what is wrong with one entry and go on, so that one pass finds every fault."""
        outer, self._entry = self._entry, entry
        try:
            yield
        except MALFORMED as error:
            self._note_error(error)
        finally:
            self._entry = outer

    def each(self, labels: Sequence[Any] | None, read: Callable[[Any], T | None]) -> list[T]:
        """Those of an entry's labels that can be read: a test image is scored against them."""
        readable = []
        for label in within_limit([] if labels is None else labels):
            try:
                if (result := read(label)) is not None:
                    readable.append(result)
            except MALFORMED as error:
                self._note_error(error)
        return readable

    def _note_error(self, error: Exception) -> None:
        if isinstance(error, Fault):
            self.fault(str(error), error.likely)
        else:
            self.fault(f"{error} is missing" if isinstance(error, KeyError) else str(error), FORMAT)

    def fault(self, detail: str, likely: str = "", *, readable: bool = False) -> None:
        """Note a fatal problem of the current entry."""
        name = self._entry if isinstance(self._entry, str) else self._entry.name
        detail = detail[:MAX_DETAIL].encode(errors="backslashreplace").decode()
        source = f"{self.reading.name} ({self.source.format})" if self.reading else self.description
        problem = Problem(name, "bad label", f"{detail}, in {source}", True, readable, likely)
        if self.problems[-1:] != [problem]:
            self.problems.append(problem)

    def note(self, record: Record, kind: str, detail: str, likely: str = "") -> None:
        """Note something that was repaired or left out, and needs no decision."""
        self.problems.append(Problem(record.name, kind, detail, likely=likely))

    def record(self, file_name: Any, *, renamed: bool = False) -> Record:
        """A record, still without labels, of the picture that the labels call `file_name`.

        With `renamed`, the tool may have changed the name, as `ImageFolders.originals` describes.
        """
        given = text(file_name, "its file name")
        name, folders = self.folders.find(given)
        places = [(folder, name) for folder in folders]
        if not places and (renamed or is_upload(given)):
            places = self.folders.originals(name)
        if not places:
            return Record(name, self.path(name))
        folder, name = places[0]
        if len(places) > 1:
            one, other = ((its_folder / its_name).parent for its_folder, its_name in places[:2])
            detail = f"both {one} and {other} have a picture of this name"
            likely = "Narrow the card's `images`, or put each picture's folder into its name."
            self.problems.append(Problem(name, "bad label", detail, True, True, likely))
        return Record(name, self.path(name, folder))

    def displayed_size(self, record: Record) -> tuple[int, int] | None:
        """For formats whose boxes are shares of a picture. Ingest names one that is unreadable."""
        try:
            return read_header(find_file(self.root, record.path)).displayed_size
        except OraqError:
            return None

    def path(self, name: str, folder: Path | None = None) -> str:
        """Where the file `name` of an image folder lies, below the root."""
        if leads_outside(name):
            raise ValueError("its name leads outside the image folder")
        return text(self.folders.path(folder or self.images, name), "its path")

    def box(self, corners: Any) -> Box:
        return self._box(corners, sized=False)

    def sized_box(self, xywh: Any) -> Box:
        return self._box(xywh, sized=True)

    def _box(self, given: Any, sized: bool) -> Box:
        """A box that cannot be right is noted, and becomes one that no detection matches."""
        try:
            if isinstance(given, str | dict):
                raise TypeError
            numbers = x1, y1, x2, y2 = [float(value) for value in given]
        except MALFORMED:
            self.fault(f"the box {given} is not four numbers", FORMAT)
            return NOWHERE
        if sized:
            x2, y2 = x1 + x2, y1 + y2
        is_possible = math.isfinite(x1 + y1 + x2 + y2) and x1 <= x2 and y1 <= y2
        is_empty = x1 == x2 or y1 == y2
        if max(map(abs, numbers)) <= 1.05 and not (is_empty or self.card.published):
            self.fault(f"the box {numbers} lies within one pixel", NORMALISED)
        elif not is_possible:
            likely = WIDTHS if not sized and self._holds_as_sized(numbers) else FORMAT
            self.fault(f"the box from {x1:g}, {y1:g} to {x2:g}, {y2:g} is impossible", likely)
        else:
            origin = self.source.origin
            return x1 - origin, y1 - origin, x2 - origin, y2 - origin
        return NOWHERE

    def _holds_as_sized(self, numbers: list[float]) -> bool:
        x, y, width, height = numbers
        size = None if isinstance(self._entry, str) else self._entry.size
        # The longer side, since the stated size may be that of the other frame.
        limit = 1.05 * max(size) if size else math.inf
        return width > 0 and height > 0 and x + width < limit and y + height < limit
