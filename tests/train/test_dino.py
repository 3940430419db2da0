import zlib
from pathlib import Path

import numpy as np
import pytest
import torch
from safetensors.torch import load_file

from oraq.accelerate.apply import CPU_TRICKS, accelerate_training
from oraq.config.recipe import load_config
from oraq.models.layers.deformable import DeformableAttention
from oraq.models.student import build_student
from oraq.models.students.dino import Heads
from oraq.structures import Images
from oraq_data.vocabulary import Vocabulary

VOCABULARY = Vocabulary(task="active", objects=["cup", "knife", "lid"])
SMALL = {
    "student.backbone": "resnet18",
    "student.weights": None,
    "student.feedforward": 64,
    "student.encoder_layers": 2,
    "student.decoder_layers": 3,
    "student.queries": 20,
}


def seeded(name):
    return np.random.RandomState(zlib.crc32(name.encode()))


def seeded_dino():
    """Each weight follows from its name, whatever torch's initialisers do."""
    config = load_config("kad", "active", changes=SMALL)
    student = build_student(config.student, VOCABULARY)
    for name, weight in student.state_dict().items():
        noise = torch.tensor(seeded(name).randn(*weight.shape))
        if name in ("queries", "level_embedding") or name.endswith("offsets.bias"):
            weight.copy_(noise)
        elif weight.ndim > 1:
            weight.copy_(noise / weight[0].numel() ** 0.5)
        elif name.endswith(("weight", "running_var")):
            weight.copy_(1 + 0.1 * noise)
        else:
            weight.copy_(0.1 * noise)
    return student


def seeded_images():
    """The first fills the batch, and the second is padded on both sides."""
    pixels = torch.tensor(seeded("pixels").randint(256, size=(2, 96, 416, 3)), dtype=torch.uint8)
    return Images(pixels, torch.tensor([[416, 96], [300, 70]]))


def results_of(student):
    """Each [1 + layers, B, Q, ...], the proposals first; and the length of each gradient."""
    outputs = student(seeded_images())
    stages = outputs.proposals, outputs.student
    boxes = torch.cat([stage.object_boxes for stage in stages])
    logits = torch.cat([torch.cat([s.activeness_logits, s.object_logits], -1) for s in stages])
    (boxes.square().sum() + logits.square().mean()).backward()
    gradients = [p.grad for _, p in sorted(student.named_parameters()) if p.grad is not None]
    norms = torch.stack([gradient.norm() for gradient in gradients])
    return {"boxes": boxes, "logits": logits, "gradient_norms": norms}


def assert_agrees_with_the_release(student, *names):
    expected = load_file(Path(__file__).parent / "expected/dino.safetensors")
    found = results_of(student)
    for name in names or expected:
        relative = 0.01 if name == "gradient_norms" else 0
        torch.testing.assert_close(found[name], expected[name], atol=1e-4, rtol=relative)


@pytest.mark.parametrize("tricks", [(), CPU_TRICKS], ids=["plain", "accelerated"])
def test_dino_agrees_with_the_released_dino(tricks):
    student = seeded_dino()
    accelerate_training(student, tricks)
    assert_agrees_with_the_release(student)


def test_the_comparison_notices_sampling_that_ignores_the_padding(monkeypatch):
    forward = DeformableAttention.forward

    def faulty(self, queries, anchors, pyramid):
        whole = pyramid._replace(valid_ratios=torch.ones_like(pyramid.valid_ratios))
        return forward(self, queries, anchors, whole)

    monkeypatch.setattr(DeformableAttention, "forward", faulty)
    with pytest.raises(AssertionError, match="not close"):
        assert_agrees_with_the_release(seeded_dino(), "boxes")


def test_the_comparison_notices_a_loss_that_misses_the_layer_before(monkeypatch):
    refine = Heads.refine
    monkeypatch.setattr(Heads, "refine", lambda self, x, boxes: refine(self, x, boxes.detach()))
    with pytest.raises(AssertionError, match="not close"):
        assert_agrees_with_the_release(seeded_dino(), "gradient_norms")
