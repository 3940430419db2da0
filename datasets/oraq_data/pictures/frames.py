"""The frame of a record's boxes. Some tools label a photograph as displayed, others as stored."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from oraq_data.errors import OraqError
from oraq_data.pictures.containers import find_file, unzip, video_size
from oraq_data.pictures.images import Header, read_header
from oraq_data.records import Record

if TYPE_CHECKING:
    from oraq_data.readers.split import SplitFiles

Size = tuple[int, int]

# Labels that count from 1, or were rounded, pass the picture's edge by this much.
SLACK = 2


class Frame(NamedTuple):
    """The picture as the annotator saw it."""

    width: int
    height: int
    apply_exif: bool


def same_shape(one: Size, other: Size) -> bool:
    return abs(one[0] * other[1] / (one[1] * other[0]) - 1) < 0.02


def _frame(record: Record, header: Header, displayed: bool) -> Frame:
    """A stated size counts, in either frame, if the picture has its shape."""
    size = header.displayed_size if displayed else header.size
    stated = [record.size] if record.size else []
    if record.size and header.orientation >= 5:
        stated.append(record.size[::-1])
    if size not in stated:
        size = next((each for each in stated if same_shape(each, size)), size)
    return Frame(*size, apply_exif=displayed)


def _by_boxes(record: Record, header: Header) -> str | None:
    def holds(frame: Frame) -> bool:
        # A box that was drawn a little past the edge must not turn the picture.
        right = frame.width + max(SLACK, 0.03 * frame.width)
        bottom = frame.height + max(SLACK, 0.03 * frame.height)
        return all(box[2] <= right and box[3] <= bottom for box in record.boxes)

    return _the_one(holds(_frame(record, header, True)), holds(_frame(record, header, False)))


def _by_size(record: Record, header: Header) -> str | None:
    if not record.size:
        return None
    return _the_one(
        same_shape(record.size, header.displayed_size), same_shape(record.size, header.size)
    )


def _the_one(displayed: bool, stored: bool) -> str | None:
    if displayed == stored:
        return None
    return "displayed" if displayed else "stored"


def _majority(votes: Counter[str | None]) -> str | None:
    displayed, stored = votes["displayed"], votes["stored"]
    return _the_one(displayed > 2 * stored, stored > 2 * displayed)


def choose_frames(
    files: "SplitFiles", records: Sequence[Record], headers: Sequence[Header | None]
) -> list[Frame | None]:
    """Each record's frame, or None without a header. `records` are those of a whole split."""
    card = files.card
    clues = {
        position: (_by_boxes(record, header), _by_size(record, header))
        for position, (record, header) in enumerate(zip(records, headers, strict=True))
        if header and header.orientation != 1
    }
    # One tool treats all photographs alike, and tools differ in the size that they state.
    votes: dict[str | None, Counter[str | None]] = defaultdict(Counter)
    for by_boxes, by_size in clues.values():
        votes[by_size][by_boxes] += 1

    def told(by_boxes: str | None, by_size: str | None) -> str | None:
        if card.usual_box_frame:
            return by_boxes or by_size or card.usual_box_frame
        return by_boxes or _majority(votes[by_size]) or files.tool_frame or by_size

    answers = {
        n: card.box_frame or records[n].box_frame or told(*clue) for n, clue in clues.items()
    }
    # Nothing in an upside-down or square picture tells, but the split's other pictures may.
    otherwise = _majority(Counter(answers.values())) or "displayed"
    displayed = {n for n, answer in answers.items() if (answer or otherwise) == "displayed"}
    return [
        _frame(record, header, position in displayed) if header else None
        for position, (record, header) in enumerate(zip(records, headers, strict=True))
    ]


def probe_frames(
    files: "SplitFiles", records: Sequence[Record]
) -> list[tuple[Frame, Header] | None]:
    """The frames that ingest chooses, without decoding. None where no picture can be read."""
    size_of_video = cache(video_size)

    def header_of(record: Record) -> Header | None:
        try:
            path = find_file(files.root, record.path)
            if record.frame is not None:
                return Header(size_of_video(path), 1)
            return read_header(path if record.member is None else unzip(path, record.member))
        except OraqError:
            return None

    headers = [header_of(record) for record in records]
    frames = choose_frames(files, records, headers)
    return [
        (frame, header) if frame and header else None
        for frame, header in zip(frames, headers, strict=True)
    ]
