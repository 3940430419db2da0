"""A ResNet of two blocks, which learns the drawn datasets from scratch in minutes."""

from timm.models.resnet import BasicBlock
from torch import Tensor, nn
from torchvision.ops import FrozenBatchNorm2d

from oraq.models.backbones.base import Backbone
from oraq.models.backbones.normalize import Normalize
from oraq.models.pretrained import Weights
from oraq.structures import Images
from oraq_data.errors import OraqError
from oraq_data.pictures.images import IMAGENET_STATISTICS

NO_WEIGHTS = "The tiny backbone has no pretrained weights: --set student.weights=null."


class TinyResNet(Backbone):
    def __init__(self) -> None:
        super().__init__()
        self.normalize = Normalize(*IMAGENET_STATISTICS)
        self.channels, self.strides = [48, 64], [8, 16]
        # Named as timm's ResNets are.
        self.model = nn.ModuleDict(
            {
                "conv1": nn.Conv2d(3, 24, 5, stride=2, padding=2, bias=False),
                "bn1": FrozenBatchNorm2d(24),
                "act1": nn.ReLU(inplace=True),
                "maxpool": nn.MaxPool2d(3, stride=2, padding=1),
                "layer2": _stage(24, 48),
                "layer3": _stage(48, 64),
            }
        )
        for module in self.modules():
            if isinstance(module, nn.Conv2d):
                nn.init.kaiming_uniform_(module.weight, nonlinearity="relu")

    def forward(self, images: Images) -> list[Tensor]:
        x, features = self.normalize(images), []
        for layer in self.model.values():
            x = layer(x)
            features.append(x)
        return features[-2:]

    def load_default_weights(self) -> None:
        raise OraqError(NO_WEIGHTS)

    def load_weights(self, weights: Weights, source: str) -> None:
        raise OraqError(NO_WEIGHTS)


def _stage(inputs: int, outputs: int) -> nn.Sequential:
    def norm(channels: int, **_: object) -> FrozenBatchNorm2d:
        return FrozenBatchNorm2d(channels)

    shortcut = nn.Sequential(nn.Conv2d(inputs, outputs, 1, stride=2, bias=False), norm(outputs))
    return nn.Sequential(BasicBlock(inputs, outputs, 2, shortcut, norm_layer=norm))
