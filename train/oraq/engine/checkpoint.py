"""A run's folder: its configuration, its resumable state, and who may write to it."""

import fcntl
import os
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from oraq.checkpoints.fetch import fetch_model
from oraq.checkpoints.model_file import (
    CHECKPOINT,
    ModelInfo,
    pack,
    read_header,
    read_info,
    read_tensors,
)
from oraq.config.migrations import FORMAT_VERSION
from oraq.config.schema import Config
from oraq.data.dataset import Dataset
from oraq.engine.best import BEST
from oraq.engine.schedule import Schedule
from oraq.engine.setup import built_vectors
from oraq.engine.trainer import Trainer
from oraq.frozen.origin import Frozen
from oraq.models.pretrained import Weights
from oraq.report import FILE_NAME as REPORT
from oraq_data.errors import OraqError
from oraq_data.files import remove_partial, sha256, write_file
from oraq_data.scoring.evaluation import FILE_NAME as EVALUATION
from oraq_data.secrets import redact
from oraq_data.settings import flatten
from oraq_data.vocabulary import Vocabulary

MAY_CHANGE = {"steps", "epochs", "min_steps", "patience", "runtime"}
MODEL = "model.safetensors"
RESULTS = (MODEL, BEST, "metrics.json")
RECORDS = ("config.yaml", "log.jsonl", "curves.png", "tensorboard", EVALUATION, REPORT)


class Checkpoint(NamedTuple):
    step: int
    phase: int
    seen_coco: bool
    state: Weights


class RunFolder:
    def __init__(self, path: Path, config: Config, dataset: Dataset, frozen: Frozen | None) -> None:
        self.path, self.config, self.dataset = path, config, dataset
        self.checkpoint = path / CHECKPOINT
        self.run_id, manifest = uuid.uuid4().hex, dataset.manifest
        # Not the files' checksums: another pyarrow writes the same tables in other bytes.
        self._data = {
            "shards": [shard.sha256 for shard in manifest.shards],
            "priors": manifest.priors.sha256,
        }
        if frozen:
            self._data["features"] = frozen.info.key(config.image_size)
        files = {
            "init": config.init and fetch_model(config.init),
            "student.weights": config.student.weights,
            "student.boxes": frozen and frozen.boxes and frozen.boxes.path,
        }
        self._start = {
            key: sha256(Path(file)) for key, file in files.items() if file and Path(file).is_file()
        }
        # Each time that the run was lengthened after steps which a longer one takes otherwise.
        self.extensions: list[dict[str, int]] = []

    @contextmanager
    def held(self) -> Iterator[None]:
        self._check_is_ours()
        self.path.mkdir(parents=True, exist_ok=True)
        with (self.path / ".lock").open("a") as lock:
            try:
                fcntl.lockf(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except (BlockingIOError, PermissionError):
                raise OraqError(
                    f"Another run is writing to {self.path}. Give this one its own --out."
                ) from None
            remove_partial(self.path)
            yield

    def _check_is_ours(self) -> None:
        """A run that ended before its first checkpoint left its lock, and no results."""
        if self.checkpoint.exists():
            return
        names = RESULTS if (self.path / ".lock").exists() else RESULTS + RECORDS
        if found := [name for name in names if os.path.lexists(self.path / name)]:
            raise OraqError(
                f"{self.path} holds {', '.join(found)}, and no checkpoint of this run. They are "
                "left as they are: give this run its own --out."
            )

    def read_checkpoint(self, schedule_of: Callable[[int], Schedule]) -> Checkpoint | None:
        """The state to resume from, if there is one and it is this run's."""
        if not self.checkpoint.exists():
            return None
        header = read_header(self.checkpoint, "checkpoint")
        changes = self._changed_settings(header) + self._changed_inputs(header)
        if changes:
            raise OraqError(
                f"{self.path} holds another run: {'; '.join(changes[:6])}. Only steps, epochs, "
                "patience and runtime settings may change when resuming. Give this run its own "
                "--out."
            )
        self._start |= header["start"]
        self.run_id, self.extensions = header["run_id"], header["extensions"]
        before, now = schedule_of(header["config"]["epochs"]), schedule_of(self.config.epochs)
        self._check_length(before, now, header["step"])
        state = read_tensors(self.checkpoint, "checkpoint")
        return Checkpoint(header["step"], header["phase"], header["seen_coco"], state)

    def _changed_settings(self, header: dict[str, Any]) -> list[str]:
        old, new = flatten(redact(header["config"])), flatten(redact(self.config.model_dump()))
        for name, built in built_vectors(self.config, self.dataset).items():
            # Format version 1 recorded the recipe's count, even where fewer were read.
            old[f"teacher.{name}"] = min(old.get(f"teacher.{name}", 0), built)
        # A file that the run started from counts by its content, wherever it now lies.
        by_content = header["start"].keys() & self._start.keys()
        if "features" in header:
            by_content |= {"student.detector", "student.language"}
        return [
            f"{key} was {old[key]} and is now {value}"
            for key, value in new.items()
            if old.get(key, value) != value
            and key not in by_content
            and key.partition(".")[0] not in MAY_CHANGE
        ]

    def _changed_inputs(self, header: dict[str, Any]) -> list[str]:
        changes = [
            f"the {key} were rebuilt" for key in self._data if header.get(key) != self._data[key]
        ]
        changes += [
            f"the file behind {key} is not the one that it started from"
            for key, digest in self._start.items()
            if header["start"].get(key, digest) != digest
        ]
        vocabulary = header["vocabulary"] and Vocabulary.model_validate(header["vocabulary"])
        if not vocabulary and (model := self.path / MODEL).exists():
            vocabulary = read_info(model).vocabulary
        if vocabulary and vocabulary != self.dataset.manifest.vocabulary:
            changes.append("the classes, their order or their combinations have changed")
        return changes

    def _check_length(self, before: Schedule, now: Schedule, done: int) -> None:
        end = self.config.last_step(now.steps_per_epoch)
        if end < done:
            raise OraqError(
                f"{self.path} holds another run: it has taken {done:,} steps, and this one would "
                f"end after {end:,}. Give this run its own --out."
            )
        if before.agrees_with(now, done):
            return
        if self.config.epochs < before.epochs or end == done:
            raise OraqError(
                f"{self.path} holds another run: its {done:,} steps were taken at the learning "
                f"rates of {before.epochs} epochs, not {self.config.epochs}. Give this run its "
                "own --out."
            )
        self.extensions.append({"step": done, "epochs": before.epochs})

    def write_config(self, info: ModelInfo) -> None:
        settings = {"format_version": FORMAT_VERSION, **redact(self.config.model_dump())}
        origin = f"# Oraq {info.oraq_version}, in a workspace at commit {info.commit or 'none'}\n"
        write_file(self.path / "config.yaml", origin + yaml.safe_dump(settings, sort_keys=False))

    def write_checkpoint(self, trainer: Trainer, step: int, info: ModelInfo) -> None:
        header = {
            "run_id": self.run_id,
            "step": step,
            "phase": trainer.phase,
            "seen_coco": info.seen_coco,
            "config": self.config.model_dump(),
            "vocabulary": self.dataset.manifest.vocabulary.model_dump(),
            "start": self._start,
            "extensions": self.extensions,
            **self._data,
        }
        try:
            write_file(self.checkpoint, pack(trainer.state(), "checkpoint", header))
        except OSError as error:
            raise OraqError(
                f"{self.checkpoint} could not be written: {error.strerror}. The last checkpoint "
                "is whole; make room, and the same command resumes from it."
            ) from None
