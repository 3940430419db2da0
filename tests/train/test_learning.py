"""Training raises the score on pictures that it has not seen, for each task."""

from random import Random

import pytest
from PIL import Image, ImageDraw

import downloads
import oraq
from stand_in import build_stand_in
from support import write_json

SPLITS = {"train": 64, "test": 16}


def draw(path, rng):
    """A dark person, and beside it an object whose colour tells the verb."""
    x, y, verb = rng.randint(2, 10), rng.randint(4, 20), rng.randint(1, 2)
    human = [x, rng.randint(2, 10), x + rng.randint(16, 22), rng.randint(52, 62)]
    object_ = [rng.randint(34, 40), y, rng.randint(56, 62), y + rng.randint(22, 34)]
    pen = ImageDraw.Draw(picture := Image.new("RGB", (64, 64), "white"))
    pen.rectangle(human, fill="black")
    pen.rectangle(object_, fill=("red", "blue")[verb - 1])
    picture.save(path)
    return human, object_, verb


def pairs(scenes):
    return [
        downloads.pair_record(name, verb, human_box=human, object_box=object_)
        for name, (human, object_, verb) in scenes.items()
    ]


def coco(scenes):
    boxes = [[x1, y1, x2 - x1, y2 - y1] for _, (x1, y1, x2, y2), _ in scenes.values()]
    return {
        "images": [{"id": n, "file_name": name} for n, name in enumerate(scenes)],
        "annotations": [{"image_id": n, "category_id": 1, "bbox": b} for n, b in enumerate(boxes)],
        "categories": [{"id": 1, "name": "block"}],
    }


@pytest.mark.parametrize(
    ("card", "labels", "metric"),
    [
        ({"task": "hoi", "objects": ["person", "block"], "verbs": ["a", "b"]}, pairs, "map"),
        ({"task": "active"}, coco, "ap50"),
    ],
    ids=["hoi", "active"],
)
def test_training_raises_the_score(card, labels, metric, here):
    rng = Random(0)
    for split, count in SPLITS.items():
        names = [f"{split}-{number}.png" for number in range(count)]
        write_json(here / f"{split}.json", labels({name: draw(name, rng) for name in names}))
    splits = {s: {"format": labels.__name__, "labels": f"{s}.json", "images": "."} for s in SPLITS}
    card_file = write_json(here / "blocks.yaml", card | {"splits": splits})
    manifest = build_stand_in(here / "workspace", str(card_file), here)
    changes = {"epochs": 50, "image_size": 64, "runtime.score_every": 99}
    before, after = (
        oraq.train(manifest, "demo", "run", changes | {"steps": steps}).metrics[metric]
        for steps in (0, None)
    )
    assert before < 25
    assert after > 80
