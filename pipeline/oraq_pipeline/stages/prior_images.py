"""Pictures of each object class, painted from its descriptions or cut from training images."""

import io
from collections import Counter
from collections.abc import Sequence
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

import pyarrow as pa
from PIL import Image

from oraq_data.errors import OraqError
from oraq_data.progress import console
from oraq_pipeline.build import VECTOR, Build
from oraq_pipeline.cache import fingerprint, sha256
from oraq_pipeline.cluster import chunks, model_workers, run_tasks
from oraq_pipeline.ingest.media import Media
from oraq_pipeline.models import diffusion
from oraq_pipeline.params import Clip

VERSION = 1
THUMBNAIL = 128
CROP_MARGIN = 0.15  # of the box's sides, to show what acts on the object
PRIOR_IMAGES = pa.schema(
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


def inputs(build: Build) -> object:
    settings = build.settings.prior_images
    if settings.source == "crops":
        return [str(build.params.clip), build.settings.descriptions.count]
    if settings.source == "diffusers":
        return [str(build.params.clip), _identity(settings.model)]
    return None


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


def check(build: Build) -> None:
    if build.settings.prior_images.source == "diffusers":
        if build.settings.descriptions.source == "none":
            raise OraqError(
                f"Diffusion needs descriptions: set {build.setting('descriptions.source')}."
            )
        diffusion.check_model(build.settings.prior_images)


def run(build: Build) -> None:
    settings = build.settings.prior_images
    model, entries = settings.model, []
    if settings.source == "diffusers":
        entries = _paint(build)
    elif settings.source == "crops":
        model, entries = "crops of the training images", _crops(build)
    if not entries:
        return build.write("prior_images", PRIOR_IMAGES.empty_table())
    ranks: Counter[int] = Counter()
    for entry in entries:
        ranks[entry["object_id"]] += 1
        entry["rank"] = ranks[entry["object_id"]]
    embed = partial(_embed, build.params.clip, build.media)
    parts = run_tasks(
        embed, chunks(entries, 64), "CLIP vectors", build.params.cluster, model_workers()
    )
    table = pa.concat_tables(parts).sort_by([("object_id", "ascending"), ("rank", "ascending")])
    return build.write("prior_images", table.combine_chunks(), model=model)


def _paint(build: Build) -> list[Entry]:
    settings = build.settings.prior_images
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


def _crops(build: Build) -> list[Entry]:
    images = build.read("images", filters=[("split", "=", "train")]).to_pylist()
    by_id = {row["image_id"]: row for row in images}
    labels = build.read("annotations", columns=["image_id", "object_id", "object", "object_box"])
    usable = [
        r for r in labels.to_pylist() if r["image_id"] in by_id and r["object_id"] is not None
    ]
    # An order that is arbitrary, but that other images do not disturb.
    keyed = {fingerprint(by_id[row["image_id"]]["image"], row["object_box"]): row for row in usable}
    wanted = build.settings.descriptions.count * build.settings.prior_images.count
    taken: Counter[int] = Counter()
    entries = []
    for _, row in sorted(keyed.items()):
        taken[row["object_id"]] += 1
        if taken[row["object_id"]] <= wanted:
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
    dx, dy = (max(2, side * CROP_MARGIN) for side in (x2 - x1, y2 - y1))
    left, top, right, bottom = (zoom * value for value in (x1 - dx, y1 - dy, x2 + dx, y2 + dy))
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
        picture.save(thumbnail := io.BytesIO(), "JPEG", quality=80)
        rows.append({**entry, "thumbnail": thumbnail.getvalue(), "vector": vector})
    return pa.Table.from_pylist(rows, PRIOR_IMAGES)
