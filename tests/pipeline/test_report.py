import json
import os
import re
import shutil
from pathlib import Path

import pytest

from oraq_data.errors import OraqError
from support import configure, oraq_pipeline, run, run_stages

NAME = "<img src=x onerror=document.title='broken'>"
TEXT = "It is <script>document.title='broken'</script> being [bold]cut"
PROBE = """<script>onload = () => document.body.dataset.seen = JSON.stringify({
  title: document.title,
  pictures: [...document.images].map(i => i.naturalWidth > 0 && i.src.startsWith("data:")),
  text: document.body.innerText,
  overflows: document.documentElement.scrollWidth > innerWidth,
})</script>"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder, names = tmp_path_factory.mktemp("report"), [NAME, "box", "cone", "wheel"]
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        Path("own.yaml").write_text(json.dumps({name: [TEXT] for name in names}))
        configure(
            "demo-active",
            scenes={"source": "clip"},
            descriptions={"source": "local", "own": "own.yaml", "count": 1},
            prior_images={"source": "crops", "count": 2},
            **{"ingest.set.objects": names},
        )
        run_stages()
    return folder


@pytest.fixture(autouse=True)
def in_workspace(folder, monkeypatch):
    monkeypatch.chdir(folder)


def test_the_report_in_a_browser(tmp_path):
    import html

    browser = shutil.which("chromium") or shutil.which("google-chrome")
    if not browser:
        pytest.skip("needs Chromium on the PATH")
    oraq_pipeline("report", "small")
    (page := tmp_path / "alone.html").write_text(Path("data/small/report.html").read_text() + PROBE)
    quiet = "gpu", "quic", "background-networking", "component-update", "sync"
    flags = [f"--disable-{name}" for name in quiet]
    if os.geteuid() == 0:
        flags.append("--no-sandbox")
    flags += [
        "--headless",
        "--no-first-run",
        f"--user-data-dir={tmp_path / 'profile'}",
        "--window-size=1300,900",
    ]
    document = run(browser, *flags, "--dump-dom", page.as_uri())
    seen = json.loads(html.unescape(re.search(r'data-seen="([^"]*)"', document)[1]))
    assert seen["title"] == "small · Oraq"
    assert seen["pictures"] == [True] * (12 * 6 + 4 * 2)
    assert NAME in seen["text"]
    assert TEXT in seen["text"]
    assert not seen["overflows"]


def test_inspect():
    assert "train (12), test (4)" in oraq_pipeline("inspect", "small")
    assert TEXT in oraq_pipeline("inspect", "small", "descriptions")
    filters = "--where", "rank<=2", "--where", "image=train_00003.jpg"
    assert "2 of 2 rows" in oraq_pipeline("inspect", "small", "neighbors", *filters)
    assert "3 of 12 rows" in oraq_pipeline(
        "inspect", "small", "scenes", "--where", "scenes!=x", "--limit", 3
    )
    for condition, message in (("colour=red", "takes a column"), ("rank=first", "holds int32")):
        with pytest.raises(OraqError, match=message):
            oraq_pipeline("inspect", "small", "neighbors", "--where", condition)
