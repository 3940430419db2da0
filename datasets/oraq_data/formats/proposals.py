"""A picture's pre-labels as a labelling tool shows them: each box once, and arrows between."""

from pathlib import Path
from typing import NamedTuple

from oraq_data.records import Box


class Region(NamedTuple):
    box: Box
    name: str
    score: float


class Link(NamedTuple):
    subject: int  # a position among the regions
    object: int | None
    verbs: tuple[str, ...]
    score: float


class Proposal(NamedTuple):
    name: str
    path: Path
    size: tuple[int, int]
    regions: list[Region]
    links: list[Link]
    certainty: float
