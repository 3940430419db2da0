"""A step's gradients and loss terms, in one buffer that micro-batches and ranks add up."""

from collections.abc import Sequence

import torch
from torch import Tensor

from oraq.tensors import Batch, Totals
from oraq.training.learner import Attempt, Learner

TALLIES = 64  # room for the loss terms, the ranks' signals and the gradient's norm


class Gradients:
    def __init__(self, learner: Learner) -> None:
        self.learner = learner
        self.parameters = {n: p for n, p in learner.named_parameters() if p.requires_grad}
        # Aligned, for the vectorised kernels.
        sizes = [-(-p.numel() // 16) * 16 for p in self.parameters.values()]
        self.buffer = torch.zeros(sum(sizes) + TALLIES, device=next(learner.parameters()).device)
        self.flat, self.tallies = self.buffer[:-TALLIES], self.buffer[-TALLIES:]
        self.term_names: list[str] = []
        for parameter, part in zip(self.parameters.values(), self.flat.split(sizes), strict=True):
            parameter.grad = part.as_strided(parameter.shape, parameter.stride())

    def add(self, batch: Batch, totals: Totals) -> None:
        attempt = self.learner.attempt(batch, totals)
        costs = [cost.to("cpu", non_blocking=True) for cost in attempt.costs]
        assigned = [rows.to(self.buffer.device, non_blocking=True) for rows in self.assign(costs)]
        self.learn(attempt, assigned)

    def assign(self, costs: Sequence[Tensor]) -> list[Tensor]:
        """Wait for the costs to reach the host, and match."""
        if self.buffer.is_cuda:
            torch.cuda.current_stream().synchronize()
        assigned = map(torch.from_numpy, self.learner.criterion.assign([c.numpy() for c in costs]))
        return [rows.pin_memory() if self.buffer.is_cuda else rows for rows in assigned]

    def learn(self, attempt: Attempt, assigned: Sequence[Tensor]) -> None:
        terms = self.learner.losses(attempt, assigned)
        self.term_names, values = list(terms), torch.stack(list(terms.values()))
        self.tallies[: len(values)] += values.detach()
        self.backward(values.sum())

    def backward(self, loss: Tensor) -> None:
        loss.backward()
