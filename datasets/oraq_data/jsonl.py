"""Detections as JSON Lines, the form in which they pass to and from other programs."""

from collections import Counter
from collections.abc import Callable, Sequence
from itertools import chain
from operator import attrgetter
from pathlib import Path, PureWindowsPath
from typing import Any
from unicodedata import normalize

import msgspec
import numpy as np
from numpy.typing import NDArray

from oraq_data.card import Card
from oraq_data.detections import ABSENT, NO_BOX, Detections
from oraq_data.errors import OraqError
from oraq_data.files import read_text
from oraq_data.records import Box
from oraq_data.vocabulary import Vocabulary, phrase


class Detection(msgspec.Struct, kw_only=True, gc=False):
    image: str
    human_box: Box | None = None
    object_box: Box | None = None
    object: str | int | None = None
    verb: str | int | None = None
    score: float


def named(found: Detections, images: Sequence[str], vocabulary: Vocabulary) -> list[Detection]:
    # ABSENT picks the last entry.
    objects, verbs = [*vocabulary.objects, None], [*vocabulary.verbs, None]

    def boxes(column: NDArray[np.floating]) -> list[Any]:
        rounded = column.astype(np.float64).round(3).tolist()
        return [None if box[0] != box[0] else tuple(box) for box in rounded]

    return [
        Detection(
            image=images[image],
            human_box=human_box,
            object_box=object_box,
            object=objects[noun],
            verb=verbs[verb],
            score=score,
        )
        for image, human_box, object_box, noun, verb, score in zip(
            found.image.tolist(),
            boxes(found.human_box),
            boxes(found.object_box),
            found.object.tolist(),
            found.verb.tolist(),
            found.score.tolist(),
            strict=True,
        )
    ]


def encode(rows: Sequence[Detection], vocabulary: Vocabulary) -> bytes:
    if vocabulary.task == "active":
        short = [{"image": r.image, "object_box": r.object_box, "score": r.score} for r in rows]
        return msgspec.json.Encoder().encode_lines(short)
    return msgspec.json.Encoder().encode_lines(rows)


def read_detections(path: Path, card: Card, images: Sequence[str]) -> Detections:
    """Read a file whose classes are names or the dataset's own ids."""
    text = read_text(path)
    rows = _decode(path, text)
    if not rows:
        raise OraqError(f"{path} holds no detections. Check the program that wrote it.")

    def fault(row: int, problem: str) -> OraqError:
        filled = [n for n, line in enumerate(text.split("\n"), start=1) if line.strip()]
        return OraqError(f"{path}, line {filled[min(row, len(filled) - 1)]}: {problem}")

    def column(key: str, look_up: Callable[[Any], int | None], hint: str) -> NDArray[np.int32]:
        values = list(map(attrgetter(key), rows))
        positions = {value: look_up(value) for value in dict.fromkeys(values)}
        for value, position in positions.items():
            if position is None:
                raise fault(values.index(value), f"the {key} {value!r} {hint}")
        return np.fromiter(map(positions.__getitem__, values), np.int32, len(rows))

    def boxes(key: str, needed: bool) -> NDArray[np.float64]:
        values = chain.from_iterable(box or NO_BOX for box in map(attrgetter(key), rows))
        array = np.fromiter(values, np.float64, 4 * len(rows)).reshape(-1, 4)
        if needed and (absent := np.isnan(array[:, 0])).any():
            raise fault(int(absent.argmax()), f"{key} is missing")
        if (inverted := (array[:, 2:] < array[:, :2]).any(axis=1)).any():
            raise fault(int(inverted.argmax()), f"{key} ends before it starts: use x1, y1, x2, y2")
        return array

    hoi, unknown = card.task == "hoi", "is neither a name nor an id of this dataset"
    noun = verb = np.full(len(rows), ABSENT, dtype=np.int32)
    if hoi:
        noun = column("object", _classes(card.objects, card.optional_object), unknown)
        verb = column("verb", _classes(card.verbs, optional=False), unknown)
    score = np.fromiter(map(attrgetter("score"), rows), np.float64, len(rows))
    if not (finite := np.isfinite(score)).all():
        raise fault(int(finite.argmin()), "the score is not a finite number")
    return Detections(
        column("image", _images(images), f"is not among the {len(images):,} in the test labels"),
        boxes("human_box", needed=hoi),
        boxes("object_box", needed=not card.optional_object),
        noun,
        verb,
        score,
    )


def _decode(path: Path, text: str) -> list[Detection]:
    decoder = msgspec.json.Decoder(Detection, strict=False)
    try:
        return decoder.decode_lines(text)
    except msgspec.DecodeError:
        # Only a second, slower pass can tell on which line.
        for number, line in enumerate(text.split("\n"), start=1):
            try:
                decoder.decode_lines(line)
            except msgspec.DecodeError as error:
                raise OraqError(
                    f"{path}, line {number}: {error}. Each line is one detection, as a JSON object."
                ) from None
        raise


def _classes(classes: dict[int, str], optional: bool) -> Callable[[Any], int | None]:
    positions = {str(id_): position for position, id_ in enumerate(classes)}
    positions |= {phrase(name): position for position, name in enumerate(classes.values())}
    absent = ABSENT if optional else None
    return lambda value: absent if value is None else positions.get(phrase(str(value)))


def _images(images: Sequence[str]) -> Callable[[str], int | None]:
    """Find an image by its full name, or by its file name where no other image has that."""

    def file_name(name: str) -> str:
        return normalize("NFC", PureWindowsPath(name).name)

    short = [file_name(name) for name in images]
    counts = Counter(short)
    by_file = {name: position for position, name in enumerate(short) if counts[name] == 1}
    exact = {name: position for position, name in enumerate(images)}
    return lambda name: exact[name] if name in exact else by_file.get(file_name(name))
