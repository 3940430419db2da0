"""timm's ResNets, with each frozen BatchNorm folded into its convolution."""

from typing import Any

from timm.models.resnet import BasicBlock, Bottleneck
from torch import Tensor, nn
from torchvision.ops import FrozenBatchNorm2d

from oraq.accelerate.convolution import ConvTricks, FoldedConv
from oraq.models.backbones import Backbone


def fold_resnets(model: nn.Module, tricks: ConvTricks) -> None:
    """Blocks and stems with anything more in them, such as attention, stay as timm wrote them."""
    for backbone in model.modules():
        if not isinstance(backbone, Backbone):
            continue
        blocks = [block for block in backbone.modules() if type(block) in (BasicBlock, Bottleneck)]
        for block in filter(_is_plain, blocks):
            block.forward = FoldedBlock(block, tricks)
        if blocks:
            _fold_stem(backbone.model, tricks)


def folded_convs(resnet: nn.Module) -> list[FoldedConv]:
    convs = []
    for module in resnet.modules():
        if isinstance(forward := module.forward, FoldedConv):
            convs.append(forward)
        elif isinstance(forward, FoldedBlock):
            convs += filter(None, [*forward.convs, forward.downsample])
    return convs


def _fold_stem(resnet: Any, tricks: ConvTricks) -> None:
    if _can_fold(resnet.conv1, resnet.bn1) and isinstance(resnet.act1, nn.ReLU):
        resnet.conv1.forward = FoldedConv(resnet.conv1, resnet.bn1, tricks)
        for done in (resnet.bn1, resnet.act1):
            done.forward = _unchanged  # type: ignore[method-assign]


class FoldedBlock:
    def __init__(self, block: Any, tricks: ConvTricks) -> None:
        self.convs = [FoldedConv(conv, norm, tricks) for conv, norm in _layers(block)]
        self.downsample = None
        if block.downsample:
            conv, norm = block.downsample
            self.downsample = FoldedConv(conv, norm, tricks)

    def __call__(self, x: Tensor) -> Tensor:
        shortcut = self.downsample(x, relu=False) if self.downsample else x
        *first, last = self.convs
        for conv in first:
            x = conv(x)
        return last(x, shortcut)


def _layers(block: Any) -> list[tuple[Any, Any]]:
    layers = [(block.conv1, block.bn1), (block.conv2, block.bn2)]
    return [*layers, (block.conv3, block.bn3)] if isinstance(block, Bottleneck) else layers


def _is_plain(block: Any) -> bool:
    downsample = list(block.downsample or [])
    if downsample and (len(downsample) != 2 or not _can_fold(*downsample)):
        return False
    others = [
        module
        for name, module in block.named_children()
        if not name.startswith(("conv", "bn", "downsample"))
    ]
    activations = [module for name, module in block.named_children() if name.startswith("act")]
    return (
        all(_can_fold(conv, norm) for conv, norm in _layers(block))
        and all(type(module) is nn.ReLU for module in activations)
        and all(module in activations or type(module) is nn.Identity for module in others)
    )


def _can_fold(conv: nn.Module, norm: nn.Module) -> bool:
    if type(conv) is not nn.Conv2d or type(norm) is not FrozenBatchNorm2d:
        return False
    return conv.bias is None and conv.groups == 1 and conv.dilation == (1, 1)


def _unchanged(x: Tensor) -> Tensor:
    return x
