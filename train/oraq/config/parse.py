"""From plain values to a `Config`, each of whose parts is checked by the class that reads it."""

from collections.abc import Collection, Mapping
from typing import Any

from oraq.config.registry import LOSSES, STUDENTS, TEACHERS
from oraq.config.schema import Config, StudentConfig
from oraq_data.errors import OraqError
from oraq_data.plugins import Registry


def parse_config(values: Mapping[str, Any], strict: Collection[str], source: str) -> Config:
    """A dotted key in `strict` is refused if its part does not read it.

    The others come from recipes and cards, which may hold settings for several kinds of student.
    """
    kind = _section(values, "student", source).get("kind", StudentConfig().kind)
    student = STUDENTS.load(str(kind))
    parts = {}
    for name, registry, default in (
        ("student", STUDENTS, kind),
        ("loss", LOSSES, student.default_loss),
        ("teacher", TEACHERS, student.default_teacher),
    ):
        section = {"kind": default, **_section(values, name, source)}
        parts[name] = _parse_part(name, registry, section, strict, source)
    return Config.checked({**values, **parts}, source)


def parse_student(values: Any, source: str, package: str | None = None) -> StudentConfig:
    """A stored student's settings. `package` is the plug-in that its file names."""
    student = STUDENTS.load(str(values["kind"]), package)
    return student.Config.checked(values, source)


def _section(values: Mapping[str, Any], name: str, source: str) -> Mapping[str, Any]:
    section = values.get(name, {})
    if not isinstance(section, Mapping):
        raise OraqError(f"{source} cannot be used: `{name}` should hold settings.")
    return section


def _parse_part(
    name: str,
    registry: Registry[Any],
    section: dict[str, Any],
    strict: Collection[str],
    source: str,
) -> Any:
    kind = str(section["kind"])
    schema = registry.load(kind).Config
    for key in sorted(section.keys() - schema.model_fields.keys(), key=str):
        readers = [k for k in registry.built_in if key in registry.load(k).Config.model_fields]
        if readers and f"{name}.{key}" in strict:
            raise OraqError(
                f"{source} cannot be used: the {kind} {name} does not read {name}.{key}, which is "
                f"a setting of {', '.join(readers)}."
            )
        if readers:
            del section[key]
    return schema.checked(section, source, prefix=f"{name}.")
