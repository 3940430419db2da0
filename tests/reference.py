"""One training step on the two photographs that the reference programs were run on."""

import zlib
from types import SimpleNamespace

import numpy as np
import torch
from safetensors.torch import load_file

from oraq.boxes import corners
from oraq.recipe import load_config
from oraq.stream.batches import as_targets, as_totals
from oraq.stream.dataset import Labels
from oraq.tensors import Batch, Images
from oraq.training.gradients import Gradients
from oraq.training.learner import Learner
from oraq.weights.start import load_start
from oraq_data.card import load_card
from oraq_data.priors import Priors

NOT_IN_DETR = ("verb_head", "interaction_decoder", "human_pointer", "object_pointer")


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


def start(folder, recipe="doq", bf16=False, **changes):
    """DETR's weights; the others follow from their names, whatever torch's initialisers do."""
    config = load_config(recipe, "hoi", changes={"student.dropout": 0, **changes})
    priors = Priors(words=load_file(folder / "batch.safetensors")["word_vectors"].numpy())
    learner = Learner(config, load_card("hico").vocabulary(), priors, bf16)
    load_start(learner.student, config)
    for name, parameter in learner.student.named_parameters():
        if name.startswith(NOT_IN_DETR) or (name, recipe) == ("queries", "doq-hotr"):
            noise = np.random.RandomState(zlib.crc32(name.encode())).randn(*parameter.shape)
            spread = 1 if name == "queries" else 0.05
            parameter.data.copy_(torch.tensor(noise * spread + name.endswith("norm.weight")))
    return learner


def take_step(folder, learner):
    gradients, given = Gradients(learner), load_file(folder / "batch.safetensors")
    attempt = learner.attempt(*given_batch(given, learner.config.student.queries))
    assigned = gradients.assign(attempt.costs)
    gradients.learn(attempt, assigned)
    losses = dict(zip(gradients.term_names, gradients.tallies.tolist(), strict=False))
    return SimpleNamespace(
        outputs=attempt.outputs, rows=assigned[0], losses=losses, gradients=gradients
    )
