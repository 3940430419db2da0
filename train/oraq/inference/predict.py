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
from oraq.inference.threshold import WITHOUT_THRESHOLD, shown_from
from oraq_data.errors import OraqError
from oraq_data.files import claim, first_bytes, write_file, writing
from oraq_data.formats.jsonl import encode, named
from oraq_data.pictures.drawing import caption, draw_detections, draw_labels
from oraq_data.pictures.images import read_header, read_image
from oraq_data.pictures.pairs import merge_detections
from oraq_data.progress import console, progress
from oraq_data.vocabulary import Vocabulary

DRAWN_SIZE, ATTENTION_MAPS = 720, 8
BYSTANDERS_FROM = 100  # of a picture's best rows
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
    threshold = detector.threshold if min_score is None else min_score
    if draw and threshold is None:
        console.print(f"The model has no threshold, so {WITHOUT_THRESHOLD}. --min-score sets one.")
    elif draw and min_score is None:
        console.print(f"Drawings show scores from {threshold:.3g}, the model's threshold.")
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
        name = result.name
        try:
            for ending, drawing in _draw(read_image(images[name]), result, threshold, vocabulary):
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
