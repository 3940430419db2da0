"""YOLO's text files, one a picture, beside a file of class names. Every box is an active object."""

import os
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from pathlib import Path, PurePosixPath
from typing import NamedTuple
from unicodedata import normalize

from oraq_data.errors import OraqError
from oraq_data.files import read_text
from oraq_data.pictures.images import PICTURE_SUFFIXES
from oraq_data.readers import shapes
from oraq_data.readers.base import Reader
from oraq_data.readers.faults import FORMAT, Fault
from oraq_data.readers.patterns import ImageFolders
from oraq_data.readers.shapes import Shape
from oraq_data.readers.split import SplitFiles
from oraq_data.readers.values import text, whole_number
from oraq_data.records import Record
from oraq_data.settings import Settings, read_yaml

# Text files that exports keep among the labels.
OTHER_FILES = {"classes", "labels", "readme", "license", "train", "val", "valid", "test", "notes"}
DECIMALS = 2  # of a pixel, which is what the usual six decimals of a side hold
PIXELS = "The boxes seem to be in pixels or percent, but YOLO's are shares of a side, from 0 to 1."


class Names(NamedTuple):
    by_id: dict[int, str]
    has_key_points: bool = False


def read_names(path: Path) -> Names:
    """From Ultralytics' data.yaml, or a file with one name a line."""
    if path.suffix.lower() not in (".yaml", ".yml"):
        lines = [line.strip() for line in read_text(path).rstrip().splitlines()]
        if _lists_pictures(lines) or path.suffix.lower() not in (".txt", ".names", ".labels"):
            raise OraqError(
                f"{path} is no list of classes. Give the data.yaml, classes.txt or obj.names."
            )
        if not lines or not all(lines):
            raise OraqError(
                f"{path} has an empty line, so its classes' numbers are unclear. Write one name "
                "on each line, from class 0."
            )
        return Names(dict(enumerate(lines)))
    content = read_yaml(path)
    names = content.get("names")
    if isinstance(names, list):
        names = dict(enumerate(names))
    try:
        if not isinstance(names, dict) or not names:
            raise ValueError("there are none")
        by_id = {whole_number(key, "an id"): _name(key, name) for key, name in names.items()}
    except ValueError as error:
        raise OraqError(f"{path} needs `names`, a list of the classes: {error}.") from None
    return Names(by_id, "kpt_shape" in content)


def _name(key: object, name: object) -> str:
    # YAML reads the classes of a dataset of digits as numbers.
    return text(str(name) if isinstance(name, int | float) else name, f"class {key}").strip()


def _lists_pictures(lines: list[str]) -> bool:
    """Exports have such a file for each of their splits, whatever those are called."""
    return bool(lines) and Path(lines[0].strip()).suffix.lower() in PICTURE_SUFFIXES


def _shape(names: Names, size: tuple[int, int], line: str) -> Shape:
    first, *rest = line.split()
    try:
        class_id, numbers = whole_number(first, "its class"), [float(word) for word in rest]
    except ValueError:
        raise Fault(f"the line {line!r} is not numbers between spaces", FORMAT) from None
    if names.has_key_points:
        numbers = numbers[:4]
    if len(numbers) == 5:
        raise Fault(
            f"the line {line!r} has a sixth number",
            "These seem to be a model's predictions with their scores, and not labels.",
        )
    if len(numbers) < 4 or len(numbers) % 2:
        raise Fault(f"the line {line!r} is neither a box nor a polygon", FORMAT)
    if max(numbers) > 1.5:
        raise Fault(f"the line {line!r} has a number far above 1", PIXELS)
    if class_id not in names.by_id:
        raise Fault(f"no class has the id {class_id}", "The file of names is not these labels'.")
    width, height = size
    if len(numbers) == 4:
        x, y, across, down = numbers
        box = x - across / 2, y - down / 2, x + across / 2, y + down / 2
        x1, y1, x2, y2 = box[0] * width, box[1] * height, box[2] * width, box[3] * height
    else:
        points = zip(numbers[::2], numbers[1::2], strict=True)
        x1, y1, x2, y2 = shapes.enclosing((x * width, y * height) for x, y in points)
    x1, y1, x2, y2 = (round(value, DECIMALS) for value in (x1, y1, x2, y2))
    return Shape(names.by_id[class_id], (x1, y1, x2, y2))


class Pictures:
    """The pictures that a text file may label, each as an image folder and its name there."""

    def __init__(self, folders: ImageFolders) -> None:
        self._folders = folders
        self._by_stem: dict[tuple[str, str], list[tuple[Path, str]]] = defaultdict(list)
        for folder, name in folders.pictures:
            self._by_stem[_key((folder / name).parent, name)].append((folder, name))

    def of(self, labels: Path) -> list[tuple[Path, str]]:
        # Ultralytics' rule: the last `labels` of the path stands for `images`.
        head, found, tail = f"{labels.parent}/".rpartition("/labels/")
        usual = Path(head, "images", tail) if found else labels.parent
        return (
            self._by_stem.get(_key(usual, labels.name))
            or self._by_stem.get(_key(labels.parent, labels.name))
            or self._folders.originals(labels.stem)
        )


class YoloReader(Reader):
    task = "active"
    needs_extra = True

    def __init__(self, config: Settings | None) -> None:
        super().__init__(config)
        self._shared: tuple[Names, Pictures] | None = None  # by all the text files
        self._labelled_folders: set[Path] = set()

    def read(self, files: SplitFiles, path: Path) -> Iterator[Record]:
        self._shared = self._shared or (read_names(files.extra[0]), Pictures(files.folders))
        names, pictures = self._shared
        places = pictures.of(path)
        is_other = path.name.lower().partition(".")[0] in OTHER_FILES or path in files.extra
        if is_other and not places:
            return
        lines = [line for line in read_text(path).splitlines() if line.strip()]
        if _lists_pictures(lines):
            return
        with files.entry(path.name):
            if not places:
                likely = "The pictures are not where they were looked for. Name their folder."
                raise Fault(f"there is no picture called {path.stem}", likely)
            if len(places) > 1:
                one, other = (folder / name for folder, name in places[:2])
                raise Fault(f"both {one} and {other} could be its picture", "Keep one of each.")
            folder, name = places[0]
            self._labelled_folders.add((folder / name).parent)
            record = Record(name, files.path(name, folder), box_frame="displayed")
            if not lines and _is_from_a_tool(files.extra[0]):
                return  # it is among the empty pictures
            with files.entry(record):
                record.size = files.displayed_size(record)
                if not record.size:
                    raise ValueError("its picture cannot be read, and its boxes are shares of it")
                found = files.each(lines, partial(_shape, names, record.size))
                record.labels = shapes.active_objects(files, found)
            yield record

    def empty_pictures(self, files: SplitFiles) -> Iterator[Record]:
        """YOLO takes a picture without a text file for background."""
        for folder, name in files.folders.pictures:
            if (folder / name).parent in self._labelled_folders:
                yield Record(name, files.path(name, folder), box_frame="displayed")


def _is_from_a_tool(names: Path) -> bool:
    """CVAT and Label Studio write an empty file for a picture that nobody has opened, too."""
    return names.name == "obj.names" or names.with_name("notes.json").exists()


def _key(folder: Path, name: str) -> tuple[str, str]:
    return os.path.normpath(folder), normalize("NFC", PurePosixPath(name).stem)
