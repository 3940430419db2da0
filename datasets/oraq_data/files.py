"""Reading users' files, and writing ours so that nothing of theirs is lost, nor half of ours."""

import hashlib
import json
import os
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path, PureWindowsPath
from typing import Any, BinaryIO

from oraq_data.errors import OraqError
from oraq_data.progress import console

MAX_TEXT_BYTES = 8 * 2**30


def is_stream(path: Path) -> bool:
    """A pipe or a device, which can be written to but not replaced."""
    # These are links to whatever the shell opened, which may be an ordinary file.
    if str(path).startswith(("/dev/std", "/dev/fd/", "/proc/self/fd/")):
        return True
    return path.exists() and not path.is_file() and not path.is_dir()


def claim(path: Path, kind: str, is_ours: Callable[[Path], bool]) -> Path:
    """Where to write a user's output: it is free, or holds the `kind` of file that Oraq made."""
    if is_stream(path):
        return path
    if path.is_dir():
        raise OraqError(f"{path} is a folder. Name a file to write.")
    if path.exists() and path.stat().st_size and not is_ours(path):
        raise OraqError(
            f"{path} exists, and is not {kind}, so it is left as it is. Write to another place, "
            "or delete it first."
        )
    return path.resolve()  # so that a link stays a link


def first_bytes(path: Path, count: int = 4096) -> bytes:
    with path.open("rb") as file:
        return file.read(count)


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@contextmanager
def writing(path: Path) -> Iterator[BinaryIO]:
    """Yield a scratch file beside `path`, which takes its place if the block succeeds."""
    if is_stream(path):
        with path.open("ab") as stream:
            yield stream
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        with scratch.open("wb", buffering=2**20) as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def write_file(path: Path, content: bytes | str) -> None:
    with writing(path) as file:
        file.write(content.encode() if isinstance(content, str) else content)


def remove_partial(folder: Path) -> None:
    """Clear away what killed writers left. Only for a folder that no one is writing to."""
    for path in folder.glob(f".*{'[0-9a-f]' * 32}.partial"):
        path.unlink(missing_ok=True)


def read_text(path: Path) -> str:
    """A user's file, in any of the Unicode encodings that editors save."""
    if path.stat().st_size > MAX_TEXT_BYTES:
        raise OraqError(f"{path} is larger than the limit of {MAX_TEXT_BYTES >> 30} GiB.")
    content = path.read_bytes()
    try:
        return content.decode(json.detect_encoding(content))
    except UnicodeDecodeError as error:
        raise OraqError(f"{path} is not Unicode text ({error}). Save it as UTF-8.") from None


def read_json(path: Path) -> Any:
    try:
        return json.loads(read_text(path))
    except ValueError as error:
        raise OraqError(f"{path} is not valid JSON: {error}") from None
    except RecursionError:
        raise OraqError(f"{path} is nested too deeply to be read.") from None


def is_hidden(name: str) -> bool:
    """Archives from a Mac come with a hidden twin of every file."""
    return name.startswith(".") or name == "__MACOSX"


def walk(folder: Path, skip: tuple[Path, ...] = ()) -> Iterator[tuple[str, list[str]]]:
    """Each folder below `folder` with its files' names, in order, and without hidden ones.

    Links are followed, but a folder is entered once, under its own name if it is below `folder`.
    """
    entered = {os.path.realpath(path) for path in skip}
    starts = [str(folder)]
    for start in starts:
        for parent, folders, names in os.walk(start, onerror=_name_unread):
            real = os.path.realpath(parent)
            if real in entered:
                folders.clear()
                continue
            entered.add(real)
            folders[:] = sorted(name for name in folders if not is_hidden(name))
            starts += [f"{parent}/{name}" for name in folders if Path(parent, name).is_symlink()]
            yield parent, sorted(name for name in names if not is_hidden(name))


def _name_unread(error: OSError) -> None:
    if not isinstance(error, FileNotFoundError | NotADirectoryError):
        console.print(f"The folder {error.filename} is left out: {error.strerror}.")


def leads_outside(name: str) -> bool:
    """Whether a name from a file would leave the folder that it is joined to, on any system."""
    path = PureWindowsPath(name)
    return bool(path.anchor) or ".." in path.parts


def check_version(path: Path, found: object, newest: int) -> None:
    if found not in range(1, newest + 1):
        raise OraqError(
            f"{path} has format version {found}, and this Oraq reads up to {newest}. Upgrade Oraq."
        )
