"""Padding a ResNet's input for few shapes leaves its features as they are."""

import copy

import pytest
import torch

from oraq.accelerate import apply
from oraq.accelerate.padding import Margin, pad_resnets
from oraq.models.backbones import build_backbone
from oraq.structures import Images

SIZES = [(75, 133), (64, 128), (65, 127), (98, 60), (1, 7)]


def unpadded_and_padded(name):
    torch.manual_seed(0)
    backbone = build_backbone(name).eval().requires_grad_(False)
    backbone.start_from_scratch()
    for key, buffer in backbone.named_buffers():
        if key.endswith(".bias"):
            buffer.normal_(0.2, 0.2)  # without a shift, a margin of zeros would stay zero
    pair = backbone, copy.deepcopy(backbone)
    for one in pair:
        apply.accelerate_inference(one, torch.device("cpu"), torch.float32)
    pad_resnets(pair[1])
    return pair


def largest_error(unpadded, padded, size):
    images = Images(torch.randint(256, (2, *size, 3), dtype=torch.uint8))
    errors = []
    with torch.inference_mode():
        for expected, found in zip(unpadded(images), padded(images), strict=True):
            assert found.shape == expected.shape
            errors.append((found - expected).abs().max() / expected.abs().max())
    return max(errors)


def shapes_seen_by(backbone):
    shapes = set()
    stem = next(m for m in backbone.modules() if isinstance(m, torch.nn.Conv2d))
    stem.register_forward_pre_hook(lambda _, inputs: shapes.add(inputs[0].shape[2:]))
    return shapes


@pytest.mark.parametrize("name", ["tiny", "resnet18", "resnet26"])
def test_the_features_are_those_of_the_unpadded_picture(name):
    unpadded, padded = unpadded_and_padded(name)
    shapes = shapes_seen_by(padded)
    assert max(largest_error(unpadded, padded, size) for size in SIZES) < 1e-5
    assert shapes == {(128, 192), (64, 128), (128, 128), (128, 64), (64, 64)}


def test_they_are_not_unless_the_margin_is_cleared(monkeypatch):
    monkeypatch.setattr(Margin, "clear", lambda self, x: None)
    assert largest_error(*unpadded_and_padded("resnet18"), SIZES[0]) > 0.01


@pytest.mark.parametrize("name", ["resnet10t", "seresnet18", "mobilenetv3_small_050"])
def test_a_backbone_with_other_layers_is_not_padded(name):
    unpadded, padded = unpadded_and_padded(name)
    shapes = shapes_seen_by(padded)
    assert largest_error(unpadded, padded, SIZES[0]) == 0
    assert shapes == {SIZES[0]}


@pytest.mark.parametrize(("device", "shape"), [("cpu", (75, 133)), ("cuda", (128, 192))])
def test_only_a_gpu_pads(device, shape):
    backbone = build_backbone("tiny").requires_grad_(False)
    apply.accelerate_inference(backbone, torch.device(device), torch.float32)
    shapes = shapes_seen_by(backbone)
    backbone(Images(torch.zeros(1, 75, 133, 3, dtype=torch.uint8)))
    assert shapes == {shape}
