"""CUDA graphs: launching a step's thousands of small kernels takes longer than running them.

Each shape of batch gets two graphs, one on either side of the matching. Only one shape runs at a
time, so all of them share one pool of memory and one set of inputs.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import torch
from torch import Tensor

from oraq.tensors import Batch, Totals, Tree, map_tensors, tensors_in
from oraq.training.gradients import Gradients
from oraq.training.learner import Learner


class Captured(NamedTuple):
    inputs: list[Tensor]
    attempt: torch.cuda.CUDAGraph
    costs: list[Tensor]  # on the host
    assigned: list[Tensor]
    learn: torch.cuda.CUDAGraph


class GraphedGradients(Gradients):
    """Must be used on a stream other than the default one, which cannot be captured."""

    def __init__(self, learner: Learner) -> None:
        super().__init__(learner)
        self._captured: dict[tuple[torch.Size, ...], Captured] = {}
        self._pool = torch.cuda.graph_pool_handle()
        self._rooms: dict[tuple[str, int], Tensor] = {}

    def add(self, batch: Batch, totals: Totals) -> None:
        inputs = list(tensors_in((batch, totals)))
        shapes = tuple(tensor.shape for tensor in inputs)
        if shapes not in self._captured:
            # The first of a shape runs as usual, which lets cuDNN choose its kernels.
            attempt = self.learner.attempt(batch, totals)
            costs = self._housed("costs", attempt.costs, on_host=True)
            _copy(costs, attempt.costs)
            assigned = self._housed("assigned", matched := self.assign(costs))
            _copy(assigned, matched)
            self.learn(attempt, assigned)
            del attempt
            self._captured[shapes] = self._capture([batch, totals], costs, assigned)
            return
        captured = self._captured[shapes]
        _copy(captured.inputs, inputs)
        captured.attempt.replay()
        _copy(captured.assigned, self.assign(captured.costs))
        captured.learn.replay()

    def backward(self, loss: Tensor) -> None:
        """Without autograd's accumulators, which remember the stream that they were made on."""
        parameters = list(self.parameters.values())
        found = torch.autograd.grad(loss, parameters, allow_unused=True)
        for parameter, gradient in zip(parameters, found, strict=True):
            if parameter.grad is not None and gradient is not None:
                parameter.grad += gradient

    def _capture(
        self, inputs: list[Batch | Totals], costs: list[Tensor], assigned: list[Tensor]
    ) -> Captured:
        housed = self._housed("inputs", inputs)
        with self._capturing() as first:
            attempt = self.learner.attempt(*housed)  # type: ignore[arg-type]
            _copy(costs, attempt.costs)
        with self._capturing() as second:
            self.learn(attempt, assigned)
        return Captured(list(tensors_in(housed)), first, costs, assigned, second)

    @contextmanager
    def _capturing(self) -> Iterator[torch.cuda.CUDAGraph]:
        graph = torch.cuda.CUDAGraph()
        # The loader's thread goes on pinning memory meanwhile.
        graph.capture_begin(self._pool, capture_error_mode="thread_local")
        try:
            yield graph
        finally:
            graph.capture_end()

    def _housed(self, purpose: str, tree: Tree, on_host: bool = False) -> Tree:
        """Tensors like those of `tree`, at addresses that other shapes use too."""
        numbers = iter(range(1000))

        def house(tensor: Tensor) -> Tensor:
            key = purpose, next(numbers)
            if key not in self._rooms or len(self._rooms[key]) < tensor.numel():
                # The graphs that use an outgrown room keep it alive.
                device = "cpu" if on_host else self.buffer.device
                self._rooms[key] = torch.empty(
                    2 * tensor.numel(), dtype=tensor.dtype, device=device, pin_memory=on_host
                )
            return self._rooms[key][: tensor.numel()].view(tensor.shape)

        return map_tensors(house, tree)


def _copy(targets: list[Tensor], sources: list[Tensor]) -> None:
    for target, source in zip(targets, sources, strict=True):
        target.copy_(source, non_blocking=True)
