"""CUDA graphs: launching a step's thousands of small kernels takes longer than running them.

Each shape of batch gets two graphs, one on either side of the matching. Only one shape runs at a
time, so all of them share one pool of memory and one set of inputs.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from typing import TYPE_CHECKING, NamedTuple

import torch
from torch import Tensor

from oraq.losses.matcher import Matching
from oraq.structures import Batch, Images, Totals, Tree, map_tensors, tensors_in

if TYPE_CHECKING:
    from oraq.engine.gradients import GradientBuffer
    from oraq.engine.model import TrainingModel


class Captured(NamedTuple):
    inputs: list[Batch | Totals]
    forward: torch.cuda.CUDAGraph
    costs: list[Tensor]  # on the host
    matching: Matching
    backward: torch.cuda.CUDAGraph


class GraphedStep:
    """A micro-batch's step. It needs a stream of its own: the default cannot be captured."""

    def __init__(self, model: "TrainingModel", gradients: "GradientBuffer") -> None:
        self.model, self.gradients = model, gradients
        self._captured: dict[tuple[object, ...], Captured] = {}
        self._pool = torch.cuda.graph_pool_handle()
        self._storage: dict[tuple[str, int], Tensor] = {}

    def __call__(self, batch: Batch, totals: Totals) -> None:
        needs_mask = isinstance(batch.images, Images) and batch.images.needs_mask
        shapes = needs_mask, *(tensor.shape for tensor in tensors_in((batch, totals)))
        if captured := self._captured.get(shapes):
            _copy(captured.inputs, [batch, totals])
            captured.forward.replay()
            _copy(captured.matching, self.model.match_on_host(captured.costs))
            captured.backward.replay()
            return
        # The first of a shape runs as usual, which lets cuDNN choose its kernels.
        result = self.model(batch, totals)
        costs = self._static("costs", result.costs, on_host=True)
        _copy(costs, result.costs)
        matched = self.model.match_on_host(costs)
        matching = self._static("matching", matched)
        _copy(matching, matched)
        self.gradients.backward(self.model.losses(result, matching), capturable=True)
        del result

        inputs: list[Batch | Totals] = self._static("inputs", [batch, totals])
        with self._capturing() as forward:
            result = self.model(*inputs)
            _copy(costs, result.costs)
        with self._capturing() as backward:
            self.gradients.backward(self.model.losses(result, matching), capturable=True)
        self._captured[shapes] = Captured(inputs, forward, costs, matching, backward)

    @contextmanager
    def _capturing(self) -> Iterator[torch.cuda.CUDAGraph]:
        graph = torch.cuda.CUDAGraph()
        # The loader's thread goes on pinning memory meanwhile.
        graph.capture_begin(self._pool, capture_error_mode="thread_local")
        try:
            yield graph
        finally:
            graph.capture_end()

    def _static(self, purpose: str, tree: Tree, on_host: bool = False) -> Tree:
        """Tensors like those of `tree`, at addresses that other shapes use too."""
        numbers = count()

        def static(tensor: Tensor) -> Tensor:
            key = purpose, next(numbers)
            if key not in self._storage or len(self._storage[key]) < tensor.numel():
                # The graphs that use an outgrown tensor keep it alive.
                device = "cpu" if on_host else self.gradients.flat.device
                self._storage[key] = torch.empty(
                    2 * tensor.numel(), dtype=tensor.dtype, device=device, pin_memory=on_host
                )
            return self._storage[key][: tensor.numel()].view(tensor.shape)

        return map_tensors(static, tree)


def _copy(targets: object, sources: object) -> None:
    for target, source in zip(tensors_in(targets), tensors_in(sources), strict=True):
        target.copy_(source, non_blocking=True)
