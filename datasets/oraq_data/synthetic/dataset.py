"""The drawn datasets, written as a download of theirs would be."""

import json
from pathlib import Path
from typing import Any

from oraq_data.card import Card
from oraq_data.files import write_file
from oraq_data.synthetic.scenes import COLOURS, Interaction, draw_scene

VERSION = 1  # raise it when the pictures change


def _picture_name(split: str, number: int) -> str:
    return f"{split}_{number:05d}.jpg"


def drawn_files(counts: dict[str, int], root: Path) -> set[Path]:
    """What `draw_dataset` writes, for that many pictures a split."""
    files = {root / "annotations" / f"{split}.json" for split in counts}
    for split, count in counts.items():
        files |= {root / "images" / _picture_name(split, number) for number in range(count)}
    return files


def draw_dataset(card: Card, root: Path) -> None:
    """Write the card's splits under `root`: in HICO-DET's format, or COCO's for active objects."""
    active = card.task == "active"
    (root / "images").mkdir(parents=True, exist_ok=True)
    for split, count in card.drawn.items():
        scenes = {}
        for number in range(count):
            name = _picture_name(split, number)
            image, scenes[name] = draw_scene(f"{card.task}/{name}", look_alikes=active)
            image.save(root / "images" / name, quality=90)
        labels = _as_coco(scenes) if active else _as_pairs(scenes, card)
        write_file(root / "annotations" / f"{split}.json", json.dumps(labels))


def _as_pairs(scenes: dict[str, list[Interaction]], card: Card) -> Any:
    ids = {name: id_ for classes in (card.objects, card.verbs) for id_, name in classes.items()}
    return [
        {
            "file_name": name,
            "annotations": [
                {"bbox": box, "category_id": ids[label]}
                for human_box, object_box, noun, _ in pairs
                for box, label in ((human_box, card.person), (object_box, noun))
            ],
            "hoi_annotation": [
                {"subject_id": 2 * n, "object_id": 2 * n + 1, "category_id": ids[pair.verb]}
                for n, pair in enumerate(pairs)
            ],
        }
        for name, pairs in scenes.items()
    ]


def _as_coco(scenes: dict[str, list[Interaction]]) -> Any:
    ids = {name: id_ for id_, name in enumerate(COLOURS, start=1)}
    boxes = [
        {"image_id": image, "category_id": ids[noun], "bbox": [x1, y1, x2 - x1, y2 - y1]}
        for image, pairs in enumerate(scenes.values())
        for _, (x1, y1, x2, y2), noun, _ in pairs
    ]
    return {
        "images": [{"id": id_, "file_name": name} for id_, name in enumerate(scenes)],
        "annotations": [{"id": id_, **box} for id_, box in enumerate(boxes, start=1)],
        "categories": [{"id": id_, "name": name} for name, id_ in ids.items()],
    }
