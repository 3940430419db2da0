"""One self-contained HTML page that shows what a build made."""

import base64
import io
from collections import defaultdict
from pathlib import Path
from typing import Any

import jinja2
import pyarrow as pa

from oraq_data.errors import OraqError
from oraq_data.files import claim, first_bytes, write_file
from oraq_data.pictures.drawing import caption, draw_labels
from oraq_data.records import Label
from oraq_pipeline.build import Build
from oraq_pipeline.ingest.media import Row
from oraq_pipeline.inspection.tables import counts, overview

# The page shows a sample, so its size does not grow with the dataset's.
SHOWN = {"images": 12, "neighbors": 5, "prior_images": 6, "problems": 300}
THUMBNAIL = 260


def write_report(build: Build, path: Path) -> None:
    path = claim(path, "a report of Oraq's", _is_report)
    annotations = build.read("annotations", columns=["object", "verbs"])
    problems = build.read("problems")
    templates = jinja2.Environment(loader=jinja2.PackageLoader("oraq_pipeline"), autoescape=True)
    page = templates.get_template("report.html").render(
        name=build.name,
        title=build.card.title,
        tables=overview(build),
        counts={"Objects": counts(annotations, "object"), "Verbs": counts(annotations, "verbs")},
        neighborhoods=_neighborhoods(build),
        classes=_classes(build),
        problems=problems.slice(0, SHOWN["problems"]).to_pylist(),
        problem_count=len(problems),
    )
    write_file(path, page)


def _is_report(path: Path) -> bool:
    start = first_bytes(path)
    return start.startswith(b"<!doctype html>") and " · Oraq</title>".encode() in start


def _grouped(table: pa.Table, key: str) -> dict[Any, list[Row]]:
    groups = defaultdict(list)
    for row in table.to_pylist():
        groups[row[key]].append(row)
    return groups


def _data_url(jpeg: bytes) -> str:
    return f"data:image/jpeg;base64,{base64.b64encode(jpeg).decode()}"


def _neighborhoods(build: Build) -> list[list[Row]]:
    """Some training images, each followed by its nearest neighbours."""
    train = build.read("images", columns=["image_id"], filters=[("split", "=", "train")])
    step = max(1, len(train) // SHOWN["images"])
    anchors = train["image_id"].to_pylist()[::step][: SHOWN["images"]]
    nearest = [("image_id", "in", anchors), ("rank", "<=", SHOWN["neighbors"])]
    neighbors = _grouped(build.read("neighbors", filters=nearest), "image_id")
    rows = [[anchor, *(row["neighbor_id"] for row in neighbors[anchor])] for anchor in anchors]
    among = [("image_id", "in", sorted({image for row in rows for image in row}))]
    images = _grouped(build.read("images", filters=among), "image_id")
    labels = _grouped(build.read("annotations", filters=among), "image_id")
    scenes = _grouped(
        build.read("scenes", columns=["image_id", "scenes"], filters=among), "image_id"
    )
    return [
        [
            {
                "name": images[image][0]["image"],
                "scenes": [scene for row in scenes[image] for scene in row["scenes"]],
                "picture": _thumbnail(build, images[image][0], labels[image]),
            }
            for image in row
        ]
        for row in rows
    ]


def _thumbnail(build: Build, image: Row, annotations: list[Row]) -> str:
    try:
        picture = build.media.picture(image, at_least=THUMBNAIL)
    except OraqError as error:
        raise OraqError(f"The report shows {image['image']}, but {error}.") from None
    picture.thumbnail((THUMBNAIL, THUMBNAIL))
    zoom = picture.width / image["width"]

    def shrunk(box: list[float] | None) -> Any:
        return box and tuple(zoom * value for value in box)

    labels = [
        Label(shrunk(row["human_box"]), shrunk(row["object_box"]), row["object"], row["verbs"])
        for row in annotations[:6]
    ]
    drawn = draw_labels(picture, labels, [caption(label) for label in labels])
    jpeg = io.BytesIO()
    drawn.save(jpeg, "JPEG", quality=85)
    return _data_url(jpeg.getvalue())


def _classes(build: Build) -> list[Row]:
    texts = _grouped(build.read("descriptions", columns=["object", "description"]), "object")
    first = [("rank", "<=", SHOWN["prior_images"])]
    columns = ["object", "source", "thumbnail"]
    pictures = _grouped(build.read("prior_images", columns=columns, filters=first), "object")
    return [
        {
            "name": name,
            "descriptions": [row["description"] for row in texts[name]],
            "pictures": [(row["source"], _data_url(row["thumbnail"])) for row in pictures[name]],
        }
        for name in build.vocabulary.objects
        if texts[name] or pictures[name]
    ]
