import base64
import html
import io
import json
import os
import re
import shutil
import sys
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from oraq.data.dataset import Dataset
from oraq.report import write_run_report
from oraq_data.errors import OraqError
from oraq_data.scoring.evaluation import FILE_NAME, Evaluation
from support import oraq, run, write_json, write_picture

VERB = "<img src=x onerror=document.title='broken'>"
OBJECT = "</td><script>document.title='broken'</script>"
IMAGE = '"><img src=x onerror=document.title=1> {{ 7 }}.jpg'
ANN, CUP, AWAY = [10, 10, 60, 110], [70, 40, 90, 60], [120, 10, 150, 40]
PROBE = """<script>onload = () => document.body.dataset.seen = JSON.stringify({
  title: document.title,
  pictures: [...document.images].map(i => i.naturalWidth > 0 && i.src.startsWith("data:")),
  beside: [...document.querySelectorAll(".sides")].map(
    s => s.children[0].offsetTop == s.children[1].offsetTop),
  lines: [...document.querySelectorAll("polyline")].map(line => line.getBBox().width > 50),
  links: [...document.links].map(link => document.querySelector(link.hash) != null),
  scripts: document.scripts.length,
  text: document.body.innerText,
  overflows: document.documentElement.scrollWidth > innerWidth,
})</script>"""


@pytest.fixture
def given(here):
    """Five pictures, in each of which a person holds a cup, and detections with known faults."""
    names = ["hit.jpg", "verb.jpg", "object.jpg", IMAGE, "gone.jpg"]
    card = {
        "task": "hoi",
        "objects": ["person", "cup", OBJECT],
        "verbs": ["hold", VERB],
        "splits": {
            name: {"format": "pairs", "labels": "labels.json", "images": "."}
            for name in ("train", "test")
        },
    }
    write_json(here / "card.yaml", card)
    label = {
        "annotations": [
            {"bbox": ANN, "category_id": "person"},
            {"bbox": CUP, "category_id": "cup"},
        ],
        "hoi_annotation": [{"subject_id": 0, "object_id": 1, "category_id": "hold"}],
    }
    write_json(here / "root/labels.json", [{"file_name": name, **label} for name in names])
    for name in names[:-1]:
        write_picture(here / "root" / name, (160, 120))
    right = {"human_box": ANN, "object_box": CUP, "object": "cup", "verb": "hold"}
    faults = {}, {"verb": VERB}, {"object": OBJECT}, {"human_box": AWAY, "object_box": AWAY}
    rows = [
        right | fault | {"image": n, "score": 0.8} for n, fault in zip(names, faults, strict=False)
    ]
    write_json(here / "found.json", [*rows, right | {"image": "gone.jpg", "score": 0.1}])
    write_json(here / "low.json", [*rows, *[rows[-1] | {"score": 0.2}] * 20])
    return "--dataset", "card.yaml", "--root", "root"


def run_folder(manifest, folder, **about):
    """A run whose detections are its labels: half of them with low scores, and one out of place."""
    dataset = Dataset(manifest)
    truth = dataset.truth("test")
    found = truth.rows[np.arange(len(truth.rows))]
    found.score[::2], found.object_box[1] = 0.2, (0, 0, 5, 5)
    about |= {"dataset": "demo", "split": "test", "labels": "drawn", "images": len(truth.images)}
    evaluation = Evaluation(found, truth, dataset.manifest.vocabulary, about, manifest)
    evaluation.write(folder / FILE_NAME)
    return evaluation


def drawings(page):
    found = re.findall(r'src="data:image/jpeg;base64,([^"]+)"', page.read_text())
    return [Image.open(io.BytesIO(base64.b64decode(text))) for text in found]


def test_the_figures_for_anyones_detections(given, here):
    figures = json.loads(oraq("report", "--detections", "found.json", *given, "--json"))
    assert not list(here.glob("*.html"))
    scores = json.loads(oraq("score", "found.json", *given, "--json"))
    assert {key: figures[key] for key in scores} == scores
    counts = {kind: error["count"] for kind, error in figures["errors"].items() if error["count"]}
    assert counts == {"object_box": 1, "both_boxes": 1, "verb": 1, "missed": 1}
    assert figures["confusions"] == {
        "verb": [{"labelled": "hold", "detected": VERB, "detections": 1}],
        "object": [{"labelled": "cup", "detected": OBJECT, "detections": 1}],
    }
    assert (figures["at_best_f1"]["f1"], figures["all_fixed"]) == (40, 100)
    assert (figures["classes"][0]["labels"], figures["classes"][0]["found_at_any_score"]) == (5, 2)
    (size,) = figures["recall_by_size"]["object"]
    assert (size["low"], size["high"], size["labels"], size["recall_at_any_score"]) == (
        16,
        32,
        5,
        40,
    )


def test_the_page_in_a_browser(given, here):
    browser = shutil.which("chromium") or shutil.which("google-chrome")
    if not browser:
        pytest.skip("needs Chromium on the PATH")
    assert "Wrote low.report.html" in oraq("report", "--detections", "low.json", *given)
    (page := here / "alone.html").write_text((here / "low.report.html").read_text() + PROBE)
    quiet = "gpu", "quic", "background-networking", "component-update", "sync"
    flags = [f"--disable-{name}" for name in quiet]
    if os.geteuid() == 0:
        flags.append("--no-sandbox")
    flags += ["--headless", "--no-first-run", f"--user-data-dir={here / 'profile'}"]
    document = run(browser, *flags, "--window-size=600,900", "--dump-dom", page.as_uri())
    seen = json.loads(html.unescape(re.search(r'data-seen="([^"]*)"', document)[1]))
    assert (seen["title"], seen["scripts"], seen["overflows"]) == ("low.json · Oraq", 1, False)
    # Three false alarms and four misses, of which one has no picture.
    assert (seen["pictures"], seen["beside"]) == ([True] * 12, [True] * 6)
    assert (seen["lines"][:3], seen["links"]) == ([True] * 3, [True] * 7)
    for text in (VERB, OBJECT, IMAGE, "is missing: there is no root/gone.jpg"):
        assert text in seen["text"]


def test_boxes_are_drawn_where_they_are_on_a_turned_photograph(given, here):
    exif = Image.Exif()
    exif[274] = 6
    displayed = Image.new("RGB", (160, 120), "white")
    displayed.paste("black", (120, 90, 160, 120))
    displayed.transpose(Image.Transpose.ROTATE_90).save(here / "root/verb.jpg", exif=exif)
    oraq("report", "--detections", "low.json", *given, "--out", "page.html")
    turned = [each for each in drawings(here / "page.html") if max(each.getpixel((470, 350))) < 9]
    assert [each.size for each in turned] == [(480, 360)] * 4
    for drawing in turned:
        red, green, blue = drawing.getpixel((3 * CUP[2] - 1, 3 * CUP[3] - 8))
        assert min(red, green) > blue + 50  # the object's yellow


@pytest.mark.parametrize("task", ["hoi", "active"])
def test_a_runs_report_uses_its_threshold_and_its_builds_pictures(task, manifests, tmp_path):
    evaluation = run_folder(manifests[task], tmp_path, threshold=0.5)
    page = write_run_report(tmp_path)
    assert len(drawings(page)) > 6
    assert "Found, but scored only 0.20" in page.read_text()
    figures = json.loads(oraq("report", tmp_path, "--json"))
    point, kept = figures["at_threshold"], len(evaluation.found) // 2
    assert (point["threshold"], point["detections"], point["hits"]) == (0.5, kept, kept - 1)
    assert point["false_alarms"]["object_box"] == 1
    assert figures.get("wrong_boxes") == (
        {"loose": 0, "elsewhere": 1} if task == "active" else None
    )

    replace(evaluation, manifest=tmp_path / "moved.json").write(tmp_path / FILE_NAME)
    assert not drawings(write_run_report(tmp_path))
    assert "Name it with --shards" in page.read_text()
    oraq("report", tmp_path, "--shards", manifests[task])
    assert drawings(page)


@pytest.mark.parametrize("task", ["hoi", "active"])
def test_no_detections_no_hits_and_no_labels(task, manifests, tmp_path):
    evaluation = replace(run_folder(manifests[task], tmp_path), manifest=None)
    found, nothing = evaluation.found, evaluation.found[np.arange(0)]
    for changes, words in (
        ({"found": nothing}, "Only 0 of the 7 images"),
        ({"found": replace(found, object_box=found.object_box + 900)}, "No detection is right"),
        ({"about": evaluation.about | {"threshold": 2}}, "No detection reaches the threshold"),
        ({"truth": replace(evaluation.truth, rows=nothing)}, "no labels to score against"),
    ):
        replace(evaluation, **changes).write(tmp_path / FILE_NAME)
        printed = oraq("report", tmp_path, "--json", "--out", tmp_path / "page.html")
        json.dumps(json.loads(printed), allow_nan=False)
        assert words in (tmp_path / "page.html").read_text()


def test_what_the_command_refuses(given, here):
    (here / "mine.html").write_text("<!doctype html>mine")
    for arguments, message in (
        (["--detections", "found.json", *given, "--out", "mine.html"], "left as it is"),
        (["--detections", "found.json", *given, "--out", "found.json"], "left as it is"),
        (["--detections", "found.json"], "either a run's folder"),
        (["root", *given], "either a run's folder"),
        (["root"], "has no evaluation.npz"),
    ):
        with pytest.raises(OraqError, match=message):
            oraq("report", *arguments)
    assert (here / "mine.html").read_text() == "<!doctype html>mine"


def test_a_report_needs_no_torch(manifests, tmp_path):
    run_folder(manifests["hoi"], tmp_path)
    code = "from oraq.cli import app; app(standalone_mode=False); print('torch' in sys.modules)"
    assert run(sys.executable, "-c", f"import sys; {code}", "report", tmp_path).endswith("False\n")
