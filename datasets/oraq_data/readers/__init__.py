"""Readers turn a download, as it comes, into records. A new format is a file and a line here."""

from collections.abc import Callable, Iterable
from pathlib import Path

from oraq_data.card import Card
from oraq_data.errors import OraqError
from oraq_data.readers import coco, doh, ego4d, hico, pairs, vcoco, visor
from oraq_data.readers.problems import check_problems
from oraq_data.readers.split import SplitFiles
from oraq_data.records import Record

__all__ = ["check_problems", "locate", "read_records"]

READERS: dict[str, Callable[[SplitFiles], Iterable[Record]]] = {
    "pairs": pairs.read,
    "hico-mat": hico.read_mat,
    "hico-upt": hico.read_upt,
    "vcoco": vcoco.read,
    "coco": coco.read,
    "ego4d": ego4d.read,
    "visor": visor.read,
    "100doh": doh.read,
}


def _find(root: Path, patterns: list[str]) -> list[Path]:
    for pattern in patterns:
        if (root / pattern).exists():
            return [root / pattern]
        if "*" in pattern and not Path(pattern).is_absolute():
            found = sorted(
                path
                for path in root.glob(pattern)
                # Archives from a Mac come with a hidden twin of every file.
                if not any(part.startswith((".", "__")) for part in path.relative_to(root).parts)
            )
            if found:
                return found
    return []


def locate(card: Card, root: Path, split: str, *, with_images: bool = True) -> SplitFiles:
    """The first of the card's layouts for `split` that lies under `root`."""
    if not root.is_dir():
        raise OraqError(f"There is no folder {root}. Give the folder that holds the dataset.")
    if split not in card.splits:
        raise OraqError(f"There is no split {split!r}, only {', '.join(card.splits)}.")
    missing = []
    for source in card.splits[split]:
        if source.format not in READERS:
            raise OraqError(f"The card's format {source.format!r} is none of {', '.join(READERS)}.")
        labels, extra, images = (
            _find(root, places) for places in (source.labels, source.extra, source.images)
        )
        if not labels:
            missing += source.labels
        elif source.extra and not extra:
            missing += source.extra
        elif with_images and not images:
            raise OraqError(
                f"{root} has no folder {' or '.join(source.images)} with the {split} images. "
                "Put them there, or link to them."
            )
        else:
            folder = images[0] if images else root
            return SplitFiles(card, root, split, source, labels, extra, folder)
    raise OraqError(
        f"{root} lacks the {split} labels: none of {', '.join(missing)} is there. "
        "Give the folder that holds them; docs/datasets.md shows the layouts."
    )


def read_records(files: SplitFiles) -> list[Record]:
    """A split's usable records. What was wrong with the others is added to `files.problems`."""
    records: dict[str, Record] = {}
    for record in READERS[files.source.format](files):
        with files.entry(record.name):
            if record.name in records:
                raise ValueError("it is listed twice")
            records[record.name] = record
    return list(records.values())
