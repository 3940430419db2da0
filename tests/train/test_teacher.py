"""The oracle reaches the teacher and never the student, and each ablation does what it says."""

import numpy as np
import pytest
import torch

from learners import RECIPES, TAUGHT, Trial
from oraq.box_ops import cxcywh_to_xyxy
from oraq.distillation.losses import kl_divergence
from oraq.structures import tensors_in


def same(a, b):
    return all(map(torch.equal, tensors_in(a), tensors_in(b)))


@pytest.mark.parametrize("student", TAUGHT)
def test_no_student_output_depends_on_the_oracle(manifests, student):
    trial = Trial(manifests, student)
    true, usual = trial.batch.targets, trial.forward().outputs
    other = trial.forward(
        valid=~true.valid,
        objects=(true.objects + 1) % 4,
        human_boxes=torch.rand_like(true.human_boxes),
        object_boxes=torch.rand_like(true.object_boxes),
    ).outputs
    assert same(usual.student, other.student)
    assert not same(usual.teacher, other.teacher)
    torch.testing.assert_close(
        trial.model.student(trial.batch.images).student, usual.student, atol=1e-4, rtol=1e-4
    )
    assert not trial.gradient(
        sum(t.square().sum() for t in tensors_in(usual.student)), "teacher"
    ).any()


@pytest.mark.parametrize(
    ("student", "prior"),
    [
        (s, p)
        for s in ("detr", "dino", "qpic with knowledge")
        for p in ("descriptions", "prior_images", "box")
    ]
    + [(s, "words") for s in ("qpic", "cdn", "hotr")],
)
def test_each_prior_changes_the_teachers_loss_and_the_decoders_gradient(manifests, student, prior):
    usual = Trial(manifests, student)
    if prior == "box":
        other = Trial(manifests, student)
        other.model.teacher.register_forward_pre_hook(
            lambda _, given: (given[0]._replace(object_boxes=given[0].object_boxes / 2),)
        )
    else:
        other = Trial(
            manifests, student, **{prior: np.roll(usual.dataset.priors[prior], 1, axis=0)}
        )
    losses = [
        sum(v for k, v in trial.losses().items() if k.startswith("teacher."))
        for trial in (usual, other)
    ]
    assert losses[0] != losses[1]
    before, after = (
        trial.gradient(loss, "student.decoder")
        for trial, loss in zip((usual, other), losses, strict=True)
    )
    assert (before - after).norm() > 1e-4 * before.norm()


@pytest.mark.parametrize("student", RECIPES)
def test_every_trained_weight_gets_a_gradient(manifests, student):
    trial = Trial(manifests, student)
    trial.backward()
    idle = [name for name, p in trial.gradients.parameters.items() if not p.grad.any()]
    # A first layer's self-attention mixes zeros; a key's bias shifts all logits alike.
    assert [
        name for name in idle if "layers.0.attention." not in name and "key.bias" not in name
    ] == []


@pytest.mark.parametrize("student", ["qpic", "dino"])
@pytest.mark.parametrize(
    ("changes", "gone"),
    [
        ({"teacher.enabled": False}, ("teacher.", "distill.")),
        ({"teacher.weight": 0}, "teacher."),
        ({"distill.weight": 0}, "distill."),
        ({"distill.cosine": 0}, "distill.cosine"),
        ({"distill.attention": 0}, "distill.attention"),
    ],
)
def test_a_loss_that_is_switched_off_leaves_the_others(manifests, student, changes, gone):
    usual, other = (Trial(manifests, student, each).losses() for each in ({}, changes))
    expected = {name: loss for name, loss in usual.items() if not name.startswith(gone)}
    assert len(expected) < len(usual)
    torch.testing.assert_close(other, expected)


def test_the_attention_loss_on_equation_8s_scale(manifests):
    changes = {"batch_size": 1}
    released, printed = (
        Trial(manifests, "qpic", changes | {"distill.over_cells": s}) for s in ("mean", "sum")
    )
    cells = released.forward().outputs.attention.cells.item()
    torch.testing.assert_close(
        printed.losses()["distill.attention"], released.losses()["distill.attention"] * cells
    )


@pytest.mark.parametrize("detach", [False, True])
def test_a_detached_teacher_learns_nothing_from_distillation(manifests, detach):
    trial = Trial(manifests, "qpic", {"distill.detach": detach})
    losses = trial.losses()
    assert (
        trial.gradient(losses["distill.cosine"] + losses["distill.attention"], "teacher").any()
        != detach
    )


def test_the_divergence_has_finite_gradients_at_zero():
    teacher, student = (
        torch.tensor([p], requires_grad=True) for p in ([0.5, 0.5, 0, 0], [0.25, 0.5, 0.25, 0])
    )
    loss = kl_divergence(teacher, student)
    assert loss.item() == pytest.approx(0.5 * np.log(2), abs=1e-4)
    assert all(
        gradient.isfinite().all() for gradient in torch.autograd.grad(loss, [teacher, student])
    )


def reacts_to(trial):
    """Which of the labels' columns change the oracle's position, and which its content."""
    true, teacher = trial.batch.targets, trial.model.teacher
    others = {
        "object_boxes": true.object_boxes / 2,
        "objects": (true.objects + 1) % 4,
        "verbs": 1 - true.verbs,
    }
    return [
        [
            name
            for name, value in others.items()
            if not torch.equal(teacher(true)[part], teacher(true._replace(**{name: value}))[part])
        ]
        for part in (0, 1)
    ]


@pytest.mark.parametrize(
    ("words", "column"), [("object", ["objects"]), ("verbs", ["verbs"]), ("zero", [])]
)
def test_what_doqs_oracle_is_told(manifests, words, column):
    trial = Trial(manifests, "qpic", {"teacher.words": words})
    assert reacts_to(trial) == [["object_boxes"], column]
    assert trial.model.teacher(trial.batch.targets).content.any() == bool(column)


@pytest.mark.parametrize(("boxes", "count"), [("relative", 12), ("absolute", 8)])
def test_the_oracles_spatial_features(manifests, boxes, count):
    trial, seen = Trial(manifests, "qpic", {"teacher.boxes": boxes}), []
    trial.model.teacher.position.register_forward_pre_hook(
        lambda _, given: seen.append(given[0][0, 0])
    )
    trial.forward()
    (hx, hy, hw, hh), (ox, oy, ow, oh) = (b[0, 0].tolist() for b in trial.batch.targets[2:4])
    assert seen[0].tolist() == pytest.approx(
        [hx, hy, hw, hh, ox, oy, ow, oh, hx - ox, hy - oy, hw * hh, ow * oh][:count], abs=1e-6
    )


@pytest.mark.parametrize(
    ("changes", "told"),
    [
        ({"boxes": "none"}, ["objects"]),
        ({"descriptions": 0, "images": 0}, ["object_boxes"]),
        ({"descriptions": 0}, ["object_boxes", "objects"]),
    ],
)
def test_what_kads_oracle_is_told(manifests, changes, told):
    assert reacts_to(Trial(manifests, "dino", {"teacher": changes})) == [told, told]


@pytest.mark.parametrize(
    ("setting", "prior"), [("descriptions", "descriptions"), ("images", "prior_images")]
)
def test_the_oracle_reads_only_as_many_vectors_as_it_is_set_to(manifests, setting, prior):
    def oracle(count, changed=None):
        vectors = Trial(manifests, "detr").dataset.priors[prior].copy()
        if changed is not None:
            vectors[:, changed] *= -3
        trial = Trial(manifests, "detr", {f"teacher.{setting}": count}, **{prior: vectors})
        return trial.model.teacher(trial.batch.targets)

    assert same(oracle(1), oracle(1, changed=1))
    assert not same(oracle(1), oracle(1, changed=0))
    assert not same(oracle(10), oracle(10, changed=9))


@pytest.mark.parametrize("fusion", ["attentive", "max", "mean"])
def test_fusion_passes_over_missing_vectors(manifests, fusion):
    aggregator = Trial(manifests, "detr", {"teacher.fusion": fusion}).model.teacher.aggregators[0]
    aggregator.vectors[0, 3:] = aggregator.vectors[1] = 0
    x = aggregator.projection(aggregator.vectors[:1, :3])
    x = aggregator.attention(x, 0, None) if fusion == "attentive" else x
    expected = torch.cat([x.mean(dim=1) if fusion == "mean" else x.amax(dim=1), torch.zeros(2, 32)])
    for repeats in (1, 9):  # fused by label, and by class
        torch.testing.assert_close(aggregator(torch.tensor([[0, 1, 4]] * repeats))[0], expected)


@pytest.mark.parametrize("prior", ["region", "gaussian"])
def test_attention_priors_lean_towards_the_pair_that_the_layer_before_found(manifests, prior):
    def share_inside(changes):
        outputs = (
            Trial(manifests, "qpic", {"image_size": 256, "batch_size": 1, **changes})
            .forward()
            .outputs
        )
        human, thing = (
            cxcywh_to_xyxy(b[0, 0, 0])
            for b in (outputs.student.human_boxes, outputs.student.object_boxes)
        )
        places = outputs.attention.memory.coordinates.flatten(0, 2).flip(-1)
        low, high = (
            human.minimum(thing)[:2] - places[0] / 50,
            human.maximum(thing)[2:] + places[0] * 1.02,
        )
        inside = ((places >= low) & (places <= high)).all(dim=-1)
        return [
            outputs.attention.maps(layer, torch.tensor([[0]])).flatten()[inside].sum().item()
            for layer in (0, 1)
        ]

    free, guided = share_inside({}), share_inside({"student.attention_prior": prior})
    assert guided[0] == free[0]
    assert guided[1] == pytest.approx(1) if prior == "region" else free[1] + 0.1 < guided[1] < 0.99
