"""The values that all label formats share: ids, classes, names and sizes."""

from collections.abc import Sequence
from typing import Any

from oraq_data.card import ClassList
from oraq_data.readers.faults import CLASSES, Fault

MAX_LABELS = 2_000  # an image; HICO-DET's busiest has 255


def whole_number(value: Any, what: str) -> int:
    """Spreadsheets and data frames write the id 1 as 1.0, or as "1"."""
    if type(value) is int:
        return value
    try:
        if not isinstance(value, bool) and float(value).is_integer():
            return int(float(value))
    except (TypeError, ValueError):
        pass
    raise ValueError(f"{what} is {value!r}, which is no whole number")


def number(value: Any) -> float:
    try:
        return float(value)
    except (TypeError, ValueError):
        raise ValueError(f"a shape has {value!r} for a number") from None


def id_or_name(value: Any, what: str) -> int | str:
    if isinstance(value, str):
        try:
            float(value)
        except ValueError:
            return text(value, what)
    return whole_number(value, what)


def text(value: Any, what: str) -> str:
    if not isinstance(value, str) or not value.strip():
        raise ValueError(f"{what} is {value!r}, which is no name")
    try:
        value.encode()
    except UnicodeEncodeError:
        raise ValueError(f"{what} is {value!r}, which is not valid Unicode") from None
    return value


def class_name(classes: ClassList, value: Any) -> str:
    """The card's name for the class that a file gives by id or by name."""
    key = id_or_name(value, f"the {classes.kind}'s class")
    if name := classes.find(key):
        return name
    called = f"called {key!r}" if isinstance(key, str) else f"with the id {key}"
    raise Fault(f"the card has no {classes.kind} {called}", CLASSES)


def listed_class(classes: ClassList, name: str) -> str:
    """As `class_name`, but a name that looks like a number is first tried as a name."""
    return classes.find(name) or class_name(classes, name)


def within_limit(labels: Sequence[Any]) -> Sequence[Any]:
    if len(labels) > MAX_LABELS:
        raise ValueError(f"its {len(labels):,} labels pass the limit of {MAX_LABELS:,}")
    return labels


def stated_size(entry: dict[str, Any]) -> tuple[int, int] | None:
    sides = [entry.get(side) or 0 for side in ("width", "height")]
    try:
        width, height = (round(float(side)) for side in sides)
    except (TypeError, ValueError, OverflowError):
        raise ValueError(f"its width and height, {sides}, are not numbers") from None
    if max(width, height) >= 2**31:
        raise ValueError(f"its size, {width}×{height}, is impossible")
    # Some tools write 0 or -1 for a size that they do not know.
    return (width, height) if width > 0 and height > 0 else None
