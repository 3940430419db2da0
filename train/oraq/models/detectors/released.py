"""Other programs' checkpoints under Oraq's names: those of DETR and of its heirs."""

import re

from oraq.models.pretrained import Weights

# Applied in turn. Where two spellings stand side by side, the first is Hugging Face's.
_RENAMES = (
    (r"^(module\.)?(model\.|transformer\.)?", ""),
    (r"^backbone\.(conv_encoder\.model|0\.body)\.", "backbone.model."),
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


def is_detr(weights: Weights) -> bool:
    return any(re.search(r"query_(position_embeddings|embed)\.", name) for name in weights)


def from_detr_family(weights: Weights) -> Weights:
    renamed = {}
    for name, tensor in weights.items():
        for pattern, replacement in _RENAMES:
            name = re.sub(pattern, replacement, name)
        if ".in_proj_" in name:
            for part, third in zip(("query", "key", "value"), tensor.chunk(3), strict=True):
                renamed[name.replace("in_proj_", f"{part}.")] = third
        elif name == "projection.weight":
            renamed[name] = tensor.flatten(1)  # a 1×1 convolution, as a linear layer
        elif not name.endswith("num_batches_tracked"):
            renamed[name] = tensor
    return renamed
