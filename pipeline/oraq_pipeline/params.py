"""params.yaml: which datasets to build, and with which models."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, NonNegativeInt, PositiveInt, model_validator

from oraq_data.card import PriorsPreset
from oraq_data.settings import Settings

# A dataset's name becomes part of paths, of DVC's dotted keys and of its commands.
NAME_PATTERN = r"^[A-Za-z0-9][A-Za-z0-9_-]*$"
PLACES365_URL = "http://places2.csail.mit.edu/models_places365/resnet18_places365.pth.tar"
PLACES365_SHA256 = "2f4759217d470da2b803f8f66cd4488a066406b555a5fb95ee9a4663f9f05588"
DEFAULT_LANGUAGE_MODELS = {"openai": "gpt-5.4-mini", "local": "HuggingFaceTB/SmolLM2-135M-Instruct"}


def _check_prompt(prompt: str) -> None:
    if "{object}" not in prompt:
        raise ValueError("prompt lacks {object}, so all classes would get the same text")


class Ingest(Settings):
    root: str
    card: str
    set: dict[str, Any] = {}  # changes to the card
    skip_bad: bool = False


class Scenes(Settings):
    source: Literal["places365", "clip", "none"]
    weights: str = PLACES365_URL  # or a file
    sha256: str = PLACES365_SHA256  # of the download


class Neighbors(Settings):
    k: int = Field(15, ge=1, le=2047)  # FAISS searches at most 2,048 on a GPU


class Words(Settings):
    source: Literal["clip", "file", "none"]
    prompt: str = "a photo of a {object}"
    file: str | None = None

    @model_validator(mode="after")
    def _obeys_each_line(self) -> Self:
        if self.file and self.source != "file":
            raise ValueError(
                f"source `{self.source}` does not read `file`. Set source to `file`, or remove "
                "that line"
            )
        if self.source == "clip":
            _check_prompt(self.prompt)
        return self


class Descriptions(Settings):
    source: Literal["openai", "local", "none"]
    model: str | None = None
    base_url: str | None = None
    count: PositiveInt = 10
    prompt: str | None = None  # the default depends on the task
    own: str | None = None  # a YAML file of descriptions that replace the model's

    @model_validator(mode="after")
    def _obeys_each_line(self) -> Self:
        if self.own and self.source == "none":
            raise ValueError(
                "source `none` does not read `own`. Set source to `local` or `openai`, which are "
                "asked only about the classes that the file lacks, or remove that line"
            )
        if self.base_url and self.source == "local":
            raise ValueError(
                "source `local` asks no server. Set source to `openai`, or remove `base_url`"
            )
        if self.prompt and self.source != "none":
            _check_prompt(self.prompt)
        return self

    @property
    def model_name(self) -> str:
        return self.model or DEFAULT_LANGUAGE_MODELS[self.source]


class PriorImages(Settings):
    source: Literal["diffusers", "crops", "none"]
    model: str = "stable-diffusion-v1-5/stable-diffusion-v1-5"
    count: PositiveInt = 10  # a description
    steps: PositiveInt = 50
    guidance: float = 7.5
    size: Annotated[PositiveInt, Field(multiple_of=8)] | None = None  # the model's own
    batch_size: PositiveInt = 10


class Dataset(Settings):
    ingest: Ingest
    scenes: Scenes
    neighbors: Neighbors
    words: Words
    descriptions: Descriptions
    prior_images: PriorImages


class Clip(Settings):
    model: str = "ViT-B-32-quickgelu"
    pretrained: str = "openai"

    def __str__(self) -> str:
        return f"CLIP {self.model} ({self.pretrained})"


class Cluster(Settings):
    scheduler: str | None = None  # an existing Dask cluster's address
    workers: NonNegativeInt | None = None  # of the local one; 0 works without, for debugging


class Params(Settings):
    clip: Clip = Clip()
    cluster: Cluster = Cluster()
    datasets: dict[Annotated[str, Field(pattern=NAME_PATTERN)], Dataset]


def preset(name: PriorsPreset) -> dict[str, dict[str, Any]]:
    """What `--priors` writes into params.yaml: the lines that users most often change."""
    scenes, words, descriptions, images = {
        "full": ("places365", "clip", "openai", "diffusers"),
        "doq": ("places365", "clip", "none", "none"),
        "light": ("clip", "clip", "local", "crops"),
        "none": ("none", "none", "none", "none"),
    }[name]
    lines: dict[str, dict[str, Any]] = {
        "places365": {"weights": PLACES365_URL},
        "openai": {"model": DEFAULT_LANGUAGE_MODELS["openai"], "base_url": None, "count": 10},
        "local": {"model": DEFAULT_LANGUAGE_MODELS["local"], "count": 10},
        "diffusers": {"model": PriorImages(source="diffusers").model, "count": 10},
        "crops": {"count": 10},
    }
    sources = {"scenes": scenes, "words": words, "descriptions": descriptions}
    sections = {
        stage: {"source": source, **lines.get(source, {})}
        for stage, source in {**sources, "prior_images": images}.items()
    }
    return {"neighbors": Neighbors().model_dump()} | sections
