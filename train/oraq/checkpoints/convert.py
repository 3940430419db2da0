"""A released QPIC, DOQ or CDN checkpoint as an Oraq model."""

import re
from importlib.metadata import version
from pathlib import Path

from oraq.checkpoints.model_file import ModelInfo, read_info, save_model, student_with
from oraq.config.recipe import load_config
from oraq.config.schema import Recipe
from oraq.inference.model_card import write_model_card
from oraq.models.detectors.released import from_detr_family
from oraq.models.pretrained import Weights, read_checkpoint
from oraq_data.card import Card
from oraq_data.errors import OraqError
from oraq_data.files import claim

FEEDFORWARD = "decoder.layers.0.feedforward.expand.bias"
NEEDED = ("queries", "verb_head.bias", "object_head.bias", FEEDFORWARD)
UNSUPPORTED = ("pre_norm", "dilation", "use_matching")


def convert(path: Path, card: Card, out: Path) -> ModelInfo:
    out = claim(out, f"a model converted from {path.name}", lambda old: _came_from(old, path))
    released, options = read_checkpoint(path)
    weights = {k: v for k, v in from_detr_family(released).items() if not k.startswith("teacher.")}
    if card.task != "hoi" or not weights.keys() >= set(NEEDED):
        raise OraqError(f"{path} is not a QPIC, DOQ or CDN checkpoint of this dataset's task.")
    if used := [option for option in UNSUPPORTED if options.get(option)]:
        raise OraqError(f"{path} was trained with --{used[0]}, which Oraq's students do not have.")
    vocabulary = card.vocabulary()
    found = len(weights["object_head.bias"]) - 1, len(weights["verb_head.bias"])
    if found != (vocabulary.object_classes, len(vocabulary.verbs)):
        raise OraqError(
            f"{path} has {found[0]} object classes and {found[1]} verbs, but {card.title} has "
            f"{vocabulary.object_classes} and {len(vocabulary.verbs)}. Check --dataset."
        )

    is_resnet101 = _count(weights, "backbone.model.layer3") > 6
    shape = {
        "student.backbone": "resnet101" if is_resnet101 else "resnet50",
        "student.queries": weights["queries"].shape[0],
        "student.width": weights["queries"].shape[1],
        "student.heads": options.get("nheads", 8),
        "student.feedforward": len(weights[FEEDFORWARD]),
        "student.encoder_layers": _count(weights, "encoder"),
        "student.decoder_layers": _count(weights, "decoder.layers"),
    }
    recipe = "doq-cdn" if _count(weights, "interaction_decoder.layers") else "doq"
    config = load_config(recipe, card.task, card.settings, shape)
    info = ModelInfo(
        student=config.student,
        detect=config.detect,
        image_size=config.image_size,
        vocabulary=vocabulary,
        recipe=Recipe(name=recipe, base=recipe),
        started_from=path.name,
        seen_coco=True,
        oraq_version=version("oraq"),
    )
    save_model(out, student_with(weights, info, str(path)).state_dict(), info)
    write_model_card(out)
    return info


def _count(weights: Weights, layers: str) -> int:
    pattern = re.compile(rf"{re.escape(layers)}\.(\d+)\.")
    return len({found[1] for name in weights if (found := pattern.match(name))})


def _came_from(model: Path, checkpoint: Path) -> bool:
    try:
        return read_info(model).started_from == checkpoint.name
    except OraqError:
        return False
