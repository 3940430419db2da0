import copy

import pytest
import torch

from oraq.accelerate.apply import CPU_TRICKS, accelerate_inference, accelerate_training
from oraq.models.layers.deformable import DeformableLayer, Pyramid, PyramidSampler
from oraq.models.layers.transformer import TransformerConfig

SHAPES = [(9, 12), (5, 6), (3, 3), (1, 2)]
CELLS = sum(height * width for height, width in SHAPES)


def pyramid_of(values):
    valid, cell_sizes = torch.ones(2, CELLS, 1, dtype=torch.bool), torch.full((2, 4, 2), 0.1)
    valid_ratios = torch.stack([torch.ones(4, 2), torch.linspace(0.5, 0.9, 8).view(4, 2)])
    return Pyramid(values, valid, SHAPES, valid_ratios, cell_sizes)


def sampler_inputs(queries=60):
    """Values, locations and weights. Many points are just outside a level, and some far outside."""
    torch.manual_seed(0)
    locations = torch.rand(2, queries, 3, 4, 3, 2) * 2 - 0.5
    locations[:, :5] *= 1000
    given = torch.randn(2, CELLS, 3, 8), locations, torch.rand(2, queries, 3, 4, 3) / 6
    return [tensor.requires_grad_() for tensor in given]


def accelerated_sample(values, locations, weights):
    sampler = PyramidSampler()
    accelerate_training(sampler, CPU_TRICKS)
    return sampler(values, pyramid_of(values), locations, weights)


def with_gradients(result, inputs):
    return [result, *torch.autograd.grad(result.square().sum(), inputs)]


def test_embedding_bags_agree_with_transformers(monkeypatch):
    from transformers.models.deformable_detr.modeling_deformable_detr import (
        MultiScaleDeformableAttention,
    )

    values, locations, weights = given = sampler_inputs()
    on_levels = locations * pyramid_of(values).valid_ratios[:, None, None, :, None]
    theirs = MultiScaleDeformableAttention()(
        values, torch.tensor(SHAPES), SHAPES, None, on_levels, weights, 64
    )
    monkeypatch.delattr("torch.nn.functional.grid_sample")
    ours = with_gradients(accelerated_sample(*given), given)
    torch.testing.assert_close(ours, with_gradients(theirs, given), atol=1e-4, rtol=0)


def test_the_sparse_matrix_keeps_the_rules_that_are_not_checked_in_training(monkeypatch):
    make, made = torch.sparse_csr_tensor, []

    def checked(*given, **options):
        made.append(make(*given, **options | {"check_invariants": True}))
        return made[-1]

    monkeypatch.setattr(torch, "sparse_csr_tensor", checked)
    given = sampler_inputs()
    accelerated_sample(*given).sum().backward()
    assert made


@pytest.mark.parametrize("wrong", [torch.nan, torch.inf, -torch.inf])
def test_a_location_that_is_not_finite_harms_only_its_own_query(wrong):
    given = sampler_inputs()
    right = accelerated_sample(*given)
    given[1].data[1, -1] = wrong
    result, *_ = with_gradients(accelerated_sample(*given), given)
    assert torch.equal(result[:, :-1], right[:, :-1])
    # The trainer skips a step by its NaN. An infinite location is merely outside.
    expected = torch.full_like(result[1, -1], wrong).nan_to_num(torch.nan, 0, 0)
    torch.testing.assert_close(result[1, -1], expected, equal_nan=True)


def test_embedding_bags_give_the_same_bits_each_time_on_several_threads():
    threads, given = torch.get_num_threads(), sampler_inputs(queries=3000)
    torch.set_num_threads(2)
    try:
        first, second = (with_gradients(accelerated_sample(*given), given) for _ in range(2))
    finally:
        torch.set_num_threads(threads)
    torch.testing.assert_close(first, second, atol=0, rtol=0)


def small_layer():
    torch.manual_seed(0)
    config = TransformerConfig(kind="dino", width=32, heads=2, feedforward=512, dropout=0)
    return DeformableLayer(config, levels=4)


def encode(layer, bf16=False):
    torch.manual_seed(1)
    x = torch.randn(2, CELLS, 32, requires_grad=True)
    with torch.autocast("cpu", enabled=bf16):
        encoded, _, _ = layer(x, torch.randn_like(x), torch.rand(2, CELLS, 2), pyramid_of(x))
    return encoded * torch.randn_like(x), x


@pytest.mark.parametrize(("bf16", "tolerance"), [(False, 1e-5), (True, 0.02)])
def test_an_accelerated_layer_is_the_plain_one(bf16, tolerance):
    results = []
    for tricks in ((), CPU_TRICKS):
        layer = small_layer()
        accelerate_training(layer, tricks)
        layer = copy.deepcopy(layer)  # as the EMA does
        encoded, x = encode(layer, bf16)
        results.append(with_gradients(encoded, [x, *layer.parameters()]))
    for plain, accelerated in zip(*results, strict=True):
        assert (accelerated - plain).norm() <= tolerance * plain.norm()


def test_inference_uses_embedding_bags(monkeypatch):
    layer = small_layer()
    plain, _ = encode(layer)
    accelerate_inference(layer, torch.device("cpu"), torch.float32)
    monkeypatch.delattr("torch.nn.functional.grid_sample")
    with torch.inference_mode():
        torch.testing.assert_close(encode(layer)[0], plain, atol=1e-4, rtol=0)
