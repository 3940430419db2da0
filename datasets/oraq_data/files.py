"""Reading users' files, and writing ours so that a kill or a full disk never leaves half of one."""

import json
import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PureWindowsPath
from typing import Any

from oraq_data.errors import OraqError

MAX_TEXT_BYTES = 8 * 2**30


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path beside `path`, which takes its place if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{path.name}.{uuid.uuid4().hex}.partial")
    try:
        yield scratch
        with scratch.open("rb+") as written:
            os.fsync(written.fileno())
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def write_file(path: Path, content: bytes | str) -> None:
    with replacing(path) as scratch:
        scratch.write_bytes(content.encode() if isinstance(content, str) else content)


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
    except json.JSONDecodeError as error:
        raise OraqError(f"{path} is not valid JSON: {error}") from None


def leads_outside(name: str) -> bool:
    """Whether a name from a file would leave the folder that it is joined to, on any system."""
    path = PureWindowsPath(name)
    return bool(path.anchor) or ".." in path.parts


def check_version(path: Path, found: object, known: int) -> None:
    if found != known:
        raise OraqError(
            f"{path} has format version {found}, and this Oraq reads {known}. Upgrade Oraq."
        )


def remove_partial(folder: Path) -> None:
    """Clear away what killed writers left. Only for a folder that no one is writing to."""
    for path in folder.glob(".*.partial"):
        path.unlink(missing_ok=True)
