"""Typed settings from YAML files and `key=value` options, for cards, params and recipes."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Self

import yaml
from pydantic import BaseModel, ConfigDict, ValidationError

from oraq_data.errors import OraqError
from oraq_data.files import read_text

MAX_DEPTH = 32
MAX_REPEATED = 1_000_000  # values; a card may give each of 1,000 objects the same 400 verbs


class Settings(BaseModel):
    model_config = ConfigDict(
        frozen=True, extra="forbid", coerce_numbers_to_str=True, allow_inf_nan=False
    )

    @classmethod
    def checked(cls, values: Any, source: str, prefix: str = "") -> Self:
        """`prefix` is the section that the values stand in, for the message."""
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            findings = "".join(f"\n  {_plainly(finding, prefix)}" for finding in error.errors())
            raise OraqError(f"{source} cannot be used:{findings}") from None


def _plainly(finding: Mapping[str, Any], prefix: str) -> str:
    is_unknown = finding["type"] == "extra_forbidden"
    fault = (
        "there is no such setting" if is_unknown else finding["msg"].removeprefix("Value error, ")
    )
    return f"{prefix}{'.'.join(map(str, finding['loc']))}: {fault}" if finding["loc"] else fault


class _Loader(yaml.CSafeLoader):
    """Refuses a repeated key, where PyYAML would silently keep the last."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if str(key.value) in seen:
                raise yaml.MarkedYAMLError(None, None, f"{key.value} is repeated", key.start_mark)
            seen.add(str(key.value))
        return super().construct_mapping(node, deep)

    def construct_truth(self, node: yaml.ScalarNode) -> bool | str:
        """As in YAML 1.2, which DVC reads, `no` and `on` are words. Flags still accept them."""
        word: str = node.value
        return word.lower() == "true" if word.lower() in ("true", "false") else word


_Loader.add_constructor("tag:yaml.org,2002:bool", _Loader.construct_truth)


def _check_limits(text: str) -> None:
    """On the parser's events, before anything is built: a few aliases can stand for billions."""
    anchored: dict[str | None, tuple[int, int]] = {}  # how many values each holds, and how deep
    unclosed: list[tuple[str | None, int]] = []  # an anchor, and the values before it
    deepest = [0]  # of what each unclosed collection holds so far
    values = repeated = 0
    for event in yaml.parse(text, _Loader):
        if isinstance(event, yaml.CollectionStartEvent):
            anchored.pop(event.anchor, None)
            unclosed.append((event.anchor, values))
            deepest.append(0)
            values += 1
        elif isinstance(event, yaml.CollectionEndEvent):
            (anchor, before), depth = unclosed.pop(), deepest.pop() + 1
            anchored[anchor] = values - before, depth
            deepest[-1] = max(deepest[-1], depth)
        elif isinstance(event, yaml.ScalarEvent):
            values += 1
        elif isinstance(event, yaml.AliasEvent):
            if any(anchor == event.anchor for anchor, _ in unclosed):
                raise ValueError(f"the alias *{event.anchor} is inside its own anchor")
            count, depth = anchored.get(event.anchor, (1, 0))
            values, repeated = values + count, repeated + count
            deepest[-1] = max(deepest[-1], depth)
        if len(unclosed) + deepest[-1] > MAX_DEPTH:
            raise ValueError(f"it is nested more than {MAX_DEPTH} levels deep")
        if repeated > MAX_REPEATED:
            raise ValueError(f"its aliases repeat more than {MAX_REPEATED:,} values")


def _parse_yaml(text: str, source: str) -> Any:
    try:
        _check_limits(text)
        return yaml.load(text, _Loader)
    except yaml.YAMLError as error:
        reason = str(error).replace('in "<unicode string>", ', "at ")
        raise OraqError(f"{source} is not valid YAML: {reason}") from None
    except ValueError as error:
        raise OraqError(f"{source} cannot be read: {error}.") from None


def read_yaml(path: Path) -> dict[str, Any]:
    values = _parse_yaml(read_text(path), str(path))
    if not isinstance(values, dict):
        raise OraqError(f"{path} should hold `key: value` lines.")
    return values


def parse_assignments(assignments: Iterable[str]) -> dict[str, Any]:
    """`--set` options as a mapping of dotted keys to values."""
    parsed = {}
    for assignment in assignments:
        key, equals, value = assignment.partition("=")
        if not equals:
            raise OraqError(f"--set takes key=value, not {assignment!r}.")
        parsed[key.strip()] = _parse_yaml(value, f"The value in --set {key}")
    return parsed


def flatten(values: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """Nested settings under dotted keys."""
    flat: dict[str, Any] = {}
    for key, value in values.items():
        if isinstance(value, Mapping):
            flat |= flatten(value, f"{prefix}{key}.")
        else:
            flat[f"{prefix}{key}"] = value
    return flat


def overlay(base: Mapping[str, Any], changes: Mapping[str, Any], depth: int = 0) -> dict[str, Any]:
    """`base` with `changes` laid over it, section by section. Keys may be dotted."""
    if depth > MAX_DEPTH:
        raise OraqError(f"A setting is nested more than {MAX_DEPTH} levels deep.")
    merged = dict(base)
    for key, value in changes.items():
        if isinstance(key, str) and "." in key:
            key, rest = key.split(".", 1)
            value = {rest: value}
        if isinstance(value, Mapping):
            below = merged.get(key)
            value = overlay(below if isinstance(below, Mapping) else {}, value, depth + 1)
        merged[key] = value
    return merged
