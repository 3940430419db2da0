"""A convolution, a frozen BatchNorm, a shortcut and a ReLU, as one pass over the activations."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from oraq.models.layers import compute_dtype

_ONEDNN = bool(torch.backends.mkldnn.is_available())
_ONEDNN_BF16 = _ONEDNN and bool(torch.ops.mkldnn._is_mkldnn_bf16_supported())
# Without AVX-512, oneDNN's gradients of a wide convolution are slower than matrix products:
# by half for the weight, and threefold for the input of a strided shortcut.
_AVX2 = torch.backends.cpu.get_cpu_capability() == "AVX2"
WIDE = 128  # input channels


class ConvNorm(nn.Module):
    """The norm is folded in at each step: stored folded, the weights would learn at other rates."""

    scale: Tensor
    shift: Tensor

    def __init__(self, inputs: int, outputs: int, size: int, stride: int = 1) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.empty(outputs, inputs, size, size))
        nn.init.kaiming_uniform_(self.weight, nonlinearity="relu")
        self.register_buffer("scale", torch.ones(outputs))
        self.register_buffer("shift", torch.zeros(outputs))
        self.stride, self.padding = [stride] * 2, [size // 2] * 2
        self.fast, self.cudnn_fusion = True, False
        self.baked: tuple[Tensor, Tensor] | None = None

    def folded(self, dtype: torch.dtype) -> tuple[Tensor, Tensor]:
        return (self.weight * self.scale[:, None, None, None]).to(dtype), self.shift.to(dtype)

    def bake(self, dtype: torch.dtype) -> None:
        """Fold once and for all, for a model that will not be trained."""
        weight, bias = self.folded(dtype)
        self.baked = weight.contiguous(memory_format=torch.channels_last), bias

    def forward(self, x: Tensor, shortcut: Tensor | None = None, relu: bool = True) -> Tensor:
        if not self.fast:
            y = F.conv2d(x, self.weight, None, self.stride, self.padding)
            y = y * self.scale[:, None, None] + self.shift[:, None, None]
        else:
            weight, bias = self.baked or self.folded(compute_dtype(x))
            if relu and self._can_fuse(x):
                return _Fused.apply(x, weight, bias, shortcut, self.stride, self.padding)
            if weight.requires_grad and weight.shape[-1] == 1 and _prefers_products(x):
                cells = x.movedim(1, -1)[:, :: self.stride[0], :: self.stride[1]].contiguous()
                y = F.linear(cells, weight.flatten(1), bias).movedim(-1, 1)
            else:
                y = F.conv2d(x, weight, bias, self.stride, self.padding)
        y = y if shortcut is None else y + shortcut
        return y.relu_() if relu else y

    def _can_fuse(self, x: Tensor) -> bool:
        if torch.compiler.is_compiling():
            return False  # the compiler fuses by itself
        if x.is_cuda:
            # On a stem's 3 channels, cuDNN's fused kernel has been many times slower.
            return self.cudnn_fusion and x.dtype == torch.bfloat16 and x.shape[1] > 3
        return x.is_cpu and _ONEDNN and (x.dtype == torch.float32 or _ONEDNN_BF16)


class _Fused(torch.autograd.Function):
    """cuDNN and oneDNN both have this operation, but torch gives it no gradient."""

    @staticmethod
    def forward(
        ctx: Any,
        x: Tensor,
        weight: Tensor,
        bias: Tensor,
        shortcut: Tensor | None,
        stride: list[int],
        padding: list[int],
    ) -> Tensor:
        if x.is_cuda:
            geometry = stride, padding, [1, 1], 1
            if shortcut is None:
                y = torch.cudnn_convolution_relu(x, weight, bias, *geometry)
            else:
                y = torch.cudnn_convolution_add_relu(x, weight, shortcut, 1, bias, *geometry)
        else:
            fused, geometry = torch.ops.mkldnn._convolution_pointwise, (padding, stride, [1, 1], 1)
            if shortcut is None:
                y = fused(x, weight, bias, *geometry, "relu", [], "")
            else:
                y = fused.binary(x, shortcut, weight, bias, *geometry, "add", None, "relu", [], "")
        ctx.save_for_backward(x, weight, y)
        ctx.geometry = stride, padding
        return y

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        x, weight, y = ctx.saved_tensors
        gradient = torch.ops.aten.threshold_backward(gradient, y, 0)
        by_products = ctx.needs_input_grad[1] and _prefers_products(x)
        wanted = [ctx.needs_input_grad[0], ctx.needs_input_grad[1] and not by_products, False]
        of_x, of_weight, _ = torch.ops.aten.convolution_backward(
            gradient, x, weight, None, *ctx.geometry, [1, 1], False, [0, 0], 1, wanted
        )
        if by_products:
            of_weight = _weight_gradient(gradient, x, weight.shape[-1], ctx.geometry[0][0])
        return of_x, of_weight, None, gradient if ctx.needs_input_grad[3] else None, None, None


def _prefers_products(x: Tensor) -> bool:
    return _AVX2 and x.is_cpu and x.shape[1] >= WIDE and not torch.compiler.is_compiling()


def _weight_gradient(gradient: Tensor, x: Tensor, size: int, stride: int) -> Tensor:
    """For each place in the kernel, the outputs' gradients times the inputs that it saw."""
    x, gradient = x.movedim(1, -1), gradient.movedim(1, 0).flatten(1)
    x = F.pad(x, [0, 0, *[size // 2] * 4]) if size > 1 else x
    seen = x.unfold(1, size, stride).unfold(2, size, stride)
    places = [gradient @ seen[..., i, j].flatten(0, 2) for i in range(size) for j in range(size)]
    return torch.stack(places, dim=1).unflatten(1, (size, size)).movedim(-1, 1)
