"""What a stage declares about itself."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from numpy.typing import NDArray

from oraq_data.card import PriorsPreset
from oraq_data.settings import Settings
from oraq_pipeline.workspace.signatures import is_table

if TYPE_CHECKING:
    from oraq_pipeline.build import Build


@dataclass(frozen=True)
class Output:
    """A file or a folder that a stage makes, and that DVC deletes before the stage runs."""

    path: str  # in the workspace, with {dataset} for the dataset's name
    is_ours: Callable[[Path], bool]  # whether Oraq made this file, or this file of the folder
    is_folder: bool = False
    persist: bool = False  # DVC's flag, which leaves deleting to the stage
    cache: bool = True  # DVC's flag

    def of(self, dataset: str) -> Path:
        return Path(self.path.format(dataset=dataset)).absolute()


class Stage(ABC):
    version: ClassVar[int] = 1  # raise it when the same inputs give another output
    Config: ClassVar[type[Settings] | None] = None  # its section of params.yaml, if it has one
    reads_tables: ClassVar[tuple[str, ...]] = ()
    reads_files: ClassVar[tuple[str, ...]] = ()  # in the dataset's folder
    tables: tuple[str, ...] = ()  # those that it makes
    makes_files: ClassVar[tuple[Output, ...]] = ()  # beside its tables
    persist_tables: ClassVar[bool] = False
    always_runs: ClassVar[bool] = False

    def __init__(self, name: str, config: Settings | None) -> None:
        self.name = name
        self.config: Any = config

    @property
    def outputs(self) -> list[Output]:
        tables = [
            Output(f"data/{{dataset}}/tables/{name}.parquet", is_table, persist=self.persist_tables)
            for name in self.tables
        ]
        return [*tables, *self.makes_files]

    def inputs(self, build: "Build") -> object:
        """Whatever else should make it run again when it changes, as values that JSON can hold."""
        return None

    def check(self, build: "Build") -> None:
        """Find a missing key or model, before the slow work of any stage begins."""
        return

    def requirements(self, build: "Build") -> list[str]:
        """The downloads and keys that `add` tells the user about."""
        return []

    def workload(self, build: "Build") -> list[str]:
        """The slow or paid work that it will ask for, at most: the cache may hold some of it."""
        return []

    @abstractmethod
    def run(self, build: "Build") -> None: ...


class Prior(Stage):
    """A stage that writes one table, under its own name, from which training gets an array."""

    Config: ClassVar[type[Settings]] = Settings
    per_image: ClassVar[bool] = False  # whether its array has vectors by image, or by class
    # What each choice of `--priors` writes into params.yaml. Only built-in priors have these.
    presets: ClassVar[dict[PriorsPreset, dict[str, Any]]] = {}

    def __init__(self, name: str, config: Settings | None) -> None:
        super().__init__(name, config)
        self.tables = (name,)

    @abstractmethod
    def array(self, build: "Build") -> NDArray[Any] | None:
        """Its member of priors.tar, made from its table, or None if it has none."""
