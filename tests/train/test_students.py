import contextlib

import numpy as np
import pytest
import torch
from torch.nn import functional as F
from torch.utils._python_dispatch import TorchDispatchMode

from learners import RECIPES, Trial
from oraq.box_ops import iou_and_giou
from oraq.config.recipe import load_config
from oraq.engine.setup import load_start
from oraq.models.student import build_student
from oraq.structures import LabelCounts, TrainingInputs, map_tensors, tensors_in
from oraq_data.card import load_card
from oraq_data.vocabulary import Vocabulary
from support import tiny


@pytest.mark.parametrize("student", RECIPES)
@pytest.mark.parametrize("case", ["no labels", "more labels than queries", "certain logits"])
def test_losses_and_gradients_stay_finite(manifests, student, case):
    few = {}
    if case == "more labels than queries":
        few = {"student.queries": 1, "student.slots": 2, "student.denoising_queries": 1}
    trial = Trial(
        manifests, student, {k: v for k, v in few.items() if k in tiny(*RECIPES[student])}
    )
    if case == "no labels":
        totals = map_tensors(torch.zeros_like, trial.totals)._replace(images=trial.totals.images)
        trial.batch, trial.totals = (
            trial.batch._replace(targets=map_tensors(torch.zeros_like, trial.batch.targets)),
            totals,
        )
    if case == "certain logits":
        for name, parameter in trial.model.named_parameters():
            if name.endswith(("verb_head.bias", "active_head.bias", "logits.bias")):
                parameter.data.fill_(200)
    trial.backward()
    assert trial.gradients.flat.isfinite().all()
    assert trial.gradients.loss_sums.isfinite().all()
    assert trial.gradients.flat.any()


@pytest.mark.parametrize("student", RECIPES)
def test_a_step_reads_nothing_back_from_the_device_but_the_costs(manifests, student):
    trial, reads = Trial(manifests, student), []

    class Watch(TorchDispatchMode):
        def __torch_dispatch__(self, operator, types, arguments=(), options=None):
            name = operator.overloadpacket.__name__
            by_mask = (
                name.startswith("index")
                and any(getattr(i, "dtype", 0) == torch.bool for i in arguments[1])
                if name in ("index", "index_put_")
                else False
            )
            if by_mask or name in (
                "_local_scalar_dense",
                "nonzero",
                "masked_select",
                "_unique2",
                "equal",
            ):
                reads.append(name)
            return operator(*arguments, **(options or {}))

    with Watch():
        trial.backward()
        trial.totals.labels.item()
    assert reads == ["_local_scalar_dense"]


@pytest.mark.parametrize("student", RECIPES)
def test_a_step_keeps_its_tensors_on_the_device(manifests, student, monkeypatch):
    """On the meta device, which has no values, and refuses to mix with the host as a GPU does."""
    trial = Trial(manifests, student, {"student.dropout": 0.1}, tricks=())
    given = [trial.batch, trial.totals, trial.model.match(trial.forward().costs)]
    monkeypatch.setattr(torch, "autocast", lambda *_, **__: contextlib.nullcontext())
    monkeypatch.setattr(torch, "is_autocast_enabled", lambda *_: False)
    model = trial.model.to("meta")
    batch, totals, matching = map_tensors(lambda tensor: tensor.to("meta"), given)
    losses = model.losses(result := model(batch, totals), matching)
    gradients = torch.autograd.grad(sum(losses.values()), model.student.decoder.parameters())
    assert all(t.is_meta for t in tensors_in([result, list(losses.values()), list(gradients)]))

    # The check does fail, on a tensor that is left on the host.
    with pytest.raises(RuntimeError, match="device"):
        model.losses(result, given[2])


def test_denoising_positives_lie_nearer_than_negatives_and_groups_see_only_themselves(manifests):
    trial = Trial(
        manifests,
        "dino",
        {"student.denoising_queries": 61, "augment.crop_probability": 0, "batch_size": 24},
    )
    noised = trial.model.student.denoising(TrainingInputs(trial.batch.targets, trial.totals, None))
    assert (
        noised.targets.valid.sum()
        == trial.totals.labels * noised.groups
        == trial.totals.labels * 30
    )
    positive, negative = (
        iou_and_giou(anchors, noised.targets.object_boxes)[1][noised.targets.valid].mean()
        for anchors in noised.anchors.chunk(2, dim=1)
    )
    assert positive > negative + 0.2
    biases = []
    trial.model.student.self_attention[0].register_forward_pre_hook(
        lambda _, given: biases.append(given[2][0, 0])
    )
    trial.forward()
    first = 8 + trial.batch.targets.valid.shape[1]
    seen = (biases[0][first] == 0).nonzero().flatten()
    own = (noised.group[0] == 0).nonzero().flatten() + first
    assert seen.tolist() == [*range(8), *own.tolist()]


def test_the_paired_student_starts_from_detrs_pairs_and_the_labels_frequencies(manifests):
    trial = Trial(manifests, "paired")
    student, rows = trial.model.student, range(trial.dataset.rows(23).stop)
    student.start_from_counts(trial.dataset.training_counts)
    labels = trial.dataset.labels.take(rows)
    frequencies = labels.verbs[labels.objects == 1].mean(axis=0)
    np.testing.assert_allclose(student.verb_prior[1].sigmoid(), frequencies, atol=0.03)

    # Two people, a ball, and a cup, which only COCO has; then slots with nothing.
    rows = student.class_names(student.vocabulary)["detector_class_head"]
    seen = [rows.index(name) for name in ("person", "person", "sports ball", "cup")] + [
        len(rows) - 1
    ] * 8
    logits = 30 * F.one_hot(torch.tensor(seen)).float()[None, None]
    human, thing, chances = student.best_pairs(logits[0])
    pairs = dict(
        zip(
            zip(human[0].tolist(), thing[0].tolist(), strict=True), chances[0].tolist(), strict=True
        )
    )
    assert set(list(pairs)[:6]) == {(h, o) for h in (0, 1) for o in range(4) if h != o}
    assert pairs[0, 2] == pytest.approx([0, 1, 0, 0, 0, 0], abs=1e-5)
    assert pairs[0, 3] == pytest.approx([0, 0, 1 / 3, 1 / 3, 1 / 3, 0], abs=1e-5)


def test_the_primed_student_starts_from_detrs_classes_and_the_labels_counts():
    config = load_config("paired", "active")
    vocabulary = Vocabulary(task="active", objects=["Cup", "dough", "knife"])
    load_start(student := build_student(config.student, vocabulary), config)
    student.start_from_counts(LabelCounts(np.array([18, 5, 2, 1]), None))
    rows = student.class_names(vocabulary)["object_head"]

    hoi = load_config("doq", "hoi")
    load_start(qpic := build_student(hoi.student, load_card("hico").vocabulary()), hoi)
    assert torch.equal(student.object_head.weight, qpic.object_head.weight)

    seen = [rows.index(name) for name in ("cup", "knife", "person")] + [len(rows) - 1]
    student.object_head.forward = lambda _: 30 * F.one_hot(torch.tensor(seen)).float()
    starts = student.activeness_logits(torch.randn(4, 256)).exp().flatten()
    assert starts.tolist() == pytest.approx([0.4525, 0.2625, 0.025, 0], abs=2e-4)
