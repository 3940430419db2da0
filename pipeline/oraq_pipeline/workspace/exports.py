"""From the label files that a user names to a card's sources, with their pictures' folders."""

import os
from collections import defaultdict
from pathlib import Path
from typing import Any, NamedTuple
from unicodedata import normalize

from oraq_data.errors import OraqError
from oraq_data.files import first_bytes, leads_outside
from oraq_data.formats.label_studio import LOCAL_FILES
from oraq_data.readers import yolo
from oraq_data.readers.contents import CONTENTS, Contents
from oraq_data.readers.patterns import ADDRESS, ImageFolders, is_upload, matches, tails_of
from oraq_data.settings import read_yaml

NAME_FILES = ("data.yaml", "data.yml", "dataset.yaml", "classes.txt", "obj.names", "classes.names")


class Exports(NamedTuple):
    """As the command was given them."""

    labels: list[Path]
    format: str
    images: Path | None


class Export(NamedTuple):
    path: Path
    source: dict[str, Any]  # for the card
    contents: Contents


def examine(root: Path, given: Exports, card: dict[str, Any]) -> list[Export]:
    """`root` is absolute, and `card` holds the lines that are known so far."""
    images = _found(root, given.images) if given.images else root
    if not images.is_dir():
        raise OraqError(f"--images takes the folder of the pictures, and {images} is a file.")
    pictures = ImageFolders(root, [[images]])
    exports = []
    for path in dict.fromkeys(_found(root, path) for path in given.labels):
        if path.is_file() and first_bytes(path, 4) == b"PK\x03\x04":
            raise OraqError(f"{path} is a zip. Unpack it, and name the labels that it holds.")
        if given.format == "yolo":
            exports.append(_yolo(root, path, pictures))
            continue
        if path.is_dir():
            raise OraqError(f"{path} is a folder. Give --labels for each {given.format} file.")
        contents = CONTENTS[given.format](path, card)
        found = (not given.images and _served_folder(contents)) or _folders(
            path, contents, pictures
        )
        folders = [_from_root(root, folder) for folder in found]
        source = {"format": given.format, "labels": _from_root(root, path), "images": _one(folders)}
        exports.append(Export(path, source, contents))
    return exports


def _found(root: Path, path: Path) -> Path:
    """A path may start in the working folder or in the root."""
    places = [Path(os.path.normpath(start / path.expanduser())) for start in (Path.cwd(), root)]
    found = [place for place in places if place.exists()]
    if not found:
        raise OraqError(f"There is no {path}, neither here nor in {root}.")
    if not found[0].samefile(found[-1]) and path != Path():
        raise OraqError(f"{path} could be {found[0]} or {found[-1]}. Give its whole path.")
    return found[0]


def _from_root(root: Path, path: Path) -> str:
    """What lies in the workspace with the dataset is still found once that is moved or cloned."""
    if path.is_relative_to(root):
        return path.relative_to(root).as_posix()
    # From a root that is a link, `..` would lead elsewhere.
    if root == root.resolve() and all(each.is_relative_to(Path.cwd()) for each in (root, path)):
        return Path(os.path.relpath(path, root)).as_posix()
    return path.as_posix()


def _one(values: list[str]) -> str | list[str]:
    return values[0] if len(values) == 1 else values


def _served_folder(contents: Contents) -> list[Path]:
    """Oraq's pre-labels name pictures from the working folder. Namesakes elsewhere are others."""
    if not all(given.startswith(LOCAL_FILES) for given in contents.pictures):
        return []
    paths = [Path.cwd() / next(tails_of(given), "") for given in contents.pictures]
    if not any(map(os.path.isfile, paths)):
        return []
    return [Path(os.path.commonpath([path.parent for path in paths]))]


def _tails(given: str) -> list[str]:
    try:
        return [normalize("NFC", tail) for tail in tails_of(given)]
    except ValueError:  # a broken URL, whose record the reader names
        return []


def _folders(labels: Path, contents: Contents, pictures: ImageFolders) -> list[Path]:
    """The folders in which the labels' names start."""
    by_tail = defaultdict(list)  # not by the last name alone, which every video's frames share
    for folder, name in pictures.pictures:
        parts, path = normalize("NFC", name).split("/"), folder / name
        for position in range(len(parts)):
            by_tail["/".join(parts[position:])].append(path)

    def places(given: str) -> tuple[dict[Path, Path], bool]:
        """Each picture that it may be, by that folder, and whether the name is used whole."""
        tails = _tails(given)
        for tail in tails:
            if starts := {path.parents[tail.count("/")]: path for path in by_tail.get(tail, [])}:
                is_foreign = bool(ADDRESS.search(given)) or leads_outside(given)
                return starts, tail == tails[0] and not is_foreign
        if tails and (contents.renames or is_upload(given)):
            paths = [folder / name for folder, name in pictures.originals(tails[-1])]
            return {path.parent: path for path in paths}, False
        return {}, False

    chosen: dict[Path, list[Path]] = defaultdict(list)
    any_is_whole = False
    usual = labels.parent, labels.parent / "images"  # where exports keep their pictures
    for given in dict.fromkeys(contents.pictures):
        starts, is_whole = places(given)
        beside = [start for start in starts if start in usual]
        if len(starts) > 1 and len(beside) != 1:
            one, other, *_ = starts.values()
            raise OraqError(
                f"{labels.name} names {one.name}, which could be {one} or {other}. Give the right "
                "folder as --images."
            )
        for start in beside or starts:
            chosen[start].append(starts[start])
            any_is_whole |= is_whole
    if not contents.pictures:
        return [pictures.first]  # its reader will say what is wrong with the file
    if not chosen:
        example = next(reversed(_tails(contents.pictures[0])), "")
        raise OraqError(
            f"None of the pictures that {labels.name} names, such as {example}, is below "
            f"{pictures.first}. Give their folder as --images."
        )
    if len(chosen) == 1 and not any_is_whole:  # a tool's own folders need not be in the names
        (paths,) = chosen.values()
        return [Path(os.path.commonpath([path.parent for path in paths]))]
    return sorted(chosen, key=lambda folder: (folder not in usual, folder))  # the first counts


def _yolo(root: Path, path: Path, pictures: ImageFolders) -> Export:
    """`path` is the file of class names, or a folder of labels."""
    if path.is_dir():
        above = [path, *(p for p in path.parents[:3] if p == path.parent or p.is_relative_to(root))]
        files = (folder / name for folder in above for name in NAME_FILES)
        names, folders = next((file for file in files if file.is_file()), None), [path]
        if not names:
            raise OraqError(
                f"There is no {', '.join(NAME_FILES)} in or above {path}. Write the classes into "
                "classes.txt there, one on each line, from class 0."
            )
    elif path.suffix.lower() == ".txt" and pictures.originals(path.stem):
        raise OraqError(f"{path} labels one picture. Give --labels its folder, or the data.yaml.")
    else:
        names, folders = path, _label_folders(path)
    objects = yolo.read_names(names).by_id.values()
    folders = [folder / "labels" if (folder / "labels").is_dir() else folder for folder in folders]
    patterns = [f"{_from_root(root, folder)}/**/*.txt".removeprefix("./") for folder in folders]
    texts = [text for pattern in patterns for text in matches(root, pattern) if text != names]
    used = {folder / name for folder, name in _yolo_pictures(texts, pictures)}
    if not used:
        raise OraqError(
            f"No picture below {pictures.first} has a text file in {' or '.join(map(str, folders))}"
            ". Give the folder of the text files as --labels, and that of the pictures as --images."
        )
    source = {
        "format": "yolo",
        "labels": _one([pattern for pattern in patterns if matches(root, pattern)]),
        "extra": _from_root(root, names),
        "images": _from_root(root, Path(os.path.commonpath([each.parent for each in used]))),
    }
    return Export(path, source, Contents(objects=set(objects)))


def _yolo_pictures(texts: list[Path], pictures: ImageFolders) -> list[tuple[Path, str]]:
    index = yolo.Pictures(pictures)
    return [place for text in texts for place in index.of(text)]


def _label_folders(names: Path) -> list[Path]:
    """Those that a data.yaml lists. Its `path` is often another machine's."""
    lines = read_yaml(names) if names.suffix.lower() in (".yaml", ".yml") else {}
    entries: list[Any] = []
    for split in ("train", "val", "test"):
        entries += lines[split] if isinstance(lines.get(split), list) else [lines.get(split)]
    base = str(lines.get("path") or ".")
    starts = [names.parent / base, names.parent / Path(base).name, names.parent]
    folders = []
    for entry in filter(None, entries):
        # Roboflow writes ../train/images for a folder beside the file.
        places = [start / tail for tail in tails_of(str(entry)) for start in starts]
        places.append(starts[0] / str(entry))
        if images := next((place for place in places if place.is_dir()), None):
            images = Path(os.path.normpath(images))
            head, found, tail = f"{images}/".rpartition("/images/")
            labels = Path(head, "labels", tail)
            folders.append(labels if found and labels.is_dir() else images)
    return list(dict.fromkeys(folders)) or [names.parent]
