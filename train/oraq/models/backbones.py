"""ResNets with frozen BatchNorm, and timm's Swin. Each gives one feature map a stage."""

from collections.abc import Sequence
from types import MethodType
from typing import Any, NamedTuple, cast

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from oraq.models.colours import Colours
from oraq.models.convolution import ConvNorm
from oraq.tensors import Images
from oraq_data.errors import OraqError


class Shape(NamedTuple):
    depths: tuple[int, ...]
    widths: tuple[int, ...]  # the stem's, then each stage's
    bottleneck: bool


RESNETS = {
    "tiny": Shape((0, 1, 1), (24, 24, 48, 64), False),
    "resnet18": Shape((2, 2, 2, 2), (64, 64, 128, 256, 512), False),
    "resnet50": Shape((3, 4, 6, 3), (64, 256, 512, 1024, 2048), True),
    "resnet101": Shape((3, 4, 23, 3), (64, 256, 512, 1024, 2048), True),
}
IMAGENET_WEIGHTS = {
    "resnet18": "resnet18.a1_in1k",
    "resnet50": "resnet50.tv_in1k",
    "resnet101": "resnet101.tv_in1k",
    "swin-t": "swin_tiny_patch4_window7_224.ms_in1k",
    "swin-s": "swin_small_patch4_window7_224.ms_in1k",
    "swin-b": "swin_base_patch4_window12_384.ms_in22k",
    "swin-l": "swin_large_patch4_window12_384.ms_in22k",
}


class Backbone(nn.Module):
    widths: Sequence[int]

    def __init__(self) -> None:
        super().__init__()
        self.colours = Colours()

    def forward(self, images: Images) -> list[Tensor]:
        raise NotImplementedError


class Block(nn.Module):
    def __init__(self, inputs: int, outputs: int, stride: int, bottleneck: bool) -> None:
        super().__init__()
        inner = outputs // 4
        self.convs = nn.ModuleList(
            [
                ConvNorm(inputs, inner, 1),
                ConvNorm(inner, inner, 3, stride),
                ConvNorm(inner, outputs, 1),
            ]
            if bottleneck
            else [ConvNorm(inputs, outputs, 3, stride), ConvNorm(outputs, outputs, 3)]
        )
        reshapes = stride > 1 or inputs != outputs
        self.shortcut = ConvNorm(inputs, outputs, 1, stride) if reshapes else None

    def forward(self, x: Tensor) -> Tensor:
        shortcut = self.shortcut(x, relu=False) if self.shortcut else x
        for conv in self.convs:
            x = conv(x, shortcut if conv is self.convs[-1] else None)
        return x


class ResNet(Backbone):
    def __init__(self, shape: Shape, pretrained: bool) -> None:
        super().__init__()
        self.widths = shape.widths[1:]
        self.stem = ConvNorm(3, shape.widths[0], 7 if shape.depths[0] else 5, stride=2)
        self.stages = nn.ModuleList(
            nn.Sequential(
                *(
                    Block(
                        width if n else shape.widths[stage],
                        width,
                        2 if stage and not n else 1,
                        shape.bottleneck,
                    )
                    for n in range(depth)
                )
            )
            for stage, (depth, width) in enumerate(zip(shape.depths, self.widths, strict=True))
        )
        if pretrained:
            self.stem.requires_grad_(False)
            self.stages[0].requires_grad_(False)
        # Frozen norms cannot adapt, so from scratch each block would double the variance.
        blocks = [block for block in self.modules() if isinstance(block, Block)]
        if len(blocks) > 2:
            for block in blocks:
                cast(ConvNorm, block.convs[-1]).scale.fill_(len(blocks) ** -0.5)

    def forward(self, images: Images) -> list[Tensor]:
        x, features = self.colours(images), []
        if self.stem.fast:
            x = x.contiguous(memory_format=torch.channels_last)
        x = F.max_pool2d(self.stem(x), 3, stride=2, padding=1)
        for stage in self.stages:
            features.append(x := stage(x))
        return features


class Swin(Backbone):
    def __init__(self, name: str) -> None:
        import timm

        super().__init__()
        self.swin = timm.create_model(
            IMAGENET_WEIGHTS[name],
            strict_img_size=False,
            always_partition=True,
            drop_path_rate=0.2,
            num_classes=0,
        )
        self.swin.norm = nn.Identity()
        for stage in self.swin.layers:
            for block in stage.blocks:
                block._attn = MethodType(_attend_padded, block)
        self.widths = [stage["num_chs"] for stage in self.swin.feature_info]
        self.norms = nn.ModuleList(nn.LayerNorm(width) for width in self.widths)

    def forward(self, images: Images) -> list[Tensor]:
        x, features = self.colours(images), []
        x = self.swin.patch_embed(F.pad(x, (0, -x.shape[3] % 4, 0, -x.shape[2] % 4)))
        for stage, norm in zip(self.swin.layers, self.norms, strict=True):
            x = stage(x)
            features.append(norm(x).permute(0, 3, 1, 2))
        return features


def _attend_padded(block: Any, x: Tensor) -> Tensor:
    """timm shifts the windows before it pads, and its mask then joins opposite edges."""
    _, height, width, _ = x.shape
    rows, columns = block.window_size
    padded = F.pad(x, (0, 0, 0, -width % columns, 0, -height % rows))
    return type(block)._attn(block, padded)[:, :height, :width]


def build_backbone(name: str, pretrained: bool) -> Backbone:
    if name in RESNETS:
        return ResNet(RESNETS[name], pretrained)
    if name in IMAGENET_WEIGHTS:
        return Swin(name)
    raise OraqError(
        f"student.backbone is one of {', '.join(RESNETS | IMAGENET_WEIGHTS)}, not {name}."
    )
