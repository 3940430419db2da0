"""Other programs' checkpoints under Oraq's names: those of DETR and of its heirs."""

import argparse
import pickle
import re
from pathlib import Path
from typing import Any

import safetensors.torch
import torch
from safetensors import SafetensorError

from oraq.weights.model_file import Weights
from oraq_data.errors import OraqError

BATCH_NORM_EPSILON = 1e-5

# Applied in turn. Where two spellings stand side by side, the first is Hugging Face's.
_RENAMES = (
    (r"^(module\.)?(model\.|transformer\.)?", ""),
    (r"^backbone\.(conv_encoder\.model|0\.body)\.", "backbone."),
    (r"^(input_projection|input_proj)\.", "projection."),
    (r"^(query_position_embeddings|query_embed)\.weight", "queries"),
    (r"^(class_labels_classifier|class_embed)\.", "class_head."),
    (r"^(bbox_predictor|bbox_embed)\.", "box_head."),
    (r"^obj_class_embed\.", "object_head."),
    (r"^verb_class_embed\.", "verb_head."),
    (r"^sub_bbox_embed\.", "human_box_head."),
    (r"^obj_bbox_embed\.", "object_box_head."),
    (r"^query_embed_sp\.", "teacher.position."),
    (r"^query_embed_obj\.", "teacher.content."),
    (r"^encoder\.layers\.(\d+)\.norm2", r"encoder.layers.\1.norm3"),
    (r"^encoder\.layers\.", "encoder."),
    (r"^decoder\.layernorm\.", "decoder.norm."),
    (r"\.(self_attn_layer_norm|norm1)\.", ".attention.norm."),
    (r"\.(encoder_attn_layer_norm|norm2)\.", ".cross_norm."),
    (r"\.(final_layer_norm|norm3)\.", ".feedforward.norm."),
    (r"\.(fc1|linear1)\.", ".feedforward.expand."),
    (r"\.(fc2|linear2)\.", ".feedforward.reduce."),
    (r"\.self_attn\.", ".attention."),
    (r"\.(encoder_attn|multihead_attn)\.", ".cross."),
    (r"\.q_proj\.", ".query."),
    (r"\.k_proj\.", ".key."),
    (r"\.v_proj\.", ".value."),
    (r"\.(o|out)_proj\.", ".out."),
)


def read_checkpoint(path: Path) -> tuple[Weights, dict[str, Any]]:
    """The tensors, and the options of the run that made them. No pickled code is run."""
    if not path.is_file():
        raise OraqError(f"There is no checkpoint at {path}.")
    try:
        if path.suffix == ".safetensors":
            return safetensors.torch.load_file(path), {}
        with torch.serialization.safe_globals([argparse.Namespace]):
            saved = torch.load(path, map_location="cpu", weights_only=True)
        weights = dict(saved.get("model", saved))
    except pickle.UnpicklingError as error:
        found = re.search(r"GLOBAL (\S+)", str(error))
        reason = f"it would run {found[1]} when loaded" if found else "it is not a checkpoint"
        raise OraqError(f"{path} is refused: {reason}.") from None
    except (RuntimeError, SafetensorError, AttributeError, EOFError, KeyError, TypeError) as error:
        raise OraqError(f"{path} is not a checkpoint, or is cut off: {error!r:.200}") from None
    if not all(isinstance(value, torch.Tensor) for value in weights.values()):
        raise OraqError(f"{path} has no weights under `model`.")
    return weights, getattr(saved.get("args"), "__dict__", {})


def from_detr_family(weights: Weights) -> Weights:
    renamed, resnet = {}, {}
    for name, tensor in weights.items():
        for pattern, replacement in _RENAMES:
            name = re.sub(pattern, replacement, name)
        if name.startswith("backbone."):
            resnet[name.removeprefix("backbone.")] = tensor
        elif ".in_proj_" in name:
            for part, third in zip(("query", "key", "value"), tensor.chunk(3), strict=True):
                renamed[name.replace("in_proj_", f"{part}.")] = third
        else:
            renamed[name] = tensor.flatten(1) if name == "projection.weight" else tensor
    return renamed | {f"backbone.{name}": tensor for name, tensor in from_resnet(resnet).items()}


def from_resnet(weights: Weights) -> Weights:
    """From torchvision's names, with each BatchNorm reduced to a scale and a shift."""
    converted: Weights = {}
    for name, tensor in weights.items():
        parsed = re.fullmatch(r"(?:layer(\d)\.(\d+)\.)?(?:conv(\d)|downsample\.0)\.weight", name)
        if parsed:
            stage, block, conv = parsed.groups()
            place = f"convs.{int(conv) - 1}" if conv else "shortcut"
            ours = f"stages.{int(stage) - 1}.{block}.{place}" if stage else "stem"
            norm = name.removesuffix("weight").replace("conv", "bn").replace("sample.0", "sample.1")
            try:
                scale = (
                    weights[f"{norm}weight"]
                    * (weights[f"{norm}running_var"] + BATCH_NORM_EPSILON).rsqrt()
                )
                shift = weights[f"{norm}bias"] - weights[f"{norm}running_mean"] * scale
            except KeyError as error:
                raise OraqError(f"The checkpoint's ResNet lacks {error}.") from None
            converted |= {f"{ours}.weight": tensor, f"{ours}.scale": scale, f"{ours}.shift": shift}
    return converted
