"""Scoring a file of detections against a download's labels."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from oraq_data.card import Card
from oraq_data.errors import OraqError
from oraq_data.formats.detections import Detections
from oraq_data.formats.jsonl import is_written_by_oraq
from oraq_data.formats.official import OfficialFiles
from oraq_data.pictures.frames import Frame, probe_frames
from oraq_data.pictures.images import Header
from oraq_data.pictures.views import View, Views
from oraq_data.readers import check_problems, locate, read_records
from oraq_data.readers.fitting import fit_labels, note_frame
from oraq_data.readers.split import SplitFiles
from oraq_data.records import Record
from oraq_data.scoring import misreadings
from oraq_data.scoring.columns import as_columns, numbered_classes
from oraq_data.scoring.evaluation import Evaluation
from oraq_data.scoring.formats import ResultFile, read_results
from oraq_data.scoring.names import ImageNames
from oraq_data.scoring.truth import Truth

Probe = tuple[Frame, Header] | None  # None without the picture


class ScoredFile(NamedTuple):
    evaluation: Evaluation
    records: list[Record]  # of its images
    frames: list[Frame | None]  # likewise; None without the picture


def evaluate_file(
    path: Path,
    card: Card,
    root: Path,
    split: str,
    official: Path | None = None,
    skip_bad: bool = False,
) -> ScoredFile:
    files, vocabulary = locate(card, root, split, with_images=False), card.vocabulary()
    export = OfficialFiles(official, vocabulary) if official else None
    records = read_records(files)
    check_problems([files], skip_bad, "add --skip-bad", only_scoring=True)
    truth, results = Truth.of(files, records), read_results(path, card.task)
    # A picture that the benchmark sets aside may have detections, which do not count.
    found = as_columns(results, card, ImageNames(files, [*records, *files.left_out], path.parent))
    found = found[found.image < len(records)].by_image()

    probes = probe_frames(files, records)
    views = Views.of(list(map(_view, records, probes)))
    _check_boxes(results, found, truth, views, with_pictures=any(probes))
    found = views.into_labels(found)
    numbered = numbered_classes(results, card)
    if numbered and (fault := misreadings.misread_ids(found, truth, card, numbered)):
        raise OraqError(
            f"{path} is not scored: {fault}. Give the classes by name, or by the dataset's own ids."
        )

    about = {"split": split, "labels": files.description, "images": len(records)}
    if skip_bad and (bad := _count_bad(files, records, probes)):
        about["bad_records"] = bad
    if export:
        export.write(found, truth.images)
    frames = [probe[0] if probe else None for probe in probes]
    return ScoredFile(Evaluation(found, truth, vocabulary, about), records, frames)


def _view(record: Record, probe: Probe) -> View | None:
    if probe is None:
        return View(record.size, record.size) if record.size else None
    frame, header = probe
    return View.of(header, (frame.width, frame.height), frame.apply_exif)


def _count_bad(files: SplitFiles, records: Sequence[Record], probes: Sequence[Probe]) -> int:
    """As a build counts them. Where no picture is there, only the labels can be at fault."""
    missing = set()
    for record, probe in zip(records, probes, strict=True):
        if probe:
            with files.entry(record.name):
                note_frame(files, record, *probe)
                fit_labels(files, record, probe[0])
        else:
            missing.add(record.name)
    faulty = {problem.image for problem in files.problems if problem.fatal}
    return len(faulty | missing if any(probes) else faulty)


def _check_boxes(
    results: ResultFile, found: Detections, truth: Truth, views: Views, with_pictures: bool
) -> None:
    path = results.path
    # A poor model's boxes may fit another reading by chance, but Oraq knows what its own mean.
    if path.is_file() and is_written_by_oraq(path) and misreadings.lies_inside(found, views):
        return
    layout = misreadings.SIZED if results.format == "coco" else misreadings.CORNERS
    fault = misreadings.misread_boxes(found, truth, views, layout)
    if fault := fault or misreadings.not_pixels(found, views):
        advice = f"Give them as {layout} in the pixels of each file as it is displayed."
        if not with_pictures:
            advice += (
                " The pictures are not under --root, so their sizes were taken from the labels: "
                "if the files have other sizes, put them there."
            )
        raise OraqError(f"{path} is not scored: {fault}. {advice}")
