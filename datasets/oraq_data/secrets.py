"""Keeping the passwords, tokens and signatures that a URL may hold out of files and messages."""

import re
from typing import Any, TypeVar

Value = TypeVar("Value")

# One slash is enough, since pathlib turns two into one.
_URL = re.compile(r"\b([A-Za-z][A-Za-z0-9+.-]{1,20}:/+)(\S+)")
# A password may hold a slash, as AWS's keys do.
_CREDENTIALS = re.compile(r"^(?:[^/]*:\S*|[^/]*)@")
_QUERY = re.compile(r"[?#].*?(?=['\"),.:;]*$)")


def redact(value: Value) -> Value:
    """A text, or nested settings, in which each URL is without its user, password and query."""
    redacted: Any = value
    if isinstance(value, str):
        redacted = _URL.sub(_bare_url, value)
    elif isinstance(value, dict):
        redacted = {key: redact(entry) for key, entry in value.items()}
    elif isinstance(value, list):
        redacted = [redact(entry) for entry in value]
    return redacted


def _bare_url(url: re.Match[str]) -> str:
    scheme, rest = url.groups()
    return scheme + _QUERY.sub("", _CREDENTIALS.sub("", rest), count=1)
