"""`oraq compare` on folders as training, `score` and `evaluate` leave them."""

import csv
import json
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import yaml
from PIL import Image

from oraq_data.errors import OraqError
from oraq_data.formats.detections import Detections
from oraq_data.scoring.evaluation import FILE_NAME, Evaluation
from oraq_data.scoring.truth import Truth
from oraq_data.vocabulary import Vocabulary
from support import REPOSITORY, TINY, oraq, run, settings

IMAGES = 60
VOCABULARY = Vocabulary(task="hoi", objects=["person", "cup"], verbs=["hold", "wash"])
ROWS = [(n, (0, 0, 50, 90), (40, 40, 70, 70), 1, n % 2, 1) for n in range(IMAGES)]
TRUTH = Truth("hico", [f"{n}.jpg" for n in range(IMAGES)], Detections.from_rows(ROWS))


def evaluation(right, seed):
    """Of a model that gets about that share of the objects' boxes right."""
    generator = np.random.default_rng(seed)
    shift = 100 * (generator.random((IMAGES, 1)) > right)
    boxes, scores = TRUTH.rows.object_box + shift, generator.random(IMAGES)
    found = replace(TRUTH.rows, object_box=boxes, score=scores)
    return Evaluation(found, TRUTH, VOCABULARY, {"dataset": "kitchen", "split": "test"})


def trained(folder, result, seed, **settings):
    result.write(Path(folder, FILE_NAME))
    config = {"epochs": 3, "seed": seed, "runtime": {"workers": seed}, **settings}
    Path(folder, "config.yaml").write_text(yaml.safe_dump(config))
    return folder


def compared(*arguments):
    return json.loads(oraq("compare", *arguments, "--json"))


@pytest.fixture
def runs(here):
    return [
        trained(f"{name}-{seed}", evaluation(right, seed + start), seed, optimizer={"lr": lr})
        for name, right, lr, start in (
            ("slow", 0.4, 1, 0),
            ("fast", 0.9, 2, 10),
            ("same", 0.4, 3, 20),
        )
        for seed in range(3)
    ]


def test_runs_are_grouped_by_their_settings(runs):
    result = compared(*runs, "--csv", "out/all.csv")
    assert [group["name"] for group in result["groups"]] == [f"optimizer.lr={n}" for n in (1, 2, 3)]
    scores = [Evaluation.read(Path(folder)).scores().metrics["map"] for folder in runs[:3]]
    first = result["groups"][0]
    assert (first["mean"], first["sd"]) == pytest.approx((np.mean(scores), np.std(scores, ddof=1)))
    higher, same, lower = (one["interval"] for one in result["differences"])
    assert higher[0] > 0 > lower[1]
    assert same[0] < 0 < same[1]
    assert {one["covers"] for one in result["differences"]} == {"images and seeds"}

    rows = list(csv.DictReader(Path("out/all.csv").read_text().splitlines()))
    assert [row["optimizer.lr"] for row in rows if row["row"] == "run"] == list("111222333")
    assert [float(rows[-1][end]) for end in ("low", "high")] == lower
    assert Image.open("out/all.png").width > 800


def test_one_run_is_compared_over_images_alone_and_without_torch(runs):
    code = "import sys; from oraq.cli import app; app(standalone_mode=False); "
    code += "assert 'torch' not in sys.modules"
    text = run(sys.executable, "-c", code, "compare", *runs[:4])
    assert "images  higher" in text
    assert "two runs or more" in text
    assert Path("comparison.png").exists()


def test_runs_are_paired_by_name_in_any_order_of_images_and_classes(here):
    ours = evaluation(0.6, 0)

    def backwards(rows):
        return replace(rows, image=IMAGES - 1 - rows.image, verb=1 - rows.verb).by_image()

    truth = Truth("hico", TRUTH.images[::-1], backwards(TRUTH.rows))
    vocabulary = VOCABULARY.model_copy(update={"verbs": ["wash", "hold"]})
    Evaluation(backwards(ours.found), truth, vocabulary, {}).write(here / "theirs" / FILE_NAME)
    (difference,) = compared(trained("ours", ours, 0), "theirs")["differences"]
    assert difference["interval"] == pytest.approx([0, 0], abs=1e-4)


def test_other_labels_are_refused(runs):
    moved = TRUTH.rows.object_box.copy()
    moved[7, 0] += 1
    for truth in (
        replace(TRUTH, rows=replace(TRUTH.rows, object_box=moved)),
        replace(TRUTH, rows=replace(TRUTH.rows, verb=1 - TRUTH.rows.verb)),
        replace(TRUTH, images=[*TRUTH.images, "empty.jpg"]),
        replace(TRUTH, protocol="hoia"),
    ):
        other = trained("other", replace(evaluation(0.5, 0), truth=truth), 9)
        with pytest.raises(OraqError, match="slow-0 and other were scored on different labels"):
            oraq("compare", runs[0], other)


def test_a_run_counts_once_and_groups_can_be_named(runs):
    again = trained("again", evaluation(0.4, 5), 0, optimizer={"lr": 1})
    for arguments, fault in (
        (["slow-0", "./slow-0"], "given twice"),
        (["slow-0", again], "same settings and seed"),
        (["slow-0", "new=nowhere-*"], "There is no new=nowhere"),
        (["slow-0/config.yaml"], "not a folder"),
    ):
        with pytest.raises(OraqError, match=fault):
            oraq("compare", *arguments)
    groups = compared("before=slow-*", f"after={again}")["groups"]
    assert [(group["name"], len(group["runs"])) for group in groups] == [
        ("before", 3),
        ("after", 1),
    ]


def test_names_stay_text(here):
    names = ["=1+1", "@SUM(A1)", r"$\nothing{$", "-2;=3\n\x1b[2J", "杯"]
    folders = [
        trained(f"./{name}", evaluation(0.9 - n / 10, n), 0, **{"+key": name * 9})
        for n, name in enumerate(names)
    ]
    assert "\x1b" not in oraq("compare", *folders, "--csv", "all.csv")
    lines = Path("all.csv").read_text().splitlines()
    cells = [cell for row in csv.reader(lines, quoting=csv.QUOTE_NONNUMERIC) for cell in row]
    texts = {cell for cell in cells if isinstance(cell, str)}
    assert {"'=1+1", "'+key", r"$\nothing{$", "杯"} <= texts
    assert not any(part.startswith(tuple("=+-@")) for text in texts for part in text.split(";"))
    assert min(cell for cell in cells if isinstance(cell, float)) < 0  # numbers stay numbers


def test_only_its_own_files_are_replaced(runs):
    for _ in range(2):
        oraq("compare", runs[0], "--csv", "ours.csv")
    for option, name in (("--csv", "theirs.csv"), ("--plot", "theirs.png")):
        Path(name).write_text("mine")
        with pytest.raises(OraqError, match="left as it is"):
            oraq("compare", runs[0], option, name)
        assert Path(name).read_text() == "mine"


def test_score_and_evaluate_keep_what_compare_takes(manifests, runs):
    shards, model = manifests["active"], REPOSITORY / "tests/stored/1/models/detr.safetensors"
    kept = "--detections", "found", "--out", "ours", "--json"
    scores = json.loads(oraq("evaluate", model, "--shards", shards, *kept))
    score = "score", "found", "--dataset", shards.stem, "--root", shards.parents[1] / "active"
    for folder in ("a", "a", "b"):
        oraq(*score, "--out", folder, "--group", "theirs")
    groups = compared("ours", "a", "b")["groups"]
    assert [(group["name"], len(group["runs"])) for group in groups] == [("ours", 1), ("theirs", 2)]
    assert [group["mean"] for group in groups] == pytest.approx([scores["ap"]] * 2)

    with pytest.raises(OraqError, match="as a run's folder does"):
        oraq(*score, "--out", runs[0])
    Path(runs[0], "config.yaml").unlink()
    with pytest.raises(OraqError, match="left as it is"):
        oraq(*score, "--out", runs[0])


def test_training_runs_that_differ_in_their_seeds_are_one_group(manifests, here):
    options = "--shards", manifests["active"], "--recipe", "kad-detr", "--steps", 0
    for seed in (1, 2):
        oraq("train", *options, "--seed", seed, "--out", f"run-{seed}", *settings(TINY))
    (group,) = compared("run-1", "run-2")["groups"]
    assert (group["name"], [run["seed"] for run in group["runs"]]) == ("run-*", [1, 2])
