"""Which of a card's layouts lies under a folder, and which files it has."""

import filecmp
from dataclasses import replace
from pathlib import Path

from oraq_data.card import Card, Source
from oraq_data.errors import OraqError
from oraq_data.readers.patterns import ImageFolders, is_excluded, matches
from oraq_data.readers.split import SplitFiles
from oraq_data.records import Problem


def locate(card: Card, root: Path, split: str, *, with_images: bool = True) -> SplitFiles:
    """The files of `split`. A published card lists downloads of one dataset: the first is read."""
    if not root.is_dir():
        raise OraqError(f"There is no folder {root}. Give the folder that holds the dataset.")
    if split in card.held_out:
        return replace(locate(card, root, "train", with_images=with_images), name=split)
    if split not in card.splits:
        raise OraqError(f"There is no split {split!r}, only {', '.join(card.split_names)}.")
    missing: list[str] = []
    found: list[SplitFiles] = []
    for source in card.splits[split]:
        labels, absent = _label_files(card, root, source, source.labels)
        extra, _ = _label_files(card, root, source, source.extra)
        if not labels or (source.extra and not extra):
            missing += source.extra if labels else source.labels
            if card.rounds:
                raise OraqError(
                    f"{root} lacks {', '.join(missing)}, a round of the {split} labels. Put it "
                    "back, or take it out of the card."
                )
            continue
        if len(extra) > 1:
            raise OraqError(f"`extra` matches both {extra[0]} and {extra[1]}. Name one of them.")
        by_pattern = [
            [p for p in matches(root, pattern) if p.is_dir()] for pattern in source.images
        ]
        files = SplitFiles(card, root, split, source, labels, extra, ImageFolders(root, by_pattern))
        files.problems += [
            Problem("", "missing labels", f"the card names {pattern}, which is not there")
            for pattern in absent
        ]
        found.append(files)
        if card.published:
            break
    if not found:
        advice = "Give the folder that holds them; docs/datasets.md shows the layouts."
        raise OraqError(
            f"{root} lacks the {split} labels: none of {', '.join(missing)} is there. "
            + f"{advice} {card.how_to_download}".strip()
        )
    if len(found) > 1 and not card.rounds:
        raise OraqError(
            f"The card has two layouts for {split}, and {root} holds both: {found[0].labels[0]} "
            f"and {found[1].labels[0]}. Keep one. To read several files, list them under `labels`."
        )
    for files in found:
        if with_images and not files.folders.all:
            raise OraqError(
                f"{root} has no folder {' or '.join(files.source.images)} with the {split} images. "
                "Put them there, or link to them."
            )
    return _joined(found) if len(found) > 1 else found[0]


def _joined(rounds: list[SplitFiles]) -> SplitFiles:
    by_pattern = [folders for part in rounds for folders in part.folders.by_pattern]
    return replace(
        rounds[-1],
        labels=[path for part in rounds for path in part.labels],
        extra=[path for part in rounds for path in part.extra],
        folders=ImageFolders(rounds[-1].root, by_pattern),
        problems=[],
        rounds=rounds,
    )


def _label_files(
    card: Card, root: Path, source: Source, patterns: list[str]
) -> tuple[list[Path], list[str]]:
    """The files to read, and the patterns of a user's card that have none."""
    files: dict[Path, Path] = {}
    absent = []
    for pattern in patterns:
        paths = [
            path
            for path in matches(root, pattern)
            if not path.is_dir() and not is_excluded(path, root, source.exclude)
        ]
        if card.published and paths:
            return _one_of_each_name(paths), []
        files |= {path.resolve(): path for path in paths}
        if not paths:
            absent.append(pattern)
    # One pattern of several may be a choice between downloads, but two are parts of a whole.
    if absent and len(patterns) - len(absent) > 1:
        raise OraqError(f"{root} lacks {', '.join(absent)}. Mend the card's list of labels.")
    return list(files.values()), absent


def _one_of_each_name(paths: list[Path]) -> list[Path]:
    by_name: dict[str, Path] = {}
    for path in paths:
        first = by_name.setdefault(path.name, path)
        if first != path and not filecmp.cmp(first, path, shallow=False):
            raise OraqError(
                f"Both {first} and {path} could be the labels, and they differ. Move one of them "
                "away, or give a folder that holds only one."
            )
    return list(by_name.values())
