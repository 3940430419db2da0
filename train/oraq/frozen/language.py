"""SigLIP 2's files, as open_clip stores them, and its image tower, which is one of timm's ViTs."""

from pathlib import Path

import timm
import torch
from safetensors import SafetensorError, safe_open
from torch import Tensor, nn
from torch.nn import functional as F

from oraq.fixed_shapes import crop_and_resize
from oraq.frozen.info import LanguageInfo
from oraq.frozen.sources import files_digest, model_file
from oraq.models.backbones.normalize import Normalize
from oraq.models.pretrained import Weights, load_exactly
from oraq.structures import Images
from oraq_data.errors import OraqError
from oraq_data.files import read_json

CONFIG, WEIGHTS = "open_clip_config.json", "open_clip_model.safetensors"
IMAGE_TOWER = "visual.trunk."
# The text tower that oraq.frozen.text builds.
TEXT_TOWER = {"no_causal_mask": True, "pool_type": "last", "proj_bias": True}


def language_file(source: str, name: str) -> Path:
    return model_file(source, name, "student.language")


def describe(source: str) -> LanguageInfo:
    config = read_json(language_file(source, CONFIG))
    model = config.get("model_cfg", {})
    vision, text = model.get("vision_cfg", {}), model.get("text_cfg", {})
    if vision.get("timm_pool") != "map" or not TEXT_TOWER.items() <= text.items():
        raise OraqError(
            f"{source} (student.language) is not a SigLIP in open_clip's layout, as "
            "timm/ViT-B-16-SigLIP2 is."
        )
    digest = files_digest(language_file(source, CONFIG), language_file(source, WEIGHTS))
    return LanguageInfo(source=source, digest=digest, width=model["embed_dim"], architecture=config)


def read_tower(source: str, prefix: str) -> Weights:
    """The tensors are mapped from the file, so only those that are used get read."""
    path = language_file(source, WEIGHTS)
    try:
        with safe_open(path, "pt") as file:
            names = [name for name in file.offset_keys() if name.startswith(prefix)]
            return {name.removeprefix(prefix): file.get_tensor(name) for name in names}
    except SafetensorError as error:
        raise OraqError(f"{path} is damaged or cut off: {error}. Download it again.") from None


def read_weights(source: str) -> Weights:
    """In half precision, which halves a model file. Cached features come from the same numbers."""
    return {name: tensor.half() for name, tensor in read_tower(source, IMAGE_TOWER).items()}


class ImageTower(nn.Module):
    def __init__(self, info: LanguageInfo, weights: Weights) -> None:
        super().__init__()
        vision = info.architecture["model_cfg"]["vision_cfg"]
        name, self.side = vision["timm_model_name"], vision["image_size"]
        # timm would also take the address of a model, which a file must not be able to name.
        if name not in timm.list_models(module="vision_transformer"):
            raise OraqError(f"{info.source} has the image tower {name}, which is no ViT of timm's.")
        blocks = {key.split(".")[1] for key in weights if key.startswith("blocks.")}
        shape = {"embed_dim": info.width, "depth": len(blocks), "img_size": self.side}
        with torch.device("meta"):  # drawing its random weights takes longer than a picture
            self.trunk = timm.create_model(name, num_classes=0, **shape)
        load_exactly(self.trunk.to_empty(device="cpu"), weights, info.source)
        statistics = info.architecture["preprocess_cfg"]
        self.normalize = Normalize(statistics["mean"], statistics["std"])

    def forward(self, pixels: Tensor, windows: Tensor) -> Tensor:
        """[views, patches, E] of one picture's [views, 4] windows, as corners in whole pixels."""
        with torch.autocast(pixels.device.type, enabled=False):
            views = crop_and_resize(pixels[None], windows[None], self.side)[0]
        return self.trunk.forward_features(self.normalize(Images(views.permute(0, 2, 3, 1))))

    def pool(self, patches: Tensor, boxes: Tensor, which: Tensor) -> Tensor:
        """[n, E]: the tower's own pooling, over the patches that each of the [n, 4] boxes covers.

        `which` is [views, n], with a 1 for the view by which a box's corners are normalised. timm's
        layer would project the patches again for every box, which costs as much as another view.
        """
        layer, side = self.trunk.attn_pool, self.trunk.patch_embed.grid_size[0]
        edges = torch.arange(side, device=boxes.device, dtype=boxes.dtype)
        # How much of each column and of each row lies inside: [n, 2, side].
        low, high = boxes[:, :2, None] * side, boxes[:, 2:, None] * side
        inside = (high.minimum(edges + 1) - low.maximum(edges)).clamp(min=0)
        covered = (inside[:, 1, :, None] * inside[:, 0, None, :]).flatten(1)  # [n, patches]
        covered = (which.T[..., None] * covered[:, None]).flatten(1)  # [n, views × patches]

        query = layer.q(layer.latent[0]).view(layer.num_heads, 1, -1)
        projected = layer.kv(patches.flatten(0, 1)).unflatten(-1, (2, layer.num_heads, -1))
        keys, values = projected.permute(1, 2, 0, 3).unbind()
        logits = (query @ keys.mT).float() * layer.scale + covered.clamp(min=1e-20).log()
        attended = logits.softmax(dim=-1).to(values.dtype) @ values  # [heads, n, E / heads]
        x = layer.proj(attended.transpose(0, 1).flatten(1)).float()
        return F.normalize(x + layer.mlp(layer.norm(x)), dim=-1)
