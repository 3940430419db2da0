"""A dataset's files, on this machine or at any fsspec address. Every byte read is checked."""

import hashlib
import os
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import urlsplit

from oraq_data.errors import OraqError
from oraq_data.manifest import File

Result = TypeVar("Result")

PATIENCE = (0, 0.1, 0.5, 1, 2, 4, 8, 16)  # seconds before each retry
PARALLEL_READS = 16
REBUILD = "Run `dvc repro` or `dvc pull`, or give the shards' place with --data-root."


class Store:
    def __init__(self, root: str) -> None:
        self.root = root.rstrip("/")
        self.is_remote = "://" in root
        if "::" in root:
            raise OraqError("--data-root takes one address, not a chain of them.")

    def name(self, file: File) -> str:
        """For messages, so without a password that the address may hold."""
        secret = urlsplit(self.root).password if self.is_remote else None
        return f"{self.root.replace(f':{secret}@', '@')}/{file.path}"

    def each(self, read: Callable[[Any], Result], items: Sequence[Any]) -> list[Result]:
        """Remote reads wait on the network, so they go side by side."""
        if not self.is_remote:
            return list(map(read, items))
        with ThreadPoolExecutor(PARALLEL_READS) as pool:
            return list(pool.map(read, items))

    def check_size(self, file: File) -> None:
        if self.is_remote:
            size = self._remotely(file, lambda system, path: system.size(path))
        else:
            size = self._local(file).stat().st_size
        if size is not None and size != file.size:
            raise OraqError(
                f"{self.name(file)} does not belong to this manifest: it has {size:,} bytes, "
                f"not {file.size:,}. {REBUILD}"
            )

    def whole(self, file: File) -> bytes:
        self.check_size(file)
        content = self.part(file, 0, file.size)
        if hashlib.sha256(content).hexdigest() != file.sha256:
            raise OraqError(
                f"{self.name(file)} is damaged, or does not belong to this manifest. {REBUILD}"
            )
        return content

    def part(self, file: File, offset: int, size: int) -> bytes:
        if not self.is_remote:
            with self._local(file).open("rb", buffering=0) as opened:
                return os.pread(opened.fileno(), size, offset)

        def fetch(system: Any, path: str) -> bytes:
            content: bytes = system.cat_file(path, start=offset, end=offset + size)
            if len(content) > size:
                raise OraqError(f"The server of {self.name(file)} does not do range requests.")
            if len(content) < size:
                raise ConnectionError("the answer was cut off")
            return content

        return self._remotely(file, fetch)

    def _local(self, file: File) -> Path:
        path = Path(self.root, file.path)
        if not path.is_file():
            raise OraqError(f"{path} is missing. {REBUILD}")
        return path

    def _remotely(self, file: File, request: Callable[[Any, str], Result]) -> Result:
        import fsspec

        try:
            # Asked for anew each time: fsspec keeps one for each process, and workers are forked.
            system, path = fsspec.url_to_fs(f"{self.root}/{file.path}")
        except (ImportError, ValueError) as error:
            raise OraqError(f"{self.name(file)} cannot be read: {error}") from None
        for pause in PATIENCE:
            try:
                return request(system, path)
            except OraqError:
                raise
            except Exception as error:  # each file system has errors of its own
                # fsspec's HTTP reports a failed connection as a missing file, too.
                failure = error.__cause__ or error
                status = getattr(failure, "status", None)
                refused = isinstance(failure, FileNotFoundError | PermissionError)
                if refused or status in (401, 403, 404) or "NoSuch" in type(failure).__name__:
                    break
                time.sleep(pause)
        raise OraqError(f"{self.name(file)} cannot be read: {type(failure).__name__}. {REBUILD}")
