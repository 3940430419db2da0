"""Any of timm's models as a backbone. It states its own strides, channels and normalisation."""

from types import MethodType
from typing import Any

import timm
import torch
from timm.layers import FrozenBatchNormAct2d
from timm.layers.norm_act import freeze_batch_norm_2d
from timm.models import is_model_in_modules
from timm.models.swin_transformer import SwinTransformerBlock
from torch import Tensor, nn
from torch.nn import functional as F
from torchvision.ops import FrozenBatchNorm2d

from oraq.models.backbones.base import Backbone
from oraq.models.backbones.normalize import Normalize
from oraq.models.pretrained import Weights, load_exactly
from oraq.structures import Images
from oraq_data.errors import OraqError

# Short names for the papers' backbones, with the weights that they used.
SHORT_NAMES = {
    "resnet18": "resnet18.a1_in1k",
    "resnet50": "resnet50.tv_in1k",
    "resnet101": "resnet101.tv_in1k",
    "swin-t": "swin_tiny_patch4_window7_224.ms_in1k",
    "swin-s": "swin_small_patch4_window7_224.ms_in1k",
    "swin-b": "swin_base_patch4_window12_384.ms_in22k",
    "swin-l": "swin_large_patch4_window12_384.ms_in22k",
}
# What timm's families need in order to take images of any size, by the module that holds them.
ANY_SIZE: dict[str, dict[str, Any]] = {
    "vision_transformer": {"dynamic_img_size": True},
    "deit": {"dynamic_img_size": True},
    "eva": {"dynamic_img_size": True},
    "swin_transformer": {"strict_img_size": False, "always_partition": True, "drop_path_rate": 0.2},
    "swin_transformer_v2": {"strict_img_size": False, "always_partition": True},
}
FROZEN_NORMS = (FrozenBatchNorm2d, FrozenBatchNormAct2d)
PROBE_SIZE = (160, 208)


class TimmBackbone(Backbone):
    def __init__(self, name: str) -> None:
        super().__init__()
        self.name = SHORT_NAMES.get(name, name)
        self.model = self._create()
        statistics = self.model.pretrained_cfg
        self.normalize = Normalize(statistics["mean"], statistics["std"])

        # The last map of each stride. A ViT's all have one stride.
        info = self.model.feature_info
        levels = {stride: level for level, stride in enumerate(info.reduction()) if stride >= 4}
        self.levels, self.strides = list(levels.values()), list(levels)
        self.channels = [info.channels()[level] for level in self.levels]
        self.channels_last = getattr(self.model, "output_fmt", None) == "NHWC"

        modules = dict(self.model.named_modules())
        has_patches = any(name.endswith("patch_embed") for name in modules)
        self.patch_size = self.strides[0] if has_patches else 1
        # Without BatchNorm, a model's inner maps are not normalised.
        self.norms = nn.ModuleList()
        if not any(isinstance(module, FROZEN_NORMS) for module in modules.values()):
            self.norms.extend(nn.LayerNorm(channels) for channels in self.channels)
            self.memory_factor = 4
        for block in modules.values():
            if isinstance(block, SwinTransformerBlock):
                block._attn = MethodType(_attend_padded, block)
                # DINO takes five scales of a Swin. ONNX would fix its windows to one size.
                self.finest_stride, self.exportable = 4, False

    def forward(self, images: Images) -> list[Tensor]:
        x = self.normalize(images)
        if self.patch_size > 1:
            x = F.pad(x, (0, -x.shape[3] % self.patch_size, 0, -x.shape[2] % self.patch_size))
        every_map = self.model(x)
        maps = [every_map[level] for level in self.levels]
        if self.channels_last:
            maps = [x.movedim(-1, 1) for x in maps]
        for level, norm in enumerate(self.norms):
            maps[level] = norm(maps[level].movedim(1, -1)).movedim(-1, 1)
        return maps

    def load_default_weights(self) -> None:
        try:
            pretrained = self._create(pretrained=True)
        except (OSError, RuntimeError, ValueError) as error:
            raise OraqError(
                f"timm's weights for {self.name} are not to be had from huggingface.co: "
                f"{str(error).splitlines()[0]}\n"
                "Check the connection, or --set student.weights=FILE."
            ) from None
        load_exactly(self.model, pretrained.state_dict(), self.name)
        self._probe()

    def load_weights(self, weights: Weights, source: str) -> None:
        """From any layout that timm converts for this model, as it does CLIP's and DINOv2's."""
        # timm passes over what a file lacks. Loaded twice, whatever stayed random differs.
        options = {"pretrained": True, "pretrained_cfg_overlay": {"state_dict": weights}}
        try:
            first, second = (self._create(**options, num_classes=1).state_dict() for _ in range(2))
        except (RuntimeError, KeyError, ValueError) as error:
            raise OraqError(f"{source} does not fit {self.name}: {str(error)[:300]}") from None
        loaded = {name: tensor for name, tensor in first.items() if tensor.equal(second[name])}
        load_exactly(self.model, loaded, source)
        self._probe()

    def start_from_scratch(self) -> None:
        """A frozen norm cannot adapt, so each is set once to the scale of its input."""

        def calibrate(norm: Any, inputs: tuple[Tensor]) -> None:
            norm.running_var.copy_(inputs[0].square().mean())
            # timm starts a residual branch at zero, where a frozen norm would keep it.
            norm.weight.masked_fill_(norm.weight == 0, 0.25)

        norms = [module for module in self.modules() if isinstance(module, FROZEN_NORMS)]
        hooks = [norm.register_forward_pre_hook(calibrate) for norm in norms]
        self._probe()
        for hook in hooks:
            hook.remove()

    def freeze_early_layers(self) -> None:
        if is_model_in_modules(self.name, ["resnet"]):
            self.model.conv1.requires_grad_(False)
            self.model.layer1.requires_grad_(False)

    def _create(self, **options: Any) -> Any:
        if not timm.is_model(self.name):
            raise OraqError(
                f"student.backbone is tiny, {', '.join(SHORT_NAMES)} or one of timm's models, not "
                f"{self.name}. A file of its weights goes in student.weights."
            )
        for module, needed in ANY_SIZE.items():
            if is_model_in_modules(self.name, [module]):
                options |= needed
        try:
            model = timm.create_model(self.name, features_only=True, **options)
        except (RuntimeError, AttributeError, TypeError) as error:
            if options.get("pretrained"):
                raise
            raise OraqError(f"timm's {self.name} cannot be a backbone: {error}") from None
        return freeze_batch_norm_2d(model)

    @torch.no_grad()
    def _probe(self) -> None:
        """Run on a chequered picture of an uneven size, which a model of one fixed size refuses."""
        coarse = torch.rand(1, 3, 12, 16, generator=torch.Generator().manual_seed(0))
        # With more contrast than a photograph, so that norms calibrated on it never amplify one.
        pixels = (255 * F.interpolate(coarse.round(), PROBE_SIZE)).movedim(1, -1).byte()
        try:
            self(Images(pixels))
        except (AssertionError, RuntimeError) as error:
            raise OraqError(
                f"{self.name} does not take images of any size, as a detector's backbone must: "
                f"{error}"
            ) from None


def _attend_padded(block: Any, x: Tensor) -> Tensor:
    """timm's Swin shifts its windows before it pads, and its mask then joins opposite edges."""
    _, height, width, _ = x.shape
    rows, columns = block.window_size
    padded = F.pad(x, (0, 0, 0, -width % columns, 0, -height % rows))
    return type(block)._attn(block, padded)[:, :height, :width]
