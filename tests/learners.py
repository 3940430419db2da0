"""Tiny learners of every kind, and one batch to try them on."""

from dataclasses import replace

import torch

from oraq.recipe import load_config
from oraq.stream.batches import Steps
from oraq.stream.dataset import Dataset
from oraq.stream.plan import Plan
from oraq.training.gradients import Gradients
from oraq.training.learner import Learner
from support import TINY

RECIPES = {
    "qpic": ("doq", "hoi"),
    "cdn": ("doq-cdn", "hoi"),
    "hotr": ("doq-hotr", "hoi"),
    "paired": ("fast", "hoi"),
    "qpic with knowledge": ("kad-detr", "hoi"),
    "detr": ("kad-detr", "active"),
    "primed": ("fast", "active"),
    "dino": ("kad", "active"),
}
TAUGHT = [name for name in RECIPES if RECIPES[name][0] != "fast"]


class Trial:
    def __init__(self, manifests, student, changes=None, **other_priors):
        recipe, task = RECIPES[student]
        self.config = load_config(
            recipe,
            task,
            changes={**TINY, "student.dropout": 0, **(changes or {})},
        )
        self.dataset = Dataset(manifests[task])
        self.totals, (self.batch,) = Steps(Plan(self.dataset, self.config))[0]
        torch.manual_seed(0)
        priors = replace(self.dataset.priors, **other_priors)
        self.learner = Learner(self.config, self.dataset.manifest.vocabulary, priors, bf16=False)
        # Some layers start at zero, which would hide what passes through them.
        for parameter in self.learner.student.parameters():
            parameter.data += 0.02 * torch.randn(
                parameter.shape, generator=torch.Generator().manual_seed(1)
            )
        self.gradients = Gradients(self.learner)

    def attempt(self, **other_targets):
        torch.manual_seed(0)
        batch = self.batch._replace(targets=self.batch.targets._replace(**other_targets))
        return self.learner.attempt(batch, self.totals)

    def losses(self):
        attempt = self.attempt()
        return self.learner.losses(attempt, self.gradients.assign(attempt.costs))

    def gradient(self, loss, part):
        parameters = [p for name, p in self.gradients.parameters.items() if name.startswith(part)]
        found = torch.autograd.grad(loss, parameters, retain_graph=True, materialize_grads=True)
        return torch.cat([gradient.flatten() for gradient in found])
