"""Few shapes for a folded ResNet at inference, with the features of the unpadded picture.

cuDNN plans each convolution anew for every shape. So the input is padded to a multiple of 64.
Beyond the picture's edge a kernel must see zeros, as it does without padding, so that margin is
cleared before each layer that looks at neighbouring cells. The feature maps are then cropped.
"""

import math
import threading

from timm.models.resnet import BasicBlock, Bottleneck
from torch import Tensor, nn
from torch.nn import functional as F
from torchvision.ops import FrozenBatchNorm2d

from oraq.accelerate.convolution import FoldedConv
from oraq.accelerate.resnet import folded_convs
from oraq.models.backbones.timm_backbone import TimmBackbone
from oraq.models.backbones.tiny import TinyResNet

SIDE_STEP = 64
# These never mix one cell with another.
CELLWISE = (nn.Sequential, BasicBlock, Bottleneck, FrozenBatchNorm2d, nn.ReLU, nn.Identity)


def padded_side(side: int) -> int:
    return side + -side % SIDE_STEP


def pad_resnets(model: nn.Module) -> None:
    """After `fold_resnets`. A backbone with any other layer in it stays unpadded."""
    for backbone in model.modules():
        if type(backbone) not in (TimmBackbone, TinyResNet):
            continue
        resnet = backbone.get_submodule("model")
        convs = folded_convs(resnet)
        if not _can_pad(resnet, convs):
            continue
        margin = Margin()
        backbone.get_submodule("normalize").register_forward_hook(margin.add)
        for conv in convs:
            if any(conv.padding):
                conv.before = margin.clear
        for layer in resnet.modules():
            if isinstance(layer, nn.MaxPool2d):
                # It follows a ReLU, so a zero never exceeds the picture's own cells.
                layer.register_forward_pre_hook(lambda _, x, clear=margin.clear: clear(x[0]))
        backbone.register_forward_hook(margin.crop)


class Margin(threading.local):
    """The padding of the pass that this thread is making."""

    size: tuple[int, int]  # height and width, without it

    def add(self, module: nn.Module, inputs: object, x: Tensor) -> Tensor:
        height, width = self.size = x.shape[2], x.shape[3]
        return F.pad(x, (0, padded_side(width) - width, 0, padded_side(height) - height))

    def clear(self, x: Tensor) -> None:
        rows, columns = self._cells(x)
        x[:, :, rows:].zero_()
        x[:, :, :, columns:].zero_()

    def crop(self, module: nn.Module, inputs: object, maps: list[Tensor]) -> list[Tensor]:
        cells = map(self._cells, maps)
        return [x[:, :, :rows, :columns] for x, (rows, columns) in zip(maps, cells, strict=True)]

    def _cells(self, x: Tensor) -> tuple[int, int]:
        """How many of a map's rows and columns the unpadded picture would have."""
        height, width = self.size
        stride = padded_side(height) // x.shape[2]
        return math.ceil(height / stride), math.ceil(width / stride)


def _can_pad(resnet: nn.Module, convs: list[FoldedConv]) -> bool:
    folded = {conv.conv for conv in convs}

    def is_known(layer: nn.Module) -> bool:
        if type(layer) is nn.MaxPool2d:
            geometry = layer.kernel_size, layer.stride, layer.padding, layer.ceil_mode
            return geometry == (3, 2, 1, False)
        if isinstance(layer, nn.Conv2d):
            return layer in folded and layer.padding == tuple(n // 2 for n in layer.kernel_size)
        return layer is resnet or type(layer) in CELLWISE

    return bool(convs) and all(map(is_known, resnet.modules()))
