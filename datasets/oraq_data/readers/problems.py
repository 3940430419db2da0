"""The one place that decides whether a dataset's problems stop a command, and what to advise."""

from collections import defaultdict
from collections.abc import Sequence

from oraq_data.errors import OraqError
from oraq_data.readers.box_formats import other_box_format
from oraq_data.readers.faults import WIDTHS
from oraq_data.readers.split import SplitFiles
from oraq_data.records import Problem

SHOWN = 50
SAME_SPLITS = (
    "Every training image is also in {}: the splits are the same, so a score would mean nothing. "
    "Give each split its own images."
)


def check_problems(
    splits: Sequence[SplitFiles], skip_bad: bool, how_to_skip: str, *, only_scoring: bool = False
) -> None:
    """Stop if the splits, whose records have been read, cannot be used as they are.

    `how_to_skip` ends the sentence "Mend them, or leave them out: ...", and is empty for a command
    that cannot skip. With `only_scoring`, a few faults that leave their labels readable pass.
    """
    check_formats(splits)
    if not skip_bad:
        for split in splits:
            _check_images_are_there(split)
        _check_records(splits, how_to_skip, only_scoring)
    _check_splits_differ(splits)


def check_formats(splits: Sequence[SplitFiles]) -> None:
    """Stop at a file that is misread as a whole. The records that pass are as wrong as the rest."""
    for split in splits:
        alike: dict[str, dict[str, Problem]] = defaultdict(dict)
        for problem in split.problems:
            if problem.likely:
                alike[problem.likely].setdefault(problem.image, problem)
        total = len({record.name for record in split.records}.union(*alike.values()))
        # Images without labels cannot fail, however wrong the file is.
        total -= len({r.name for r in split.records if not r.labels}.difference(*alike.values()))
        if likely := other_box_format(split):
            raise OraqError(f"The {split.name} labels, {split.description}, do not fit. {likely}")
        for likely, failed in sorted(alike.items(), key=lambda item: -len(item[1])):
            # Widths that are larger than x and y pass for corners, so fewer of them fail.
            is_widths = likely == WIDTHS and len(failed) >= max(2, total / 4)
            if is_widths or len(failed) > total / 2:
                first = next(iter(failed.values()))
                raise OraqError(
                    f"{len(failed):,} of {total:,} labelled {split.name} records fail alike, such "
                    f"as {first.image}: {first.detail}. {likely}"
                )


def _check_images_are_there(split: SplitFiles) -> None:
    bad = [problem for problem in split.problems if problem.kind == "bad image"]
    if len(bad) > len(split.records) / 2:
        raise OraqError(
            f"{len(bad):,} of {len(split.records):,} {split.name} images cannot be read, such as "
            f"{bad[0].image}: {bad[0].detail}. See that the download is whole, and that the card's "
            "`images` is the folder in which the labels' names start."
        )


def _check_records(splits: Sequence[SplitFiles], how_to_skip: str, only_scoring: bool) -> None:
    fatal = [
        (split.name, problem)
        for split in splits
        for problem in split.problems
        if problem.fatal and not (only_scoring and problem.readable)
    ]
    if fatal:
        count = len({(split, problem.image) for split, problem in fatal})
        heading = f"{count:,} {'record' if count == 1 else 'records'} cannot be used:"
        lines = [f"  {problem.image}: {problem.detail}" for _, problem in fatal[:SHOWN]]
        if len(fatal) > SHOWN:
            lines.append(f"  and {len(fatal) - SHOWN:,} more")
        advice = f"Mend them, or leave them out: {how_to_skip}." if how_to_skip else "Mend them."
        raise OraqError("\n".join([heading, *lines, advice]))


def _check_splits_differ(splits: Sequence[SplitFiles]) -> None:
    """By the labels alone. Ingest also compares the pictures."""
    pictures = {s.name: {(r.path, r.member, r.frame) for r in s.records} for s in splits}
    train = pictures.pop("train", None)
    if train and not splits[0].card.published and train <= set().union(*pictures.values()):
        sharing = [name for name, its_pictures in pictures.items() if its_pictures & train]
        raise OraqError(SAME_SPLITS.format(" or ".join(sharing)))
