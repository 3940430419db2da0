"""The docs' commands and examples, run as they are written."""

import contextlib
import functools
import json
import re
import shlex
import shutil
from pathlib import Path

import pytest
import torch

import downloads
from labelled import SIZE, holding
from oraq.engine.request import make_request
from oraq.models.student import build_student
from oraq_data.formats.manifest import Manifest
from oraq_data.synthetic.scenes import draw_scene
from oraq_data.vocabulary import Vocabulary
from stand_in import build_stand_in, invent_hico
from support import REPOSITORY, TINY, log_of, oraq, oraq_pipeline, run, settings, tiny, write_json
from tiny_frozen import tiny_frozen

DOCS = REPOSITORY / "docs"
PUBLISHED = sorted(
    set(re.findall(r"`oraq (train --shards [^`]+)`", (DOCS / "published.md").read_text()))
)
MILLIONS = {"resnet50": (40, 53), "resnet101": (59, 68), "swin-l": (215, 222)}


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (DOCS / page).read_text(), re.DOTALL)


@pytest.fixture(scope="module")
def stand_ins(tmp_path_factory):
    folder = tmp_path_factory.mktemp("stand-ins")
    layouts = {
        "hico": lambda root: invent_hico(root, 6, 2),
        "vcoco": downloads.vcoco,
        "hoia": downloads.hoia,
    }
    for name, lay_out in (layouts | downloads.ACTIVE).items():
        lay_out(folder / name)
        build_stand_in(folder, name, folder / name)
    shutil.copy(folder / "manifests/hico.json", folder / "manifests/hico-word2vec.json")
    return folder


def test_the_published_page_has_its_rows():
    assert len(PUBLISHED) > 50


@pytest.mark.parametrize("command", PUBLISHED)
def test_a_published_row_takes_a_step(command, stand_ins, tmp_path):
    manifest = Manifest.read(stand_ins / shlex.split(command)[2])
    recipe = re.search(r"--recipe (\S+)", command)
    changes = tiny(recipe[1] if recipe else manifest.recipe, manifest.vocabulary.task)
    with contextlib.chdir(stand_ins):
        oraq(
            *shlex.split(command),
            "--steps",
            1,
            "--out",
            tmp_path,
            *settings(changes | {"batch_size": 3}),
        )
    assert log_of(tmp_path)[0]["gradient_norm"] > 0


@pytest.mark.parametrize("command", PUBLISHED)
def test_a_published_row_has_its_student_as_typed(command, stand_ins, monkeypatch):
    """Nothing is shrunken here, so nothing runs: each student is built once, without weights."""
    requests = []

    def record(shards, recipe, out, changes):
        manifest = Manifest.read(stand_ins / shards)
        requests.append((make_request(manifest, recipe, changes).config.student, manifest))

    monkeypatch.setattr("oraq.engine.api.train", record)
    oraq(*shlex.split(command))
    ((student, manifest),) = requests
    assert student.weights in ("imagenet", f"facebook/detr-resnet-{student.backbone[6:]}")
    low, high = MILLIONS[student.backbone]
    assert low < millions(student, manifest.vocabulary.model_dump_json()) < high


@functools.cache
def millions(student, vocabulary):
    with torch.device("meta"):
        built = build_student(student, Vocabulary.model_validate_json(vocabulary))
    return sum(parameter.numel() for parameter in built.parameters()) / 1e6


def test_the_own_dataset_example(here):
    oraq_pipeline("init", ".")
    verbs = {f"{number:04d}.jpg": ("fill", "wash")[number % 2] for number in range(1, 9)}
    for name in verbs:
        Path("kitchen/photos").mkdir(parents=True, exist_ok=True)
        draw_scene(name, look_alikes=False)[0].resize(SIZE).save(Path("kitchen/photos", name))
    write_json(Path("export.json"), [holding(name, verb) for name, verb in verbs.items()])
    first, *_, add_with_card = blocks("own-dataset.md", "sh")
    add, build, train, predict = map(shlex.split, first.splitlines())
    small = tiny_frozen(here / "frozen") | {"epochs": 2, "min_steps": 4}
    # The stand-in's random text vectors would match the mug with any class.
    oraq_pipeline(*add[1:], *settings({"settings.fast": small, "detector_classes.mug": "cup"}))
    assert "The features of 8 pictures" in run(*build)
    assert "Running the frozen models" not in run(*train)  # it reads the build's
    oraq(*predict[1:])
    assert Path("runs/kitchen-fast/best.safetensors").exists()
    found = [json.loads(line) for line in Path("found.jsonl").read_text().splitlines()]
    assert {row["verb"] for row in found} == {"fill", "wash"}
    assert Path("drawings/0001.jpg.drawn.jpg").exists()

    (record,) = json.loads(blocks("own-dataset.md", "json")[0])
    write_json(Path("kitchen/labels.json"), [record | {"file_name": name} for name in verbs])
    Path("kitchen.yaml").write_text(blocks("own-dataset.md", "yaml")[0])
    assert "train: 8 images in labels.json" in oraq_pipeline(*shlex.split(add_with_card)[1:])


def test_the_python_examples(manifests, tmp_path, monkeypatch, capsys):
    oraq("train", "--shards", manifests["hoi"], "--steps", 1, "--out", tmp_path, *settings(TINY))
    (tmp_path / "data").symlink_to(manifests["hoi"].parents[1] / "data")
    draw_scene("a", look_alikes=False)[0].save(tmp_path / "photo.jpg")
    monkeypatch.chdir(tmp_path)
    (tmp_path / "manifests").symlink_to(manifests["hoi"].parent)
    for page in ("pipeline.md", "formats.md", "models.md", "training.md"):
        exec(blocks(page, "python")[0], {})
    printed = capsys.readouterr().out
    assert "neighbor_id" in printed
    assert "'human_box'" in printed
    assert "runs/mine/model.safetensors" in printed


@pytest.mark.parametrize(
    "page", [REPOSITORY / "README.md", *sorted(DOCS.glob("*.md"))], ids=lambda page: page.name
)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]
