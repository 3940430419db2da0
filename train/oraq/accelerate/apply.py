"""Which tricks a model gets, for training and for inference."""

from collections.abc import Collection

import torch
from timm.models.resnet import BasicBlock, Bottleneck
from torch import nn

from oraq.accelerate.convolution import ConvTricks
from oraq.accelerate.dropout import use_chunked_attention, use_dropout_table
from oraq.accelerate.resnet import fold_resnets
from oraq.models.backbones.normalize import Normalize
from oraq.models.layers.transformer import EncoderLayer

# `fold` goes with channels-last, and is needed by `fuse` and `products`.
CPU_TRICKS = ("fold", "fuse", "products", "dropout")


def default_tricks(device: torch.device, cudnn_fusion: bool = False) -> tuple[str, ...]:
    if device.type == "cpu":
        return CPU_TRICKS
    return ("fold", "fuse") if cudnn_fusion else ("fold",)


def accelerate_training(model: nn.Module, tricks: Collection[str]) -> None:
    """The model must have its weights and be on its device, and have no optimiser yet."""
    if "fold" in tricks:
        _to_channels_last(model)
        fold_resnets(model, ConvTricks(fuse="fuse" in tricks, products="products" in tricks))
    if "dropout" in tricks:
        use_dropout_table(model)
        use_chunked_attention(model)


def accelerate_inference(model: nn.Module, device: torch.device, dtype: torch.dtype) -> None:
    """Fold and cast the weights once and for all. The model can then no longer be trained."""
    _to_channels_last(model)
    fold_resnets(model, ConvTricks(fuse=device.type == "cpu", baked=dtype))
    for module in model.modules():
        if type(module) is nn.Linear:
            module.to(dtype)


def compile_layers(model: nn.Module, backend: str = "inductor") -> None:
    """Layer by layer, so that like layers share one compilation, for images of any size."""
    torch._dynamo.config.recompile_limit = 64
    for module in model.modules():
        if isinstance(module, Normalize | BasicBlock | Bottleneck | EncoderLayer):
            module.compile(dynamic=True, backend=backend)


def _to_channels_last(model: nn.Module) -> None:
    for module in model.modules():
        if isinstance(module, nn.Conv2d):
            module.to(memory_format=torch.channels_last)
