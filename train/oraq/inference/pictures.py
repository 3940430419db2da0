"""Finding the pictures and videos among a user's files and folders, and naming each."""

import os
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from oraq_data.errors import OraqError
from oraq_data.files import walk
from oraq_data.pictures.images import PICTURE_SUFFIXES, read_header
from oraq_data.pictures.video import is_video
from oraq_data.progress import console

DRAWING = re.compile(r"\.((drawn|attention-\d)\.jpg|drawn\.mp4)$")


class Search(NamedTuple):
    pictures: dict[str, Path]  # by the name that detections use; some may prove unreadable
    videos: dict[str, Path]  # likewise
    passed_over: list[Path]

    def report_passed_over(self, shown: int = 5) -> None:
        if count := len(self.passed_over):
            names = ", ".join(map(printable, self.passed_over[:shown]))
            more = f" and {count - shown:,} more" if count > shown else ""
            console.print(f"Passed over {count:,} of the files, as not pictures: {names}{more}.")


def printable(path: Path | str) -> str:
    """Bytes of a file's name that are not UTF-8 become %XX, as JSON cannot hold them."""
    return re.sub("[\udc80-\udcff]", lambda byte: f"%{ord(byte[0]) - 0xDC00:02X}", str(path))


def distinct(names: Iterable[str], key: Callable[[str], str] = str) -> list[str]:
    """A name whose `key` came before gets a number: a.jpg, a~2.jpg."""
    taken: dict[str, str] = {}
    for name in names:
        path, free, number = PurePosixPath(name), name, 1
        while key(free) in taken:
            number += 1
            free = str(path.with_stem(f"{path.stem}~{number}"))
        taken[key(free)] = free
    return list(taken.values())


def drawing_names(names: Sequence[str]) -> dict[str, str]:
    """Each name's place in the folder of drawings, which a whole path must not lead out of."""
    inside = (
        "/".join(part for part in name.split("/") if part not in ("", "..")) for name in names
    )
    # Some disks take A.jpg and a.jpg for one file.
    return dict(zip(names, distinct(inside, key=str.casefold), strict=True))


def find_pictures(paths: Sequence[Path], with_videos: bool = False) -> Search:
    """A picture's name is its path below the folder that was given, or its whole path in a tie."""
    found: dict[Path, tuple[Path, str]] = {}  # by absolute path, as arguments may overlap
    passed_over = []
    for path in paths:
        if path.is_dir():
            for file in _files_below(path):
                if (with_videos and is_video(file)) or _may_be_picture(file):
                    found[file.absolute()] = file, file.relative_to(path).as_posix()
                else:
                    passed_over.append(file)
        elif os.path.lexists(path):
            found.setdefault(path.absolute(), (path, path.name))
        else:
            raise OraqError(f"There is no file or folder {printable(path)}.")
    if not found:
        wanted = "images or videos" if with_videos else "images"
        raise OraqError(f"There are no {wanted} in {', '.join(map(printable, paths))}.")
    counts = Counter(name for _, name in found.values())
    names = distinct(
        printable(name if counts[name] == 1 else file.as_posix()) for file, name in found.values()
    )
    search = Search({}, {}, passed_over)
    for name, (file, _) in zip(names, found.values(), strict=True):
        if with_videos and is_video(file):
            search.videos[name] = file
        else:
            search.pictures[name] = file
    return search


def _files_below(folder: Path) -> Iterator[Path]:
    for parent, names in walk(folder):
        yield from (Path(parent, name) for name in names if not DRAWING.search(name))


def _may_be_picture(file: Path) -> bool:
    # Unlike Path's, this test is false for a link into a folder that may not be entered.
    is_broken_link = not os.path.exists(file)  # noqa: PTH110
    if is_broken_link or file.suffix.lower() in PICTURE_SUFFIXES:
        return True
    if not file.is_file():
        return False  # opening a pipe would wait for ever
    try:
        read_header(file)
    except OraqError:
        return False
    return True
