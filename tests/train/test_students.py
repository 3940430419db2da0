import contextlib

import numpy as np
import pytest
import torch
from torch.nn import functional as F
from torch.utils._python_dispatch import TorchDispatchMode

from learners import RECIPES, Trial
from oraq.boxes import iou_and_giou
from oraq.config import DetectConfig
from oraq.losses.criterion import match
from oraq.losses.reweighting import rarity_weights
from oraq.models import build_student
from oraq.models.backbones import IMAGENET_WEIGHTS, build_backbone
from oraq.models.convolution import WIDE, ConvNorm
from oraq.models.deformable import sample
from oraq.models.dropout import attend, dropout
from oraq.recipe import load_config
from oraq.selection import Selector
from oraq.stream.dataset import Labels
from oraq.tensors import Candidates, Images, Lesson, Predictions, map_tensors
from oraq.training.gradients import Gradients
from oraq.weights.start import load_start
from oraq_data.card import load_card
from oraq_data.errors import OraqError
from oraq_data.vocabulary import Vocabulary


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
    monkeypatch.setattr("oraq.models.convolution._AVX2", avx2)
    torch.manual_seed(0)
    conv, x = ConvNorm(WIDE, 6, size, stride), torch.randn(2, WIDE, 9, 7, requires_grad=True)
    conv.scale, conv.shift = torch.randn(2, 6)
    shortcut = torch.randn_like(conv(x), requires_grad=True) if with_shortcut else None
    inputs, results = [x, conv.weight, *[shortcut] * with_shortcut], []
    for conv.fast in (True, False):
        y = conv(x, shortcut, relu)
        results.append([y, *torch.autograd.grad(y.square().mean(), inputs)])
    torch.testing.assert_close(*results, atol=1e-5, rtol=1e-4)


def test_dropout_drops_its_share_and_follows_the_seed():
    x = torch.ones(333, 301, requires_grad=True)
    torch.manual_seed(0)
    first, second = dropout(x, 0.1, True), dropout(x, 0.1, True)
    torch.manual_seed(0)
    assert torch.equal(dropout(x, 0.1, True), first)
    assert not torch.equal(first, second)
    assert ((first == 0).float().mean().item(), first.mean().item()) == pytest.approx(
        (0.1, 1), abs=0.005
    )
    assert torch.equal(torch.autograd.grad(first.sum(), x)[0], first)


def test_dropouts_masks_are_independent():
    torch.manual_seed(0)
    masks = torch.stack([dropout(torch.ones(2000), 0.1, True) == 0 for _ in range(2000)]).float()
    # Five standard deviations of 2,000 fair draws, for each element and for each pair of them.
    assert (masks.mean(dim=0) - 0.1).abs().max() < 0.034
    for table in (masks, masks.T):
        related = torch.corrcoef(table).fill_diagonal_(0)
        assert related.std() == pytest.approx(2000**-0.5, rel=0.1)


@pytest.mark.parametrize("bias_shape", [None, (3, 1, 1, 40), (3, 1, 30, 40)])
def test_attention_with_dropout_is_torchs_with_some_weights_dropped(bias_shape, monkeypatch):
    monkeypatch.setattr("oraq.models.dropout.CACHED_WEIGHTS", 5 * 30 * 40)
    torch.manual_seed(0)
    q, k = (torch.randn(3, 4, length, 8, requires_grad=True) for length in (30, 40))
    bias = bias_shape and torch.randn(bias_shape)
    # With these values, attention returns its weights.
    v = torch.eye(40).expand(3, 4, -1, -1)
    ours = attend(q, k, v, bias, 0.25)
    theirs = F.scaled_dot_product_attention(q, k, v, bias) * (ours != 0) / 0.75
    assert (ours == 0).float().mean().item() == pytest.approx(0.25, abs=0.02)
    torch.testing.assert_close(ours, theirs)
    gradients = [torch.autograd.grad(result.square().sum(), (q, k)) for result in (ours, theirs)]
    torch.testing.assert_close(*gradients)


@pytest.mark.parametrize("backbone", ["resnet50", "swin-t"])
def test_imagenet_backbones_give_timms_features(backbone):
    import timm

    config = load_config(
        "kad", "active", changes={"student": {"backbone": backbone, "queries": 20}}
    )
    student = build_student(config.student, Vocabulary(task="active", objects=[])).eval()
    load_start(student, config)
    images = Images(torch.randint(256, (1, 224, 224, 3), dtype=torch.uint8))
    theirs = timm.create_model(
        IMAGENET_WEIGHTS[backbone], pretrained=True, features_only=True
    ).eval()
    with torch.no_grad():
        expected, found = theirs(student.backbone.colours(images))[-2], student.backbone(images)[-2]
        if backbone == "swin-t":
            expected = F.layer_norm(expected, expected.shape[-1:]).permute(0, 3, 1, 2)
        torch.testing.assert_close(found, expected, atol=1e-3, rtol=1e-3)
        odd = student(Images(images.pixels[:, :97, :130]))
    assert odd.student.object_boxes.isfinite().all()


@pytest.mark.parametrize(("name", "millions"), [("resnet101", 42), ("swin-l", 195)])
def test_the_large_backbones(name, millions):
    with torch.device("meta"):
        assert (
            round(sum(p.numel() for p in build_backbone(name, True).parameters()) / 1e6) == millions
        )


def test_detrs_weights_are_checked_and_vcoco_gets_a_row_for_no_object():
    def started(card, recipe="doq", **changes):
        config = load_config(recipe, "hoi", changes={"student": changes})
        load_start(student := build_student(config.student, load_card(card).vocabulary()), config)
        return student

    hico, vcoco = (started(card).object_head.weight for card in ("hico", "vcoco"))
    assert torch.equal(vcoco[[*range(80), 81]], hico)
    with pytest.raises(OraqError, match=r"backbone\.stages\.2\.6\..* is missing"):
        started("hico", backbone="resnet101")
    with pytest.raises(OraqError, match="knows no cigarette"):
        started("hoia", "doq-hotr")


@pytest.mark.parametrize("student", RECIPES)
@pytest.mark.parametrize("case", ["no labels", "more labels than queries", "certain logits"])
def test_losses_and_gradients_stay_finite(manifests, student, case):
    few = (
        {"student.queries": 1, "student.slots": 2, "student.denoising_queries": 1}
        if "more" in case
        else {}
    )
    trial = Trial(manifests, student, few)
    if case == "no labels":
        totals = map_tensors(torch.zeros_like, trial.totals)._replace(images=trial.totals.images)
        trial.batch, trial.totals = (
            trial.batch._replace(targets=map_tensors(torch.zeros_like, trial.batch.targets)),
            totals,
        )
    if case == "certain logits":
        for name, parameter in trial.learner.named_parameters():
            if name.endswith(("verb_head.bias", "active_head.bias", "logits.bias")):
                parameter.data.fill_(200)
    trial.gradients.add(trial.batch, trial.totals)
    assert trial.gradients.buffer.isfinite().all()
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
        trial.gradients.add(trial.batch, trial.totals)
        trial.totals.labels.item()
    assert reads == ["_local_scalar_dense"]


@pytest.mark.parametrize("student", RECIPES)
def test_a_step_keeps_its_tensors_on_the_device(manifests, student, monkeypatch):
    """On the meta device, which has no values, and refuses to mix with the host as a GPU does."""
    trial = Trial(manifests, student, {"student.dropout": 0.1})
    given = [trial.batch, trial.totals, trial.gradients.assign(trial.attempt().costs)]
    terms = list(trial.losses())
    monkeypatch.setattr(torch, "autocast", lambda *_, **__: contextlib.nullcontext())
    monkeypatch.setattr(torch, "is_autocast_enabled", lambda *_: False)
    gradients = Gradients(trial.learner.to("meta"))
    batch, totals, assigned = map_tensors(lambda tensor: tensor.to("meta"), given)
    gradients.learn(trial.learner.attempt(batch, totals), assigned)
    assert gradients.term_names == terms


def test_denoising_positives_lie_nearer_than_negatives_and_groups_see_only_themselves(manifests):
    trial = Trial(
        manifests,
        "dino",
        {"student.denoising_queries": 61, "augment.crop_probability": 0, "batch_size": 24},
    )
    noised = trial.learner.student.noiser(Lesson(trial.batch.targets, trial.totals, None))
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
    trial.learner.student.mixers[0].register_forward_pre_hook(
        lambda _, given: biases.append(given[3][0, 0])
    )
    trial.attempt()
    first = 8 + trial.batch.targets.valid.shape[1]
    seen = (biases[0][first] == 0).nonzero().flatten()
    own = (noised.group[0] == 0).nonzero().flatten() + first
    assert seen.tolist() == [*range(8), *own.tolist()]


def test_the_paired_student_starts_from_detrs_pairs_and_the_labels_frequencies(manifests):
    trial = Trial(manifests, "paired")
    student, labels = trial.learner.student, trial.dataset.training_labels()
    student.count_labels(labels)
    frequencies = labels.verbs[labels.objects == 1].mean(axis=0)
    np.testing.assert_allclose(student.verb_odds[1].sigmoid(), frequencies, atol=0.03)

    # Two people, a ball, and a cup, which only COCO has; then slots with nothing.
    rows = student.class_rows(student.vocabulary)["slot_class_head"]
    seen = [rows.index(name) for name in ("person", "person", "sports ball", "cup")] + [
        len(rows) - 1
    ] * 8
    logits = 30 * F.one_hot(torch.tensor(seen)).float()[None, None]
    human, thing, chances = student._best_pairs(Predictions(None, None, None, logits))
    pairs = dict(
        zip(
            zip(human[0].tolist(), thing[0].tolist(), strict=True), chances[0].tolist(), strict=True
        )
    )
    assert set(list(pairs)[:6]) == {(h, o) for h in (0, 1) for o in range(4) if h != o}
    assert pairs[0, 2] == pytest.approx([0, 1, 0, 0, 0, 0], abs=1e-5)
    assert pairs[0, 3] == pytest.approx([0, 0, 1 / 3, 1 / 3, 1 / 3, 0], abs=1e-5)


def test_the_primed_student_starts_from_detrs_classes_and_the_labels_counts():
    config = load_config("fast", "active")
    vocabulary = Vocabulary(task="active", objects=["Cup", "dough", "knife"])
    load_start(student := build_student(config.student, vocabulary), config)
    student.count_labels(Labels(None, np.array([0] * 18 + [1] * 5 + [2, 2, 3]), None))
    rows = student.class_rows(vocabulary)["object_head"]

    hoi = load_config("doq", "hoi")
    load_start(qpic := build_student(hoi.student, load_card("hico").vocabulary()), hoi)
    assert torch.equal(student.object_head.weight, qpic.object_head.weight)

    seen = [rows.index(name) for name in ("cup", "knife", "person")] + [len(rows) - 1]
    student.object_head.forward = lambda _: 30 * F.one_hot(torch.tensor(seen)).float()
    starts = student.active_logits(torch.randn(4, 256)).exp().flatten()
    assert starts.tolist() == pytest.approx([0.4525, 0.2625, 0.025, 0], abs=2e-4)


def test_a_quality_target_is_the_worse_boxs_iou(manifests):
    criterion, owner = Trial(manifests, "paired").learner.criterion, torch.tensor([[[0, -1, 1]]])
    found = torch.tensor([0.5, 0.5, 0.4, 0.4]).expand(1, 1, 3, 4)
    humans = torch.tensor([[[0.5, 0.5, 0.4, 0.2], [0.5, 0.5, 0.4, 0.3]]])
    things = torch.tensor([[[0.5, 0.5, 0.4, 0.1], [0, 0, 0, 0]]])
    targets = criterion.quality(owner, (found, humans), (found, things))
    assert targets.flatten().tolist() == pytest.approx([0.25, 0, 0.75])


def test_matching_leaves_out_padding_and_the_dearest_label():
    cost = np.array([[[[1, 2], [0, 0], [1, 9], [8, 8]]]], dtype=np.float32)
    assert match(cost, np.array([[True, False, True, True]])).tolist() == [[[1, -1, 0, -1]]]


def test_rarity_weights_are_cdns():
    raw = np.array([(10 / 8) ** 0.7, (10 / 2) ** 0.7])
    expected = [raw[0] / raw.mean(), 0, raw[1] / raw.mean(), (1 / 3) ** 0.7]
    assert rarity_weights(torch.tensor([8.0, 0, 2]), torch.tensor(30.0)).tolist() == pytest.approx(
        expected
    )


@pytest.mark.parametrize(
    ("config", "expected"),
    [
        ({"top_k": 3}, [0.9, 0.8, 0.7]),
        ({"top_k": None}, [0.9, 0.8, 0.7, 0.6, 0.5, 0.4, 0.1, 0]),
        ({"nms": 0.7}, [0.9, 0.7, 0.6, 0.5, 0.4, 0]),
        ({"nms": 0.7, "nms_by": "query"}, [0.9, 0.6, 0.5, 0.4, 0.1, 0]),
    ],
)
def test_selection(config, expected):
    vocabulary = Vocabulary(
        task="hoi", objects=["a", "b"], verbs=["x", "y"], combinations=[(0, 0), (1, 0), (0, 1)]
    )
    here, there = [0.1, 0.1, 0.5, 0.5], [0.5, 0.5, 0.9, 0.9]
    scores = torch.tensor([[[0.9, 0.1], [0.8, 0.7], [0.6, 0.5], [0.4, 0.99]]])
    things, humans = torch.tensor([[here, here, there, here]]), torch.tensor([[here] * 4])
    found, _ = Selector(DetectConfig(**config), vocabulary)(
        Candidates(scores, things, humans, torch.tensor([[0, 0, 0, 1]])), [(200, 100)]
    )
    assert found.score.tolist() == pytest.approx(expected)
    assert found.human_box[0].tolist() == pytest.approx([20, 10, 100, 50])


def test_a_card_changes_built_in_recipes_and_the_user_changes_both(tmp_path):
    card = load_card("vcoco").settings
    assert load_config("doq", "hoi", card).stitch.probability == 0.15
    assert load_config("qpic", "hoi", card).stitch.probability == 0
    assert load_config("doq-cdn", "hoi", card).student.queries == 100
    (mine := tmp_path / "mine.yaml").write_text(
        "base: doq-cdn\nstitch: {probability: 0.5}\noptimizer.lr: 2e-4\n"
    )
    config = load_config(str(mine), "hoi", card, {"epochs": 3})
    assert (
        config.stitch.probability,
        config.student.queries,
        config.optimizer.lr,
        config.epochs,
    ) == (0.5, 100, 2e-4, 3)
    with pytest.raises(OraqError, match=r"optimizer\.rate: there is no such setting"):
        load_config("doq", "hoi", card, {"optimizer.rate": 1})
