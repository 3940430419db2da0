"""Detections as labels for people to correct, in the files that labelling tools import."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np

from oraq_data.errors import OraqError
from oraq_data.files import claim, first_bytes, write_file
from oraq_data.formats import coco, label_studio
from oraq_data.formats.detections import Detections
from oraq_data.formats.jsonl import named
from oraq_data.formats.proposals import Link, Proposal, Region
from oraq_data.pictures.pairs import merge_detections
from oraq_data.records import Box
from oraq_data.secrets import redact
from oraq_data.vocabulary import Vocabulary

STARTS = {"label-studio": label_studio.START, "coco": coco.START}
# For a model without a threshold, whose scores may all lie far below the usual.
USUAL, SHARE_OF_BEST = 0.3, 0.75
UNNAMED = "object"  # an active object whose class the model does not tell


class Predicted(NamedTuple):
    name: str
    path: Path
    size: tuple[int, int]  # width and height, as displayed
    detections: Detections  # best first, with those below the threshold


def claim_prelabels(path: Path, format: str) -> Path:
    """A tool's export, which holds somebody's work, never starts as Oraq's files do."""
    kind = f"a {format} file that Oraq wrote"
    return claim(path, kind, lambda earlier: first_bytes(earlier).startswith(STARTS[format]))


def write_prelabels(
    out: Path,
    format: str,
    pictures: Iterable[Predicted],
    vocabulary: Vocabulary,
    threshold: float | None,
    model: str,
) -> list[str]:
    """Write the pictures, the least certain first, and return what to tell the user."""
    pictures, model = list(pictures), redact(model)
    if not pictures:
        raise OraqError(f"No picture could be read, so {out} is not written.")
    lines = []
    if threshold is None:
        best = np.median([picture.detections.score.max(initial=0) for picture in pictures])
        threshold = min(USUAL, SHARE_OF_BEST * float(best))
        lines.append("The model has no threshold, so one is guessed. --min-score sets it.")
    proposals = [_proposal(picture, vocabulary, threshold) for picture in pictures]
    proposals.sort(key=lambda proposal: proposal.certainty)
    count = sum(len(p.links if vocabulary.task == "hoi" else p.regions) for p in proposals)
    lines.append(
        f"Wrote {count:,} pre-labels with scores from {threshold:.3g} for {len(proposals):,} "
        f"pictures to {out}, the least certain picture first."
    )
    used = {region.name for proposal in proposals for region in proposal.regions}
    objects = vocabulary.objects + sorted(used.difference(vocabulary.objects))
    if format == "coco":
        write_file(out, coco.encode(proposals, objects, vocabulary.verbs, model))
        return lines
    write_file(out, label_studio.encode(proposals, model))
    return lines + label_studio.instructions(proposals, objects, vocabulary.verbs, out)


def _certainty(scores: np.ndarray, threshold: float) -> float:
    """That of the picture's closest call: 0.5 for a score at the threshold, and up to 1."""

    def log_odds(score: np.ndarray | float) -> np.ndarray:
        inside = np.clip(np.asarray(score, dtype=np.float64), 1e-9, 1 - 1e-9)
        return np.log(inside / (1 - inside))

    margin = np.abs(log_odds(scores) - log_odds(threshold)).min(initial=np.inf)
    return round(float(1 / (1 + np.exp(-margin))), 6)


def _proposal(picture: Predicted, vocabulary: Vocabulary, threshold: float) -> Proposal:
    found, (width, height) = picture.detections, picture.size
    rows = named(found[found.score >= threshold], [picture.name], vocabulary)
    regions: list[Region] = []
    positions: dict[tuple[str, Box, str], int] = {}

    def region(role: str, box: Box, name: str, score: float) -> int:
        if (role, box, name) not in positions:
            positions[role, box, name] = len(regions)
            x1, y1, x2, y2 = np.clip(box, 0, [width, height, width, height]).tolist()
            regions.append(Region((x1, y1, x2, y2), name, score))
        return positions[role, box, name]

    links = []
    for label, row in merge_detections(rows):
        score = round(rows[row].score, 6)
        subject = target = None
        if label.human_box:
            person = vocabulary.objects[vocabulary.person]
            subject = region("subject", label.human_box, person, score)
        if label.object_box:
            target = region("object", label.object_box, label.object or UNNAMED, score)
        if subject is not None:
            links.append(Link(subject, target, label.verbs, score))
    certainty = _certainty(found.score, threshold)
    return Proposal(picture.name, picture.path, picture.size, regions, links, certainty)
