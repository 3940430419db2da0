import pytest
import torch
from torch.nn import functional as F
from torchvision.ops import FrozenBatchNorm2d

from oraq.accelerate.apply import CPU_TRICKS, accelerate_training
from oraq.accelerate.convolution import WIDE, ConvTricks, FoldedConv
from oraq.models.backbones import build_backbone
from oraq.models.layers.deformable import sample
from oraq.models.layers.transformer import DotProductAttention
from oraq.structures import Images


def accelerated(module):
    accelerate_training(module, CPU_TRICKS)
    return module


def dropout(x, rate):
    return accelerated(torch.nn.Dropout(rate))(x)


def test_deformable_attention_agrees_with_transformers():
    from transformers.models.deformable_detr.modeling_deformable_detr import (
        MultiScaleDeformableAttention,
    )

    torch.manual_seed(0)
    shapes = [(9, 12), (5, 6), (3, 3)]
    given = [
        torch.randn(2, 147, 4, 8),
        torch.rand(2, 7, 4, 3, 4, 2) * 1.4 - 0.2,
        torch.rand(2, 7, 4, 3, 4),
    ]
    values, places, weights = (tensor.requires_grad_() for tensor in given)
    ours = sample(values, shapes, places, weights)
    theirs = MultiScaleDeformableAttention()(
        values, torch.tensor(shapes), shapes, None, places, weights, 64
    )
    torch.testing.assert_close(ours, theirs, atol=1e-4, rtol=0)
    gradients = [torch.autograd.grad(result.square().sum(), given) for result in (ours, theirs)]
    torch.testing.assert_close(*gradients, atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize("avx2", [False, True])
@pytest.mark.parametrize(
    ("size", "stride", "relu", "with_shortcut"),
    [(3, 2, True, False), (3, 1, True, True), (1, 1, True, True), (1, 2, False, False)],
)
def test_the_fused_convolution_is_the_plain_one(
    size, stride, relu, with_shortcut, avx2, monkeypatch
):
    monkeypatch.setattr("oraq.accelerate.convolution._AVX2", avx2)
    torch.manual_seed(0)
    conv, norm = torch.nn.Conv2d(WIDE, 6, size, stride, size // 2, bias=False), FrozenBatchNorm2d(6)
    norm.weight, norm.bias, norm.running_mean = torch.randn(3, 6)
    x = torch.randn(2, WIDE, 9, 7, requires_grad=True)
    shortcut = torch.randn_like(conv(x), requires_grad=True) if with_shortcut else None
    plain = norm(conv(x)) + (shortcut if with_shortcut else 0)
    fused = FoldedConv(conv, norm, ConvTricks(fuse=True, products=True))(x, shortcut, relu)
    inputs = [tensor for tensor in (x, conv.weight, shortcut) if tensor is not None]
    results = [
        [y, *torch.autograd.grad(y.square().mean(), inputs)]
        for y in (fused, plain.relu() if relu else plain)
    ]
    torch.testing.assert_close(*results, atol=1e-5, rtol=1e-4)


@pytest.mark.parametrize(
    ("name", "is_folded"),
    [("resnet18", True), ("resnet26d", True), ("seresnet18", False), ("resnetblur18", True)],
)
def test_the_tricks_change_no_resnets_features_or_names(name, is_folded):
    (backbone := build_backbone(name)).start_from_scratch()
    images = Images(torch.randint(256, (1, 70, 90, 3), dtype=torch.uint8))
    plain, names = backbone(images), list(backbone.state_dict())
    torch.testing.assert_close(accelerated(backbone)(images), plain, atol=1e-3, rtol=1e-3)
    assert list(backbone.state_dict()) == names
    assert ("forward" in vars(backbone.model.layer2[1])) == is_folded


def test_dropout_drops_its_share_and_follows_the_seed():
    x = torch.ones(333, 301, requires_grad=True)
    torch.manual_seed(0)
    first, second = dropout(x, 0.1), dropout(x, 0.1)
    torch.manual_seed(0)
    assert torch.equal(dropout(x, 0.1), first)
    assert not torch.equal(first, second)
    assert ((first == 0).float().mean().item(), first.mean().item()) == pytest.approx(
        (0.1, 1), abs=0.005
    )
    assert torch.equal(torch.autograd.grad(first.sum(), x)[0], first)


def test_dropouts_masks_are_independent():
    torch.manual_seed(0)
    masks = torch.stack([dropout(torch.ones(2000), 0.1) == 0 for _ in range(2000)]).float()
    # Five standard deviations of 2,000 fair draws, for each element and for each pair of them.
    assert (masks.mean(dim=0) - 0.1).abs().max() < 0.034
    for table in (masks, masks.T):
        related = torch.corrcoef(table).fill_diagonal_(0)
        assert related.std() == pytest.approx(2000**-0.5, rel=0.1)


@pytest.mark.parametrize("bias_shape", [None, (3, 1, 1, 40), (3, 1, 30, 40)])
def test_attention_with_dropout_is_torchs_with_some_weights_dropped(bias_shape):
    torch.manual_seed(0)
    q, k = (torch.randn(3, 4, length, 8, requires_grad=True) for length in (30, 40))
    bias = bias_shape and torch.randn(bias_shape)
    # With these values, attention returns its weights.
    v = torch.eye(40).expand(3, 4, -1, -1)
    ours = accelerated(DotProductAttention(0.25))(q, k, v, bias)
    theirs = F.scaled_dot_product_attention(q, k, v, bias) * (ours != 0) / 0.75
    assert (ours == 0).float().mean().item() == pytest.approx(0.25, abs=0.02)
    torch.testing.assert_close(ours, theirs)
    gradients = [torch.autograd.grad(result.square().sum(), (q, k)) for result in (ours, theirs)]
    torch.testing.assert_close(*gradients)
