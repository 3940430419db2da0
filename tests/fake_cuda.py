"""A GPU that has devices, dtypes and shapes but no values, from PyTorch's fake tensors.

Mixing devices fails as it would on a real one, and so does reading a value on the host. It knows
nothing of streams, kernels or speed.
"""

from collections import defaultdict
from contextlib import ExitStack, contextmanager
from graphlib import TopologicalSorter
from unittest.mock import MagicMock, patch

import torch
from torch._subclasses.fake_tensor import FakeTensorMode, unset_fake_temporarily

from oraq.structures import map_tensors

CUDA = torch.device("cuda", 0)


def _nodes_from_the_loss(root):
    consumers, unseen = {root: set()}, [root]
    while unseen:
        node = unseen.pop()
        for producer in {function for function, _ in node.next_functions} - {None}:
            if producer not in consumers:
                unseen.append(producer)
            consumers.setdefault(producer, set()).add(node)
    return TopologicalSorter(consumers).static_order()


@torch.no_grad()
def _leaf_gradients(loss):
    """Autograd's engine asks the driver for a context, so this calls the graph's nodes itself."""
    arriving, leaves = defaultdict(list), {}
    arriving[loss.grad_fn, 0].append(torch.ones_like(loss))
    for node in _nodes_from_the_loss(loss.grad_fn):
        gradients = []
        for output, like in enumerate(node._input_metadata):
            # The engine undoes broadcasts and casts between nodes, but never moves a gradient.
            parts = [g.sum_to_size(like.shape).to(like.dtype) for g in arriving[node, output]]
            gradients.append(sum(parts) if parts else None)
        if hasattr(node, "variable"):
            leaves[node.variable] = gradients[0]
        elif any(gradient is not None for gradient in gradients):
            results = node.apply(*gradients) if hasattr(node, "apply") else node(*gradients)
            results = results if isinstance(results, tuple) else (results,)
            for edge, result in zip(node.next_functions, results, strict=False):
                if result is not None:
                    arriving[edge].append(result)
    return leaves


def _backward(loss):
    for leaf, gradient in _leaf_gradients(loss).items():
        if gradient is not None:
            leaf.grad += gradient


def _grad(loss, parameters, allow_unused):
    return list(map(_leaf_gradients(loss).get, parameters))


def matching_zeros(match):
    """The matcher needs values. It gets zeros of the costs' shapes and dtypes, from the host."""

    def on_zeros(costs):
        assert not any(cost.is_cuda for cost in costs)
        with unset_fake_temporarily():
            matching = match([torch.zeros(cost.shape, dtype=cost.dtype) for cost in costs])
        return map_tensors(torch.empty_like, matching)

    return on_zeros


@contextmanager
def fake_cuda():
    mocked = "CUDAGraph", "current_stream", "graph_pool_handle", "manual_seed"
    replaced = {f"torch.cuda.{name}": MagicMock() for name in mocked} | {
        "torch.Tensor.backward": _backward,
        "torch.Tensor.pin_memory": torch.Tensor.cpu,
        "torch.autograd.grad": _grad,
        "torch.cudnn_convolution_relu": torch.conv2d,
        "torch.cudnn_convolution_add_relu": lambda x, w, z, _, *rest: torch.conv2d(x, w, *rest) + z,
        "torch.utils.swap_tensors": lambda old, new: setattr(old, "data", new),
        "torch.cuda.get_device_capability": lambda *_: (9, 0),
        "torch.cuda.is_bf16_supported": lambda **_: True,
        "torch.cuda.amp.common.amp_definitely_not_available": lambda: False,
    }
    with ExitStack() as stack:
        for name, replacement in replaced.items():
            stack.enter_context(patch(name, replacement))
        stack.enter_context(FakeTensorMode(allow_non_fake_inputs=True))
        yield
