"""DETR's flip, crop and resize, and QPIC's colour jitter, drawn as numbers."""

from random import Random

from oraq.config.schema import PAPER_LONG_SIDE, PAPER_SIZE, AugmentConfig
from oraq.data.layout import Layout, Size, view
from oraq_data.records import Box

SIDE_STEP = 32  # between the paper's short sides
CROP_SHORT_SIDES = (400, 500, 600)
CROP_RANGE = (384, 600)

# Three steps, each the weights of a pixel, of its grey, and of the picture's mean grey.
Jitter = list[tuple[float, float, float]]


def fit_size(size: tuple[float, float], short_side: float, image_size: int) -> Size:
    """`size`, scaled until its short side is `short_side` or its long side is at the limit."""
    limit = PAPER_LONG_SIDE * image_size / PAPER_SIZE
    zoom = min(short_side / min(size), limit / max(size))
    return max(1, round(size[0] * zoom)), max(1, round(size[1] * zoom))


def scaled_side(side: int, image_size: int, stride: int) -> int:
    """One of the paper's short sides at another image size, in whole cells from that size.

    Positions are counted in feature cells, and the last one counts in full however little of it
    is image. Sides that filled it differently would shift every box by a part of a cell.
    """
    step = stride * max(1, round(SIDE_STEP / stride))
    steps = round(image_size * (1 - side / PAPER_SIZE) / step)
    return image_size - step * max(0, min(steps, image_size // step - 1))


def augment(
    layout: Layout, config: AugmentConfig, image_size: int, stride: int, rng: Random
) -> Layout:
    window: Box = (0, 0, *layout.size)
    if rng.random() < config.crop_probability:
        zoom = rng.choice(CROP_SHORT_SIDES) / min(layout.size)
        (x1, x2), (y1, y2) = (_span(round(side * zoom), rng) for side in layout.size)
        window = x1 / zoom, y1 / zoom, x2 / zoom, y2 / zoom
    short_side = scaled_side(rng.choice(config.short_sides), image_size, stride)
    size = fit_size((window[2] - window[0], window[3] - window[1]), short_side, image_size)
    return view(layout, window, size, mirror=rng.random() < config.flip)


def _span(side: int, rng: Random) -> tuple[int, int]:
    length = rng.randint(CROP_RANGE[0], min(side, CROP_RANGE[1]))
    start = rng.randint(0, side - length)
    return start, start + length


def draw_jitter(strength: float, rng: Random) -> Jitter:
    brightness, saturation, contrast = (rng.uniform(1 - strength, 1 + strength) for _ in range(3))
    steps = [(brightness, 0.0, 0.0), (saturation, 1 - saturation, 0), (contrast, 0, 1 - contrast)]
    rng.shuffle(steps)
    return steps
