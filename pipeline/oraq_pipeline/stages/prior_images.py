"""Pictures of each object class, painted from its descriptions or cut from training images."""

import io
from collections import Counter
from collections.abc import Sequence
from functools import partial
from itertools import product
from pathlib import Path
from typing import Annotated, Any, Literal

import pyarrow as pa
from PIL import Image
from pydantic import Field, PositiveInt

from oraq_data.errors import OraqError
from oraq_data.files import sha256
from oraq_data.progress import console
from oraq_data.settings import Settings
from oraq_pipeline.build import VECTOR, Build, Vectors, ranked_vectors
from oraq_pipeline.cache import fingerprint
from oraq_pipeline.cluster import chunks, model_workers, run_tasks
from oraq_pipeline.ingest.media import Media
from oraq_pipeline.models import diffusion
from oraq_pipeline.params import Clip
from oraq_pipeline.stages.base import Prior

DEFAULT_MODEL = "stable-diffusion-v1-5/stable-diffusion-v1-5"
THUMBNAIL = 128
CROP_MARGIN = 0.15  # of the box's sides, to show what acts on the object
SCHEMA = pa.schema(
    {
        "object_id": pa.int32(),
        "object": pa.string(),
        "rank": pa.int32(),
        "source": pa.string(),  # the description, or the image that was cropped
        "thumbnail": pa.binary(),
        "vector": VECTOR,
    }
)

Entry = dict[str, Any]


class PriorImages(Prior):
    class Config(Settings):
        source: Literal["diffusers", "crops", "none"]
        model: str = DEFAULT_MODEL
        count: PositiveInt = 10  # a description
        steps: PositiveInt = 50
        guidance: float = 7.5
        size: Annotated[PositiveInt, Field(multiple_of=8)] | None = None  # the model's own
        batch_size: PositiveInt = 10

    config: Config
    reads_tables = ("descriptions", "images", "annotations")
    presets = {
        "full": {"source": "diffusers", "model": DEFAULT_MODEL, "count": 10},
        "doq": {"source": "none"},
        "light": {"source": "crops", "count": 10},
        "none": {"source": "none"},
    }

    def inputs(self, build: Build) -> object:
        if self.config.source == "crops":
            return [str(build.params.clip), build.settings["descriptions"].count]
        if self.config.source == "diffusers":
            return [str(build.params.clip), _identity(self.config.model)]
        return None

    def check(self, build: Build) -> None:
        if self.config.source == "diffusers":
            if build.settings["descriptions"].source == "none":
                raise OraqError(
                    f"Diffusion needs descriptions: set {build.setting('descriptions.source')}."
                )
            diffusion.check_model(self.config)

    def workload(self, build: Build) -> list[str]:
        if self.config.source == "none":
            return []
        images = build.class_count * self._per_class(build)
        if self.config.source == "diffusers":
            return [f"{images:,} images from {self.config.model}"]
        return [f"up to {images:,} crops of its training images"]

    def run(self, build: Build) -> None:
        model, entries = self.config.model, []
        if self.config.source == "diffusers":
            entries = _paint(build, self.config)
        elif self.config.source == "crops":
            model = "crops of the training images"
            entries = _crops(build, self._per_class(build))
        if not entries:
            build.write(self.name, SCHEMA.empty_table())
            return
        ranks: Counter[int] = Counter()
        for entry in entries:
            ranks[entry["object_id"]] += 1
            entry["rank"] = ranks[entry["object_id"]]
        embed = partial(_embed, build.params.clip, build.media)
        batches = chunks(entries, 64)
        parts = run_tasks(embed, batches, "CLIP vectors", build.params.cluster, model_workers())
        table = pa.concat_tables(parts).sort_by([("object_id", "ascending"), ("rank", "ascending")])
        build.write(self.name, table.combine_chunks(), model=model)

    def array(self, build: Build) -> Vectors | None:
        """[objects, images, D]"""
        return ranked_vectors(build, self.name)

    def _per_class(self, build: Build) -> int:
        descriptions: int = build.settings["descriptions"].count
        return descriptions * self.config.count


def _identity(model: str) -> str:
    """A hub model's name; for a folder, something that changes with its weights."""
    if not Path(model).is_dir():
        return model
    files = sorted(path for path in Path(model).rglob("*") if path.is_file())
    return fingerprint(
        [
            sha256(p) if p.stat().st_size < 2**24 else [p.stat().st_size, p.stat().st_mtime_ns]
            for p in files
        ]
    )


def _paint(build: Build, settings: PriorImages.Config) -> list[Entry]:
    recipe = _identity(settings.model), settings.steps, settings.guidance, settings.size
    described = build.read(
        "descriptions", columns=["object_id", "object", "description"]
    ).to_pylist()
    # Every description's first picture comes before any second, so that a few are diverse too.
    orders = []
    for number, row in product(range(settings.count), described):
        path = build.cache.path("diffusion", *recipe, row["description"], number, suffix=".png")
        orders.append((row, diffusion.Order(row["description"], number, path)))
    missing = list(dict.fromkeys(order for _, order in orders if not order.path.exists()))
    console.print(
        f"Making {len(missing):,} images; the cache has the other {len(orders) - len(missing):,}."
    )
    if missing:
        if Path(settings.model).is_dir():
            settings = settings.model_copy(update={"model": str(Path(settings.model).absolute())})
        batches, workers = chunks(missing, settings.batch_size), model_workers(on_cpu=1)
        run_tasks(
            partial(diffusion.paint, settings), batches, "Diffusion", build.params.cluster, workers
        )
    return [{**row, "source": order.description, "file": order.path} for row, order in orders]


def _crops(build: Build, per_class: int) -> list[Entry]:
    images = build.read("images", filters=[("split", "=", "train")]).to_pylist()
    by_id = {row["image_id"]: row for row in images}
    labels = build.read("annotations", columns=["image_id", "object_id", "object", "object_box"])
    usable = [
        r for r in labels.to_pylist() if r["image_id"] in by_id and r["object_id"] is not None
    ]
    # An order that is arbitrary, but that other images do not disturb.
    keyed = {fingerprint(by_id[row["image_id"]]["image"], row["object_box"]): row for row in usable}
    taken: Counter[int] = Counter()
    entries = []
    for _, row in sorted(keyed.items()):
        taken[row["object_id"]] += 1
        if taken[row["object_id"]] <= per_class:
            image = by_id[row["image_id"]]
            entries.append({**row, "source": image["image"], "image": image})
    if bare := [name for n, name in enumerate(build.vocabulary.objects) if n not in taken]:
        console.print(
            f"No training label has these as its object, so they get no crops: {', '.join(bare)}."
        )
    return entries


def _picture(media: Media, entry: Entry) -> Image.Image:
    if "file" in entry:
        return Image.open(entry["file"]).convert("RGB")
    picture, (x1, y1, x2, y2) = media.picture(entry["image"]), entry["object_box"]
    zoom = picture.width / entry["image"]["width"]
    dx = max(2, (x2 - x1) * CROP_MARGIN)
    dy = max(2, (y2 - y1) * CROP_MARGIN)
    left, top = zoom * (x1 - dx), zoom * (y1 - dy)
    right, bottom = zoom * (x2 + dx), zoom * (y2 + dy)
    return picture.crop(
        (max(left, 0), max(top, 0), min(right, picture.width), min(bottom, picture.height))
    )


def _embed(clip: Clip, media: Media, entries: Sequence[Entry]) -> pa.Table:
    from oraq_pipeline.models.clip import embed_pictures

    pictures = [_picture(media, entry) for entry in entries]
    rows = []
    for entry, picture, vector in zip(
        entries, pictures, embed_pictures(clip, pictures), strict=True
    ):
        picture.thumbnail((THUMBNAIL, THUMBNAIL))
        thumbnail = io.BytesIO()
        picture.save(thumbnail, "JPEG", quality=80)
        rows.append({**entry, "thumbnail": thumbnail.getvalue(), "vector": vector})
    return pa.Table.from_pylist(rows, SCHEMA)
