"""`oraq predict`: detections, drawings and attention maps for files and folders."""

import io
import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image

from oraq.inference.batches import map_ahead
from oraq.inference.detector import Detector, Input, Result
from oraq.inference.onnx_file import ExportInfo
from oraq.inference.pictures import distinct, printable
from oraq.structures import Outputs
from oraq_data.errors import OraqError
from oraq_data.files import claim, first_bytes, write_file, writing
from oraq_data.formats.jsonl import Detection, encode, named
from oraq_data.pictures.drawing import caption, draw_labels
from oraq_data.pictures.images import read_header, read_image
from oraq_data.progress import progress
from oraq_data.records import Label

DRAWN_FROM_SCORE, DRAWN_AT_MOST, DRAWN_SIZE = 0.3, 8, 720
DRAWING_MARK = b"Drawn by Oraq"  # the JPEG's comment


@dataclass
class Outcome:
    detections: int = 0
    # What was wrong with each picture that could not be read, or not be drawn.
    unread: list[str] = field(default_factory=list)
    undrawn: list[str] = field(default_factory=list)

    def raise_failures(self) -> None:
        lines = []
        for failures, fate in ((self.unread, "left out"), (self.undrawn, "not drawn")):
            if failures:
                lines.append(f"{len(failures):,} of the images were {fate}:")
                lines += [f"  {failure}" for failure in failures]
        if lines:
            raise OraqError("\n".join(lines))


def _read(detector: Detector, entry: tuple[str, Path]) -> Input | str:
    """The model's input, or what is wrong with the file."""
    name, path = entry
    if not os.path.isfile(path):  # noqa: PTH113 (Path's raises for a link that is forbidden)
        return f"{path} is {'a broken link' if path.is_symlink() else 'not an ordinary file'}"
    try:
        return detector.read(path)._replace(name=name)
    except OraqError as error:
        return str(error)


def predict(
    detector: Detector,
    images: dict[str, Path],
    out: Path,
    min_score: float | None,
    draw: Path | None,
    attention: bool,
) -> Outcome:
    """`out` has been claimed. Whatever is wrong with one picture, the others are done."""
    if attention and isinstance(detector.info, ExportInfo):
        raise OraqError("An ONNX model has no attention maps. Give its model.safetensors.")
    vocabulary, outcome = detector.info.vocabulary, Outcome()
    # Some disks take A.jpg and a.jpg for one file.
    targets = dict(zip(images, distinct(map(_inside, images), key=str.casefold), strict=True))

    def readable(pictures: Iterable[Input | str]) -> Iterator[Input]:
        for picture in pictures:
            if isinstance(picture, str):
                outcome.unread.append(printable(picture))
                advance()
            else:
                yield picture

    def written(results: Iterable[Result]) -> Iterator[Result]:
        for result in results:
            found = result.detections
            rows = named(found[found.score >= (min_score or 0)], [result.name], vocabulary)
            lines.write(encode(rows, vocabulary))
            outcome.detections += len(rows)
            advance()
            yield result

    def drawn(result: Result) -> str | None:
        """What went wrong, if anything."""
        if not draw:
            return None
        name, found, queries, outputs = result
        shown = found[found.score >= (DRAWN_FROM_SCORE if min_score is None else min_score)]
        rows = named(shown, [name], vocabulary)
        try:
            for ending, drawing in _draw(read_image(images[name]), rows, queries, outputs):
                # With its own ending kept in the name, a.png's is not a.jpg's.
                _save(drawing, draw / f"{targets[name]}.{ending}.jpg")
        except (OraqError, OSError) as error:
            return printable(f"{images[name]}: {error}")
        return None

    beside = detector.threads, detector.window
    with (
        writing(out) as lines,
        progress("Predicting", len(images)) as advance,
        map_ahead(partial(_read, detector), images.items(), *beside) as pictures,
    ):
        results = written(detector.detect_each(readable(pictures), attention))
        with map_ahead(drawn, results, *beside) as failures:
            outcome.undrawn += filter(None, failures)
    return outcome


def _inside(name: str) -> str:
    """A name may be a whole path, which must not lead out of the folder of drawings."""
    return "/".join(part for part in name.split("/") if part not in ("", ".."))


def _draw(
    picture: Image.Image, rows: list[Detection], queries: np.ndarray, outputs: Outputs | None
) -> Iterator[tuple[str, Image.Image]]:
    by_query: dict[int, list[Detection]] = {}
    for query, row in zip(queries.tolist(), rows, strict=False):
        by_query.setdefault(query, []).append(row)
    labels, captions = {}, {}
    for query, (best, *others) in list(by_query.items())[:DRAWN_AT_MOST]:
        verbs = tuple(str(row.verb) for row in (best, *others[:2]) if row.verb)
        labels[query] = Label(best.human_box, best.object_box, str(best.object or ""), verbs)
        captions[query] = f"{caption(labels[query])} {best.score:.2f}".strip()
    yield "drawn", draw_labels(picture, list(labels.values()), list(captions.values()), DRAWN_SIZE)
    if outputs is None:
        return
    for number, query in enumerate(labels, start=1):
        lit = _with_heat_map(picture, outputs.attention.grid(query))
        drawing = draw_labels(lit, [labels[query]], [captions[query]], DRAWN_SIZE)
        yield f"attention-{number}", drawing


def _save(drawing: Image.Image, path: Path) -> None:
    def is_drawing(earlier: Path) -> bool:
        # Version 0.1 left no mark, but drew the same picture at the same size.
        with suppress(OraqError):
            return DRAWING_MARK in first_bytes(earlier) or read_header(earlier).size == drawing.size
        return False

    packed = io.BytesIO()
    drawing.save(packed, "JPEG", quality=90, comment=DRAWING_MARK)
    write_file(claim(path, "a drawing that Oraq made", is_drawing), packed.getvalue())


def _with_heat_map(picture: Image.Image, grid: np.ndarray) -> Image.Image:
    from matplotlib import colormaps

    heat = Image.fromarray((255 * grid / max(grid.max(), 1e-12)).astype(np.uint8))
    colours = colormaps["inferno"](np.asarray(heat.resize(picture.size)), bytes=True)
    return Image.blend(picture, Image.fromarray(colours[..., :3]), 0.6)
