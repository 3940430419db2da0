"""What a check found, and where that is kept for later runs."""

import hashlib
import platform
import re
from importlib.metadata import version
from pathlib import Path
from typing import Literal

import torch
from pydantic import ValidationError

from oraq.config.schema import Config
from oraq_data.files import write_file
from oraq_data.settings import Settings


class Verdict(Settings):
    outcome: Literal["ok", "wrong", "crashed", "timed out", "not tried"]
    detail: str = ""
    images_per_second: float | None = None
    used: bool = False  # it is right, and faster than the speed-ups before it


class Subject(Settings):
    """All that a verdict depends on."""

    device: str
    driver: str
    torch: str
    oraq: str
    student: str


class Findings(Settings):
    subject: Subject
    batch: str  # what was timed
    verdicts: dict[str, Verdict]

    @property
    def used(self) -> set[str]:
        return {name for name, verdict in self.verdicts.items() if verdict.used}

    @property
    def faults(self) -> list[str]:
        return [name for name, v in self.verdicts.items() if v.outcome in ("wrong", "crashed")]

    def as_text(self) -> str:
        """A report that reads well both in a terminal and pasted into a bug."""
        lines = [f"{name}: {value}" for name, value in self.subject]
        lines += [f"timed on: {self.batch}", "", "| Trial | Outcome | Images a second | Notes |"]
        lines.append("|---|---|---|---|")
        for name, verdict in self.verdicts.items():
            outcome = f"{verdict.outcome}, used" if verdict.used else verdict.outcome
            speed = f"{verdict.images_per_second:.3g}" if verdict.images_per_second else ""
            lines.append(f"| {name} | {outcome} | {speed} | {verdict.detail} |")
        return "\n".join(lines)


def subject_of(config: Config, device: torch.device) -> Subject:
    if device.type == "cuda":
        name = torch.cuda.get_device_name(device)
        driver = _find(r"\s(\d+\.\d+(?:\.\d+)?)\s", Path("/proc/driver/nvidia/version"))
    else:
        name, driver = _find(r"model name\s*: (.*)", Path("/proc/cpuinfo")), platform.release()
    # Its weights and its dropout do not change which kernels it runs.
    shape = config.student.model_dump(exclude={"weights", "dropout"})
    student = ", ".join(f"{key}={value}" for key, value in shape.items())
    return Subject(
        device=name, driver=driver, torch=torch.__version__, oraq=version("oraq"), student=student
    )


def _find(pattern: str, path: Path) -> str:
    found = re.search(pattern, path.read_text()) if path.exists() else None
    return found[1] if found else "unknown"


def stored_at(subject: Subject, config: Config) -> Path:
    key = hashlib.sha256(subject.model_dump_json().encode()).hexdigest()[:16]
    return Path(config.runtime.cache_dir, "checks", f"{key}.json").expanduser()


def read_findings(subject: Subject, config: Config) -> Findings | None:
    try:
        return Findings.model_validate_json(stored_at(subject, config).read_bytes())
    except (FileNotFoundError, ValidationError):
        return None


def write_findings(findings: Findings, config: Config) -> None:
    write_file(stored_at(findings.subject, config), findings.model_dump_json(indent=1))
