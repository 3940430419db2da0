"""Hard links to the last finished build, which training reads if the next one fails halfway."""

import shutil
from pathlib import Path

from oraq_data.errors import OraqError
from oraq_data.formats.manifest import Manifest
from oraq_data.progress import console
from oraq_pipeline.build import Build


def keep(build: Build) -> None:
    try:
        manifest = Manifest.read(build.manifest_path)
    except OraqError:
        return  # there is no build that training could read
    kept = manifest.kept_folder(build.manifest_path)
    if manifest.dataset != build.name or kept.is_dir() or not manifest.is_in(build.folder):
        return
    unfinished = _unfinished(build)
    shutil.rmtree(unfinished, ignore_errors=True)
    try:
        for file in manifest.files:
            (unfinished / file.path).parent.mkdir(parents=True, exist_ok=True)
            # Resolved, since DVC can be set to leave symbolic links into its cache.
            (unfinished / file.path).hardlink_to((build.folder / file.path).resolve())
        unfinished.rename(kept)
    except OSError as error:
        shutil.rmtree(unfinished, ignore_errors=True)
        console.print(
            f"The last build of {build.name} cannot be hard-linked into {kept.parent} "
            f"({error.strerror}). If this build fails, `dvc checkout` with the earlier dvc.lock "
            "brings the last one back."
        )


def release(build: Build) -> None:
    """Once a new manifest is written, none names the kept files."""
    for folder in _unfinished(build).parent.glob(f"{build.name}-{'[0-9a-f]' * 16}"):
        shutil.rmtree(folder)


def _unfinished(build: Build) -> Path:
    return build.cache.folder / "builds" / f"{build.name}.partial"
