"""How much of a batch is taken at once."""

import pytest
import torch

from learners import Trial
from oraq.engine.memory import USABLE, MemoryLimit
from oraq.engine.model import TrainingModel
from oraq_data.errors import OraqError
from support import TINY, log_of, oraq, settings


def train_with_room_for(images, manifest, out, monkeypatch):
    forward, tried = TrainingModel.forward, []

    def limited(self, batch, totals):
        tried.append(len(batch.images.pixels))
        if tried[-1] > images:
            raise torch.OutOfMemoryError("CUDA out of memory")
        return forward(self, batch, totals)

    with monkeypatch.context() as patch:
        patch.setattr(TrainingModel, "forward", limited)
        options = settings(TINY | {"student.dropout": 0})
        oraq("train", "--shards", manifest, "--out", out, "--steps", 2, *options)
    return tried


def test_running_out_of_memory_halves_the_micro_batch(manifests, tmp_path, monkeypatch):
    assert train_with_room_for(4, manifests["hoi"], tmp_path / "whole", monkeypatch) == [4, 4]
    tried = train_with_room_for(1, manifests["hoi"], tmp_path / "parts", monkeypatch)
    assert (tried[:2], tried.count(1)) == ([4, 2], 8)
    for whole, parts in zip(log_of(tmp_path / "whole"), log_of(tmp_path / "parts"), strict=True):
        for name in ("loss", "gradient_norm"):
            assert parts[name] == pytest.approx(whole[name], rel=1e-3)
    with pytest.raises(OraqError, match=r"single image.*--image-size"):
        train_with_room_for(0, manifests["hoi"], tmp_path / "none", monkeypatch)


def test_the_micro_batch_comes_from_the_memory_that_one_image_took(manifests, monkeypatch):
    batch, limit = Trial(manifests, "qpic").batch, MemoryLimit()
    weights, an_image, moments = 500, 1000, 300
    readings = {
        "reset_peak_memory_stats": None,
        "memory_allocated": weights,
        "memory_reserved": weights,
        "max_memory_allocated": weights + an_image,
        "mem_get_info": (2.5 * an_image / USABLE + moments, None),
    }
    for name, value in readings.items():
        monkeypatch.setattr(torch.cuda, name, lambda value=value: value)
    for copies, expected in ((1, [2, 2]), (2, [1, 1, 1, 1])):
        with limit.measuring([batch], moments, copies):
            assert len(limit.split([batch])) == 4
        assert [len(part.images.pixels) for part in limit.split([batch])] == expected
