"""A card says what a dataset is: where its files lie, its classes, and how it is scored."""

import re
from collections import Counter
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

from pydantic import (
    BeforeValidator,
    Field,
    PositiveInt,
    ValidationInfo,
    field_validator,
    model_validator,
)

from oraq_data.errors import OraqError
from oraq_data.plugins import Registry
from oraq_data.settings import Settings, overlay, read_yaml
from oraq_data.vocabulary import Task, Vocabulary, phrase

if TYPE_CHECKING:
    from oraq_data.readers.base import Reader

CARDS = Path(__file__).with_name("cards")

Protocol = Literal["hico", "vcoco", "hoia", "coco"]
BoxFrame = Literal["displayed", "stored"]
PriorsPreset = Literal["full", "doq", "light", "fast", "none"]
Share = Annotated[float, Field(ge=0, lt=1)]

VAL_NAMES = ("val", "valid", "validation")
# As tools name the frames that they extract: "a_frame_012.jpg", "a/frame12.png", "a_mp4-12.jpg".
# Roboflow's altered copies of one picture, "a_jpg.rf.HASH.jpg", must stay together as frames do.
# Folders are left out, since one video's frames may be in several rounds or in a tool's own splits.
FRAME_NAMES = (
    r"(?i)(?:^|/)([^/]*?)(?:(?:frame|[._](?:mp4|mov|avi|mkv|webm))[-_. ]?\d|\.rf\.[0-9a-f]{32})"
)

READERS: "Registry[type[Reader]]" = Registry(
    "format",
    "oraq.readers",
    {
        "pairs": "oraq_data.readers.pairs:PairsReader",
        "hico-mat": "oraq_data.readers.hico:MatReader",
        "hico-upt": "oraq_data.readers.hico:UptReader",
        "vcoco": "oraq_data.readers.vcoco:VcocoReader",
        "coco": "oraq_data.readers.coco:CocoReader",
        "label-studio": "oraq_data.readers.label_studio:LabelStudioReader",
        "cvat": "oraq_data.readers.cvat:CvatReader",
        "yolo": "oraq_data.readers.yolo:YoloReader",
        "swig": "oraq_data.readers.swig:SwigReader",
        "ego4d": "oraq_data.readers.ego4d:Ego4dReader",
        "visor": "oraq_data.readers.visor:VisorReader",
        "100doh": "oraq_data.readers.doh:DohReader",
    },
)
# The lines that only one task or format reads.
READ_BY = {
    **dict.fromkeys(("verbs", "person", "optional_object", "combinations"), "the hoi task"),
    **dict.fromkeys(("any_object", "rare", "zero_shot", "zero_shot_splits"), "the hoi task"),
    "ignored_verbs": "the pairs format",
    "verb_attributes": "the cvat format",
    "skip_empty": "the cvat, coco or yolo format",
    "frames": "the ego4d format",
    "select": "the visor format",
    "contact_corrections": "the visor format",
    "merge_duplicates": "the 100doh format",
}


def _listed(value: Any) -> Any:
    return value if isinstance(value, list) else [value]


def _numbered(names: Any) -> Any:
    return dict(enumerate(names, start=1)) if isinstance(names, list) else names


Patterns = Annotated[list[str], BeforeValidator(_listed)]  # paths or patterns, from the root
Classes = Annotated[dict[int, str], BeforeValidator(_numbered)]  # by the dataset's own ids


class ClassList:
    """A card's objects or verbs, as label files call them: by id, or by name in any spelling."""

    def __init__(self, kind: str, classes: dict[int, str]) -> None:
        self.kind = kind
        self._by_id = classes
        self._by_phrase = {phrase(name): name for name in classes.values()}

    def find(self, key: int | str) -> str | None:
        return self._by_id.get(key) if isinstance(key, int) else self._by_phrase.get(phrase(key))


class Source(Settings):
    """One way in which users hold a split."""

    format: str
    labels: Patterns
    images: Patterns
    extra: Patterns = []  # a second file that the format needs
    exclude: Patterns = []  # patterns of folder names, whose label files are another dataset's
    origin: Literal[0, 1] = 0  # the coordinate of the first pixel
    options: dict[str, Any] = Field({}, validate_default=True)  # for the format's reader

    @field_validator("format")
    @classmethod
    def _has_a_reader(cls, name: str) -> str:
        from oraq_data.readers.base import Reader

        try:
            reader = READERS.load(name)
        except OraqError as error:
            raise ValueError(str(error)) from None
        is_reader = isinstance(reader, type) and issubclass(reader, Reader)
        if not is_reader or getattr(reader, "task", None) not in ("hoi", "active", "any"):
            raise ValueError(
                f"the {name} format of the package {READERS.package(name)} must be a subclass of "
                "oraq_data.readers.Reader, whose `task` is hoi or active, or any for both"
            )
        return name

    @field_validator("options")
    @classmethod
    def _fit_the_reader(cls, options: dict[str, Any], info: ValidationInfo) -> dict[str, Any]:
        if "format" not in info.data:
            return options  # the format has been refused
        config = READERS.load(info.data["format"]).Config
        if config:
            config.model_validate(options)
        elif options:
            raise ValueError(f"the {info.data['format']} format takes no options")
        return options

    @model_validator(mode="after")
    def _has_extra_if_read(self) -> Self:
        needs_extra = READERS.load(self.format).needs_extra
        if needs_extra and not self.extra:
            raise ValueError(f"the {self.format} format needs `extra`")
        if self.extra and not needs_extra:
            raise ValueError(f"the {self.format} format does not read `extra`")
        return self

    def reader(self) -> "Reader":
        reader = READERS.load(self.format)
        return reader(reader.Config.model_validate(self.options) if reader.Config else None)


class Holdout(Settings):
    """The shares of the training labels' images that become splits of their own."""

    val: Share = 0
    test: Share = 0
    # A regular expression for the names of a video's frames. Its first group names the video.
    video: str | None = FRAME_NAMES

    @field_validator("video")
    @classmethod
    def _has_a_group(cls, pattern: str | None) -> str | None:
        try:
            if pattern is not None and not re.compile(pattern).groups:
                raise ValueError("it needs brackets around the part that names the video")
        except re.error as error:
            raise ValueError(f"it is no regular expression: {error}") from None
        return pattern

    @model_validator(mode="after")
    def _leaves_some(self) -> Self:
        if self.val + self.test >= 1:
            raise ValueError("val and test together leave nothing to train on")
        return self


class Card(Settings):
    title: str = ""
    # A benchmark: its labels are scored as they are, and its lists of paths are alternatives.
    published: bool = False
    how_to_download: str = ""  # said when the labels are missing
    task: Task
    splits: dict[str, Annotated[list[Source], BeforeValidator(_listed)]]
    # A split's sources are rounds of labelling. All are read, and a picture keeps its last labels.
    rounds: bool = False
    holdout: Holdout = Holdout()
    protocol: Protocol
    recipe: str
    priors: PriorsPreset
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

    # Each object's name among the frozen detector's classes, or None if it has no such class.
    detector_classes: dict[str, str | None] = {}

    verb_attributes: list[str] = []  # CVAT: those that hold verbs; empty goes by their names
    skip_empty: bool = False  # where a format cannot tell, a picture without boxes is unlabelled
    frames: list[Literal["pre", "pnr", "post"]] = ["pre", "pnr", "post"]  # Ego4D
    select: Literal["touched", "all"] = "touched"  # VISOR
    contact_corrections: dict[str, dict[str, str]] = {}  # VISOR: by frame, what each hand touches
    merge_duplicates: bool = False  # 100DOH

    @model_validator(mode="before")
    @classmethod
    def _defaults_of_the_task(cls, values: dict[str, Any]) -> dict[str, Any]:
        defaults = {"protocol": "hico", "recipe": "doq", "priors": "doq"}
        if values.get("task") == "active":
            defaults = {"protocol": "coco", "recipe": "kad-detr", "priors": "light"}
        if not values.get("published"):
            defaults["recipe"] = "fast"
        if values.get("recipe", defaults["recipe"]) == "fast":
            defaults["priors"] = "fast"
        return defaults | values

    @model_validator(mode="after")
    def _holds_together(self) -> Self:
        if "train" not in self.splits or len(self.split_names) < 2:
            raise ValueError(
                "splits needs `train`, and one more to score on. To hold those out of the training "
                "labels, add `holdout: {val: 0.15, test: 0.15}`"
            )
        if taken := self.splits.keys() & self.held_out.keys():
            raise ValueError(f"`holdout` needs the name {min(taken)} for a split of its own")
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
        verbs, objects = set(self.verbs.values()), set(self.objects.values())
        for verb, noun in self.interactions:
            if verb not in verbs or noun not in objects:
                raise ValueError(f"combinations has {noun}: {verb}, which is not a listed class")
        if objects and (unknown := self.detector_classes.keys() - objects):
            raise ValueError(f"detector_classes has {min(unknown)!r}, which is not a listed object")
        if self.zero_shot and self.zero_shot not in self.zero_shot_splits:
            raise ValueError(f"zero_shot is one of {list(self.zero_shot_splits)}")
        numbers = self.rare + self.unseen_numbers
        if not all(1 <= number <= len(self.interactions) for number in numbers):
            raise ValueError("rare and zero_shot_splits number the combinations, from 1")
        return self

    @model_validator(mode="after")
    def _every_line_is_read(self) -> Self:
        readers = {f"the {self.task} task"}
        for split, sources in self.splits.items():
            for source in sources:
                if READERS.load(source.format).task not in (self.task, "any"):
                    raise ValueError(f"the {source.format} format is not for the {self.task} task")
                if self.protocol == "vcoco" and split != "train" and source.format != "vcoco":
                    raise ValueError(f"the vcoco protocol needs {split} in the vcoco format")
                readers.add(f"the {source.format} format")
                if source.format in ("cvat", "coco", "yolo"):
                    readers.add("the cvat, coco or yolo format")
        for line, reader in READ_BY.items():
            if reader not in readers and getattr(self, line) != Card.model_fields[line].default:
                raise ValueError(f"`{line}` would have no effect: only {reader} reads it")
        return self

    @cached_property
    def object_list(self) -> ClassList:
        return ClassList("object", self.objects)

    @cached_property
    def verb_list(self) -> ClassList:
        return ClassList("verb", self.verbs)

    @cached_property
    def allowed(self) -> set[tuple[str, str]]:
        return set(self.interactions)

    def allows(self, verb: str, noun: str | None) -> bool:
        return noun is None or not self.allowed or (verb, noun) in self.allowed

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
    def held_out(self) -> dict[str, str]:
        """Each held-out split's name, with its line of `holdout`. The card's splits keep theirs."""
        roles = [role for role in ("val", "test") if getattr(self.holdout, role)]
        return {f"holdout_{role}" if role in self.splits else role: role for role in roles}

    @property
    def split_names(self) -> list[str]:
        return [*self.splits, *self.held_out]

    @property
    def test_split(self) -> str:
        """The split whose score is a run's result."""
        others = [name for name in self.splits if name not in ("train", *VAL_NAMES)]
        wanted = [*self._held_out_as("test"), "test", *others, *self.split_names]
        return next(name for name in wanted if name in self.split_names and name != "train")

    @property
    def val_split(self) -> str | None:
        """The split that may choose a checkpoint and a threshold."""
        wanted = [*self._held_out_as("val"), *VAL_NAMES]
        name = next((name for name in wanted if name in self.split_names), None)
        # A benchmark that withholds its test labels is reported on its `val`.
        return None if self.published and name == self.test_split else name

    def _held_out_as(self, role: str) -> list[str]:
        return [name for name, its_role in self.held_out.items() if its_role == role]

    def vocabulary(self, found: set[str] | None = None) -> Vocabulary:
        """The label space. `found` holds the labels' own names, for a card that lists none."""
        objects = list(self.objects.values()) or sorted(found or ())
        verbs = list(self.verbs.values())
        verb_at = {name: position for position, name in enumerate(verbs)}
        object_at = {name: position for position, name in enumerate(objects)}
        combinations = [(verb_at[verb], object_at[noun]) for verb, noun in self.interactions]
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
            "For your own labels, give --labels and --format, or a card: see docs/own-dataset.md."
        )
    return Card.checked(overlay(read_yaml(path), changes or {}), f"The card {name}")
