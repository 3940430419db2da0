"""Finding a split's files from a card's patterns, and its pictures from the labels' names."""

import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path, PurePosixPath
from urllib.parse import parse_qs, unquote, urlsplit

from oraq_data.files import is_hidden, leads_outside, walk
from oraq_data.pictures.containers import existing_file
from oraq_data.pictures.images import PICTURE_SUFFIXES

ADDRESS = re.compile(r"^\w\w+://|\?[\w-]+=")  # a URL, or a path with a query
# Label Studio puts this before the name of a file that is uploaded, or that it exports.
PREFIX = re.compile(r"^[0-9a-f]{8}(-|__)")


def matches(root: Path, pattern: str) -> list[Path]:
    """Every match, once. Unlike `Path.glob`, ** follows links, and ends where they loop."""
    if (root / pattern).exists():
        return [root / pattern]
    found = [root]
    for part in Path(pattern).parts:
        found = [match for folder in found if folder.is_dir() for match in _step(folder, part)]
    distinct: dict[Path, Path] = {}
    for path in found:
        distinct.setdefault(path.resolve(), path)
    return list(distinct.values())


def _step(folder: Path, part: str) -> list[Path]:
    if part == "**":
        return [Path(parent) for parent, _ in walk(folder)]
    # The part as it is written comes first, since a folder's name may hold brackets.
    if os.path.exists(folder / part):  # noqa: PTH110 (Path raises on a folder that is not ours)
        return [folder / part]
    if not os.access(folder, os.R_OK | os.X_OK):
        return []
    named = (p for p in folder.iterdir() if fnmatchcase(p.name, part) and not is_hidden(p.name))
    return sorted(path for path in named if path.exists())


def is_excluded(path: Path, root: Path, patterns: list[str]) -> bool:
    folders = Path(os.path.relpath(path, root)).parts[:-1]
    return any(fnmatchcase(folder, pattern) for folder in folders for pattern in patterns)


class ImageFolders:
    """The folders that each of a card's `images` patterns matches."""

    def __init__(self, root: Path, by_pattern: list[list[Path]]) -> None:
        self.by_pattern = by_pattern
        self.all = list(dict.fromkeys(folder for folders in by_pattern for folder in folders))
        self.first = self.all[0] if self.all else root
        self._below_root = {
            folder: Path(os.path.relpath(folder, root)).as_posix() for folder in [root, *self.all]
        }

    def path(self, folder: Path, name: str) -> str:
        """As a record has it."""
        return f"{self._below_root[folder]}/{name}".replace("\\", "/")

    @cached_property
    def _entries(self) -> list[dict[str, list[Path]]]:
        """By pattern, the folders that hold each name, since a pattern may match thousands."""
        entries: list[dict[str, list[Path]]] = [defaultdict(list) for _ in self.by_pattern]
        for holders, folders in zip(entries, self.by_pattern, strict=True):
            for folder in folders:
                for entry in folder.iterdir():
                    holders[_plain(entry.name)].append(folder)
        return entries

    def holding(self, name: str) -> list[Path]:
        """The folders in which `name` is a file, of the first pattern that has any."""
        for holders in self._entries:
            candidates = holders.get(_plain(name.partition("/")[0]), [])
            files = {folder: existing_file(folder, name) for folder in candidates}
            found = {folder: path for folder, path in files.items() if path}
            if len(found) > 1:  # links to one file are one picture
                return list({path.resolve(): folder for folder, path in found.items()}.values())
            if found:
                return list(found)
        return []

    @cached_property
    def pictures(self) -> list[tuple[Path, str]]:
        """Each picture below the folders, once: a folder, and its name there."""
        found: dict[tuple[str, str], tuple[Path, str]] = {}
        for folder in self.all:
            for parent, names in walk(folder):
                real, below = os.path.realpath(parent), PurePosixPath(parent).relative_to(folder)
                for name in names:
                    if name[name.rfind(".") :].lower() in PICTURE_SUFFIXES:
                        found.setdefault((real, name), (folder, str(below / name)))
        return list(found.values())

    @cached_property
    def _by_tool_name(self) -> dict[str, list[tuple[Path, str]]]:
        places = defaultdict(list)
        for folder, name in self.pictures:
            path = PurePosixPath(name)
            for key in {path.name, path.stem, _as_uploaded(path.name), _as_uploaded(path.stem)}:
                places[unicodedata.normalize("NFC", key)].append((folder, name))
        return places

    def originals(self, given: str) -> list[tuple[Path, str]]:
        """The pictures that a tool may have renamed to `given`, in any folder below the folders.

        Label Studio adds a prefix, and drops odd characters. CVAT and YOLO leave the ending out.
        """
        name = unicodedata.normalize("NFC", PurePosixPath(unquote(given)).name)
        return self._by_tool_name.get(name) or self._by_tool_name.get(PREFIX.sub("", name), [])

    def find(self, given: str) -> tuple[str, list[Path]]:
        """What to call the picture that labels name `given`, and the folders that hold it.

        A labelling tool gives the place in its own storage. Of that, only a tail can be ours.
        """
        if len(self.all) <= 1 and not any(sign in given for sign in "/\\?:"):
            return given, []
        name = PurePosixPath(given.replace("\\", "/")).as_posix()
        is_foreign = bool(ADDRESS.search(given)) or leads_outside(given)
        if not is_foreign:
            if folders := self.holding(name):
                return given, folders
            # Its folder is here, so it is missing: a picture of that name elsewhere is another.
            if any(_plain(name.partition("/")[0]) in holders for holders in self._entries):
                return given, []
        tails = list(tails_of(given))
        for tail in tails:
            if folders := self.holding(tail):
                return tail, folders
        if not tails:
            raise ValueError("its name is that of no file")
        return tails[-1] if is_foreign else given, []


def is_upload(given: str) -> bool:
    return bool(re.search(r"(^|/)upload/\d+/[0-9a-f]{8}-[^/]+$", given))


def _as_uploaded(name: str) -> str:
    """As Django, on which Label Studio is built, stores it."""
    return re.sub(r"[^-\w.]", "", unicodedata.normalize("NFC", name).strip().replace(" ", "_"))


def _plain(name: str) -> str:
    # Some file systems ignore case, and some store accents apart from their letters.
    return unicodedata.normalize("NFC", name).casefold()


def tails_of(given: str) -> Iterator[str]:
    """The longest first. None leads outside a folder, or holds an address's signature."""
    if ADDRESS.search(given):
        address = urlsplit(given)
        # Label Studio serves local files as /data/local-files/?d=NAME.
        given = parse_qs(address.query).get("d", [unquote(address.path)])[0]
    parts = PurePosixPath(given.replace("\\", "/")).parts
    for start in range(len(parts)):
        if not leads_outside(tail := "/".join(parts[start:])):
            yield tail
            if (unquoted := unquote(tail)) != tail and not leads_outside(unquoted):
                yield unquoted
