"""Progress that reads well both on a terminal and in a batch job's log."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta

from rich.console import Console
from rich.markup import escape
from rich.progress import MofNCompleteColumn, Progress, TextColumn

console = Console(stderr=True, markup=False, highlight=False, soft_wrap=True)
SECONDS_BETWEEN_LINES = 20


@contextmanager
def progress(
    title: str, total: int, done: int = 0, quiet: bool = False
) -> Iterator[Callable[..., None]]:
    """Yield `advance(count, note)`. Without a terminal, a plain line now and then is the bar."""
    columns = (
        *Progress.get_default_columns(),
        MofNCompleteColumn(),
        TextColumn("{task.fields[note]}"),
    )
    with Progress(
        *columns, console=console, transient=True, disable=quiet or not console.is_terminal
    ) as bar:
        bar.add_task(escape(title), total=total, completed=done, note="")
        task, spoke = bar.tasks[0], time.monotonic()

        def advance(count: int = 1, note: str = "") -> None:
            nonlocal spoke
            bar.update(task.id, advance=count, note=escape(note))
            if bar.disable and not quiet and time.monotonic() - spoke > SECONDS_BETWEEN_LINES:
                spoke, left = time.monotonic(), task.time_remaining
                remaining = f", {timedelta(seconds=left)} left" if left else ""
                console.print(f"{title}: {task.completed:,.0f} of {total:,}{remaining}  {note}")

        yield advance
