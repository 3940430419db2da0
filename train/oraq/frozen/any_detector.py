"""Any object detector of `transformers` as the frozen one, such as RT-DETR, D-FINE or RF-DETR."""

import json
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from oraq.frozen.detections import RawDetections
from oraq.frozen.info import DetectorInfo
from oraq.frozen.sources import files_digest, model_file
from oraq.models.backbones.normalize import Normalize
from oraq.models.detectors.coco import COCO
from oraq.models.layers.basic import Float32Linear
from oraq.models.pretrained import Weights, load_exactly
from oraq.structures import Images
from oraq_data.errors import OraqError
from oraq_data.files import read_json
from oraq_data.pictures.images import IMAGENET_STATISTICS

FILES = ("config.json", "preprocessor_config.json", "model.safetensors")
# A detector without a background class scores each class alone. Summed over all of them, its
# small scores would make any box look like an object.
BEST_CLASSES = 3


def _library(source: str) -> Any:
    try:
        import transformers
    except ImportError:
        raise OraqError(
            f"The detector {source} needs the transformers library: install Oraq with its "
            "`detectors` extra."
        ) from None
    return transformers


def describe(source: str) -> DetectorInfo:
    paths = [model_file(source, name, "student.detector") for name in FILES]
    config, processor = map(read_json, paths[:2])
    names = {int(number): name for number, name in config.get("id2label", {}).items()}
    width = config.get("d_model", config.get("hidden_size"))
    is_detector = any(
        name.endswith("ForObjectDetection") for name in config.get("architectures", [])
    )
    if not (is_detector and names and width):
        raise OraqError(
            f"{source} (student.detector) is not an object detector with a fixed list of classes, "
            "as AutoModelForObjectDetection loads them."
        )
    if all(names.get(number) == COCO[number] for number in (1, 90)):
        # COCO's 91 ids hold eleven that were never labelled, such as "hat".
        names = dict(COCO)
    columns = sorted(number for number, name in names.items() if name != "N/A")
    return DetectorInfo(
        kind="transformers",
        source=source,
        digest=files_digest(*paths),
        classes=[names[number] for number in columns],
        width=width,
        seen_coco={"person", "toothbrush", "frisbee"} <= set(names.values()),
        # As text, since a configuration has keys that look like secrets, and numbers as keys.
        architecture={"config": json.dumps(config), "processor": processor, "columns": columns},
    )


def read_weights(source: str) -> Weights:
    """Through the library, which renames the tensors of its earlier versions."""
    loader = _library(source).AutoModelForObjectDetection
    try:
        model, loading = loader.from_pretrained(
            model_file(source, FILES[0], "student.detector").parent,
            use_safetensors=True,
            trust_remote_code=False,
            output_loading_info=True,
        )
    except (OSError, ValueError, RuntimeError) as error:
        raise OraqError(f"transformers cannot load {source}: {str(error)[:300]}") from None
    if missing := sorted(loading["missing_keys"]):
        raise OraqError(f"{source} lacks {len(missing)} of its weights, such as {missing[0]}.")
    # Copies, since layers may share a tensor, which a model file cannot.
    return {name: tensor.clone() for name, tensor in model.state_dict().items()}


class AnyDetector(nn.Module):
    def __init__(self, info: DetectorInfo, weights: Weights) -> None:
        super().__init__()
        library, processor = _library(info.source), info.architecture["processor"]
        config = library.AutoConfig.for_model(**json.loads(info.architecture["config"]))
        self.model = library.AutoModelForObjectDetection.from_config(
            config, trust_remote_code=False, dtype=torch.float32
        )
        load_exactly(self.model, weights, info.source)
        # Its boxes would be coarse in bf16, to which prediction casts every plain linear layer.
        for module in self.model.modules():
            if type(module) is nn.Linear:
                module.__class__ = Float32Linear
        self.columns = info.architecture["columns"]
        size = processor.get("size")
        is_fixed = isinstance(size, dict) and size.get("width") and size.get("height")
        self.fixed_size = (size["height"], size["width"]) if is_fixed else None
        mean, deviation = IMAGENET_STATISTICS
        self.normalize = Normalize([0.0] * 3, [1.0] * 3)
        if processor.get("do_normalize", True):
            self.normalize = Normalize(
                processor.get("image_mean", mean), processor.get("image_std", deviation)
            )

    def forward(self, pixels: Tensor) -> RawDetections:
        with torch.autocast(pixels.device.type, enabled=False):
            x = self.normalize(Images(pixels))
            if self.fixed_size:
                x = F.interpolate(x, self.fixed_size, mode="bilinear", antialias=True)
            outputs = self.model(pixel_values=x.contiguous())
        logits, boxes = outputs.logits, outputs.pred_boxes
        # YOLOS has its patches before its queries.
        embeddings = outputs.last_hidden_state[:, -boxes.shape[1] :]
        if logits.shape[-1] > self.model.config.num_labels:
            return RawDetections(boxes, logits.softmax(dim=-1)[..., self.columns], embeddings)
        scores = logits[..., self.columns].sigmoid()
        best = scores.topk(min(BEST_CLASSES, len(self.columns)))
        kept = torch.zeros_like(scores).scatter(-1, best.indices, best.values)
        return RawDetections(boxes, kept / kept.sum(dim=-1, keepdim=True).clamp(min=1), embeddings)
