"""The weights that training starts from: COCO's DETR, an ImageNet backbone, or a model."""

import re
from pathlib import Path

import safetensors.torch
from huggingface_hub import hf_hub_download
from torch import Tensor

from oraq.config import Config
from oraq.models.backbones import IMAGENET_WEIGHTS, Swin
from oraq.models.coco import COCO, in_coco
from oraq.models.slots import OnDetr
from oraq.models.student import BACKGROUND, Student
from oraq.models.trunk import DetrTrunk
from oraq.weights.foreign import from_detr_family, from_resnet, read_checkpoint
from oraq.weights.model_file import Weights, load_exactly, read_info
from oraq_data.errors import OraqError
from oraq_data.vocabulary import phrase

# The parts of a student that start as copies of DETR's, by DETR's name for them.
FROM_DETR = {
    "backbone|projection|encoder|decoder": None,
    "slot_decoder": "decoder",
    "human_box_head|object_box_head|slot_box_head": "box_head",
}


def load_start(student: Student, config: Config) -> bool:
    """Load the weights that a run starts from, and return whether they have seen COCO."""
    source = config.student.weights
    if config.init:
        _from_model(student, Path(config.init))
        return read_info(Path(config.init)).seen_coco
    if source == "imagenet":
        source = _imagenet_weights(config.student.backbone)
    weights = _fetch(source) if source else {}
    if source and any(re.search("query_(position_embeddings|embed)", name) for name in weights):
        _from_detr(student, weights, source)
        # A DETR in a file counts too: nothing in it says which of COCO's images it was spared.
        return True
    if isinstance(student, OnDetr) and config.student.freeze_detector:
        raise OraqError(
            f"With student.weights={config.student.weights or 'null'}, the frozen DETR would stay "
            "random. Give it a DETR's weights, or --set student.freeze_detector=false."
        )
    if not config.optimizer.detector_factor:
        raise OraqError("optimizer.detector_factor=0 would freeze random weights: give a DETR's.")
    if source:
        _from_backbone(student, weights, source)
    return False


def _fetch(name: str) -> Weights:
    if Path(name).is_file():
        return read_checkpoint(Path(name))[0]
    try:
        return read_checkpoint(Path(hf_hub_download(name, "model.safetensors")))[0]
    except (OSError, ValueError) as error:
        raise OraqError(
            f"The weights {name} are neither a file nor to be had from huggingface.co: "
            f"{str(error).splitlines()[0]}\nCheck the connection, or --set student.weights=FILE."
        ) from None


def _imagenet_weights(backbone: str) -> str:
    if backbone not in IMAGENET_WEIGHTS:
        raise OraqError(f"{backbone} has no ImageNet weights: --set student.weights=null.")
    return f"timm/{IMAGENET_WEIGHTS[backbone]}"


def _from_backbone(student: Student, weights: Weights, source: str) -> None:
    """From a classifier, in timm's or torchvision's layout."""
    backbone = student.backbone
    if "queries" in weights:
        raise OraqError(f"{source} is an Oraq model. To start from it, use --init.")
    if isinstance(backbone, Swin):
        used = backbone.swin.state_dict()
        load_exactly(backbone.swin, {k: v for k, v in weights.items() if k in used}, source)
    else:
        load_exactly(backbone, from_resnet(weights), source)


def _from_detr(student: Student, released: Weights, source: str) -> None:
    if not isinstance(student, DetrTrunk):
        raise OraqError("DINO cannot start from a DETR: --set student.weights=imagenet.")
    detr, weights = from_detr_family(released), student.state_dict()
    vocabulary = student.vocabulary
    known = in_coco(vocabulary) if vocabulary.task == "hoi" else {}
    classes = [COCO.get(number, "") for number in range(91)] + [BACKGROUND]
    if "queries" not in detr or len(detr.get("class_head.bias", ())) != len(classes):
        raise OraqError(f"{source} is not a DETR for COCO's classes. For a model, use --init.")

    for name in list(weights):
        part, _, rest = name.partition(".")
        for pattern, theirs in FROM_DETR.items():
            if re.fullmatch(pattern, part):
                del weights[name]
                if (tensor := detr.get(f"{theirs or part}.{rest}")) is not None:
                    weights[name] = tensor
        if part in ("object_head", "slot_class_head"):
            rows = [known.get(row, row) for row in student.class_rows(vocabulary)[part]]
            weights[name] = _matching_rows(weights[name], rows, detr[f"class_head.{rest}"], classes)
    # A deeper ResNet has every tensor of a shallower one, and would pass unnoticed.
    weights |= {name: tensor for name, tensor in detr.items() if name.startswith("backbone.")}
    queries = weights["slots" if isinstance(student, OnDetr) else "queries"]
    if queries.shape[1:] == detr["queries"].shape[1:]:
        queries[: len(detr["queries"])] = detr["queries"][: len(queries)]
    load_exactly(student, weights, f"{source} (student.weights)")


def _from_model(student: Student, path: Path) -> None:
    """Fine-tuning: the rows of classes that the model knows by name are kept."""
    theirs = student.class_rows(read_info(path).vocabulary)
    ours, fresh = student.class_rows(student.vocabulary), student.state_dict()
    weights = safetensors.torch.load_file(path) | {name: fresh[name] for name in student.counted}
    for name in weights.keys() & fresh.keys():
        layer = name.removesuffix(".weight").removesuffix(".bias").rpartition(".")[2]
        if layer in ours and weights[name].shape[1:] == fresh[name].shape[1:]:
            weights[name] = _matching_rows(fresh[name], ours[layer], weights[name], theirs[layer])
    load_exactly(student, weights, str(path))


def _matching_rows(
    fresh: Tensor, names: list[str], known: Tensor, known_names: list[str]
) -> Tensor:
    if fresh.shape[1:] != known.shape[1:]:
        return known  # for load_exactly to name
    rows = {phrase(name): row for name, row in zip(known_names, known, strict=True)}
    merged = fresh.clone()
    for position, name in enumerate(names):
        merged[position] = rows.get(phrase(name), fresh[position])
    return merged
