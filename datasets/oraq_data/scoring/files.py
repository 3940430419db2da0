"""Scoring a file of detections against a download's labels."""

from pathlib import Path
from typing import Any

from oraq_data.card import Card
from oraq_data.jsonl import read_detections
from oraq_data.official import exporter
from oraq_data.readers import locate, read_records
from oraq_data.records import refuse
from oraq_data.scoring import score
from oraq_data.scoring.precision import Scores
from oraq_data.scoring.truth import Truth


def score_file(
    path: Path, card: Card, root: Path, split: str, official: Path | None = None
) -> tuple[Scores, dict[str, Any]]:
    """The scores, and what they were measured on."""
    files, vocabulary = locate(card, root, split, with_images=False), card.vocabulary()
    records = read_records(files)
    refuse(files.problems, "Mend the test labels: a score without them would not be the dataset's.")
    truth = Truth.of(files, records)
    found = read_detections(path, card, truth.images)
    if official:
        exporter(vocabulary)(official, found, truth.images, vocabulary)
    about = {"split": split, "labels": files.description, "images": len(records)}
    return score(found, truth, vocabulary), about
