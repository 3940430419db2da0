"""One training step on the two photographs that the reference programs were run on."""

import zlib
from types import SimpleNamespace

import numpy as np
import torch
from safetensors.torch import load_file

from oraq.accelerate.apply import CPU_TRICKS, accelerate_training
from oraq.box_ops import cxcywh_to_xyxy
from oraq.config.recipe import load_config
from oraq.data.collate import as_targets, as_totals
from oraq.data.dataset import Labels
from oraq.distillation.teachers import Prior
from oraq.engine.gradients import GradientBuffer
from oraq.engine.model import TrainingModel
from oraq.engine.setup import load_start
from oraq.structures import Batch, Images, LabelCounts
from oraq_data.card import load_card

NOT_IN_DETR = ("verb_head", "interaction_decoder", "human_pointer", "object_pointer")


def given_batch(given, queries):
    images = [given[f"{n}.image"].permute(1, 2, 0) for n in (0, 1)]
    pixels = torch.zeros(2, 320, 384, 3, dtype=torch.uint8)
    for canvas, image in zip(pixels, images, strict=True):
        canvas[: image.shape[0], : image.shape[1]] = image
    sizes = torch.tensor([image.shape[1::-1] for image in images])
    labels = [
        Labels(
            np.stack(
                [cxcywh_to_xyxy(given[f"{n}.{side}_boxes"]) for side in ("human", "object")], axis=1
            ),
            given[f"{n}.objects"].numpy(),
            given[f"{n}.verbs"].bool().numpy(),
            np.full(len(given[f"{n}.objects"]), n),
        )
        for n in (0, 1)
    ]
    targets = as_targets(labels, [(1, 1)] * 2, length=4)
    return Batch(Images(pixels, sizes), targets), as_totals(labels, 81, queries)


def start(folder, recipe="doq", precision="fp32", **changes):
    """DETR's weights; the others follow from their names, whatever torch's initialisers do."""
    config = load_config(
        recipe, "hoi", changes={"student.dropout": 0, "precision": precision, **changes}
    )
    words = Prior(load_file(folder / "batch.safetensors")["word_vectors"], per_image=False)
    counts = LabelCounts(np.ones(81, dtype=int), np.ones((81, 117), dtype=int))
    model = TrainingModel(config, load_card("hico").vocabulary(), {"words": words}, counts)
    load_start(model.student, config)
    for name, parameter in model.student.named_parameters():
        if name.startswith(NOT_IN_DETR) or (name, recipe) == ("queries", "doq-hotr"):
            noise = np.random.RandomState(zlib.crc32(name.encode())).randn(*parameter.shape)
            spread = 1 if name == "queries" else 0.05
            parameter.data.copy_(torch.tensor(noise * spread + name.endswith("norm.weight")))
    return model


def take_step(folder, model, tricks=CPU_TRICKS):
    accelerate_training(model, tricks)
    gradients, given = GradientBuffer(model), load_file(folder / "batch.safetensors")
    result = model(*given_batch(given, model.config.student.queries))
    matching = model.match(result.costs)
    gradients.backward(model.losses(result, matching))
    losses = dict(zip(gradients.loss_names, gradients.loss_sums.tolist(), strict=True))
    return SimpleNamespace(
        outputs=result.outputs, indices=matching.indices, losses=losses, gradients=gradients
    )
