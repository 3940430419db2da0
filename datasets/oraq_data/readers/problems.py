"""The one place that decides whether a dataset's problems stop a command, and what to advise."""

from collections.abc import Sequence

from oraq_data.errors import OraqError
from oraq_data.readers.split import SplitFiles

SHOWN = 50


def check_problems(
    splits: Sequence[SplitFiles], skip_bad: bool, how_to_skip: str, *, only_scoring: bool = False
) -> None:
    """Stop if the splits, whose records have been read, cannot be used as they are.

    `how_to_skip` ends the sentence "Mend them, or leave them out: ...", and is empty for a command
    that cannot skip. With `only_scoring`, a few faults that leave their labels readable pass.
    """
    fatal = [
        problem
        for split in splits
        for problem in split.problems
        if problem.fatal and not (only_scoring and problem.readable)
    ]
    if skip_bad or not fatal:
        return
    lines = [f"  {problem.image}: {problem.detail}" for problem in fatal]
    more = [f"  and {len(lines) - SHOWN:,} more"] if len(lines) > SHOWN else []
    heading = f"{len(lines):,} record{'s' * (len(lines) > 1)} cannot be used:"
    advice = f"Mend them, or leave them out: {how_to_skip}." if how_to_skip else "Mend them."
    raise OraqError("\n".join([heading, *lines[:SHOWN], *more, advice]))
