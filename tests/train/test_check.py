"""`oraq check`, and the choice of speed-ups that a run makes from it."""

import os

import psutil
import pytest
import torch

from oraq.check import command, runner
from oraq.check.compare import LOSS, compare
from oraq.check.runner import Checker
from oraq.check.verdicts import Findings, Verdict, subject_of, write_findings
from oraq.config.recipe import load_config
from oraq.engine.logging import read_log
from support import TINY, oraq, settings

CPU, GPU = torch.device("cpu"), torch.device("cuda")
# Python runs this at the start of every trial's process.
FAULTS = """
import json, os, sys, time

job = sys.orig_argv[-1]
speed_ups = json.load(open(job))["speed_ups"] if job.endswith(".json") else []
if "device_resize" in speed_ups:
    os.abort()
if "compilation" in speed_ups:
    time.sleep(600)
if "fusion" in speed_ups:
    from oraq.engine.trainer import Trainer

    accumulate = Trainer.accumulate

    def without_the_backbone(self, *arguments):
        accumulate(self, *arguments)
        self.model.student.backbone.zero_grad(set_to_none=False)

    Trainer.accumulate = without_the_backbone
"""


@pytest.fixture
def changes(tmp_path):
    return TINY | {"runtime.cache_dir": str(tmp_path / "cache")}


@pytest.fixture
def config(changes):
    return load_config("doq", "hoi", changes=changes | {"precision": "auto"})


def findings(config, device=CPU, **verdicts):
    verdicts = {"float32": Verdict(outcome="ok")} | verdicts
    return Findings(subject=subject_of(config, device), batch="", verdicts=verdicts)


def test_wrong_gradients_a_crash_and_a_hang_are_each_rejected(manifests, config, here, monkeypatch):
    (here / "sitecustomize.py").write_text(FAULTS)
    monkeypatch.setenv("PYTHONPATH", str(here), prepend=os.pathsep)
    checker = Checker(manifests["hoi"], config, CPU, here)
    for name in ("folding", "fusion", "device_resize"):
        checker.try_speed_up(name)
    checker.try_speed_up("compilation", seconds=2)
    assert {name: verdict.outcome for name, verdict in checker.verdicts.items()} == {
        "float32": "ok",
        "folding": "ok",
        "fusion": "wrong",
        "device_resize": "crashed",
        "compilation": "timed out",
    }
    assert "student.backbone" in checker.verdicts["fusion"].detail
    assert checker.used == ["folding"]
    assert not [child for child in psutil.Process().children() if str(here) in str(child.cmdline())]


def test_the_command_reports_and_stores_what_it_found(changes, config, monkeypatch):
    monkeypatch.setattr(runner, "SPEED_UPS", ["graphs"])
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 2)  # two ranks, over Gloo here
    monkeypatch.setattr(command, "default_device", lambda: CPU)
    report = oraq("check", *settings(changes))
    assert f"torch: {torch.__version__}" in report
    assert "| scoring and resuming | ok |" in report
    assert "| NCCL | ok |" in report
    assert "| graphs | not tried |  | it needs a GPU |" in report
    assert command.read_findings(subject_of(config, CPU), config).as_text() == report.strip()
    wider = load_config("doq", "hoi", changes=changes | {"student.width": 64})
    assert command.read_findings(subject_of(wider, CPU), wider) is None


@pytest.mark.parametrize("factor", [0, -1, 3, torch.nan])
def test_a_modules_wrong_gradient_fails_however_unsteady_it_is(factor):
    exact = {LOSS: torch.ones(2), "backbone": torch.full((4,), 0.01), "head": torch.ones(4)}
    rounded = exact | {"backbone": 1.5 * exact["backbone"]}
    assert compare(rounded, exact, rounded).outcome == "ok"
    found = exact | {"backbone": factor * exact["backbone"]}
    assert compare(found, exact, rounded).outcome == "wrong"


class TestOnAGpu:
    @pytest.fixture(autouse=True)
    def checks(self, monkeypatch):
        """The checks that were made. Each finds graphs faster, and fusion wrong."""
        made = []

        def check_machine(manifest, config, device, runs):
            made.append(device)
            good = Verdict(outcome="ok", used=True)
            return findings(config, device, graphs=good, fusion=Verdict(outcome="wrong"))

        monkeypatch.setattr(command, "check_machine", check_machine)
        monkeypatch.setattr(torch.cuda, "get_device_name", lambda _: "H100")
        monkeypatch.setattr(torch.cuda, "get_device_capability", lambda _: (9, 0))
        return made

    def chosen(self, config, images=command.LONG_RUN):
        return command.choose_speed_ups(None, config, GPU, images).names

    def test_a_long_run_checks_once_and_any_run_then_gains(self, config, checks):
        assert (self.chosen(config, 100), len(checks)) == (["folding", "bf16"], 0)
        for images in (command.LONG_RUN, command.LONG_RUN, 100):
            assert self.chosen(config, images) == ["folding", "bf16", "graphs"]
        assert len(checks) == 1

    def test_a_crash_in_the_check_leaves_the_eager_path(self, config, monkeypatch):
        monkeypatch.setattr(command, "check_machine", lambda *_, **__: 1 / 0)
        assert self.chosen(config) == ["folding", "bf16"]

    def test_bf16_is_left_where_it_was_found_wrong(self, config):
        write_findings(findings(config, GPU, bf16=Verdict(outcome="wrong")), config)
        assert self.chosen(config) == ["folding"]

    def test_the_users_settings_win(self, changes):
        own = {"runtime.cuda_graphs": False, "runtime.compile": True}
        config = load_config("doq", "hoi", changes=changes | own)
        assert self.chosen(config) == ["folding", "compilation"]


def test_a_run_logs_its_choice(manifests, changes, config, tmp_path):
    faster = Verdict(outcome="ok", used=True)
    write_findings(findings(config, fusion=Verdict(outcome="wrong"), device_resize=faster), config)
    options = settings(changes | {"runtime.check": True})
    oraq("train", "--shards", manifests["hoi"], "--out", tmp_path / "run", "--steps", 1, *options)
    assert read_log(tmp_path / "run")[0] == {
        "step": 0,
        "speed_ups": ["folding", "device_resize"],
        "chosen": "as the check found",
    }
