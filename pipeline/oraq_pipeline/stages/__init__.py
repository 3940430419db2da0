"""The DVC stages, one a file. params.yaml, dvc.yaml and the survey all follow from their classes.

A new built-in prior is a file here and a line in PRIORS. Another package's is an entry point.
"""

import pkgutil
import re
from collections.abc import Iterable

from oraq_data.errors import OraqError
from oraq_data.plugins import Registry
from oraq_data.settings import Settings
from oraq_pipeline.stages.base import Prior, Stage

# In the order in which they run, which is also that of their arrays in priors.tar.
PRIORS: Registry[type[Prior]] = Registry(
    "prior",
    "oraq.priors",
    {
        "scenes": "oraq_pipeline.stages.scenes:Scenes",
        "neighbors": "oraq_pipeline.stages.neighbors:Neighbors",
        "words": "oraq_pipeline.stages.words:Words",
        "descriptions": "oraq_pipeline.stages.descriptions:Descriptions",
        "prior_images": "oraq_pipeline.stages.prior_images:PriorImages",
    },
)
_BEFORE_PRIORS = {
    "survey": "oraq_pipeline.stages.survey:Survey",
    "ingest": "oraq_pipeline.stages.ingest:Ingest",
}
_AFTER_PRIORS = {
    "shards": "oraq_pipeline.stages.shards:Shards",
    "manifest": "oraq_pipeline.stages.manifest:ManifestStage",
    "cached_features": "oraq_pipeline.stages.cached_features:CachedFeatures",
}
BUILT_IN = _BEFORE_PRIORS | PRIORS.built_in | _AFTER_PRIORS


def plug_ins(sections: Iterable[str]) -> list[str]:
    """Those of a dataset's sections in params.yaml that enable another package's prior."""
    return sorted(str(name) for name in sections if name not in BUILT_IN)


def stage_names(sections: Iterable[str]) -> list[str]:
    """In order, the stages of a dataset that has these sections in params.yaml."""
    return [*_BEFORE_PRIORS, *PRIORS.built_in, *plug_ins(sections), *_AFTER_PRIORS]


def load_stage(name: str, config: Settings | None = None) -> Stage:
    """Without `config`, the stage can say what it reads and makes, but cannot run."""
    if name not in BUILT_IN:
        return load_plug_in(name)(name, config)
    stage: Stage = pkgutil.resolve_name(BUILT_IN[name])(name, config)
    return stage


def load_plug_in(name: str) -> type[Prior]:
    tables = [table for stage in BUILT_IN for table in load_stage(stage).tables]
    if name in BUILT_IN or name in tables:
        raise OraqError(
            f"{name!r} is one of Oraq's own stages or tables, so a plug-in prior needs another "
            "name. Oraq's own priors are chosen with --priors, or by their `source` in params.yaml."
        )
    prior = PRIORS.load(name)
    # The name becomes that of a file, of a DVC stage and of a member of priors.tar.
    if not re.fullmatch(r"[a-z][a-z0-9_-]*", name):
        raise OraqError(
            f"The prior {name!r} needs another name: a small letter, then small letters, digits, "
            "- and _."
        )
    if not (isinstance(prior, type) and issubclass(prior, Prior)):
        raise OraqError(
            f"The prior {name!r} of the package {PRIORS.package(name)} must be a subclass of "
            "ImagePrior, ClassPrior or Prior, from oraq_pipeline.priors."
        )
    return prior
