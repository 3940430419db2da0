"""The drawn datasets: figures whose pose, and the object's place, tell what they do."""

import json
import random
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from PIL import Image, ImageDraw

from oraq_data.card import Card
from oraq_data.files import write_file

VERSION = 1  # raise it when the pictures change
WIDTH, HEIGHT, CELL = 288, 192, 96
SMOOTHING = 2  # drawn this much larger, then reduced

Point = tuple[float, float]
Colour = tuple[int, ...]
Corners = list[float]


@dataclass(frozen=True)
class Pose:
    """In units of the figure's height, from its hip, facing right."""

    hands: tuple[Point, Point]
    feet: tuple[Point, Point]
    thing: Point = (0, 0)


_HANGING, _STANDING = ((-0.2, 0.0), (0.2, 0.0)), ((-0.15, 0.4), (0.15, 0.4))
IDLE = Pose(_HANGING, _STANDING)
POSES = {
    "hold": Pose(((0.3, -0.12), (0.3, -0.26)), _STANDING, (0.56, -0.18)),
    "lift": Pose(((-0.26, -0.64), (0.26, -0.64)), _STANDING, (0, -0.86)),
    "kick": Pose(((-0.28, -0.2), (0.2, -0.1)), ((-0.1, 0.4), (0.34, 0.16)), (0.6, 0.2)),
    "sit_on": Pose(((0.26, -0.14), (-0.2, -0.06)), ((0.34, 0.3), (0.42, 0.2)), (-0.02, 0.26)),
    "throw": Pose(((-0.28, -0.1), (0.3, -0.52)), ((-0.28, 0.4), (0.2, 0.4)), (0.7, -0.68)),
}
COLOURS = {
    "ball": (225, 70, 60),
    "box": (60, 110, 215),
    "cone": (245, 165, 30),
    "wheel": (150, 70, 185),
}
BACKGROUNDS = {
    "meadow": ((185, 220, 245), (150, 205, 135)),
    "beach": ((170, 220, 235), (240, 225, 175)),
    "room": ((235, 225, 210), (205, 175, 145)),
    "snow": ((205, 215, 230), (245, 245, 250)),
}


class Scene:
    def __init__(self, rng: random.Random) -> None:
        self.rng = rng
        above, below = (self._vary(c) for c in rng.choice(list(BACKGROUNDS.values())))
        self.image = Image.new("RGB", (WIDTH * SMOOTHING, HEIGHT * SMOOTHING), above)
        self.pen = ImageDraw.Draw(self.image)
        horizon = rng.uniform(0.2, 0.7) * HEIGHT
        self.pen.rectangle(self._large([0, horizon, WIDTH, HEIGHT]), fill=below)
        for _ in range(12):
            x, y = rng.uniform(0, WIDTH), rng.uniform(0, HEIGHT)
            patch = [x, y, x + rng.uniform(6, 30), y + rng.uniform(2, 8)]
            self.pen.ellipse(self._large(patch), fill=self._vary(above if y < horizon else below))
        self.cells = [(x, y) for x in range(0, WIDTH, CELL) for y in range(0, HEIGHT, CELL)]
        rng.shuffle(self.cells)

    def _vary(self, colour: Colour, by: int = 18) -> Colour:
        return tuple(min(255, max(0, value + self.rng.randint(-by, by))) for value in colour)

    def _large(self, values: Corners) -> Corners:
        return [value * SMOOTHING for value in values]

    def _place(self, boxes: list[Corners]) -> Point:
        """A shift that puts all of `boxes` at a random spot in a free cell."""
        cell, shift = self.cells.pop(), []
        for axis in (0, 1):
            low, high = min(box[axis] for box in boxes), max(box[axis + 2] for box in boxes)
            shift.append(cell[axis] - low + self.rng.uniform(0, CELL - (high - low)))
        return shift[0], shift[1]

    def _thing(self, noun: str, box: Corners) -> None:
        x1, y1, x2, y2 = area = self._large(box)
        colour = self._vary(COLOURS[noun], 25)
        if noun == "ball":
            self.pen.ellipse(area, fill=colour)
        elif noun == "box":
            self.pen.rectangle(area, fill=colour)
        elif noun == "cone":
            self.pen.polygon([(x1, y2), (x2, y2), ((x1 + x2) / 2, y1)], fill=colour)
        else:
            self.pen.ellipse(area, outline=colour, width=round((x2 - x1) / 4))

    def add_thing(self, noun: str) -> Corners:
        side = self.rng.uniform(27, 35)
        x, y = self._place([[0, 0, side, side]])
        self._thing(noun, box := [x, y, x + side, y + side])
        return box

    def add_figure(self, pose: Pose, noun: str | None = None) -> list[Corners]:
        """Draw a figure, with the object if it has one, and return their boxes."""
        height, facing = self.rng.uniform(52, 59), self.rng.choice((-1, 1))

        def around(point: Point, radius: float, wobble: float = 0.0) -> Corners:
            x, y = (value + self.rng.uniform(-wobble, wobble) for value in point)
            return [(v + r) * height for r in (-radius, radius) for v in (x * facing, y)]

        head, neck, hip = around((0, -0.46), 0.14), around((0, -0.3), 0.05), around((0, 0), 0.05)
        ends = [around(end, 0.05, wobble=0.03) for end in (*pose.hands, *pose.feet)]
        sides = list(zip(head, hip, *ends, strict=True))
        boxes = [[min(sides[0]), min(sides[1]), max(sides[2]), max(sides[3])]]
        if noun:
            boxes.append(around(pose.thing, self.rng.uniform(0.24, 0.28), wobble=0.02))
        dx, dy = self._place(boxes)

        def moved(box: Corners) -> Corners:
            return [box[0] + dx, box[1] + dy, box[2] + dx, box[3] + dy]

        if noun:
            self._thing(noun, moved(boxes[1]))
        ink = self._vary((45, 45, 55), 25)
        for joint, end in zip((neck, neck, neck, hip, hip), (hip, *ends), strict=True):
            limb = [self._large(moved(box)) for box in (joint, end)]
            centres = [((x1 + x2) / 2, (y1 + y2) / 2) for x1, y1, x2, y2 in limb]
            self.pen.line(centres, fill=ink, width=round(0.1 * height * SMOOTHING))
            self.pen.ellipse(limb[1], fill=ink)
        self.pen.ellipse(self._large(moved(head)), fill=ink)
        return [[round(value, 1) for value in moved(box)] for box in boxes]


def draw_scene(seed: str, look_alikes: bool) -> tuple[Image.Image, list[tuple[Any, ...]]]:
    """A picture, and each interaction in it as (human box, object box, object, verb)."""
    scene = Scene(rng := random.Random(seed))
    pairs: list[tuple[Any, ...]] = []
    for _ in range(rng.randint(1, 2 if look_alikes else 4)):
        noun, verb = rng.choice(list(COLOURS)), rng.choice(list(POSES))
        pairs.append((*scene.add_figure(POSES[verb], noun), noun, verb))
    for _ in range(rng.randint(1, 2)):
        if look_alikes:
            scene.add_thing(rng.choice(pairs)[2])
        elif rng.random() < 0.5:
            scene.add_thing(rng.choice(list(COLOURS)))
        else:
            scene.add_figure(IDLE)
    if look_alikes and rng.random() < 0.5:
        scene.add_figure(IDLE)
    return scene.image.reduce(SMOOTHING), pairs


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


def _as_pairs(scenes: dict[str, list[tuple[Any, ...]]], card: Card) -> Any:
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
                {"subject_id": 2 * n, "object_id": 2 * n + 1, "category_id": ids[pair[3]]}
                for n, pair in enumerate(pairs)
            ],
        }
        for name, pairs in scenes.items()
    ]


def _as_coco(scenes: dict[str, list[tuple[Any, ...]]]) -> Any:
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
