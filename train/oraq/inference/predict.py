"""`oraq predict` on photographs: their detections, drawings and attention maps."""

import io
import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

from oraq.data.layout import Size
from oraq.inference.batches import map_ahead
from oraq.inference.detector import Detector, Input, Result
from oraq.inference.found import BYSTANDERS_FROM
from oraq.inference.onnx_file import ExportInfo
from oraq.inference.pictures import drawing_names, printable
from oraq.inference.threshold import shown_from
from oraq_data.errors import OraqError
from oraq_data.files import claim, first_bytes, write_file
from oraq_data.formats.detections import Detections
from oraq_data.formats.jsonl import named
from oraq_data.pictures.drawing import DRAWING_MARK, caption, draw_detections, draw_labels
from oraq_data.pictures.images import read_header, read_image
from oraq_data.pictures.pairs import merge_detections
from oraq_data.progress import progress
from oraq_data.vocabulary import Vocabulary

DRAWN_SIZE, ATTENTION_MAPS = 720, 8


class PictureRows(NamedTuple):
    name: str
    size: Size  # as displayed
    detections: Detections  # all of them, best first


@dataclass
class Failures:
    """What was wrong with each file that could not be read, or not be drawn."""

    unread: list[str] = field(default_factory=list)
    undrawn: list[str] = field(default_factory=list)
    videos: list[str] = field(default_factory=list)

    def raise_any(self) -> None:
        lines = []
        for failures, fate in ((self.unread, "left out"), (self.undrawn, "not drawn")):
            if failures:
                lines.append(f"{len(failures):,} of the images were {fate}:")
                lines += [f"  {failure}" for failure in failures]
        if lines or self.videos:
            raise OraqError("\n".join([*lines, *self.videos]))


def _read(detector: Detector, entry: tuple[str, Path]) -> Input | str:
    """The model's input, or what is wrong with the file."""
    name, path = entry
    if not os.path.isfile(path):  # noqa: PTH113 (Path's raises for a link that is forbidden)
        return f"{path} is {'a broken link' if path.is_symlink() else 'not an ordinary file'}"
    try:
        return detector.read(path)._replace(name=name)
    except OraqError as error:
        return str(error)


def predict_pictures(
    detector: Detector,
    images: dict[str, Path],
    min_score: float | None,
    draw: Path | None,
    attention: bool,
    failures: Failures,
) -> Iterator[PictureRows]:
    """Whatever is wrong with one picture goes to `failures`, and the others are done."""
    if attention and isinstance(detector.info, ExportInfo):
        raise OraqError("An ONNX model has no attention maps. Give its model.safetensors.")
    threshold = detector.threshold if min_score is None else min_score
    vocabulary, targets = detector.info.vocabulary, drawing_names(list(images))
    sizes: dict[str, Size] = {}

    def readable(pictures: Iterable[Input | str]) -> Iterator[Input]:
        for picture in pictures:
            if isinstance(picture, str):
                failures.unread.append(printable(picture))
                advance()
            else:
                sizes[picture.name] = picture.size
                yield picture

    def drawn(result: Result) -> tuple[Result, str | None]:
        """With what went wrong, if anything."""
        if not draw:
            return result, None
        name = result.name
        try:
            for ending, drawing in _draw(read_image(images[name]), result, threshold, vocabulary):
                # With its own ending kept in the name, a.png's is not a.jpg's.
                _save(drawing, draw / f"{targets[name]}.{ending}.jpg")
        except (OraqError, OSError) as error:
            return result, printable(f"{images[name]}: {error}")
        return result, None

    beside = detector.threads, detector.window
    with (
        progress("Predicting", len(images), quiet=not images) as advance,
        map_ahead(partial(_read, detector), images.items(), *beside) as pictures,
        map_ahead(drawn, detector.detect_each(readable(pictures), attention), *beside) as results,
    ):
        for result, failure in results:
            if failure:
                failures.undrawn.append(failure)
            advance()
            yield PictureRows(result.name, sizes.pop(result.name), result.detections)


def _draw(
    picture: Image.Image, result: Result, threshold: float | None, vocabulary: Vocabulary
) -> Iterator[tuple[str, Image.Image]]:
    name, found, queries, outputs = result
    # The rows are best first, so those that are shown keep their positions.
    shown = found[found.score >= shown_from(threshold, found.score.max(initial=0))]
    rows = named(shown, [name], vocabulary)
    # Weaker detections still tell where people are, whose faces captions should spare.
    people = found.human_box[:BYSTANDERS_FROM]
    bystanders = {tuple(box) for box in people[~np.isnan(people[:, 0])].tolist()}
    yield "drawn", draw_detections(picture, rows, DRAWN_SIZE, list(bystanders))
    if outputs is None:
        return
    for number, (label, row) in enumerate(merge_detections(rows)[:ATTENTION_MAPS], start=1):
        lit = _with_heat_map(picture, outputs.attention.grid(int(queries[row])))
        drawing = draw_labels(lit, [label], [caption(label, rows[row].score)], DRAWN_SIZE)
        yield f"attention-{number}", drawing


def _save(drawing: Image.Image, path: Path) -> None:
    def is_drawing(earlier: Path) -> bool:
        # Version 0.1 left no mark, but drew the same picture at the same size.
        with suppress(OraqError):
            is_marked = DRAWING_MARK.encode() in first_bytes(earlier)
            return is_marked or read_header(earlier).size == drawing.size
        return False

    packed = io.BytesIO()
    drawing.save(packed, "JPEG", quality=90, comment=DRAWING_MARK)
    write_file(claim(path, "a drawing that Oraq made", is_drawing), packed.getvalue())


def _with_heat_map(picture: Image.Image, grid: np.ndarray) -> Image.Image:
    from matplotlib import colormaps

    heat = Image.fromarray((255 * grid / max(grid.max(), 1e-12)).astype(np.uint8))
    colours = colormaps["inferno"](np.asarray(heat.resize(picture.size)), bytes=True)
    return Image.blend(picture, Image.fromarray(colours[..., :3]), 0.6)
