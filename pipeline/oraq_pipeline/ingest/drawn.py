"""A drawn dataset has no download, so Oraq makes its folder, and a stamp of what it drew there."""

import json
import os
from pathlib import Path

from oraq_data.errors import OraqError
from oraq_data.files import write_file
from oraq_data.synthetic import dataset
from oraq_pipeline.build import Build


def draw_if_needed(build: Build) -> None:
    counts, stamp = build.card.drawn, build.root / "drawn.json"
    wanted = json.dumps([dataset.VERSION, counts])
    if not counts or (stamp.exists() and stamp.read_bytes() == wanted.encode()):
        return
    if not stamp.exists() and build.root.exists() and any(build.root.iterdir()):
        raise OraqError(f"{build.name} is drawn, and {build.root} is not empty. Name a new folder.")
    earlier = dataset.drawn_files(_stamped(stamp, counts), build.root)
    for path in sorted(dataset.drawn_files(counts, build.root) - earlier):
        if os.path.lexists(path):
            raise OraqError(
                f"Drawing {build.name} would overwrite {path}, which Oraq did not draw. Move it, "
                "or name a new folder."
            )
    for path in earlier:
        path.unlink(missing_ok=True)
    write_file(stamp, json.dumps(["unfinished", counts]))
    dataset.draw_dataset(build.card, build.root)
    write_file(stamp, wanted)


def _stamped(stamp: Path, current: dict[str, int]) -> dict[str, int]:
    """How many pictures of each split the stamp says that Oraq drew."""
    if not stamp.exists():
        return {}
    if stamp.read_bytes() == b"unfinished":  # Oraq 0.1 left this without the counts
        return current
    try:
        _, counts = json.loads(stamp.read_bytes())
        if all(split.isidentifier() and isinstance(n, int) for split, n in counts.items()):
            return dict(counts)
    except (ValueError, TypeError, AttributeError):
        pass
    raise OraqError(f"{stamp} is not Oraq's record of a drawn dataset. Name a new folder.")
