"""Tiny models of every kind, and one batch to try them on."""

import torch

from oraq.accelerate.apply import CPU_TRICKS, accelerate_training
from oraq.config.recipe import load_config
from oraq.data.collate import Collator
from oraq.data.dataset import Dataset
from oraq.data.sampler import Sampler
from oraq.engine.gradients import GradientBuffer
from oraq.engine.setup import build_model
from support import tiny

RECIPES = {
    "qpic": ("doq", "hoi"),
    "cdn": ("doq-cdn", "hoi"),
    "hotr": ("doq-hotr", "hoi"),
    "paired": ("paired", "hoi"),
    "qpic with knowledge": ("kad-detr", "hoi"),
    "detr": ("kad-detr", "active"),
    "primed": ("paired", "active"),
    "dino": ("kad", "active"),
}
TAUGHT = [name for name in RECIPES if RECIPES[name][0] != "paired"]


class Trial:
    def __init__(self, manifests, student, changes=None, tricks=CPU_TRICKS, **other_priors):
        recipe, task = RECIPES[student]
        changes = {**tiny(recipe, task), "student.dropout": 0, **(changes or {})}
        self.config = load_config(recipe, task, changes=changes)
        self.dataset = Dataset(manifests[task])
        self.totals, (self.batch,) = Collator(Sampler(self.dataset, self.config))[0]
        self.dataset.priors.update(other_priors)
        self.model = build_model(self.config, self.dataset)
        # Some layers start at zero, which would hide what passes through them.
        for parameter in self.model.student.parameters():
            noise = torch.randn(parameter.shape, generator=torch.Generator().manual_seed(1))
            parameter.data += 0.02 * noise
        accelerate_training(self.model, tricks)
        self.gradients = GradientBuffer(self.model)

    def forward(self, **other_targets):
        torch.manual_seed(0)
        batch = self.batch._replace(targets=self.batch.targets._replace(**other_targets))
        return self.model(batch, self.totals)

    def losses(self):
        result = self.forward()
        return self.model.losses(result, self.model.match(result.costs))

    def backward(self):
        self.gradients.backward(self.losses())

    def gradient(self, loss, part):
        parameters = [p for name, p in self.gradients.parameters.items() if name.startswith(part)]
        found = torch.autograd.grad(loss, parameters, retain_graph=True, materialize_grads=True)
        return torch.cat([gradient.flatten() for gradient in found])
