"""docs/guide.md, from its first command to its last, on tiny stand-ins for the frozen models."""

import csv
import json
import os
import re
import shlex
from pathlib import Path

import onnx
import pytest
from PIL import Image

from oraq.inference import agreement
from oraq_data.synthetic.scenes import draw_scene
from oraq_pipeline.build import Build
from served import assert_the_export_gives_the_rows_of, export_in_int8
from support import REPOSITORY, oraq, oraq_pipeline, settings, write_json
from tiny_frozen import tiny_frozen
from videos import write_video

GUIDE = (REPOSITORY / "docs/guide.md").read_text()


def bring_footage():
    Path("footage/photos").mkdir(parents=True)
    for number in range(8):
        draw_scene(str(number), look_alikes=False)[0].save(f"footage/photos/{number}.jpg")
    write_video(Path("footage/videos/clip.mp4"), [0, 0.5, 1, 1.5])


def submit_every_task():
    """As someone would who agrees with the model, and knows one verb more."""
    tasks = json.loads(Path("prelabels.json").read_text())
    for task in tasks:
        task["annotations"] = task.pop("predictions")
        for part in task["annotations"][0]["result"]:
            if part["type"] == "relation":
                part["labels"].append("wash")
    write_json(Path("footage/export.json"), tasks)


def run_command(words, stand_ins):
    """In this process. Only what keeps the models tiny, and the run short, is added."""
    match words:
        case ["cd", folder]:
            os.chdir(folder)
            bring_footage()
            params = Path("params.yaml")  # a cluster takes longer to start than its work here
            params.write_text(params.read_text().replace("cluster:", "cluster:\n  workers: 0"))
        case ["oraq", "new", *_]:
            oraq(*words[1:], *settings(stand_ins))
        case ["oraq", "predict", *_] if "label-studio" in words:
            oraq(*words[1:], "--min-score", 0.001)  # random weights are sure of nothing
            submit_every_task()
        case ["dvc", "repro"]:
            # The run makes the features itself, with the frozen models of its --init.
            build = Build.open("kitchen")
            for name, stage in build.stages.items():
                if name != "cached_features":
                    stage.run(build)
        case ["oraq", "train", *_]:
            cache = {"runtime.cache_dir": stand_ins["runtime.cache_dir"]}
            oraq(*words[1:], "--epochs", 2, *settings(cache))
        case ["oraq", *arguments]:
            oraq(*arguments)
        case ["oraq-pipeline", *arguments]:
            oraq_pipeline(*arguments)
        case _:
            pytest.fail(f"the guide has a command that this test cannot run: {words}")


@pytest.mark.filterwarnings("error:invalid value")
def test_the_guide(here, monkeypatch):
    stand_ins, left = tiny_frozen(here / "stand-ins"), {}
    for language, code in re.findall(r"```(sh|python)\n(.*?)```", GUIDE, re.DOTALL):
        if language == "python":
            exec(code, left)
        else:
            for line in code.splitlines():
                run_command(shlex.split(line), stand_ins)

    for drawing in ("drawings/0.jpg.drawn.jpg", "drawn.jpg"):
        assert Image.open(drawing).width >= 288
    assert list(Path("drawings").glob("clip*.mp4"))
    assert "verb" in next(csv.reader(Path("events.csv").read_text("utf-8-sig").splitlines()))
    assert "wash" in Path("model.onnx.md").read_text()

    best = "runs/first/best.safetensors"
    assert "wash" in {row.verb for row in left["detector"](left["upload"])}
    assert_the_export_gives_the_rows_of(best, score_error=1e-3)

    # The stand-in detector magnifies small differences, and so int8's rounding too.
    monkeypatch.setattr(agreement, "LEAST_FOUND", 0.3)
    monkeypatch.setattr(agreement, "MOST_SCORE_CHANGE", 1)
    export_in_int8(best)
    in_int8 = [n.name for n in onnx.load("int8.onnx").graph.node if n.op_type == "MatMulInteger"]
    assert {name.split(".")[2] for name in in_int8} == {"detector"}
