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

from oraq import Detector, train
from oraq_data.card import load_card
from oraq_data.errors import OraqError
from oraq_data.readers import locate, read_records
from support import REPOSITORY, TINY, log_of, run

EXAMPLE = REPOSITORY / "examples/oraq-geometry"
PAGE = (REPOSITORY / "docs/extending.md").read_text()


def test_the_example_is_short_and_is_what_the_docs_show():
    files = [EXAMPLE / "pyproject.toml", *EXAMPLE.glob("oraq_geometry/*.py")]
    assert sum(len(path.read_text().splitlines()) for path in files) < 150
    texts = "".join(path.read_text() for path in files)
    for name in ("GeometricQpic", "SmoothedCriterion", "Palette", "entry-points"):
        block = [b for b in re.findall(r"```\w+\n(.*?)```", PAGE, re.DOTALL) if name in b][-1]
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


def install(folder, group, name, code, attribute, monkeypatch):
    (folder / f"{name}_plugin.py").write_text(code)
    (info := folder / f"{name}_plugin-1.dist-info").mkdir()
    (info / "METADATA").write_text(f"Name: {name}-plugin\nVersion: 1\n")
    (info / "entry_points.txt").write_text(f"[{group}]\n{name} = {name}_plugin:{attribute}\n")
    monkeypatch.syspath_prepend(folder)


def test_the_docs_reader(here, monkeypatch):
    code = re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)[-1]
    install(here, "oraq.readers", "csv", code, "CsvReader", monkeypatch)
    Path("train.csv").write_text("a.jpg;1;2;30;40;cup\na.jpg;5;6;7;8;mug\n")
    Path("photos").mkdir()
    source = re.search(r"`(\{format: csv.*\})`", PAGE)[1]
    Path("card.yaml").write_text(f"task: active\nsplits: {{train: {source}, test: {source}}}")
    (record,) = read_records(locate(load_card("card.yaml"), here, "train"))
    assert [label[1:3] for label in record.labels] == [
        ((1, 2, 30, 40), "cup"),
        ((5, 6, 7, 8), "mug"),
    ]


TEACHER = """
from torch import nn
from oraq.config.schema import TeacherConfig
from oraq.distillation.teachers import Teacher
from oraq.structures import OracleQueries

class Wordy(Teacher):
    task = "hoi"

    class Config(TeacherConfig):
        scale: float = 1

    def __init__(self, config, vocabulary, priors):
        super().__init__(config, vocabulary, priors)
        self.prior = priors["words"]
        self.register_buffer("words", self.prior.vectors, persistent=False)
        self.project = nn.Linear(self.words.shape[1], self.width)

    @classmethod
    def priors_read(cls, config):
        return {"words": "teacher.enabled=false"}

    def forward(self, targets):
        query = self.config.scale * self.project(self.words[self.prior.rows(targets)])
        return OracleQueries(query, query, targets.valid)
"""


def test_a_teacher_from_another_package(manifests, here, monkeypatch):
    install(here, "oraq.teachers", "wordy", TEACHER, "Wordy", monkeypatch)
    changes = TINY | {"steps": 1, "teacher.kind": "wordy"}
    losses = []
    for scale in (1, 5):
        result = train(manifests["hoi"], "kad-detr", str(scale), changes | {"teacher.scale": scale})
        losses.append(log_of(result.folder)[0])
    assert losses[0]["student.verb"] == losses[1]["student.verb"]
    assert losses[0]["teacher.verb"] != losses[1]["teacher.verb"]
    with pytest.raises(OraqError, match=r"the wordy teacher does not read teacher\.boxes"):
        train(manifests["hoi"], settings=changes | {"teacher.boxes": "none"})
