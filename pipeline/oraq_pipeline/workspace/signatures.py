"""How each kind of file that a build makes is told from a user's file of the same name."""

import re
import tarfile
import zipfile
from collections.abc import Callable
from pathlib import Path

import pyarrow.parquet as pq

from oraq_data.files import first_bytes, read_json


def has_keys(*keys: str) -> Callable[[Path], bool]:
    def test(path: Path) -> bool:
        if path.suffix != ".json":
            return False
        content = read_json(path)
        return isinstance(content, dict) and all(key in content for key in keys)

    return test


def is_table(path: Path) -> bool:
    return b"oraq" in (pq.read_schema(path).metadata or {})


def is_truth(path: Path) -> bool:
    with zipfile.ZipFile(path) as archive:
        return path.suffix == ".npz" and b'"protocol"' in archive.read("header.npy")


def is_shard(path: Path) -> bool:
    is_named = bool(re.fullmatch(r"\w+-\d{5,}\.tar", path.name))
    return is_named and _starts_with_member(path, r"\d{9}\.\w+")


def is_priors(path: Path) -> bool:
    is_empty_tar = not any(first_bytes(path))
    return is_empty_tar or _starts_with_member(path, r"priors\.[\w-]+\.npy")


def _starts_with_member(path: Path, pattern: str) -> bool:
    first = tarfile.TarInfo.frombuf(first_bytes(path, tarfile.BLOCKSIZE), "utf-8", "replace")
    return bool(re.fullmatch(pattern, first.name)) and not first.mtime and not first.uname
