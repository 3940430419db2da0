"""params.yaml: which datasets to build, and with which models. Stages declare their sections."""

from typing import Annotated, Any

from pydantic import AfterValidator, Field, NonNegativeInt, create_model

from oraq_data.card import PriorsPreset
from oraq_data.errors import OraqError
from oraq_data.settings import Settings
from oraq_pipeline.stages import PRIORS, load_stage, plug_ins, stage_names

# A dataset's name becomes part of paths, of DVC's dotted keys and of its commands.
NAME_PATTERN = r"^[A-Za-z0-9][A-Za-z0-9_-]*$"


def _checked_sections(sections: dict[str, Any]) -> dict[str, Any]:
    """Each of a dataset's sections, as the `Config` of the stage of that name."""
    fields: dict[str, Any] = {}
    for name in stage_names(sections):
        try:
            config = load_stage(name).Config
        except OraqError as error:
            raise ValueError(f"its section `{name}` cannot be built. {error}") from None
        if config:
            fields[name] = config, ...
    # A plug-in's name alone enables it, with its defaults.
    defaults: dict[str, Any] = {name: {} for name in plug_ins(sections) if sections[name] is None}
    if sections.get("cached_features") is None:
        defaults["cached_features"] = {}
    dataset = create_model("Dataset", __base__=Settings, **fields)
    return dict(dataset.model_validate(sections | defaults))


DatasetName = Annotated[str, Field(pattern=NAME_PATTERN)]
Sections = Annotated[dict[str, Any], AfterValidator(_checked_sections)]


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
    datasets: dict[DatasetName, Sections]


def preset(name: PriorsPreset) -> dict[str, dict[str, Any]]:
    """What `--priors` writes into params.yaml: the lines that users most often change."""
    priors = "none" if name == "fast" else name  # that recipe reads only the features
    sections = {prior: dict(PRIORS.load(prior).presets[priors]) for prior in PRIORS.built_in}
    return sections | {"cached_features": {"source": "none" if name == "none" else "auto"}}
