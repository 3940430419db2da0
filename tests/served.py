"""Comparing what ONNX Runtime alone gives with a Detector's rows."""

import contextlib
import io
import re

import numpy as np
import onnx
import pytest

from oraq.inference.onnx_file import read_network
from support import REPOSITORY


def network_of(exported):
    """What tracing gave for this file, which spares a test from tracing again."""
    return onnx.load_model_from_string(read_network(exported)[0])


def run_the_docs_example(folder):
    """On the model.onnx and photo.jpg in `folder`. Gives the columns that it prints, by name."""
    page = (REPOSITORY / "docs/models.md").read_text()
    (code,) = re.findall(r"```python\n(import numpy.*?)```", page, re.DOTALL)
    assert len(code.splitlines()) <= 10
    assert "oraq" not in code
    with contextlib.chdir(folder), contextlib.redirect_stdout(io.StringIO()):
        exec(code, left := {})
    return dict(zip(left["names"], left["columns"], strict=True))


def assert_same_rows(columns, rows, score_error, box_error):
    """Rows whose scores are within the error of each other may change places."""
    assert columns["score"].tolist() == pytest.approx([row.score for row in rows], abs=score_error)
    for row in rows:
        same = np.abs(columns["score"] - row.score) <= score_error
        for name in ("verb", "object"):
            same &= columns[name] == (getattr(row, name) or "")
        for name in ("human_box", "object_box"):
            box = getattr(row, name) or np.nan
            same &= np.isclose(columns[name], box, rtol=0, atol=box_error, equal_nan=True).all(1)
        assert same.any() or row.score < rows[-1].score + score_error, row
