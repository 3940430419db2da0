"""The datasets of docs/results.md."""

import json
import subprocess
from collections.abc import Mapping
from pathlib import Path
from random import Random

import yaml

from oraq_data.card import CARDS
from oraq_data.settings import read_yaml
from stand_in import build_stand_in

ACTIVE_CARD = """task: active
splits:
  train: {format: coco, labels: annotations/active_train.json, images: images}
  val: {format: coco, labels: annotations/active_val.json, images: images}
"""
# Ten objects that are often acted on, as a user might call them.
OTHER_NAMES = {
    "cup": "mug",
    "cell phone": "phone",
    "tennis racket": "racket",
    "sports ball": "ball",
    "bicycle": "bike",
    "couch": "sofa",
    "motorcycle": "motorbike",
    "laptop": "notebook computer",
    "handbag": "purse",
    "donut": "doughnut",
}
FEW = 50


def build(name: str, photos: Path) -> Path:
    """Returns its manifest. A name such as few-42 is 50 training photographs, drawn by a seed."""
    manifest = Path("manifests", f"{name}.json")
    if manifest.exists():
        return manifest
    card, root = Path("data", f"{name}.yaml").absolute(), Path("data", name, "download")
    card.parent.mkdir(exist_ok=True)
    if name.startswith("demo"):
        _build_with_priors(name, root)
    elif name == "vcoco-light":
        _build_with_priors(name, photos, "--card", "vcoco", "--priors", "light")
    elif name == "active-light":
        card.write_text(ACTIVE_CARD)
        _build_with_priors(name, photos, "--card", card, "--priors", "light")
    elif name == "active":
        card.write_text(ACTIVE_CARD)
        build_stand_in(Path(), str(card), photos)
    else:
        names = OTHER_NAMES if name == "renamed" else {}
        seed = int(name.removeprefix("few-")) if name.startswith("few-") else None
        _write_card(card, names)
        _write_labels(photos, root, names, seed)
        build_stand_in(Path(), str(card), root)
    return manifest


def _build_with_priors(name: str, *arguments: str | Path) -> None:
    subprocess.run(["oraq-pipeline", "add", name, *arguments], check=True)
    subprocess.run(["dvc", "repro", f"manifest@{name}"], check=True)


def _write_card(path: Path, names: Mapping[str, str]) -> None:
    card = read_yaml(CARDS / "vcoco.yaml")
    card["objects"] = {id_: names.get(name, name) for id_, name in card["objects"].items()}
    card["combinations"] = {names.get(name, name): v for name, v in card["combinations"].items()}
    path.write_text(yaml.safe_dump(card, sort_keys=False))


def _write_labels(source: Path, target: Path, names: Mapping[str, str], seed: int | None) -> None:
    (target / "annotations").mkdir(parents=True)
    (target / "images").symlink_to(source / "images")
    for file in ("trainval_vcoco.json", "vcoco_test.json", "instances_vcoco_all_2014.json"):
        content = json.loads((source / "annotations" / file).read_text())
        if file.startswith("trainval") and seed is not None:
            content = Random(seed).sample(content, FEW)
        if file.startswith("instances"):
            for category in content.get("categories", []):
                category["name"] = names.get(category["name"], category["name"])
        (target / "annotations" / file).write_text(json.dumps(content))
