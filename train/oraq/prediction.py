"""`oraq predict`: detections, drawings and attention maps for files and folders."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np
import torch
from PIL import Image

from oraq.detector import Detector
from oraq.hardware import default_workers
from oraq.models.deformable import SampledAttention
from oraq.models.transformer import DenseAttention
from oraq.stream.workers import loading
from oraq.tensors import Outputs
from oraq_data.drawing import caption, draw_labels
from oraq_data.errors import OraqError
from oraq_data.files import writing
from oraq_data.images import SUFFIXES, read_image
from oraq_data.jsonl import Detection, encode, named
from oraq_data.progress import progress
from oraq_data.records import Label

DRAWN_FROM_SCORE, DRAWN_AT_MOST, DRAWN_SIZE = 0.3, 8, 720


def find_images(paths: Sequence[Path]) -> dict[str, Path]:
    """By the name that detections will use: the path below the folder that was given."""
    found: dict[Path, str] = {}
    for path in paths:
        if not path.exists():
            raise OraqError(f"There is no file or folder {path}.")
        if path.is_file():
            found[path] = path.name
        for file in sorted(path.rglob("*")):
            below = file.relative_to(path)
            hidden = any(part.startswith((".", "__MACOSX")) for part in below.parts)
            drawn = re.search(r"\.(drawn|attention-\d)\.jpg$", file.name)
            if file.suffix.lower() in SUFFIXES and file.is_file() and not (hidden or drawn):
                found[file] = below.as_posix()
    if not found:
        raise OraqError(f"There are no images in {', '.join(map(str, paths))}.")
    counts = Counter(found.values())
    return {name if counts[name] == 1 else path.as_posix(): path for path, name in found.items()}


def _read(detector: Detector, path: Path) -> tuple[torch.Tensor, tuple[int, int]] | str:
    """The model's input and the picture's size, or what is wrong with the file."""
    try:
        picture = read_image(path)
    except OraqError as error:
        return str(error)
    return detector.prepare(picture)[None], picture.size


def predict(
    detector: Detector,
    images: dict[str, Path],
    out: Path,
    min_score: float | None,
    draw: Path | None,
    attention: bool,
) -> tuple[int, list[str]]:
    """Returns the number of detections, and what was wrong with each image that was not read."""
    vocabulary, count, failures = detector.info.vocabulary, 0, []
    workers = default_workers(detector.device) if len(images) > 16 else 0
    with (
        writing(out) as lines,
        loading(partial(_read, detector), list(images.values()), workers, pin=False) as loaded,
        progress("Predicting", len(images)) as advance,
    ):
        for (name, path), picture in zip(images.items(), loaded, strict=True):
            advance()
            if isinstance(picture, str):
                failures.append(picture)
                continue
            outputs, candidates = detector.run(picture[0])
            found, queries = detector.select(candidates, [picture[1]])
            rows = named(found[found.score >= (min_score or 0)], [name], vocabulary)
            lines.write(encode(rows, vocabulary))
            count += len(rows)
            if draw:
                shown = [
                    row for row in rows if min_score is not None or row.score >= DRAWN_FROM_SCORE
                ]
                # A name may be a whole path, which must not lead out of the folder.
                target = draw.joinpath(
                    *(part for part in Path(name).parts if part not in ("/", ".."))
                )
                _draw(read_image(path), shown, queries, outputs if attention else None, target)
    return count, failures


def _draw(
    picture: Image.Image,
    rows: list[Detection],
    queries: np.ndarray,
    outputs: Outputs | None,
    target: Path,
) -> None:
    by_query: dict[int, list[Detection]] = {}
    for query, row in zip(queries.tolist(), rows, strict=False):
        by_query.setdefault(query, []).append(row)
    labels, captions = {}, {}
    for query, (best, *others) in list(by_query.items())[:DRAWN_AT_MOST]:
        verbs = tuple(str(row.verb) for row in (best, *others[:2]) if row.verb)
        labels[query] = Label(best.human_box, best.object_box, str(best.object or ""), verbs)
        captions[query] = f"{caption(labels[query])} {best.score:.2f}".strip()
    target.parent.mkdir(parents=True, exist_ok=True)
    # With its own ending kept in the name, a drawing never replaces a photograph.
    drawing = draw_labels(picture, list(labels.values()), list(captions.values()), DRAWN_SIZE)
    drawing.save(f"{target}.drawn.jpg", quality=90)
    for number, query in enumerate(labels if outputs else (), start=1):
        assert outputs
        lit = _lit(picture, attention_map(outputs, query))
        drawing = draw_labels(lit, [labels[query]], [captions[query]], DRAWN_SIZE)
        drawing.save(f"{target}.attention-{number}.jpg", quality=90)


def attention_map(outputs: Outputs, query: int) -> np.ndarray:
    """Where one query of the first image looks in the last layer, as a grid over the image."""
    attention = outputs.attention
    weights = attention.maps(-1, torch.tensor([[query]], device=outputs.student.embeddings.device))
    if isinstance(attention, DenseAttention):
        return weights.view(attention.memory.places.shape[1:3]).cpu().numpy()
    assert isinstance(attention, SampledAttention)
    x, y = attention.places[0, query].reshape(-1, 2).T.cpu().numpy()
    return np.histogram2d(y, x, 32, [(0, 1), (0, 1)], weights=weights.flatten().cpu().numpy())[0]


def _lit(picture: Image.Image, grid: np.ndarray) -> Image.Image:
    from matplotlib import colormaps

    heat = Image.fromarray((255 * grid / max(grid.max(), 1e-12)).astype(np.uint8))
    colours = colormaps["inferno"](np.asarray(heat.resize(picture.size)), bytes=True)
    return Image.blend(picture, Image.fromarray(colours[..., :3]), 0.6)
