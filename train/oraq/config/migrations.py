"""Settings that earlier format versions stored, in checkpoints, manifests and config.yaml."""

from collections.abc import Mapping
from typing import Any

from oraq.config.parse import parse_config
from oraq_data.settings import flatten, overlay

# Of models, checkpoints and a run's config.yaml.
FORMAT_VERSION = 2


def is_version_1(values: Mapping[str, Any]) -> bool:
    """Its config.yaml stated no version, but listed every setting."""
    return {"fast_path", "optimizer.average", "student.slot_layers"} <= flatten(values).keys()


def migrate_settings(values: Mapping[str, Any], version: int) -> dict[str, Any]:
    """Any settings, under today's names."""
    flat = flatten(overlay({}, values))
    if version == 1:
        if "optimizer.average" in flat:
            flat["optimizer.ema"] = flat.pop("optimizer.average")
        for name in ("cuda_graphs", "cudnn_fusion", "compile", "device_resize"):
            # False was the default, and no choice.
            if flat.get(f"runtime.{name}") is False:
                flat[f"runtime.{name}"] = None
        if not flat.pop("fast_path", True):
            flat |= {"precision": "fp32", "augment.group_sizes": False}
    return overlay({}, flat)


def migrate_config(values: Mapping[str, Any], version: int) -> dict[str, Any]:
    """A whole configuration. Version 1 gave every student the settings of all students."""
    migrated = migrate_settings(values, version)
    if version == 1:
        return parse_config(migrated, (), "The stored configuration").model_dump()
    return migrated
