"""What each package may import, and that the wheel works outside the checkout."""

import ast
import json
import os
import re
import sys
import zipfile
from pathlib import Path

import pytest

from support import REPOSITORY, TINY, run, settings

PIPELINE_ONLY = {
    "dvc",
    "dask",
    "distributed",
    "faiss",
    "open_clip",
    "diffusers",
    "transformers",
    "openai",
    "webdataset",
    "av",
}


# oraq_data imports av only once it meets a video. The wheel's test runs without it.
@pytest.mark.parametrize(
    ("package", "forbidden"),
    [
        (
            "datasets/oraq_data",
            {"oraq", "oraq_pipeline", "torch", "torchvision", *PIPELINE_ONLY} - {"av"},
        ),
        ("pipeline/oraq_pipeline", {"oraq"}),
        ("train/oraq", {"oraq_pipeline", *PIPELINE_ONLY}),
    ],
)
def test_imports(package, forbidden):
    files = [path for path in (REPOSITORY / package).rglob("*.py") if "templates" not in path.parts]
    # It imports transformers once a user names one of that library's detectors.
    files = [path for path in files if path.name != "any_detector.py"]
    nodes = [node for path in files for node in ast.walk(ast.parse(path.read_text()))]
    names = [node.module for node in nodes if isinstance(node, ast.ImportFrom)]
    names += [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    assert "numpy" in names
    assert not forbidden & {name.partition(".")[0] for name in names}


def test_help_and_score_do_not_import_torch():
    modules = (
        "oraq.cli, oraq.inference.results, oraq_data.scoring.files, oraq_pipeline.cli,"
        " oraq_pipeline.stages.survey"
    )
    assert (
        run(sys.executable, "-c", f"import sys, {modules}; print('torch' in sys.modules)")
        == "False\n"
    )


def test_the_wheel_outside_the_checkout(here):
    run(sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", REPOSITORY)
    with zipfile.ZipFile(next(here.glob("*.whl"))) as wheel:
        wheel.extractall("site")
    assert {path.name for path in Path("site").glob("*") if "-" not in path.name} == {
        "oraq",
        "oraq_data",
        "oraq_pipeline",
    }
    full = {"env": os.environ | {"PYTHONPATH": str(here / "site")}}
    assert str(here) in run(sys.executable, "-c", "import oraq; print(oraq.__file__)", **full)
    run("oraq-pipeline", "init", "work", **full)
    full["cwd"] = "work"
    run(
        "oraq-pipeline",
        "add",
        "demo",
        "drawn",
        "--priors",
        "none",
        "--set",
        "drawn={train: 4, test: 2}",
        **full,
    )
    run("dvc", "repro", **full)
    run("oraq-pipeline", "report", "demo", **full)

    # From here on, as if only the base were installed.
    Path("site/sitecustomize.py").write_text(
        f"import sys\nsys.modules.update(dict.fromkeys({sorted(PIPELINE_ONLY)}))\n"
    )
    assert "`cpu` extra" in run("oraq-pipeline", "report", "demo", fails=True, **full)
    run(
        "torchrun",
        "train/main.py",
        "--shards",
        "manifests/demo.json",
        "--recipe",
        "qpic",
        "--steps",
        1,
        *settings(TINY),
        **full,
    )
    run(
        "oraq",
        "predict",
        "runs/demo-qpic/model.safetensors",
        "drawn/images",
        "--out",
        "found.jsonl",
        **full,
    )
    assert (
        len(
            {
                json.loads(line)["image"]
                for line in Path("work/found.jsonl").read_text().splitlines()
            }
        )
        == 6
    )


@pytest.mark.parametrize(
    ("folder", "above"),
    [
        *(
            (low, {"accelerate", "data", "engine", "inference", "checkpoints", "cli"})
            for low in ("models", "losses", "distillation")
        ),
        ("data", {"models", "engine", "inference"}),
        ("inference", {"engine"}),
    ],
)
def test_imports_go_down(folder, above):
    texts = [path.read_text() for path in (REPOSITORY / "train/oraq" / folder).rglob("*.py")]
    imported = {name for text in texts for name in re.findall(r"from oraq\.(\w+)", text)}
    assert "structures" in imported
    assert not imported & above


def test_only_the_students_and_what_names_them_know_which_students_there_are():
    allowed = (
        "models/students/",
        "config/registry.py",
        "checkpoints/migrations.py",
        "frozen/extractor.py",
    )
    for path in (REPOSITORY / "train/oraq").rglob("*.py"):
        if not any(part in path.as_posix() for part in allowed):
            assert not re.search(r"models\.students|student\.kind (==|in) ", path.read_text()), path
