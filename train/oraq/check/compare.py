"""Whether a speed-up's losses and gradients are those of plain float32."""

import torch
from torch import Tensor

from oraq.check.verdicts import Verdict
from oraq.models.pretrained import Weights

LOSS = "loss"  # among the gradients, which are named by module
LOSS_TOLERANCE = 0.05
# A gradient may be off by this much of its norm, or by a few times what rounding alone does to it.
GRADIENT_TOLERANCE, ROUNDINGS = 0.25, 3
NORM_FACTOR = 2  # but its norm is never off by more, so that a gradient of zero always fails
NEGLIGIBLE = 1e-5  # of the whole gradient's norm


def compare(found: Weights, exact: Weights, rounded: Weights) -> Verdict:
    """`rounded` came from weights rounded to bf16, which can flip a matching or a top-k too."""
    loss_gap = ((found[LOSS] - exact[LOSS]).abs() / exact[LOSS].abs()).max().item()
    if not loss_gap < LOSS_TOLERANCE:
        return Verdict(outcome="wrong", detail=f"the loss is off by {loss_gap:.1%}")
    norms = {name: gradient.norm() for name, gradient in exact.items() if name != LOSS}
    whole, worst = torch.stack(list(norms.values())).norm(), 0.0
    for name, norm in norms.items():
        if norm < NEGLIGIBLE * whole:
            continue
        gap, ratio = _gap(found[name], exact[name]), (found[name].norm() / norm).item()
        allowed = max(GRADIENT_TOLERANCE, ROUNDINGS * _gap(rounded[name], exact[name]))
        if not (gap < allowed and 1 / NORM_FACTOR < ratio < NORM_FACTOR):
            detail = f"the gradient of {name} is off by {gap:.0%}, with {ratio:.2f} times its norm"
            return Verdict(outcome="wrong", detail=detail)
        worst = max(worst, gap)
    return Verdict(outcome="ok", detail=f"loss within {loss_gap:.2%}, gradients {worst:.1%}")


def _gap(found: Tensor, exact: Tensor) -> float:
    return ((found - exact).double().norm() / exact.double().norm()).item()
