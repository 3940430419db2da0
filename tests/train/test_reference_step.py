"""One float32 step against the numbers that the released DOQ, CDN and HOTR programs gave."""

import json
from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file

from oraq.accelerate.apply import CPU_TRICKS
from oraq.models.detectors.released import from_detr_family
from reference import start, take_step

STORED_AS = {"pointers": "pointer_logits"}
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


def doq_step(folder, tricks=CPU_TRICKS, **changes):
    model = start(folder, **changes)
    for name, tensor in from_detr_family(load_file(folder / "new_weights.safetensors")).items():
        model.get_parameter(name if "teacher" in name else f"student.{name}").data.copy_(tensor)
    return take_step(folder, model, tricks)


@pytest.fixture(scope="module")
def folder(test_data):
    return test_data / "expected/doq-step"


@pytest.fixture(scope="module")
def expected(folder):
    return json.loads((folder / "losses.json").read_text())


@pytest.fixture(scope="module", params=[CPU_TRICKS, ()], ids=["accelerated", "plain"])
def step(request, folder):
    return doq_step(folder, request.param)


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
        [[row for row in image if row >= 0] for image in layer] for layer in step.indices.tolist()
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
    losses = doq_step(folder, precision="bf16").losses
    assert sum(losses.values()) == pytest.approx(expected["total_loss"], rel=0.02)


@pytest.mark.parametrize("student", ["cdn", "hotr"])
def test_other_students(folder, student):
    step = take_step(folder, start(folder, f"doq-{student}", **{"teacher.enabled": False}))
    expected = load_file(Path(__file__).with_name("expected") / f"{student}.safetensors")
    losses = {name: expected.pop(name).item() for name in list(expected) if "." in name}
    assert step.losses == pytest.approx(losses, rel=1e-3)
    assert len(expected) >= 4
    for name, tensor in expected.items():
        torch.testing.assert_close(
            getattr(step.outputs.student, STORED_AS.get(name, name))[-1, 0],
            tensor,
            atol=1e-3,
            rtol=0,
        )
