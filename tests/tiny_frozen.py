"""Tiny stand-ins for the frozen models, saved as the real ones are."""

import json
import string

import safetensors.torch
import timm
import torch
from tokenizers import Tokenizer, models, processors

from oraq.data.pixels import pixels_of
from oraq.frozen import detr
from oraq.frozen.text import LAYER_NAMES
from oraq.models.backbones import build_backbone
from oraq.models.layers.basic import box_head
from oraq.models.layers.transformer import Decoder, EncoderLayer, TransformerConfig
from oraq_data.synthetic.scenes import draw_scene

WIDTH, QUERIES, TOWER = 32, 12, "vit_base_patch16_siglip_224"
FOUND = {1: 21.0, 2: 20.0, 37: 20.0, 47: 20.0}  # the biases of person, bicycle, ball and cup
LANGUAGE_WIDTH, CONTEXT = 24, 40


def tiny_frozen(folder):
    """The settings with which `fast` downloads nothing, and keeps its cache in `folder`."""
    return {
        "student.detector": str(save_detr(folder / "detr.safetensors")),
        "student.language": str(save_siglip(folder / "siglip")),
        "runtime.cache_dir": str(folder / "cache"),
        "image_size": 64,
    }


def save_detr(path, seed=0):
    """Random, but its queries differ: some are people, and the others bicycles, balls and cups."""
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        config = TransformerConfig(width=WIDTH, heads=1, feedforward=32)
        parts = {
            "backbone": build_backbone("tiny"),
            "projection": torch.nn.Linear(64, WIDTH),
            "encoder": torch.nn.ModuleList([EncoderLayer(config)]),
            "decoder": Decoder(config, 2),
            "class_head": torch.nn.Linear(WIDTH, 92),
            "box_head": box_head(WIDTH),
        }
        weights = torch.nn.ModuleDict(parts).state_dict()
        weights["query_embed.weight"] = 30 * torch.randn(QUERIES, WIDTH)
    path.parent.mkdir(parents=True, exist_ok=True)
    safetensors.torch.save_file(weights, path)

    # Random layers give all queries nearly one embedding, so the heads must magnify the rest.
    with torch.random.fork_rng(devices=[]), torch.no_grad():
        model = detr.FrozenDetr(detr.describe(str(path)), detr.read_weights(str(path))).eval()
        picture = draw_scene("a", look_alikes=False)[0].resize((96, 64))
        embeddings = model(pixels_of(picture)[None]).embeddings[0]
    mean, spread = embeddings.mean(dim=0), embeddings.std(dim=0).mean()
    for layer, gain in (("class_head", 4), ("box_head.layers.0", 10)):
        weights[f"{layer}.weight"] *= gain / spread
        weights[f"{layer}.bias"] = -weights[f"{layer}.weight"] @ mean
    weights["class_head.bias"][list(FOUND)] += torch.tensor(list(FOUND.values()))
    safetensors.torch.save_file(weights, path)
    return path


def save_siglip(folder, seed=0):
    width, letters = LANGUAGE_WIDTH, ["<pad>", "<eos>", " ", *string.ascii_lowercase]
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        trunk = timm.create_model(TOWER, num_classes=0, embed_dim=width, depth=1, img_size=64)
        weights = trunk.state_dict(prefix="visual.trunk.")
        for name, tensor in torch.nn.TransformerEncoderLayer(width, 2, 48).state_dict().items():
            for theirs, ours in list(LAYER_NAMES.items())[1:]:
                name = name.replace(ours, theirs)
            weights[f"text.transformer.resblocks.0.{name}"] = 3 * tensor
        weights["text.token_embedding.weight"] = torch.randn(len(letters), width)
        weights["text.positional_embedding"] = torch.randn(CONTEXT, width)
        weights |= torch.nn.LayerNorm(width).state_dict(prefix="text.ln_final.")
        weights |= torch.nn.Linear(width, width).state_dict(prefix="text.text_projection.")
    folder.mkdir(parents=True, exist_ok=True)
    safetensors.torch.save_file(weights, folder / "open_clip_model.safetensors")

    tokenizer = Tokenizer(models.BPE({letter: n for n, letter in enumerate(letters)}, []))
    tokenizer.post_processor = processors.TemplateProcessing("$A <eos>", None, [("<eos>", 1)])
    tokenizer.save(str(folder / "tokenizer.json"))
    text = {"context_length": CONTEXT, "vocab_size": len(letters), "width": width, "heads": 2}
    text |= {"layers": 1, "mlp_ratio": 2, "no_causal_mask": True, "proj_bias": True}
    text |= {"pool_type": "last", "norm_kwargs": {"eps": 1e-6}}
    text |= {"act_kwargs": {"approximate": "tanh"}}
    vision = {"image_size": 64, "timm_model_name": TOWER, "timm_pool": "map", "timm_proj": "none"}
    config = {
        "model_cfg": {"embed_dim": width, "vision_cfg": vision, "text_cfg": text},
        "preprocess_cfg": {"mean": [0.5] * 3, "std": [0.5] * 3},
    }
    (folder / "open_clip_config.json").write_text(json.dumps(config))
    return folder
