"""The datasets of docs/results.md. Tuning scores a held-out quarter of the training images."""

import json
import subprocess
from collections import defaultdict
from pathlib import Path

from oraq_data.card import load_card
from oraq_data.pictures.images import read_image
from oraq_data.readers import locate, read_records
from oraq_data.scoring.roles import has_role

ACTIVE_CARD = """task: active
splits:
  train: {format: coco, labels: annotations/active_train.json, images: images}
  val: {format: coco, labels: annotations/active_val.json, images: images}
"""


def build(name: str, photos: Path) -> None:
    if Path(f"manifests/{name}.json").exists():
        return
    root, card = Path("data", name, "download"), Path("data/active.yaml")
    card.parent.mkdir(exist_ok=True)
    card.write_text(ACTIVE_CARD)
    holding_out = {"held-out": _hold_out_pairs, "held-out-active": _hold_out_active}
    if name in holding_out and not root.exists():
        holding_out[name](photos, root)
    additions: dict[str, list[str | Path]] = {
        "vcoco": [photos, "--priors", "none"],
        "vcoco-light": [photos, "--card", "vcoco", "--priors", "light"],
        "photos": [photos, "--card", card, "--priors", "none"],
        "photos-light": [photos, "--card", card, "--priors", "light"],
        "held-out": [root, "--card", "vcoco", "--priors", "none"],
        "held-out-active": [root, "--card", card, "--priors", "none"],
    }
    subprocess.run(["oraq-pipeline", "add", name, *additions.get(name, [root])], check=True)
    subprocess.run(["dvc", "repro", f"manifest@{name}"], check=True)


def _hold_out_active(source: Path, target: Path) -> None:
    whole = json.loads((source / "annotations/active_train.json").read_text())
    held = {image["id"] for image in whole["images"][::4]}
    (target / "annotations").mkdir(parents=True)
    (target / "images").symlink_to(source / "images")
    for split, is_held in (("train", False), ("val", True)):
        part = {
            key: [entry for entry in whole[key] if (entry[field] in held) == is_held]
            for key, field in (("images", "id"), ("annotations", "image_id"))
        }
        (target / f"annotations/active_{split}.json").write_text(json.dumps(whole | part))


def _hold_out_pairs(source: Path, target: Path) -> None:
    files = locate(load_card("vcoco"), source, "train")
    records = read_records(files)[::4]
    held = {record.name for record in records}
    (target / "annotations").mkdir(parents=True)
    (target / "images").mkdir()
    for folder in ("train2014", "val2014"):
        (target / "images" / folder).symlink_to(files.images.absolute())
    kept = [
        entry for entry in json.loads(files.labels[0].read_text()) if entry["file_name"] not in held
    ]

    # The held-out pairs in the official format, so that they get the official role AP.
    images, ids, people = [], {}, defaultdict(dict)
    for image, record in enumerate(records):
        width, height = read_image(source / record.path).size
        images.append({"id": image, "file_name": record.name, "width": width, "height": height})
        for label in record.labels:
            person = ids.setdefault((image, label.human_box, "person"), len(ids) + 1)
            thing = (
                ids.setdefault((image, label.object_box, label.object), len(ids) + 1)
                if label.object
                else 0
            )
            people[image, person] |= dict.fromkeys(filter(has_role, label.verbs), thing)
    numbers = {name: number for number, name in files.card.objects.items()}
    instances = [
        {
            "id": id_,
            "image_id": image,
            "category_id": numbers[name],
            "bbox": [x1, y1, x2 - x1, y2 - y1],
        }
        for (image, (x1, y1, x2, y2), name), id_ in ids.items()
    ]
    image_ids, person_ids = zip(*people, strict=True)
    actions = [
        {
            "action_name": verb.rpartition("_")[0],
            "role_name": ["agent", verb.rpartition("_")[2]],
            "image_id": image_ids,
            "ann_id": person_ids,
            "label": [int(verb in does) for does in people.values()],
            "role_object_id": [*person_ids, *(does.get(verb, 0) for does in people.values())],
        }
        for verb in filter(has_role, files.card.verbs.values())
    ]
    contents = {
        "trainval_vcoco": kept,
        "vcoco_test": actions,
        "instances_vcoco_all_2014": {"images": images, "annotations": instances},
    }
    for name, content in contents.items():
        (target / "annotations" / f"{name}.json").write_text(json.dumps(content))
