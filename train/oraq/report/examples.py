"""The worst misses and false alarms, each drawn twice: with labels, and with detections."""

import base64
import io
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from PIL import Image

from oraq.report.findings import Findings, sides
from oraq.report.sources import Pictures
from oraq_data.errors import OraqError
from oraq_data.formats.detections import Detections
from oraq_data.pictures.drawing import caption, draw_labels
from oraq_data.pictures.images import decode_image
from oraq_data.pictures.pairs import merge_labels
from oraq_data.records import NOWHERE, Box, Label
from oraq_data.scoring.diagnosis import HIT, KINDS
from oraq_data.scoring.precision import Array

SHOWN = 8  # of each of the two
LABELS_DRAWN, DETECTIONS_DRAWN = 8, 3  # pairs, each with all of its verbs
ROWS_MERGED = 200
LONG_SIDE = 480


class Lead(NamedTuple):
    """The detection that an example is about, or that came closest to its label."""

    name: str
    score: float
    kind: str  # of error, or "hit"
    is_its_hit: bool = False


class Example(NamedTuple):
    image: str
    name: str  # of the class
    lead: Lead | None
    drawings: tuple[str, str] | None  # the labels and the detections, as data URLs
    fault: str = ""  # why there are no drawings


def _varied(order: Array, images: Array, classes: Array) -> list[int]:
    """The first few of `order`: each of another image and, as far as can be, of another class."""
    _, first = np.unique(images[order], return_index=True)
    seen: Counter[int] = Counter()
    repeats = {}
    for position in order[np.sort(first)].tolist():
        repeats[position] = seen[classes[position]] // 2
        seen[classes[position]] += 1
    chosen = set(sorted(repeats, key=repeats.__getitem__)[:SHOWN])
    return [position for position in repeats if position in chosen]


class Examples:
    def __init__(self, findings: Findings, pictures: Pictures) -> None:
        self._findings, self._pictures = findings, pictures
        self._evaluation, self._matching = findings.evaluation, findings.matching

    def false_alarms(self) -> list[Example]:
        """Those with the highest scores."""
        matching, examples = self._matching, []
        wrong = np.flatnonzero(~matching.hit)
        order = wrong[np.argsort(-matching.score[wrong], kind="stable")]
        # Only where the threshold lets none through are the best of the rest worth a look.
        if (above := order[self._findings.kept[order]]).size:
            order = above
        for entry in _varied(order, matching.image, matching.classes):
            image, lead = matching.image[entry], self._lead(entry)
            labels = matching.true_row[matching.true_image == image]
            agreement = self._findings.diagnosis.agreement
            is_near = np.isin(labels, agreement.label[agreement.entry == entry])
            labels = labels[np.argsort(~is_near, kind="stable")]
            examples.append(self._example(image, lead.name, lead, labels, [entry]))
        return examples

    def misses(self) -> list[Example]:
        """Labels that no score finds before those that a low one does, and the largest first."""
        matching, diagnosis, examples = self._matching, self._findings.diagnosis, []
        true = self._evaluation.truth.rows[matching.true_row]
        found_at = diagnosis.found_at[matching.true_row]
        order = np.lexsort((-sides(true.object_box), np.isfinite(found_at)))
        order = order[found_at[order] < self._findings.point.threshold]
        for position in _varied(order, true.image, matching.true_classes):
            image, label = true.image[position], matching.true_row[position]
            entries = np.flatnonzero((matching.image == image) & self._findings.kept)
            entries = entries[np.argsort(-matching.score[entries], kind="stable")]
            lead = None
            if (closest := self._closest(label)) is not None:
                lead = self._lead(closest)._replace(is_its_hit=matching.taken[closest] == label)
                entries = np.append(closest, entries[entries != closest])
            name = matching.name(matching.true_classes[position])
            examples.append(self._example(image, name, lead, [label], entries))
        return examples

    def _closest(self, label: int) -> int | None:
        """The label's hit, or else the best-scored of the detections that have most in common."""
        if (hits := np.flatnonzero(self._matching.taken == label)).size:
            return int(hits[0])
        agreement = self._findings.diagnosis.agreement
        agreement = agreement[agreement.label == label]
        shared = np.sum([agreement.human, agreement.object, agreement.verb], axis=0)
        order = np.lexsort((self._matching.score[agreement.entry], shared))
        return int(agreement.entry[order[-1]]) if order.size else None

    def _lead(self, entry: int) -> Lead:
        matching, kind = self._matching, self._findings.diagnosis.kind[entry]
        name, score = matching.name(matching.classes[entry]), float(matching.score[entry])
        return Lead(name, score, "hit" if kind == HIT else KINDS[kind])

    def _example(
        self,
        image: int,
        name: str,
        lead: Lead | None,
        labels: Iterable[int],
        entries: Iterable[int],
    ) -> Example:
        evaluation = self._evaluation
        file_name = evaluation.truth.images[image]
        try:
            content, frame = self._pictures.read(file_name)
            picture = decode_image(content, apply_exif=frame.apply_exif, at_least=LONG_SIDE)
        except (OraqError, OSError) as error:
            return Example(file_name, name, lead, None, str(error).rstrip("."))
        zoom = LONG_SIDE / max(frame.width, frame.height)
        size = max(1, round(zoom * frame.width)), max(1, round(zoom * frame.height))
        picture = picture.resize(size, Image.Resampling.BILINEAR)
        true = evaluation.truth.rows[np.fromiter(labels, int)[:ROWS_MERGED]]
        found = evaluation.found[self._matching.row[np.fromiter(entries, int)[:ROWS_MERGED]]]
        drawings = (
            self._draw(picture, true, zoom, with_scores=False),
            self._draw(picture, found, zoom, with_scores=True),
        )
        return Example(file_name, name, lead, drawings)

    def _draw(self, picture: Image.Image, rows: Detections, zoom: float, with_scores: bool) -> str:
        vocabulary = self._evaluation.vocabulary
        labels = [
            Label(
                _zoomed(rows.human_box[n], zoom),
                _zoomed(rows.object_box[n], zoom),
                vocabulary.objects[rows.object[n]] if rows.object[n] >= 0 else None,
                (vocabulary.verbs[rows.verb[n]],) if rows.verb[n] >= 0 else (),
            )
            for n in range(len(rows))
        ]
        pairs = merge_labels(labels)[: DETECTIONS_DRAWN if with_scores else LABELS_DRAWN]
        captions = [caption(label, rows.score[n] if with_scores else None) for label, n in pairs]
        jpeg = io.BytesIO()
        draw_labels(picture, [pair.label for pair in pairs], captions).save(
            jpeg, "JPEG", quality=85
        )
        return f"data:image/jpeg;base64,{base64.b64encode(jpeg.getvalue()).decode()}"


def _zoomed(box: Array, zoom: float) -> Box | None:
    if np.isnan(box).any() or not box.any() or tuple(box) == NOWHERE:
        return None
    x1, y1, x2, y2 = (zoom * box).tolist()
    return x1, y1, x2, y2
