"""A dataset's files, on this machine or at any fsspec address. Every byte read is checked."""

import hashlib
import os
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, TypeVar

from oraq_data.errors import OraqError
from oraq_data.formats.manifest import File
from oraq_data.secrets import redact

Result = TypeVar("Result")

PATIENCE = (0, 0.1, 0.5, 1, 2, 4, 8, 16)  # seconds before each retry
TRY_SECONDS, GIVE_UP_SECONDS = 15, 30
PIECE = 2 * 2**20  # bytes a request, so that a slow link is not taken for a stalled one
PARALLEL_READS = 16
REBUILD = "Run `dvc repro` or `dvc pull`, or give the shards' place with --data-root."


class Store:
    def __init__(self, root: str) -> None:
        self.root = root if "?" in root else root.rstrip("/")
        self.is_remote = "://" in root
        if "::" in root:
            raise OraqError("--data-root takes one address, not a chain of them.")

    def name(self, file: File) -> str:
        return redact(self._address(file))

    def _address(self, file: File) -> str:
        if self.root.startswith(("http://", "https://")):
            folder, mark, query = self.root.partition("?")  # which may be a signature
            return f"{folder.rstrip('/')}/{file.path}{mark}{query}"
        return f"{self.root}/{file.path}"

    def each(self, read: Callable[[Any], Result], items: Sequence[Any]) -> list[Result]:
        """Remote reads wait on the network, so they go side by side."""
        if not self.is_remote:
            return list(map(read, items))
        with ThreadPoolExecutor(PARALLEL_READS) as pool:
            return list(pool.map(read, items))

    def check_size(self, file: File) -> None:
        if self.is_remote:
            size = self._remotely(file, lambda system, path: system.size(path, **_timeout(system)))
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

    def optional(self, path: str) -> bytes | None:
        """A small remote file that the manifest does not list, or None if it cannot be had."""
        file = File.model_construct(path=path, size=0, sha256="")
        try:
            return self._remotely(
                file, lambda system, path: system.cat_file(path, **_timeout(system))
            )
        except OraqError:
            return None

    def part(self, file: File, offset: int, size: int) -> bytes:
        if not self.is_remote:
            with self._local(file).open("rb", buffering=0) as opened:
                return os.pread(opened.fileno(), size, offset)
        starts = range(offset, offset + size, PIECE)
        return b"".join(self._piece(file, n, min(PIECE, offset + size - n)) for n in starts)

    def _piece(self, file: File, offset: int, size: int) -> bytes:
        def fetch(system: Any, path: str) -> bytes:
            end = offset + size
            content: bytes = system.cat_file(path, start=offset, end=end, **_timeout(system))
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
            system, path = fsspec.url_to_fs(self._address(file))
        except (ImportError, ValueError) as error:
            raise OraqError(f"{self.name(file)} cannot be read: {error}") from None
        deadline = time.monotonic() + GIVE_UP_SECONDS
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
                if time.monotonic() + pause > deadline:
                    break
                time.sleep(pause)
        # Not the failure's own text, which may repeat a token.
        reason = f"HTTP status {status}" if status else type(failure).__name__
        raise OraqError(f"{self.name(file)} cannot be read: {reason}. {REBUILD}")


def _timeout(system: Any) -> dict[str, float]:
    """fsspec can end any call of an asynchronous file system, as HTTP's and S3's are."""
    return {"timeout": TRY_SECONDS} if system.async_impl else {}
