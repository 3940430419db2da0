"""A run's folder: its configuration, its resumable state, and who may write to it."""

import fcntl
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from oraq.config import Config
from oraq.training.trainer import Trainer
from oraq.weights.model_file import pack, read_header
from oraq_data.errors import OraqError
from oraq_data.files import remove_partial, write_file
from oraq_data.manifest import Manifest

MAY_CHANGE = {"steps", "epochs", "runtime"}


class Saved(NamedTuple):
    header: dict[str, Any]
    content: bytes


class RunFolder:
    def __init__(self, path: Path, config: Config, manifest: Manifest) -> None:
        self.path, self.config = path, config
        self.checkpoint = path / "checkpoint.safetensors"
        # Not the files' checksums: another pyarrow writes the same tables in other bytes.
        self._data = {
            "shards": [shard.sha256 for shard in manifest.shards],
            "priors": manifest.priors.sha256,
        }

    @contextmanager
    def held(self) -> Iterator[None]:
        self.path.mkdir(parents=True, exist_ok=True)
        with (self.path / ".lock").open("w") as lock:
            try:
                fcntl.lockf(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except (BlockingIOError, PermissionError):
                raise OraqError(
                    f"Another run is writing to {self.path}. Give this one its own --out."
                ) from None
            remove_partial(self.path)
            yield

    def earlier(self) -> Saved | None:
        """The state to resume from, if there is one and it is this run's."""
        if not self.checkpoint.exists():
            return None
        header = read_header(self.checkpoint, "checkpoint")
        before = Config.checked(header["config"], str(self.checkpoint))
        old, new = (dict(_flat(c.model_dump(exclude=MAY_CHANGE))) for c in (before, self.config))
        changes = [
            f"{key} was {old[key]} and is now {new[key]}" for key in new if old[key] != new[key]
        ]
        changes += [
            f"the {key} were rebuilt" for key in self._data if header[key] != self._data[key]
        ]
        if changes:
            raise OraqError(
                f"{self.path} holds another run: {'; '.join(changes[:6])}. Only steps, epochs and "
                "runtime settings may change when resuming. Give this run its own --out."
            )
        return Saved(header, self.checkpoint.read_bytes())

    def write_config(self) -> None:
        write_file(
            self.path / "config.yaml", yaml.safe_dump(self.config.model_dump(), sort_keys=False)
        )

    def save(self, trainer: Trainer, step: int, seen_coco: bool) -> None:
        header = {
            "step": step,
            "in_last_phase": trainer.in_last_phase,
            "seen_coco": seen_coco,
            "config": self.config.model_dump(),
            **self._data,
        }
        try:
            write_file(self.checkpoint, pack(trainer.state(), "checkpoint", header))
        except OSError as error:
            raise OraqError(
                f"{self.checkpoint} could not be written: {error.strerror}. The last checkpoint "
                "is whole; make room, and the same command resumes from it."
            ) from None


def _flat(values: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in values.items():
        if isinstance(value, Mapping):
            yield from _flat(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value
