"""DVC deletes a stage's outputs before it runs the stage, so they must hold only Oraq's files."""

import os
import re
import tarfile
import zipfile
from collections.abc import Iterable, Iterator
from pathlib import Path

import pyarrow as pa

from oraq_data.errors import OraqError
from oraq_pipeline.build import Build
from oraq_pipeline.stages.base import Output

# What killed writers, file browsers and NFS leave behind.
_LITTER = re.compile(r"\.[0-9a-f]{32}\.partial|\.DS_Store|\._.*|\.nfs[0-9a-f]+")


def _outputs(build: Build) -> list[Output]:
    return [output for stage in build.stages.values() for output in stage.outputs]


def _is_ours(path: Path, output: Output) -> bool:
    try:
        return path.is_file() and (not path.stat().st_size or output.is_ours(path))
    except (OraqError, KeyError, pa.ArrowException, tarfile.TarError, zipfile.BadZipFile):
        return False


def _foreign_files(build: Build) -> Iterator[Path]:
    for output in _outputs(build):
        path = output.of(build.name)
        files = []
        if not output.is_folder:
            files = [path]
        elif path.is_symlink() or path.is_file():
            yield path
        elif path.is_dir():
            files = sorted(file for file in path.iterdir() if not _LITTER.fullmatch(file.name))
        yield from (file for file in files if file.exists() and not _is_ours(file, output))


def check_outputs(build: Build) -> None:
    if foreign := list(_foreign_files(build)):
        listed = "".join(f"\n  {os.path.relpath(path)}" for path in foreign[:10])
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
        outputs = _outputs(Build(name, build.params))
        owners |= {os.path.realpath(output.of(name)): name for output in outputs}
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
    folders = [build.folder / "tables", build.folder, build.manifest_path.parent]
    linked = [folder for folder in folders if folder.resolve() != folder]
    if not linked or not Path(".dvc").is_dir():
        return
    from dvc.repo import Repo

    with Repo() as repo:
        if repo.config["core"].get("no_scm"):
            return
        repository = repo.scm.root_dir
    for folder in linked:
        if not folder.resolve().is_relative_to(repository):
            raise OraqError(
                f"A link takes {os.path.relpath(folder)} to {folder.resolve()}, and DVC refuses "
                "outputs outside its Git repository. Make the workspace on that disk, with "
                "`oraq-pipeline init DIR`. Or keep the link and do without `dvc exp`: run "
                "`dvc config --local core.no_scm true`, then `dvc cache dir --local DIR` with "
                "a folder on that disk."
            )
