"""Typed settings from YAML files and `key=value` options, for cards, params and recipes."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Self

import yaml
from pydantic import BaseModel, ConfigDict, ValidationError

from oraq_data.errors import OraqError
from oraq_data.files import read_text


class Settings(BaseModel):
    model_config = ConfigDict(
        frozen=True, extra="forbid", coerce_numbers_to_str=True, allow_inf_nan=False
    )

    @classmethod
    def checked(cls, values: Any, source: str) -> Self:
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            findings = "".join(f"\n  {_plainly(finding)}" for finding in error.errors())
            raise OraqError(f"{source} cannot be used:{findings}") from None


def _plainly(finding: Mapping[str, Any]) -> str:
    is_unknown = finding["type"] == "extra_forbidden"
    fault = (
        "there is no such setting" if is_unknown else finding["msg"].removeprefix("Value error, ")
    )
    return f"{'.'.join(map(str, finding['loc']))}: {fault}" if finding["loc"] else fault


class _Loader(yaml.CSafeLoader):
    """Refuses a repeated key, where PyYAML would silently keep the last."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if str(key.value) in seen:
                raise yaml.MarkedYAMLError(None, None, f"{key.value} is repeated", key.start_mark)
            seen.add(str(key.value))
        return super().construct_mapping(node, deep)


def read_yaml(path: Path) -> dict[str, Any]:
    try:
        values = yaml.load(read_text(path), _Loader)
    except yaml.YAMLError as error:
        reason = str(error).replace('in "<unicode string>", ', "at ")
        raise OraqError(f"{path} is not valid YAML: {reason}") from None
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
        try:
            parsed[key.strip()] = yaml.safe_load(value)
        except yaml.YAMLError:
            raise OraqError(f"The value in --set {assignment!r} is not valid YAML.") from None
    return parsed


def overlay(base: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """`base` with `changes` laid over it, section by section. Keys may be dotted."""
    merged = dict(base)
    for key, value in changes.items():
        if isinstance(key, str) and "." in key:
            key, rest = key.split(".", 1)
            value = {rest: value}
        if isinstance(value, Mapping):
            below = merged.get(key)
            value = overlay(below if isinstance(below, Mapping) else {}, value)
        merged[key] = value
    return merged
