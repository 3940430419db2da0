"""A frozen model's files, from a folder or from the hub."""

import re
from functools import cache
from pathlib import Path

from huggingface_hub import hf_hub_download, try_to_load_from_cache

from oraq.frozen.info import digest_of
from oraq_data.errors import OraqError
from oraq_data.files import sha256


def model_file(source: str, name: str, setting: str) -> Path:
    """A file that was downloaded once is not asked for again."""
    if Path(source).is_dir():
        if not Path(source, name).is_file():
            raise OraqError(f"The folder {source} ({setting}) has no {name}.")
        return Path(source, name)
    try:
        kept = try_to_load_from_cache(source, name)
        return Path(kept if isinstance(kept, str) else hf_hub_download(source, name))
    except (OSError, ValueError) as error:
        raise OraqError(
            f"{source} is no folder, and its {name} is not to be had from huggingface.co: "
            f"{str(error).splitlines()[0]}\nCheck the connection, or --set {setting}=FOLDER."
        ) from None


def files_digest(*paths: Path) -> str:
    return digest_of(*(_checksum(path.resolve()) for path in paths))


def _checksum(path: Path) -> str:
    # The hub's cache names a large file by its SHA-256, which spares reading gigabytes.
    if path.parent.name == "blobs" and re.fullmatch("[0-9a-f]{64}", path.name):
        return path.name
    status = path.stat()
    return _read_checksum(path, status.st_size, status.st_ctime_ns)


@cache
def _read_checksum(path: Path, size: int, changed: int) -> str:
    return sha256(path)
