"""The error that users are meant to read, and how commands show it."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from oraq_data.secrets import redact


class OraqError(Exception):
    """A problem that the user can mend. Its message names the cause and the next step."""

    def __init__(self, message: str) -> None:
        super().__init__(redact(message))


@contextmanager
def plain_errors() -> Iterator[None]:
    """End a command with one message, and no traceback, when the fault is not Oraq's."""
    try:
        yield
    except (OraqError, OSError) as error:
        sys.exit(f"error: {redact(str(error))}")
