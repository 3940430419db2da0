"""What a student may ask of its backbone."""

from torch import Tensor, nn

from oraq.models.backbones.normalize import Normalize
from oraq.models.pretrained import Weights
from oraq.structures import Images


class Backbone(nn.Module):
    """Gives one feature map a stride, finest first. Any BatchNorm is frozen, as in DETR."""

    normalize: Normalize
    channels: list[int]
    strides: list[int]
    finest_stride = 8  # of the maps that a multi-scale student should use
    memory_factor = 1  # about how many times a ResNet's memory a pixel takes in training
    exportable = True

    def forward(self, images: Images) -> list[Tensor]:
        """[B, channels, h, w] for each stride."""
        raise NotImplementedError

    def load_default_weights(self) -> None:
        """Those that its makers published, which `student.weights=imagenet` asks for."""
        raise NotImplementedError

    def load_weights(self, weights: Weights, source: str) -> None:
        raise NotImplementedError

    def start_from_scratch(self) -> None:
        """Make its random weights fit to train."""

    def freeze_early_layers(self) -> None:
        """Those that the papers do not train, where the weights are pretrained."""
