"""Comparing what ONNX Runtime alone gives with a Detector's rows."""

import contextlib
import io
import re
from pathlib import Path

import numpy as np
import onnx
import pytest

from oraq import Detector
from oraq.inference import export
from oraq.inference.onnx_file import read_network
from oraq_data.synthetic.scenes import draw_scene
from support import REPOSITORY, oraq


def network_of(exported):
    """What tracing gave for this file, which spares a test from tracing again."""
    return onnx.load_model_from_string(read_network(Path(exported))[0])


def run_the_docs_example():
    """On this folder's model.onnx and photo.jpg. Gives the columns that it prints, by name."""
    page = (REPOSITORY / "docs/models.md").read_text()
    (code,) = re.findall(r"```python\n(import numpy.*?)```", page, re.DOTALL)
    assert len(code.splitlines()) <= 10
    assert "oraq" not in code
    with contextlib.redirect_stdout(io.StringIO()):
        exec(code, left := {})
    return dict(zip(left["names"], left["columns"], strict=True))


def assert_same_rows(columns, rows, score_error, box_error):
    """Rows whose scores are within the error of each other may change places."""
    np.testing.assert_allclose(columns["score"], [row.score for row in rows], 0, score_error)
    for row in rows:
        same = np.abs(columns["score"] - row.score) <= score_error
        for name in ("verb", "object"):
            same &= columns[name] == (getattr(row, name) or "")
        for name in ("human_box", "object_box"):
            box = getattr(row, name) or np.nan
            same &= np.isclose(columns[name], box, rtol=0, atol=box_error, equal_nan=True).all(1)
        assert same.any() or row.score < rows[-1].score + score_error, row


def assert_the_export_gives_the_rows_of(model, score_error=1e-4):
    """This folder's model.onnx, by the docs' example and through a Detector, at two sizes."""
    exact, exported = Detector.load(model, precision="fp32"), Detector.load("model.onnx")
    for size in ((96, 64), (175, 233)):
        draw_scene("a", look_alikes=False)[0].resize(size).save("photo.jpg")
        rows, columns = exact("photo.jpg"), run_the_docs_example()
        assert rows
        assert_same_rows(columns, rows, score_error, 0.1)
        assert_same_rows(columns, exported("photo.jpg"), 1e-6, 1e-3)


def export_in_int8(model):
    """To int8.onnx, from the network of this folder's model.onnx, by a.jpg, b.jpg and c.jpg."""
    photos = [f"{name}.jpg" for name in "abc"]
    for photo in photos:
        draw_scene(photo, look_alikes=False)[0].save(photo)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(export, "_traced", lambda *_: network_of("model.onnx"))
        oraq("export", model, "--out", "int8.onnx", "--int8", *photos)
