"""The priors' shard, and the manifest that lists all that training reads."""

from collections import Counter
from pathlib import Path
from typing import Any

from oraq_data.files import sha256, write_file
from oraq_data.formats.manifest import File, Manifest, Split
from oraq_data.formats.priors import pack_priors
from oraq_data.progress import console
from oraq_pipeline.build import Build
from oraq_pipeline.stages import plug_ins
from oraq_pipeline.stages.base import Output, Prior, Stage
from oraq_pipeline.workspace import last_build
from oraq_pipeline.workspace.signatures import has_keys, is_priors

CARD_LINES = {"recipe", "settings", "test_images_in_coco"}  # which the manifest repeats


class ManifestStage(Stage):
    version = 2
    # The whole folder of tables, since datasets differ in their plug-in priors.
    reads_files = ("vocabulary.json", "truth", "tables")
    makes_files = (
        Output("data/{dataset}/priors.tar", is_priors),
        Output(
            "manifests/{dataset}.json", has_keys("format_version", "shards", "index"), persist=True
        ),
    )

    def inputs(self, build: Build) -> dict[str, Any]:
        inputs = build.card.model_dump(include=CARD_LINES)
        if build.card.val_split:
            inputs["val_split"] = build.card.val_split
        if build.card.detector_classes:
            inputs["detector_classes"] = build.card.detector_classes
        if names := plug_ins(build.settings):
            inputs["plug_ins"] = names
        return inputs

    def run(self, build: Build) -> None:
        arrays, models, per_image = {}, {}, []
        for name, stage in build.stages.items():
            if isinstance(stage, Prior) and (array := stage.array(build)) is not None:
                arrays[name] = array
                models[name] = build.notes(name).get("model", name)
                if stage.per_image:
                    per_image.append(name)
        write_file(build.folder / "priors.tar", pack_priors(arrays))
        manifest = Manifest(
            dataset=build.name,
            root=f"../data/{build.name}",
            vocabulary=build.vocabulary,
            splits=_splits(build),
            test_split=build.card.test_split,
            val_split=build.card.val_split,
            shards=build.notes("index")["shards"],
            index=_listed(build, build.table_path("index")),
            annotations=_listed(build, build.table_path("annotations")),
            priors=_listed(build, build.folder / "priors.tar"),
            prior_models=models,
            per_image_priors=per_image,
            descriptions=_descriptions(build),
            detector_classes=build.card.detector_classes,
            **build.card.model_dump(include=CARD_LINES),
        )
        write_file(build.manifest_path, manifest.model_dump_json(indent=1))
        last_build.release(build)
        _note_unbuilt(build)


def _listed(build: Build, path: Path) -> File:
    name = path.relative_to(build.folder).as_posix()
    return File(path=name, size=path.stat().st_size, sha256=sha256(path))


def _descriptions(build: Build) -> File | None:
    """Their table, if it has any sentences."""
    table = build.read("descriptions")
    has_sentences = len(table) and "description" in table.column_names
    return _listed(build, build.table_path("descriptions")) if has_sentences else None


def _splits(build: Build) -> dict[str, Split]:
    counts = Counter(build.read("index", columns=["split"])["split"].to_pylist())
    notes = build.notes("images")
    splits = {}
    for name, labels in notes["labels"].items():
        truth = None if name == "train" else _listed(build, build.folder / "truth" / f"{name}.npz")
        caveats = notes.get("caveats", {}).get(name, {})
        splits[name] = Split(images=counts[name], labels=labels, truth=truth, caveats=caveats)
    return splits


def _note_unbuilt(build: Build) -> None:
    """`dvc pull` runs nothing of Oraq's, so this is the last place to say it."""
    others = [Build(name, build.params) for name in build.params.datasets]
    if unbuilt := [other.name for other in others if not other.manifest_path.exists()]:
        console.print(
            f"{build.name} is built. A plain `dvc pull` fails while params.yaml lists unbuilt "
            f"datasets ({', '.join(unbuilt)}); `dvc pull --with-deps manifest@{build.name}` "
            "fetches this one."
        )
