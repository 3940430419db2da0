"""DVC deletes a stage's outputs before it runs the stage, so they must hold only Oraq's files."""

import os
import re
import tarfile
import zipfile
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from oraq_data.errors import OraqError
from oraq_data.files import first_bytes, read_json
from oraq_pipeline.build import TABLES, Build

# What killed writers, file browsers and NFS leave behind.
_LITTER = re.compile(r"\.[0-9a-f]{32}\.partial|\.DS_Store|\._.*|\.nfs[0-9a-f]+")

Test = Callable[[Path], bool]


def _has_keys(*keys: str) -> Test:
    def test(path: Path) -> bool:
        content = path.suffix == ".json" and read_json(path)
        return isinstance(content, dict) and all(key in content for key in keys)

    return test


def _is_table(path: Path) -> bool:
    return b"oraq" in (pq.read_schema(path).metadata or {})


def _is_truth(path: Path) -> bool:
    with zipfile.ZipFile(path) as archive:
        return path.suffix == ".npz" and b'"protocol"' in archive.read("header.npy")


def _starts_with_member(path: Path, pattern: str) -> bool:
    first = tarfile.TarInfo.frombuf(first_bytes(path, tarfile.BLOCKSIZE), "utf-8", "replace")
    return bool(re.fullmatch(pattern, first.name)) and not first.mtime and not first.uname


def _is_shard(path: Path) -> bool:
    is_named = bool(re.fullmatch(r"\w+-\d{5,}\.tar", path.name))
    return is_named and _starts_with_member(path, r"\d{9}\.\w+")


def _is_priors(path: Path) -> bool:
    is_empty_tar = not any(first_bytes(path))
    return is_empty_tar or _starts_with_member(path, r"priors\.\w+\.npy")


def _folders(build: Build) -> dict[Path, Test]:
    return {
        build.folder / "survey": _has_keys("version", "settings", "inputs"),
        build.folder / "truth": _is_truth,
        build.folder / "shards": _is_shard,
    }


def _files(build: Build) -> dict[Path, Test]:
    return {
        **{build.table_path(table): _is_table for table in TABLES},
        build.folder / "vocabulary.json": _has_keys("task", "objects", "verbs", "optional_object"),
        build.folder / "priors.tar": _is_priors,
        build.manifest_path: _has_keys("format_version", "shards", "index"),
    }


def _is_ours(path: Path, test: Test) -> bool:
    try:
        return path.is_file() and (not path.stat().st_size or test(path))
    except (OraqError, KeyError, pa.ArrowException, tarfile.TarError, zipfile.BadZipFile):
        return False


def _strangers(build: Build) -> Iterator[Path]:
    files = _files(build)
    for folder, test in _folders(build).items():
        if folder.is_symlink() or folder.is_file():
            yield folder
        elif folder.is_dir():
            names = sorted(path.name for path in folder.iterdir())
            files |= {folder / name: test for name in names if not _LITTER.fullmatch(name)}
    yield from (path for path, test in files.items() if path.exists() and not _is_ours(path, test))


def check_outputs(build: Build) -> None:
    if strangers := list(_strangers(build)):
        listed = "".join(f"\n  {os.path.relpath(path)}" for path in strangers[:10])
        raise OraqError(
            f"Building {build.name} would delete what Oraq did not make, or no longer recognises:"
            f"{listed}\nMove these elsewhere, or give the dataset another name. A download may "
            f"lie in data/{build.name}/download. A damaged file of an earlier build can be deleted."
        )
    _check_links(build)


def check_inputs(build: Build, inputs: Iterable[Path]) -> None:
    """Refuse a part of the download that lies in the outputs of this dataset or of another."""
    owners: dict[str, str] = {}
    for name in build.params.datasets:
        other = Build(name, build.params)
        owners |= {os.path.realpath(path): name for path in (*_folders(other), *_files(other))}
    for path in inputs:
        real = Path(os.path.realpath(path))
        for output in map(str, (real, *real.parents)):
            if output in owners:
                raise OraqError(
                    f"{build.name} reads {path}, but building {owners[output]} deletes "
                    f"{os.path.relpath(output)}. Move the dataset elsewhere, such as to "
                    f"data/{build.name}/download, and add it again."
                )


def _check_links(build: Build) -> None:
    """DVC finds this out only after a stage has done its work."""
    places = [build.folder / "tables", build.folder, build.manifest_path.parent]
    linked = [place for place in places if place.resolve() != place]
    if not linked or not Path(".dvc").is_dir():
        return
    from dvc.repo import Repo

    with Repo() as repo:
        if repo.config["core"].get("no_scm"):
            return
        repository = repo.scm.root_dir
    for place in linked:
        if not place.resolve().is_relative_to(repository):
            raise OraqError(
                f"A link takes {os.path.relpath(place)} to {place.resolve()}, and DVC refuses "
                "outputs outside its Git repository. Make the workspace on that disk, with "
                "`oraq-pipeline init DIR`. Or keep the link and do without `dvc exp`: run "
                "`dvc config --local core.no_scm true`, then `dvc cache dir --local DIR` with "
                "a folder on that disk."
            )
