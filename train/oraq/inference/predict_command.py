"""`oraq predict`: from the options to the files. What can be refused is, before the model loads."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from oraq.inference.pictures import Search, drawing_names, find_pictures, printable
from oraq.inference.results import report_written
from oraq.inference.threshold import SHARE_OF_BEST, USUAL, WITHOUT_THRESHOLD
from oraq_data.errors import OraqError
from oraq_data.files import is_stream, write_file, writing
from oraq_data.formats.events import as_csv, claim_events
from oraq_data.formats.jsonl import claim_detections, encode, named
from oraq_data.formats.prelabels import Predicted, claim_prelabels, write_prelabels
from oraq_data.pictures.video import is_video
from oraq_data.progress import console

if TYPE_CHECKING:
    from oraq.config.schema import Precision
    from oraq.inference.detector import Detector
    from oraq.inference.predict import Failures

Format = Literal["jsonl", "coco", "label-studio"]
IN_VIDEOS = (
    f"tracks and events start from a score of {USUAL}, or from {SHARE_OF_BEST:.0%} of the video's "
    "best so far if that is lower"
)


@dataclass(frozen=True)
class Request:
    model: str
    sources: list[Path]
    out: Path
    format: Format
    min_score: float | None
    draw: Path | None
    attention: bool
    fps: float | None
    events: Path | None
    boxes: Path | None

    @property
    def only_for_photographs(self) -> str | None:
        """The option that is, if any."""
        if self.format != "jsonl":
            return f"--format {self.format}"
        return "--boxes" if self.boxes else None


class Prediction:
    def __init__(self, request: Request) -> None:
        self.request = request
        if request.attention and not request.draw:
            raise OraqError("--attention needs --draw DIR.")
        if request.draw and request.draw.exists() and not request.draw.is_dir():
            raise OraqError(f"{request.draw} is a file. --draw takes a folder.")
        if request.format == "jsonl":
            self.out = claim_detections(request.out)
        else:
            self.out = claim_prelabels(request.out, request.format)
        self.events = request.events and claim_events(request.events)
        if self.events == self.out:
            raise OraqError(f"--out and --events are both {request.out}. Give each its own file.")
        if request.only_for_photographs:
            _refuse_videos(request)
        self.search = find_pictures(request.sources, with_videos=not request.only_for_photographs)
        _check_videos(request, self.search)
        self.search.report_passed_over()

    def load_detector(
        self, precision: "Precision", nms: float | None, image_size: int | None
    ) -> "Detector":
        model, boxes = self.request.model, self.request.boxes
        if boxes:
            from oraq.inference.own_boxes import BoxesDetector

            return BoxesDetector.with_boxes(model, boxes, precision, nms=nms, image_size=image_size)
        from oraq.inference.detector import Detector

        return Detector.load(model, precision=precision, nms=nms, image_size=image_size)

    def run(self, detector: "Detector") -> None:
        """Whatever is wrong with one picture or video, the others are done."""
        from oraq.inference.predict import Failures

        request, failures = self.request, Failures()
        self._announce_threshold(detector)
        write = self._write_rows if request.format == "jsonl" else self._write_prelabels
        report = write(detector, failures)
        stream = self.events if self.events and is_stream(self.events) else request.out
        report_written(printable(report), stream)
        failures.raise_any()

    def _write_prelabels(self, detector: "Detector", failures: "Failures") -> str:
        from oraq.inference.predict import predict_pictures

        request, paths = self.request, self.search.pictures
        pictures = [
            Predicted(name, paths[name], size, found)
            for name, size, found in predict_pictures(
                detector, paths, request.min_score, request.draw, request.attention, failures
            )
        ]
        if not pictures:
            failures.raise_any()
        threshold = detector.threshold if request.min_score is None else request.min_score
        lines = write_prelabels(
            self.out, request.format, pictures, detector.info.vocabulary, threshold, request.model
        )
        if request.draw:
            lines.insert(0, f"Wrote drawings to {request.draw}.")
        return "\n".join(lines)

    def _write_rows(self, detector: "Detector", failures: "Failures") -> str:
        from oraq.inference.predict import predict_pictures
        from oraq.inference.video.predict import predict_video

        request, (pictures, videos, _) = self.request, self.search
        vocabulary = detector.info.vocabulary
        drawings = drawing_names([*pictures, *videos])
        detections, outcomes = 0, []
        with writing(self.out) as lines:
            for name, _, found in predict_pictures(
                detector, pictures, request.min_score, request.draw, request.attention, failures
            ):
                rows = named(found[found.score >= (request.min_score or 0)], [name], vocabulary)
                lines.write(encode(rows, vocabulary))
                detections += len(rows)
            for name, path in videos.items():
                drawing = request.draw and request.draw / f"{drawings[name]}.drawn.mp4"
                outcome = predict_video(
                    detector, name, path, lines, request.fps, request.min_score, drawing
                )
                outcomes.append(outcome)
                detections += outcome.detections
                failures.videos += map(printable, outcome.faults)

        places = []
        if pictures:
            places.append(_counted(len(pictures) - len(failures.unread), "image"))
        if videos:
            read = [outcome.frames for outcome in outcomes if outcome.frames]
            places.append(f"{_counted(sum(read), 'frame')} of {_counted(len(read), 'video')}")
        report = (
            f"Wrote {_counted(detections, 'detection')} in {' and '.join(places)} to {request.out}"
        )
        if self.events:
            events = [event for outcome in outcomes for event in outcome.events]
            write_file(self.events, as_csv(events, vocabulary.task))
            report += f", {_counted(len(events), 'event')} to {request.events}"
        if request.draw:
            report += f", and drawings to {request.draw}"
        return f"{report}."

    def _announce_threshold(self, detector: "Detector") -> None:
        if self.request.min_score is not None:
            return
        threshold = detector.threshold
        if self.request.draw and self.search.pictures and threshold is None:
            console.print(
                f"The model has no threshold, so {WITHOUT_THRESHOLD}. --min-score sets one."
            )
        elif self.request.draw and threshold is not None:
            console.print(f"Drawings show scores from {threshold:.3g}, the model's threshold.")
        if self.search.videos and threshold is None:
            console.print(f"The model has no threshold, so {IN_VIDEOS}. --min-score sets one.")


def _refuse_videos(request: Request) -> None:
    """Those in a folder are only counted, as a phone's folder has both."""
    videos = [source for source in request.sources if is_video(source) and not source.is_dir()]
    if videos or request.events or request.fps is not None:
        raise OraqError(
            f"{request.only_for_photographs} is for photographs, and does not go with a video, "
            "--events or --fps."
        )


def _check_videos(request: Request, search: Search) -> None:
    if not search.videos:
        for option, value in (("--events", request.events), ("--fps", request.fps)):
            if value is not None:
                raise OraqError(f"{option} is for videos, and there is none among the files.")
        return
    from oraq.inference.video.tracked import check_fps
    from oraq.inference.video.tracking import require_video_extra

    check_fps(request.fps)
    # Otherwise the photographs are done first, and the videos named as left out.
    if not search.pictures or request.events:
        require_video_extra()
    if request.attention and not search.pictures:
        raise OraqError("--attention is for photographs, and there are only videos.")


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"
