"""Which tricks a model gets, for training and for inference."""

from collections.abc import Collection

import torch
from timm.models.resnet import BasicBlock, Bottleneck
from torch import Tensor, nn

from oraq.accelerate.convolution import ConvTricks, compute_dtype
from oraq.accelerate.dropout import use_dropout_table
from oraq.accelerate.padding import pad_resnets
from oraq.accelerate.resnet import fold_resnets
from oraq.accelerate.sampling import use_embedding_bags
from oraq.models.backbones.normalize import Normalize
from oraq.models.layers.transformer import EncoderLayer

# `fuse` and `products` need `fold`.
CPU_TRICKS = ("channels_last", "fold", "fuse", "products", "dropout_table", "embedding_bags")


def default_tricks(device: torch.device) -> tuple[str, ...]:
    return CPU_TRICKS if device.type == "cpu" else ("channels_last", "fold")


def accelerate_training(model: nn.Module, tricks: Collection[str]) -> None:
    """The model must have its weights and be on its device, and have no optimiser yet."""
    if "channels_last" in tricks:
        _to_channels_last(model)
    if "fold" in tricks:
        fold_resnets(model, ConvTricks(fuse="fuse" in tricks, products="products" in tricks))
    if "dropout_table" in tricks:
        use_dropout_table(model)
    if "embedding_bags" in tricks:
        use_embedding_bags(model)


def accelerate_inference(model: nn.Module, device: torch.device, dtype: torch.dtype) -> None:
    """Fold and cast the weights once and for all. The model can then no longer be trained."""
    _to_channels_last(model)
    fold_resnets(model, ConvTricks(fuse=device.type == "cpu", baked=dtype))
    if device.type == "cuda":
        pad_resnets(model)
    else:
        use_embedding_bags(model)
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
        elif isinstance(module, Normalize):
            module.register_forward_hook(_channels_last_output)


def _channels_last_output(module: nn.Module, inputs: object, pixels: Tensor) -> Tensor:
    return pixels.to(compute_dtype(pixels), memory_format=torch.channels_last)
