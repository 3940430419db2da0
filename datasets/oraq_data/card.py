"""A card says what a dataset is: where its files lie, its classes, and how it is scored."""

from collections import Counter
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, PositiveInt, model_validator

from oraq_data.errors import OraqError
from oraq_data.settings import Settings, overlay, read_yaml
from oraq_data.vocabulary import Task, Vocabulary, phrase

CARDS = Path(__file__).with_name("cards")

Protocol = Literal["hico", "vcoco", "hoia", "coco"]
BoxFrame = Literal["displayed", "stored"]
PriorsPreset = Literal["full", "doq", "light", "none"]


def _listed(value: Any) -> Any:
    return value if isinstance(value, list) else [value]


def _numbered(names: Any) -> Any:
    return dict(enumerate(names, start=1)) if isinstance(names, list) else names


Places = Annotated[list[str], BeforeValidator(_listed)]  # patterns below the root, tried in turn
Classes = Annotated[dict[int, str], BeforeValidator(_numbered)]  # by the dataset's own ids


class Source(Settings):
    """One way in which users hold a split."""

    format: str
    labels: Places
    images: Places
    extra: Places = []  # a second file that the format needs
    origin: Literal[0, 1] = 0  # the coordinate of the first pixel


class Card(Settings):
    title: str = ""
    task: Task
    splits: dict[str, Annotated[list[Source], BeforeValidator(_listed)]]
    protocol: Protocol
    recipe: str
    priors: PriorsPreset = "doq"
    settings: dict[str, dict[str, Any]] = {}  # what the papers change here, by recipe or "*"
    test_images_in_coco: bool = False
    # The frame of the boxes on an EXIF-rotated photograph: always, and where nothing else tells.
    box_frame: BoxFrame | None = None
    usual_box_frame: BoxFrame | None = None
    drawn: dict[str, PositiveInt] = {}  # images a split, for the datasets that Oraq draws

    objects: Classes = {}  # empty: the names that the labels use
    verbs: Classes = {}
    person: str = "person"
    optional_object: bool = False
    ignored_verbs: list[int] = []
    combinations: dict[str, list[str]] = {}  # each object's verbs; empty allows all
    any_object: list[str] = []  # verbs that go with every object, beside those
    # These number the combinations from 1, in the order above.
    rare: list[int] = []
    zero_shot_splits: dict[str, list[int]] = {}
    zero_shot: str | None = None

    frames: list[Literal["pre", "pnr", "post"]] = ["pre", "pnr", "post"]  # Ego4D
    select: Literal["touched", "all"] = "touched"  # VISOR
    merge_duplicates: bool = False  # 100DOH

    @model_validator(mode="before")
    @classmethod
    def _defaults_of_the_task(cls, values: dict[str, Any]) -> dict[str, Any]:
        if values.get("task") == "active":
            return {"protocol": "coco", "recipe": "kad-detr", "priors": "light", **values}
        return {"protocol": "hico", "recipe": "doq", **values}

    @model_validator(mode="after")
    def _holds_together(self) -> Self:
        if "train" not in self.splits or len(self.splits) < 2:
            raise ValueError("splits needs `train`, and one more to score on")
        if not all(name.isidentifier() for name in self.splits):
            raise ValueError("a split's name may hold only letters, digits and underscores")
        if (self.task == "active") != (self.protocol == "coco"):
            raise ValueError(f"the {self.protocol} protocol does not score the {self.task} task")
        if self.task == "hoi" and not (self.verbs and self.person in self.objects.values()):
            raise ValueError(f"an HOI card lists its verbs, and its objects with {self.person!r}")
        for classes in (self.objects, self.verbs):
            for name, count in Counter(map(phrase, classes.values())).items():
                if count > 1:
                    raise ValueError(f"{name!r} is listed {count} times")
        for verb, noun in self.interactions:
            if verb not in self.verbs.values() or noun not in self.objects.values():
                raise ValueError(f"combinations has {noun}: {verb}, which is not a listed class")
        if self.zero_shot and self.zero_shot not in self.zero_shot_splits:
            raise ValueError(f"zero_shot is one of {list(self.zero_shot_splits)}")
        numbers = self.rare + self.unseen_numbers
        if not all(1 <= number <= len(self.interactions) for number in numbers):
            raise ValueError("rare and zero_shot_splits number the combinations, from 1")
        return self

    @cached_property
    def interactions(self) -> list[tuple[str, str]]:
        listed = [(verb, noun) for noun, verbs in self.combinations.items() for verb in verbs]
        return listed + [(verb, noun) for noun in self.objects.values() for verb in self.any_object]

    @cached_property
    def unseen(self) -> set[tuple[str, str]]:
        return {self.interactions[number - 1] for number in self.unseen_numbers}

    @property
    def unseen_numbers(self) -> list[int]:
        return self.zero_shot_splits[self.zero_shot] if self.zero_shot else []

    @property
    def test_split(self) -> str:
        return "test" if "test" in self.splits else next(s for s in self.splits if s != "train")

    def vocabulary(self, found: set[str] | None = None) -> Vocabulary:
        """The label space. `found` holds the labels' own names, for a card that lists none."""
        objects = list(self.objects.values()) or sorted(found or ())
        verbs = list(self.verbs.values())
        combinations = [(verbs.index(v), objects.index(o)) for v, o in self.interactions]
        return Vocabulary(
            task=self.task,
            objects=objects,
            verbs=verbs,
            person=objects.index(self.person) if self.task == "hoi" else 0,
            combinations=combinations or None,
            optional_object=self.optional_object,
        )


def built_in() -> list[str]:
    return sorted(path.stem for path in CARDS.glob("*.yaml"))


def load_card(name: str, changes: Mapping[str, Any] | None = None) -> Card:
    """A built-in dataset's card, or the one in the file `name`."""
    path = CARDS / f"{name}.yaml" if name in built_in() else Path(name)
    if not path.is_file():
        raise OraqError(
            f"{name!r} is neither a card's file nor a built-in dataset ({', '.join(built_in())}). "
            "Your own dataset needs a card: see docs/own-dataset.md."
        )
    return Card.checked(overlay(read_yaml(path), changes or {}), f"The card {name}")
