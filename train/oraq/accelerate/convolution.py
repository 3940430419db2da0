"""A convolution, a frozen BatchNorm, a shortcut and a ReLU, as one pass over the activations."""

from collections.abc import Callable
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.nn import functional as F

_ONEDNN = bool(torch.backends.mkldnn.is_available())
_ONEDNN_BF16 = _ONEDNN and bool(torch.ops.mkldnn._is_mkldnn_bf16_supported())
# Without AVX-512, oneDNN's gradients of a wide convolution are slower than matrix products:
# by half for the weight, and threefold for the input of a strided shortcut.
_AVX2 = torch.backends.cpu.get_cpu_capability() == "AVX2"
WIDE = 128  # input channels


class ConvTricks(NamedTuple):
    fuse: bool = False  # the shortcut and the ReLU join the convolution's own pass
    products: bool = False  # wide convolutions' gradients as matrix products, where that is faster
    baked: torch.dtype | None = None  # fold once, into this type, for a model that is not trained


class FoldedConv:
    """The norm is folded in at each step: stored folded, the weights would learn at other rates."""

    def __init__(self, conv: Any, norm: Any, tricks: ConvTricks) -> None:
        self.conv, self.tricks = conv, tricks
        self.stride, self.padding = list(conv.stride), list(conv.padding)
        self.scale = norm.weight * (norm.running_var + norm.eps).rsqrt()
        self.shift = norm.bias - norm.running_mean * self.scale
        self.baked = self._folded(tricks.baked) if tricks.baked else None
        self.before: Callable[[Tensor], None] | None = None  # may change the input in place

    def __call__(self, x: Tensor, shortcut: Tensor | None = None, relu: bool = True) -> Tensor:
        x = x.to(compute_dtype(x))
        if self.before:
            self.before(x)
        weight, bias = self.baked or self._folded(x.dtype)
        # A compiler fuses, and chooses its kernels, by itself.
        is_eager = not torch.compiler.is_compiling()
        is_wide = _AVX2 and x.is_cpu and x.shape[1] >= WIDE
        products = self.tricks.products and is_eager and is_wide and weight.requires_grad
        if relu and self.tricks.fuse and is_eager and _can_fuse(x):
            return _Fused.apply(x, weight, bias, shortcut, self.stride, self.padding, products)
        if products and weight.shape[-1] == 1:
            cells = x.movedim(1, -1)[:, :: self.stride[0], :: self.stride[1]].contiguous()
            y = F.linear(cells, weight.flatten(1), bias).movedim(-1, 1)
        else:
            y = F.conv2d(x, weight, bias, self.stride, self.padding)
        if shortcut is not None:
            y = y + shortcut
        return y.relu_() if relu else y

    def _folded(self, dtype: torch.dtype) -> tuple[Tensor, Tensor]:
        weight = self.conv.weight * self.scale[:, None, None, None]
        return weight.to(dtype), self.shift.to(dtype)


def compute_dtype(tensor: Tensor) -> torch.dtype:
    kind = tensor.device.type
    return torch.get_autocast_dtype(kind) if torch.is_autocast_enabled(kind) else torch.float32


def _can_fuse(x: Tensor) -> bool:
    if x.is_cuda:
        # On a stem's 3 channels, cuDNN's fused kernel has been many times slower.
        return x.dtype == torch.bfloat16 and x.shape[1] > 3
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
        products: bool,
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
        ctx.geometry, ctx.products = (stride, padding), products
        return y

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        x, weight, y = ctx.saved_tensors
        gradient = torch.ops.aten.threshold_backward(gradient, y, 0)
        wants_x, wants_weight, _, wants_shortcut = ctx.needs_input_grad[:4]
        wanted = [wants_x, wants_weight and not ctx.products, False]
        of_x, of_weight, _ = torch.ops.aten.convolution_backward(
            gradient, x, weight, None, *ctx.geometry, [1, 1], False, [0, 0], 1, wanted
        )
        if ctx.products:
            of_weight = _weight_gradient(gradient, x, weight.shape[-1], ctx.geometry[0][0])
        return of_x, of_weight, None, gradient if wants_shortcut else None, None, None, None


def _weight_gradient(gradient: Tensor, x: Tensor, size: int, stride: int) -> Tensor:
    """For each position in the kernel, the outputs' gradients times the inputs that it saw."""
    x, gradient = x.movedim(1, -1), gradient.movedim(1, 0).flatten(1)
    if margin := size // 2:
        x = F.pad(x, [0, 0, margin, margin, margin, margin])
    windows = x.unfold(1, size, stride).unfold(2, size, stride)  # [B, h, w, inputs, size, size]
    by_position = [
        gradient @ windows[..., row, column].flatten(0, 2)
        for row in range(size)
        for column in range(size)
    ]
    return torch.stack(by_position, dim=1).unflatten(1, (size, size)).movedim(-1, 1)
