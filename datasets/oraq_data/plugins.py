"""Parts that are chosen by name: Oraq's own, and those that other packages add as entry points."""

from dataclasses import dataclass
from importlib.metadata import EntryPoint, entry_points
from typing import Generic, TypeVar, cast

from oraq_data.errors import OraqError

Part = TypeVar("Part")


@dataclass(frozen=True)
class Registry(Generic[Part]):
    """A file or a setting can only name a part. Its code must already be installed."""

    noun: str
    group: str  # of the entry points
    built_in: dict[str, str]  # by name, as "module:attribute", so that none is imported unused

    def names(self) -> list[str]:
        installed = sorted(entry_points(group=self.group).names - self.built_in.keys())
        return [*self.built_in, *installed]

    def load(self, name: str, package: str | None = None) -> Part:
        """`package` is the one that a stored file says the part came from."""
        if name in self.built_in:
            return cast(Part, EntryPoint(name, self.built_in[name], self.group).load())
        entry = self._entry(name, package)
        try:
            return cast(Part, entry.load())
        except (ImportError, AttributeError) as error:
            raise OraqError(
                f"The {self.noun} {name!r} of the package {self.package(name)} cannot be "
                f"imported: {error}"
            ) from None

    def package(self, name: str) -> str | None:
        """The distribution that provides a part, or None for Oraq's own."""
        if name in self.built_in:
            return None
        distribution = self._entry(name, None).dist
        return distribution.name if distribution else None

    def _entry(self, name: str, package: str | None) -> EntryPoint:
        entries = list(entry_points(group=self.group, name=name))
        if len(entries) > 1:
            packages = " and ".join(entry.dist.name for entry in entries if entry.dist)
            raise OraqError(f"{packages} each have a {self.noun} {name!r}. Uninstall one.")
        if entries:
            return entries[0]
        if package:
            raise OraqError(
                f"The {self.noun} {name!r} comes from the package {package}, which is not "
                f"installed. If you trust it, install {package} beside Oraq."
            )
        raise OraqError(
            f"There is no {self.noun} {name!r}, only {', '.join(self.names())}. Another package's "
            "must be installed first."
        )
