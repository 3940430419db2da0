"""One float32 step against the released DOQ model and criterion."""

import json
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from safetensors.torch import load_file

from oraq.boxes import corners
from oraq.recipe import load_config
from oraq.stream.batches import as_targets, as_totals
from oraq.stream.dataset import Labels
from oraq.tensors import Batch, Images
from oraq.training.gradients import Gradients
from oraq.training.learner import Learner
from oraq.weights.foreign import from_detr_family
from oraq.weights.start import load_start
from oraq_data.card import load_card
from oraq_data.priors import Priors

MODULES = {
    "transformer.encoder": "student.encoder",
    "transformer.decoder": "student.decoder",
    "query_embed": "student.queries",
    "obj_class_embed": "student.object_head",
    "verb_class_embed": "student.verb_head",
    "sub_bbox_embed": "student.human_box_head",
    "obj_bbox_embed": "student.object_box_head",
    "input_proj": "student.projection",
    "backbone": "student.backbone",
    "query_embed_sp": "teacher.position",
    "query_embed_obj": "teacher.content",
}


def given_batch(given, queries):
    images = [given[f"{n}.image"].permute(1, 2, 0) for n in (0, 1)]
    pixels = torch.zeros(2, 320, 384, 3, dtype=torch.uint8)
    for canvas, image in zip(pixels, images, strict=True):
        canvas[: image.shape[0], : image.shape[1]] = image
    sizes = torch.tensor([image.shape[1::-1] for image in images])
    labels = [
        Labels(
            np.stack([corners(given[f"{n}.{side}_boxes"]) for side in ("human", "object")], axis=1),
            given[f"{n}.objects"].numpy(),
            given[f"{n}.verbs"].bool().numpy(),
        )
        for n in (0, 1)
    ]
    targets = as_targets(labels, [(1, 1)] * 2, slots=4)
    return Batch(Images(pixels, sizes), targets), as_totals(labels, 81, queries)


def take_step(folder, recipe="doq", bf16=False, **changes):
    given = load_file(folder / "batch.safetensors")
    config = load_config(recipe, "hoi", changes={"student.dropout": 0, **changes})
    priors = Priors(words=given["word_vectors"].numpy())
    learner = Learner(config, load_card("hico").vocabulary(), priors, bf16)
    load_start(learner.student, config)
    for name, tensor in from_detr_family(load_file(folder / "new_weights.safetensors")).items():
        learner.get_parameter(name if "teacher" in name else f"student.{name}").data.copy_(tensor)
    gradients = Gradients(learner)
    attempt = learner.attempt(*given_batch(given, config.student.queries))
    assigned = gradients.assign(attempt.costs)
    gradients.learn(attempt, assigned)
    losses = dict(zip(gradients.term_names, gradients.tallies.tolist(), strict=False))
    return SimpleNamespace(
        outputs=attempt.outputs, rows=assigned[0], losses=losses, gradients=gradients
    )


@pytest.fixture(scope="module")
def folder(test_data):
    return test_data / "expected/doq-step"


@pytest.fixture(scope="module")
def expected(folder):
    return json.loads((folder / "losses.json").read_text())


@pytest.fixture(scope="module", params=[True, False], ids=["fast path", "plain path"])
def step(request, folder):
    return take_step(folder, fast_path=request.param)


def test_outputs(step, folder):
    for name, expected in load_file(folder / "last_layer.safetensors").items():
        network, output = name.split(".")
        found = getattr(getattr(step.outputs, network), output)[-1]
        for image, rows in enumerate((100, 100) if network == "student" else (4, 1)):
            torch.testing.assert_close(
                found[image, :rows], expected[image, :rows], atol=1e-3, rtol=0
            )


def test_matching(step, expected):
    found = [
        [[row for row in image if row >= 0] for image in layer] for layer in step.rows.tolist()
    ]
    assert found == expected["matched_query_by_layer_image_pair"]


def test_losses(step, expected):
    assert step.losses == pytest.approx(expected["weighted_terms_summed_over_layers"], rel=1e-3)


def test_gradient_norms(step, expected):
    parameters = step.gradients.parameters.items()
    norms = {
        theirs: torch.cat([p.grad.flatten() for n, p in parameters if n.startswith(ours)])
        .double()
        .norm()
        .item()
        for theirs, ours in MODULES.items()
    }
    assert norms == pytest.approx(expected["gradient_norms_before_clipping"], rel=1e-2)


def test_bf16_stays_close(folder, expected):
    losses = take_step(folder, bf16=True).losses
    assert sum(losses.values()) == pytest.approx(expected["total_loss"], rel=0.02)
