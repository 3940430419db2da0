"""Where the lines and ticks of the page's charts lie. The template draws them, as SVG."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

LEFT, TOP, WIDTH, HEIGHT = 44, 22, 456, 250


@dataclass(frozen=True)
class Chart:
    """Percentages against any quantity."""

    ticks: list[float]

    @classmethod
    def spanning(cls, low: float, high: float) -> Self:
        """With up to eight round ticks."""
        span = high - low or abs(high) or 1
        unit = 10 ** math.floor(math.log10(span / 6))
        step = next(unit * factor for factor in (1, 2, 5, 10) if unit * factor >= span / 6)
        first = math.floor(low / step)
        last = max(math.ceil(round(high / step, 9)), first + 1)
        return cls([number * step for number in range(first, last + 1)])

    def x(self, value: float) -> float:
        return round(LEFT + WIDTH * (value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0]), 1)

    def y(self, percent: float) -> float:
        return round(TOP + HEIGHT * (1 - percent / 100), 1)

    def line(self, values: Iterable[float], percents: Iterable[float]) -> str:
        return " ".join(f"{self.x(a)},{self.y(b)}" for a, b in zip(values, percents, strict=True))
