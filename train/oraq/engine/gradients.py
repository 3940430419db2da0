"""A step's gradients in one flat buffer, which micro-batches add to and one all-reduce sums."""

import math

import torch
from torch import Tensor, nn

from oraq.losses.criterion import Losses
from oraq_data.errors import OraqError

ALIGNMENT = 16  # values, for the vectorised kernels


class GradientBuffer:
    def __init__(self, model: nn.Module) -> None:
        self.parameters = {name: p for name, p in model.named_parameters() if p.requires_grad}
        if not self.parameters:
            raise OraqError("These settings freeze every weight, so there is nothing to train.")
        parameters = list(self.parameters.values())
        sizes = [math.ceil(p.numel() / ALIGNMENT) * ALIGNMENT for p in parameters]
        self.flat = torch.zeros(sum(sizes), device=parameters[0].device)
        for parameter, part in zip(parameters, self.flat.split(sizes), strict=True):
            parameter.grad = part.as_strided(parameter.shape, parameter.stride())
        self.loss_names: list[str] = []
        self.loss_sums = self.flat.new_zeros(0)

    def zero(self) -> None:
        self.flat.zero_()
        self.loss_sums.zero_()

    def expect_losses(self, names: list[str]) -> None:
        if not self.loss_names:
            self.loss_names, self.loss_sums = names, self.flat.new_zeros(len(names))
        if names != self.loss_names:
            raise OraqError(f"Each step must have the same losses: {self.loss_names}, not {names}.")

    def backward(self, losses: Losses, capturable: bool = False) -> None:
        self.expect_losses(list(losses))
        values = torch.stack(list(losses.values()))
        self.loss_sums += values.detach()
        if not capturable:
            values.sum().backward()
            return
        # Autograd's accumulators remember the stream that they were made on, which a graph forbids.
        parameters = list(self.parameters.values())
        gradients = torch.autograd.grad(values.sum(), parameters, allow_unused=True)
        for parameter, gradient in zip(parameters, gradients, strict=True):
            if parameter.grad is not None and gradient is not None:
                parameter.grad += gradient

    def norm(self) -> Tensor:
        # In rows: one running sum over millions of float32 values would lose the small ones.
        return torch.linalg.vector_norm(self.flat.view(-1, ALIGNMENT), dim=1).square().sum().sqrt()
