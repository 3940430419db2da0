"""Records of remote shards, kept on this machine for later epochs."""

import fcntl
import os
import weakref
from contextlib import suppress
from pathlib import Path

from oraq_data.files import remove_partial, write_file

LOCK = ".lock"


class RecordCache:
    """One folder a build, named by its index's SHA-256. A run that reads it holds its lock."""

    def __init__(self, parent: Path, sha256: str) -> None:
        self.folder = parent / sha256
        self.folder.mkdir(parents=True, exist_ok=True)
        lock = os.open(self.folder / LOCK, os.O_RDWR | os.O_CREAT)
        weakref.finalize(self, os.close, lock)
        fcntl.flock(lock, fcntl.LOCK_SH)
        for other in parent.glob("[0-9a-f]" * 64):
            _remove_if_unused(other)

    def read(self, image: int) -> bytes | None:
        try:
            return (self.folder / str(image)).read_bytes()
        except OSError:
            return None

    def write(self, image: int, record: bytes) -> None:
        write_file(self.folder / str(image), record)


def _remove_if_unused(folder: Path) -> None:
    """Only the records go, so a folder that holds anything else stays."""
    with suppress(OSError), (folder / LOCK).open("a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        remove_partial(folder)
        for path in folder.iterdir():
            if path.name.isdigit() or path.name == LOCK:
                path.unlink()
        folder.rmdir()
