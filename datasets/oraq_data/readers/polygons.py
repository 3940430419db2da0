"""Whether the parts of two masks touch, as VISOR's hand-object benchmark decides it."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

Polygon = NDArray[np.float64]  # [points, 2]

# Both masks grow by 5 steps to their four neighbours, so they meet across 10.
REACH = 10
MAX_COORDINATE = 8192


def polygons_of(mask: dict[str, Any]) -> list[Polygon]:
    polygons = [np.array(part, dtype=np.float64) for part in mask["segments"] if len(part) >= 3]
    for polygon in polygons:
        if polygon.shape[1:] != (2,) or not (np.abs(polygon) < MAX_COORDINATE).all():
            raise ValueError("a polygon's points are not pixels x, y")
    return polygons


def touches(part: Polygon, hand: Sequence[Polygon]) -> bool:
    from scipy.ndimage import binary_dilation
    from scipy.spatial import KDTree

    if not hand:
        return False
    part, hand = np.trunc(part), [np.trunc(polygon) for polygon in hand]
    outline = np.concatenate(hand)
    # Only where both come within reach can they meet.
    low = np.maximum(part.min(axis=0), outline.min(axis=0)) - REACH
    high = np.minimum(part.max(axis=0), outline.max(axis=0)) + REACH
    if (high - low < REACH).any():
        return False
    # Outlines have many points, so two of them are nearly always close where the masks touch.
    if KDTree(outline).query(part, p=1, distance_upper_bound=REACH + 1)[0].min() <= REACH:
        return True

    def filled(polygons: Sequence[Polygon]) -> NDArray[np.bool_]:
        width, height = (high - low + 1).astype(int).tolist()
        canvas = Image.new("1", (width, height))
        for polygon in polygons:
            ImageDraw.Draw(canvas).polygon((polygon - low).ravel().tolist(), fill=1)
        return np.asarray(canvas)

    return bool((binary_dilation(filled(hand), iterations=REACH) & filled([part])).any())
