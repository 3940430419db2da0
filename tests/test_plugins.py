"""The example package, installed as a user would, and used as docs/extending.md says."""

import json
import os
import re
import shlex
import sys
from pathlib import Path

import numpy as np
import onnxruntime
import pytest
import yaml
from safetensors.torch import load_file

from oraq import Detector
from oraq_data.errors import OraqError
from support import REPOSITORY, run

EXAMPLE = REPOSITORY / "examples/oraq-geometry"
PAGE = (REPOSITORY / "docs/extending.md").read_text()


def test_the_example_is_short_and_is_what_the_docs_show():
    files = [EXAMPLE / "pyproject.toml", *EXAMPLE.glob("oraq_geometry/*.py")]
    assert sum(len(path.read_text().splitlines()) for path in files) < 150
    texts = "".join(path.read_text() for path in files)
    for name in ("GeometricQpic", "SmoothedCriterion", "Palette", "entry-points"):
        (block,) = [b for b in re.findall(r"```\w+\n(.*?)```", PAGE, re.DOTALL) if name in b][-1:]
        assert all(line in texts for line in block.splitlines()), name


def test_a_student_a_loss_and_a_prior_from_another_package(here):
    run(sys.executable, "-m", "pip", "install", "--quiet", "--target", "site", EXAMPLE)
    paths = [str(here / "site"), *os.environ.get("PYTHONPATH", "").split(os.pathsep)]
    installed = {"env": os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, paths))}}
    run("oraq-pipeline", "init", ".", **installed)
    params = Path("params.yaml")
    params.write_text(params.read_text().replace("cluster:", "cluster:\n  workers: 0"))
    smaller = {"add": ["--set", "drawn={train: 16, test: 2}"], "train/main.py": ["--steps", 2]}
    commands = re.findall(r"```sh\n(.*?)```", PAGE, re.DOTALL)[0].replace("\\\n", "")
    for words in map(shlex.split, commands.splitlines()[1:]):
        run(*words, *smaller.get(words[1], []), **installed)

    out = Path("runs/geometric")
    config = yaml.safe_load((out / "config.yaml").read_text())
    assert (config["student"]["geometry_width"], config["loss"]["smoothing"]) == (32, 0.1)
    assert load_file(out / "model.safetensors")["geometry.layers.0.weight"].shape == (32, 8)
    # The prior reached the teacher, whose projection of it is learning.
    state = load_file(out / "checkpoint.safetensors")
    assert state["optimizer.teacher.aggregators.0.projection.weight.exp_avg"].any()
    assert list(json.loads((out / "metrics.json").read_text())["prior_models"]) == ["palette"]
    assert json.loads(Path("found.jsonl").read_text().splitlines()[0])["verb"]
    session = onnxruntime.InferenceSession("model.onnx")
    assert session.run(["scores"], {"pixels": np.zeros((1, 96, 128, 3), np.uint8)})[0].any()

    with pytest.raises(OraqError, match="comes from the package oraq-geometry, which is not"):
        Detector.load(out / "model.safetensors")
