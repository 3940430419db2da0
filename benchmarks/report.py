"""How long `oraq report` takes. Give --hico for HICO-DET's own labels; pictures are optional."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from oraq_data.card import load_card
from oraq_data.formats.detections import Detections
from oraq_data.formats.jsonl import encode, named
from oraq_data.readers import locate, read_records
from oraq_data.scoring.truth import Truth
from timing import call, seconds


def _faulty_copies(true: Detections, count: int) -> Detections:
    """Crowded images get the most, and nearly all have a right box: the diagnosis's worst case."""
    rng = np.random.default_rng(0)
    found = true[np.sort(rng.integers(len(true), size=count))]
    for boxes in (found.human_box, found.object_box):
        size = np.tile(boxes[:, 2:] - boxes[:, :2], 2)
        boxes += size * rng.uniform(-0.25, 0.25, (count, 4))
        np.round(boxes.clip(min=0), 2, out=boxes)
    swapped = rng.random(count) < 0.3
    found.verb[swapped] = rng.choice(true.verb, swapped.sum())
    found.score[:] = rng.random(count)
    return found


def run_report(hico: Path) -> Iterator[str]:
    card, path = load_card("hico"), Path("faulty.jsonl")
    files, vocabulary = locate(card, hico, "test", with_images=False), card.vocabulary()
    truth = Truth.of(files, read_records(files))
    for count in (10_000, 1_000_000):
        found = _faulty_copies(truth.rows, count)
        path.write_bytes(encode(named(found, truth.images, vocabulary), vocabulary))
        given = path, "--dataset", "hico", "--root", hico
        whole = seconds(lambda given=given: call("oraq", "report", "--detections", *given))
        scoring = seconds(lambda given=given: call("oraq", "score", *given))
        yield (
            f"{count:,} detections on {len(truth.rows):,} labels in {whole:.1f} s; "
            f"oraq score takes {scoring:.1f} s"
        )


ROWS = (run_report,)
