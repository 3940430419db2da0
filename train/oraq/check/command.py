"""The check as a command, and the choice that a run makes from its findings."""

import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import torch

from oraq.check import speed_ups
from oraq.check.runner import check_machine
from oraq.check.verdicts import Findings, read_findings, subject_of, write_findings
from oraq.config.recipe import load_config
from oraq.config.registry import STUDENTS
from oraq.config.schema import Config
from oraq.engine.request import make_request
from oraq.hardware import default_device
from oraq_data.errors import OraqError
from oraq_data.formats.manifest import Manifest
from oraq_data.progress import console
from oraq_data.secrets import redact
from oraq_data.synthetic.sample_build import write_sample_build
from oraq_data.vocabulary import Task

LONG_RUN = 200_000  # images, which take a GPU several times as long as the check does


class Choice(NamedTuple):
    names: list[str]
    reason: str


def check(recipe: str, task: Task | None, settings: Mapping[str, Any]) -> Findings:
    """On drawn pictures. Without `task`, a recipe for both is tried on interactions."""
    task = task or STUDENTS.load(load_config(recipe, "hoi", None, settings).student.kind).task
    with tempfile.TemporaryDirectory() as folder:
        manifest = write_sample_build(Path(folder), task)
        config = make_request(Manifest.read(manifest), recipe, settings).config
        if not STUDENTS.load(config.student.kind).reads_pixels:
            raise OraqError(
                f"The {config.student.kind} student trains on cached features, which none of the "
                "speed-ups is for. Check another recipe, such as doq."
            )
        findings = check_machine(manifest, config, default_device(), runs=True)
    _keep(findings, config)
    return findings


def choose_speed_ups(manifest: Path, config: Config, device: torch.device, images: int) -> Choice:
    """For a run that has `images` still to go. The user's own settings win over the findings."""
    names, reason = speed_ups.unchecked(device), "without a check"
    wanted = config.runtime.check
    if not STUDENTS.load(config.student.kind).reads_pixels:
        wanted = False
    if wanted or (wanted is None and device.type == "cuda"):
        findings = read_findings(subject_of(config, device), config)
        if findings is None and (wanted or images >= LONG_RUN):
            console.print("Checking once which speed-ups are right here, for up to 5 minutes.")
            findings = _check_or_give_up(manifest, config, device)
            reason = "as the check failed"
        if findings and findings.verdicts["float32"].outcome == "ok":
            names, reason = _usable(findings, device), "as the check found"
    chosen = speed_ups.with_choices(names, config, device)
    return Choice([name for name in speed_ups.SPEED_UPS if name in chosen], reason)


def _usable(findings: Findings, device: torch.device) -> set[str]:
    """The eager path stays unless it is at fault: bf16 saves memory even where it is no faster."""
    return (speed_ups.unchecked(device) - set(findings.faults)) | findings.used


def _check_or_give_up(manifest: Path, config: Config, device: torch.device) -> Findings | None:
    try:
        findings = check_machine(manifest, config, device, runs=False)
        console.print(findings.as_text())
        _keep(findings, config)
    except Exception as error:  # whatever goes wrong in a check must not end the run
        console.print(redact(f"The check failed: {error!r}"))
        return None
    return findings


def _keep(findings: Findings, config: Config) -> None:
    # Without the plain trial nothing was learnt, and its failure may be a passing one.
    if findings.verdicts["float32"].outcome == "ok":
        write_findings(findings, config)
