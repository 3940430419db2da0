"""The one record type that every download is read into."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

Box = tuple[float, float, float, float]  # pixel x1, y1, x2, y2
# In place of a box that cannot be read. No detection matches it, so its label counts as missed.
NOWHERE: Box = (-1e6, -1e6, -1e6, -1e6)


class Label(NamedTuple):
    """A human-object pair with all of its verbs, or an active object."""

    human_box: Box | None
    object_box: Box | None
    object: str | None
    verbs: tuple[str, ...] = ()
    # What scorers treat apart: a crowd region, or a pair whose subject is not a person.
    irregular: bool = False

    @property
    def boxes(self) -> list[Box]:
        return [box for box in (self.human_box, self.object_box) if box]


@dataclass(slots=True)
class Record:
    name: str  # what detections call the image
    path: str  # below the dataset's root: an image, a zip of images or a video
    labels: list[Label] = field(default_factory=list)
    size: tuple[int, int] | None = None  # width and height, where the labels state them
    member: str | None = None  # the image's name in the zip
    frame: int | None = None  # its number in the video
    id: str | None = None  # the labels' own id of the image, by which result files call it
    video: str | None = None  # the name of the video that it is a frame of, where the labels tell
    bystanders: tuple[Box, ...] = ()  # people without a label, whom V-COCO's protocol ignores
    box_frame: Literal["displayed", "stored"] | None = None  # where its labelling tool tells

    @property
    def boxes(self) -> list[Box]:
        return [box for label in self.labels for box in label.boxes]


class Problem(NamedTuple):
    """Something that was skipped or repaired, or, if `fatal`, that the user must decide on."""

    image: str
    kind: str
    detail: str
    fatal: bool = False
    readable: bool = False  # the label can still be scored against
    likely: str = ""  # its cause, should most of a split's records have it


def into_pairs(relations: Iterable[Label]) -> list[Label]:
    """Join relations between the same two boxes into one pair with several verbs."""
    verbs: dict[Label, tuple[str, ...]] = {}
    for relation in relations:
        pair = relation._replace(verbs=())
        verbs[pair] = verbs.get(pair, ()) + relation.verbs
    return [pair._replace(verbs=its_verbs) for pair, its_verbs in verbs.items()]


def name_some(names: list[str], shown: int = 5) -> str:
    more = f" and {len(names) - shown:,} more" if len(names) > shown else ""
    return ", ".join(names[:shown]) + more
