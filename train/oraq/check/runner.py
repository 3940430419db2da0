"""Running the trials one after another, within the check's time."""

import json
import os
import re
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file

from oraq.check.compare import compare
from oraq.check.speed_ups import SPEED_UPS, why_not
from oraq.check.verdicts import Findings, Verdict, subject_of
from oraq.config.schema import PAPER_LONG_SIDE, PAPER_SIZE, Config
from oraq.models.student import build_student
from oraq_data.formats.manifest import Manifest
from oraq_data.progress import console
from oraq_data.secrets import redact
from oraq_data.settings import overlay

SECONDS, TRIAL_SECONDS = 280, 90  # in all, which leaves time to start and to stop; and for each
GRACE_SECONDS = 3
FASTER = 1.03  # less than this is the timing's noise
CPU_IMAGE_SIZE, CPU_BATCH, MAX_BATCH = 192, 2, 32
FLOAT32_BYTES_A_PIXEL = 4000  # generous for DOQ, so that the plain trial's batch fits
TORCHRUN_VARIABLES = re.compile(r"(LOCAL_|GROUP_|ROLE_)?(RANK|WORLD_SIZE)|MASTER_.*|TORCHELASTIC.*")


class Checker:
    def __init__(self, manifest: Path, config: Config, device: torch.device, folder: Path) -> None:
        self.manifest, self.device, self.folder = manifest, device, folder
        student = build_student(config.student, Manifest.read(manifest).vocabulary)
        self.settings = _trial_settings(config, device, student.memory_factor)
        self.deadline = time.monotonic() + SECONDS
        self.verdicts = {"float32": self._run("float32", "steps", [])}
        self.used: list[str] = []
        self.speed = self.verdicts["float32"].images_per_second or 0

    def try_speed_up(self, name: str, seconds: float = TRIAL_SECONDS) -> None:
        """On top of those that are used so far."""
        reason = why_not(name, self.used, self.device) if self.speed else "plain float32 failed"
        if reason:
            self.verdicts[name] = Verdict(outcome="not tried", detail=reason)
            return
        verdict = self._run(name, "steps", [*self.used, name], seconds)
        if speed := verdict.images_per_second:
            files = f"{name}.tensors", "float32.tensors", "float32.rounded"
            verdict = compare(*(load_file(self.folder / file) for file in files))
            # Folding is what the others build on, so it need only be right.
            is_used = verdict.outcome == "ok" and (name == "folding" or speed > FASTER * self.speed)
            verdict = verdict.model_copy(update={"images_per_second": speed, "used": is_used})
            if is_used:
                self.used, self.speed = [*self.used, name], speed
        self.verdicts[name] = verdict

    def try_runs(self, gpus: int) -> None:
        """Whole runs, with the speed-ups that are used so far."""
        verdict = self.verdicts["scoring and resuming"] = self._run("resume", "resume", self.used)
        if gpus < 2:
            verdict = Verdict(outcome="not tried", detail="it needs several GPUs")
        elif verdict.outcome == "ok":
            verdict = self._run("NCCL", "ranks", self.used, ranks=gpus)
        else:
            verdict = Verdict(outcome="not tried", detail="a run on one GPU failed")
        self.verdicts["NCCL"] = verdict

    def _run(
        self, name: str, kind: str, used: list[str], seconds: float = TRIAL_SECONDS, ranks: int = 1
    ) -> Verdict:
        seconds = min(seconds, self.deadline - time.monotonic())
        if seconds < 1:
            return Verdict(outcome="not tried", detail="the check's time was up")
        console.print(f"Checking {name}.")
        job, log = self.folder / f"{name}.json", self.folder / f"{name}.log"
        task = {"kind": kind, "manifest": str(self.manifest), "speed_ups": used}
        job.write_text(json.dumps(task | {"config": redact(self.settings)}))
        # An address may hold a secret, which goes into no file.
        variables = {"ORAQ_CHECK_DATA_ROOT": self.settings["runtime"]["data_root"] or ""}
        status = _call(_command(job, ranks), variables, log, seconds)
        if status is None:
            return Verdict(outcome="timed out", detail=f"it took more than {seconds:.0f} seconds")
        if status:
            lines = [line.strip() for line in log.read_text(errors="replace").splitlines()]
            errors = [line for line in lines if re.search("error", line, re.IGNORECASE)]
            reason = redact(errors[-1])[:300] if errors else f"exit status {status}"
            return Verdict(outcome="crashed", detail=reason)
        return Verdict(outcome="ok", **json.loads(job.with_suffix(".result").read_text()))


def check_machine(manifest: Path, config: Config, device: torch.device, runs: bool) -> Findings:
    """Try each speed-up, and with `runs` also scoring, resuming and NCCL."""
    with tempfile.TemporaryDirectory() as folder:
        checker = Checker(manifest.absolute(), config, device, Path(folder))
        *quick, slowest = SPEED_UPS
        for name in quick:
            checker.try_speed_up(name)
        if runs:
            checker.try_runs(torch.cuda.device_count())
        checker.try_speed_up(slowest, SECONDS)
    batch = "batches of {batch_size}, at an image size of {image_size}".format_map(checker.settings)
    return Findings(subject=subject_of(config, device), batch=batch, verdicts=checker.verdicts)


def _trial_settings(config: Config, device: torch.device, memory_factor: float) -> dict[str, Any]:
    """One rank's batch, as far as plain float32 can hold it, and no dropout."""
    if device.type == "cuda":
        size, memory = config.image_size, torch.cuda.get_device_properties(device).total_memory
        a_pixel = FLOAT32_BYTES_A_PIXEL * memory_factor
        fitting = memory / (a_pixel * size**2 * PAPER_LONG_SIDE / PAPER_SIZE)
        own = config.batch_size / int(os.environ.get("WORLD_SIZE", 1))
        batch = max(1, int(min(own, fitting, MAX_BATCH)))
    else:
        size, batch = min(config.image_size, CPU_IMAGE_SIZE), min(config.batch_size, CPU_BATCH)
    runtime = {"micro_batch": batch, "loggers": [], "check": False}
    changes = {"batch_size": batch, "image_size": size, "init": None, "steps": None}
    if hasattr(config.student, "dropout"):
        changes["student.dropout"] = 0
    return overlay(config.model_dump(), {**changes, "runtime": runtime})


def _command(job: Path, ranks: int) -> list[str]:
    launcher = []
    if ranks > 1:
        launcher = ["-m", "torch.distributed.run", "--standalone", "--local-addr", "127.0.0.1"]
        launcher += ["--nproc-per-node", str(ranks)]
    return [sys.executable, *launcher, "-m", "oraq.check.trial", str(job)]


def _call(command: list[str], variables: dict[str, str], log: Path, seconds: float) -> int | None:
    """The exit status, or None if the time ran out. Nothing that it started outlives it."""
    inherited = {k: v for k, v in os.environ.items() if not TORCHRUN_VARIABLES.fullmatch(k)}
    with log.open("wb") as output:
        process = subprocess.Popen(
            command, env=inherited | variables, stdout=output, stderr=output, start_new_session=True
        )
    try:
        return process.wait(seconds)
    except subprocess.TimeoutExpired:
        return None
    finally:
        # torchrun's ranks are in sessions of their own, and end only if it is asked to end them.
        process.terminate()
        with suppress(subprocess.TimeoutExpired):
            process.wait(GRACE_SECONDS)
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()
