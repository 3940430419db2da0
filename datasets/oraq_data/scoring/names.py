"""Which of a split's images a name in a file of detections means."""

import filecmp
import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path, PurePosixPath
from unicodedata import normalize

from oraq_data.pictures.containers import existing_file
from oraq_data.readers.split import SplitFiles
from oraq_data.records import Record

Parts = tuple[str, ...]


class UnknownImage(Exception):
    """A name that means no image, or not one alone. The caller knows where it stands."""


def _parts(name: str) -> Parts:
    """A path of any system, as its folders and its file name."""
    return tuple(p for p in re.split(r"[/\\]", normalize("NFC", name)) if p not in ("", "."))


class ImageNames:
    """Finds images for one file of detections, in which each image may have only one name."""

    def __init__(self, files: SplitFiles, records: Sequence[Record], beside: Path) -> None:
        self.files, self.records = files, records
        self._exact = {record.name: image for image, record in enumerate(records)}
        self._taken: dict[int, str] = {}
        # Where a relative name may have started from.
        self._folders = Path(), files.root, files.images.parent, beside
        self._advice = (
            f"Predict on the {files.name} images alone: `oraq predict MODEL FOLDER` with a folder "
            "that holds no others, or `oraq evaluate MODEL --shards MANIFEST --detections FILE`."
        )

    def by_name(self, name: str) -> int:
        return self._take(self._exact[name] if name in self._exact else self._by_tail(name), name)

    def by_id(self, id_: str) -> int:
        """COCO's image_id: the labels' own id, or else the file's name, with or without ending."""
        if id_ in self._ids:
            return self._take(self._ids[id_], id_)
        matches = self._stems.get(id_, [])
        if len(matches) == 1:
            return self._take(matches[0], id_)
        return self.by_name(id_)

    def _take(self, image: int, name: str) -> int:
        if self._taken.setdefault(image, name) != name:
            raise UnknownImage(
                f"{self._taken[image]!r} and {name!r} would both be scored as the "
                f"{self.files.name} image {self.records[image].name!r}. {self._advice}"
            )
        return image

    def _by_tail(self, name: str) -> int:
        parts = _parts(name)
        tail = next((parts[n:] for n in range(len(parts)) if parts[n:] in self._tails), None)
        if tail is None:
            raise UnknownImage(
                f"the image {name!r} is not among the {len(self.records):,} in the "
                f"{self.files.name} labels. {self._advice}"
            )
        matches = self._tails[tail]
        # Of a.jpg and trip/a.jpg, elsewhere/a.jpg has the whole name of the first alone.
        whole = [image for image in matches if _parts(self.records[image].name) == tail]
        if len(matches) > 1 and len(whole) != 1:
            first, second = (self.records[image].name for image in matches[:2])
            raise UnknownImage(
                f"the image {name!r} may be {first!r} or {second!r}. Give its folder too, as "
                "`oraq predict` does for a folder that holds both."
            )
        image = (whole or matches)[0]
        if tail != parts:
            self._check_same_file(name, self.records[image])
        return image

    def _check_same_file(self, name: str, record: Record) -> None:
        labelled = existing_file(self.files.root, record.path)
        if record.member or record.frame is not None or not labelled:
            return
        others = [path for folder in self._folders if (path := existing_file(folder, name))]
        if others and not any(
            other.samefile(labelled) or filecmp.cmp(other, labelled, shallow=False)
            for other in others
        ):
            raise UnknownImage(
                f"the image {name!r} is the file {others[0]}, which is another picture than the "
                f"{self.files.name} image {labelled}. {self._advice}"
            )

    @cached_property
    def _tails(self) -> dict[Parts, list[int]]:
        tails = defaultdict(list)
        for image, record in enumerate(self.records):
            paths = [_parts(record.name)]
            if record.frame is None:
                paths.append(_parts(f"{record.path}/{record.member or ''}"))
            for tail in {path[n:] for path in paths for n in range(len(path))}:
                tails[tail].append(image)
        return tails

    @cached_property
    def _ids(self) -> dict[str, int]:
        return {str(r.id): image for image, r in enumerate(self.records) if r.id is not None}

    @cached_property
    def _stems(self) -> dict[str, list[int]]:
        stems = defaultdict(list)
        for image, record in enumerate(self.records):
            stem = PurePosixPath(*_parts(record.name)).stem
            # Tools write the stem of 000012.jpg as the number 12.
            for spelling in {stem, stem.lstrip("0") or "0"} if stem.isdecimal() else {stem}:
                stems[spelling].append(image)
        return stems
