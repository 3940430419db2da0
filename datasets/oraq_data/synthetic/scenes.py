"""A drawn picture: figures whose pose, and the object's position, tell what they do."""

import random
from dataclasses import dataclass
from typing import NamedTuple

from PIL import Image, ImageDraw

WIDTH, HEIGHT, CELL = 288, 192, 96
SMOOTHING = 2  # drawn this much larger, then reduced

Point = tuple[float, float]
Colour = tuple[int, ...]
Corners = list[float]


class Interaction(NamedTuple):
    human_box: Corners
    object_box: Corners
    object: str
    verb: str


@dataclass(frozen=True)
class Pose:
    """In units of the figure's height, from its hip, facing right."""

    hands: tuple[Point, Point]
    feet: tuple[Point, Point]
    object_centre: Point = (0, 0)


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
        sky, ground = rng.choice(list(BACKGROUNDS.values()))
        above, below = self._vary(sky), self._vary(ground)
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

    def _shift_into_cell(self, boxes: list[Corners]) -> Point:
        """A shift that puts all of `boxes` at a random spot in a free cell."""
        cell, shift = self.cells.pop(), []
        for axis in (0, 1):
            low, high = min(box[axis] for box in boxes), max(box[axis + 2] for box in boxes)
            shift.append(cell[axis] - low + self.rng.uniform(0, CELL - (high - low)))
        return shift[0], shift[1]

    def _draw_object(self, noun: str, box: Corners) -> None:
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

    def add_object(self, noun: str) -> Corners:
        side = self.rng.uniform(27, 35)
        x, y = self._shift_into_cell([[0, 0, side, side]])
        box = [x, y, x + side, y + side]
        self._draw_object(noun, box)
        return box

    def add_figure(self, pose: Pose, noun: str | None = None) -> list[Corners]:
        """Draw a figure, with the object if it has one, and return their boxes."""
        height, facing = self.rng.uniform(52, 59), self.rng.choice((-1, 1))

        def around(point: Point, radius: float, wobble: float = 0.0) -> Corners:
            x = (point[0] + self.rng.uniform(-wobble, wobble)) * facing
            y = point[1] + self.rng.uniform(-wobble, wobble)
            return [side * height for side in (x - radius, y - radius, x + radius, y + radius)]

        head, neck, hip = around((0, -0.46), 0.14), around((0, -0.3), 0.05), around((0, 0), 0.05)
        ends = [around(end, 0.05, wobble=0.03) for end in (*pose.hands, *pose.feet)]
        sides = list(zip(head, hip, *ends, strict=True))
        boxes = [[min(sides[0]), min(sides[1]), max(sides[2]), max(sides[3])]]
        if noun:
            boxes.append(around(pose.object_centre, self.rng.uniform(0.24, 0.28), wobble=0.02))
        dx, dy = self._shift_into_cell(boxes)

        def moved(box: Corners) -> Corners:
            return [box[0] + dx, box[1] + dy, box[2] + dx, box[3] + dy]

        if noun:
            self._draw_object(noun, moved(boxes[1]))
        ink = self._vary((45, 45, 55), 25)
        for joint, end in zip((neck, neck, neck, hip, hip), (hip, *ends), strict=True):
            limb = [self._large(moved(box)) for box in (joint, end)]
            centres = [((x1 + x2) / 2, (y1 + y2) / 2) for x1, y1, x2, y2 in limb]
            self.pen.line(centres, fill=ink, width=round(0.1 * height * SMOOTHING))
            self.pen.ellipse(limb[1], fill=ink)
        self.pen.ellipse(self._large(moved(head)), fill=ink)
        return [[round(value, 1) for value in moved(box)] for box in boxes]


def draw_scene(seed: str, look_alikes: bool) -> tuple[Image.Image, list[Interaction]]:
    """A picture, and each interaction in it."""
    rng = random.Random(seed)
    scene = Scene(rng)
    pairs: list[Interaction] = []
    for _ in range(rng.randint(1, 2 if look_alikes else 4)):
        noun, verb = rng.choice(list(COLOURS)), rng.choice(list(POSES))
        human_box, object_box = scene.add_figure(POSES[verb], noun)
        pairs.append(Interaction(human_box, object_box, noun, verb))
    for _ in range(rng.randint(1, 2)):
        if look_alikes:
            scene.add_object(rng.choice(pairs).object)
        elif rng.random() < 0.5:
            scene.add_object(rng.choice(list(COLOURS)))
        else:
            scene.add_figure(IDLE)
    if look_alikes and rng.random() < 0.5:
        scene.add_figure(IDLE)
    return scene.image.reduce(SMOOTHING), pairs
