"""From what a user calls a model (a file, a URL or a hub name) to a file on this machine."""

import hashlib
import os
import re
from pathlib import Path
from typing import Any, BinaryIO

from oraq_data.errors import OraqError
from oraq_data.files import writing
from oraq_data.progress import console
from oraq_data.secrets import redact

HUB_NAME = re.compile(r"(?P<repository>\w[\w.-]*/\w[\w.-]*)(@(?P<revision>[^/]+))?(/(?P<file>.+))?")
FILE_SUFFIXES = (".safetensors", ".onnx", ".pth", ".pt")
# What servers tell of a file that changes with its content: HTTP's, S3's, and others'.
VERSION_KEYS = ("ETag", "Last-Modified", "LastModified", "etag", "mtime")
MAX_BYTES = 16 * 2**30
STALL_SECONDS = 30


def fetch_model(source: str | Path) -> Path:
    """A file is returned as it is, whether or not it exists. A Path is always a file."""
    if isinstance(source, Path):
        return source
    if source.startswith("hf://"):
        return _from_hub(source.removeprefix("hf://"))
    if "://" in source:
        return _from_url(source)
    return _from_hub(source) if _is_hub_name(source) else Path(source)


def _is_hub_name(source: str) -> bool:
    """A mistyped path, such as runs/kitchne, must not fetch a stranger's model."""
    name = HUB_NAME.fullmatch(source)
    if not name or name["file"] or source.endswith(FILE_SUFFIXES):
        return False
    return not os.path.lexists(source.partition("/")[0])


def _from_hub(source: str) -> Path:
    from huggingface_hub import hf_hub_download

    name = HUB_NAME.fullmatch(source)
    if not name:
        raise OraqError(f"hf://{source} is not of the form hf://OWNER/NAME[@REVISION][/FILE].")
    file = name["file"] or "model.safetensors"
    try:
        return Path(hf_hub_download(name["repository"], file, revision=name["revision"]))
    except Exception as error:  # its own, and those of its HTTP library
        raise OraqError(
            f"There is no model at {source} on this machine, and the hub did not give {file} of "
            f"{name['repository']}: {_reason(error)}. Check the name and the connection. A private "
            "model needs `hf auth login`."
        ) from None


def _from_url(url: str) -> Path:
    """An earlier download is used only if the server says that the file is unchanged."""
    system, remote = _file_system(url)
    try:
        details = system.info(remote)
        if details["type"] != "file":
            raise OraqError(f"{url} is a folder. Name the model's file.")
        version = [details[key] for key in VERSION_KEYS if key in details]
        folder = _cache() / _digest(redact(url))
        # The query may choose the file, so it counts.
        path = folder / _digest(f"{url.partition('?')[2]} {details['size']} {version}")
        if version and path.is_file():
            return path
        console.print(f"Downloading {redact(url)}")
        with writing(path) as file:
            _download(system, remote, file, url)
    except OraqError:
        raise
    except Exception as error:  # each file system has errors of its own
        raise OraqError(
            f"{url} cannot be downloaded: {_reason(error)}. Check the address and the connection."
        ) from None
    for earlier in folder.glob("[!.]*"):
        if earlier != path:
            earlier.unlink(missing_ok=True)
    return path


def _file_system(url: str) -> tuple[Any, str]:
    import aiohttp
    import fsspec

    if "::" in url.partition("://")[0]:
        raise OraqError("A model has one address, not a chain of them.")
    try:
        if not url.startswith(("http://", "https://")):
            system, remote = fsspec.url_to_fs(url, use_listings_cache=False)
            return system, remote
    except (ImportError, ValueError) as error:
        raise OraqError(f"{url} cannot be downloaded: {error}") from None
    # aiohttp's default ends any download after five minutes, however well it is going.
    timeout = aiohttp.ClientTimeout(sock_connect=STALL_SECONDS, sock_read=STALL_SECONDS)
    # Quoting it anew would break a signature.
    options = {"encoded": "%" in url, "client_kwargs": {"timeout": timeout, "trust_env": True}}
    return fsspec.filesystem("http", **options), url


def _download(system: Any, remote: str, file: BinaryIO, url: str) -> None:
    # A block size of 0 streams it in one request, which any HTTP server can answer.
    streamed = {"block_size": 0} if "http" in system.protocol else {}
    with system.open(remote, "rb", **streamed) as stream:
        while chunk := stream.read(2**20):
            if not file.tell() and chunk.lstrip().lower().startswith((b"<!doctype", b"<html")):
                raise OraqError(f"{url} is a web page. Give the address of the model's file.")
            file.write(chunk)
            if file.tell() > MAX_BYTES:
                raise OraqError(f"{url} is larger than the limit of {MAX_BYTES >> 30} GiB.")


def _reason(error: BaseException) -> str:
    """Not the error's own text, which may repeat a token."""
    # fsspec reports every HTTP failure as a missing file, and the hub as one missing in its cache.
    for failure in (error, error.__cause__):
        response = getattr(failure, "response", None)
        if status := getattr(failure, "status", None) or getattr(response, "status_code", None):
            return f"HTTP status {status}"
    return type(error.__cause__ or error).__name__


def _cache() -> Path:
    return Path.home() / ".cache/oraq/models"


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:24]
