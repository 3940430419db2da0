"""`oraq preview`: batches as the model gets them, with their boxes drawn."""

from pathlib import Path
from typing import Any

import torch
from PIL import Image

from oraq.boxes import corners
from oraq.models.colours import Colours
from oraq.request import Request
from oraq.stream.batches import Steps
from oraq.stream.dataset import Dataset
from oraq.stream.plan import Plan
from oraq.tensors import Batch
from oraq_data.drawing import caption, contact_sheet, draw_labels
from oraq_data.files import claim, first_bytes, writing
from oraq_data.records import Label
from oraq_data.vocabulary import Vocabulary

TILE = 480
MARK = b"A preview made by Oraq"


def preview(manifest: Path, request: Request, batches: int, folder: Path) -> list[Path]:
    paths = [folder / f"step-{number + 1}.jpg" for number in range(batches)]
    for path in paths:
        claim(path, "one of Oraq's previews", lambda old: MARK in first_bytes(old))
    dataset, stitch = Dataset(manifest, request.config.runtime), request.config.stitch
    if stitch.probability and stitch.context and dataset.priors.neighbors is None:
        request = request.adapted("stitch.context", False, "the build has no neighbours")
    steps = Steps(Plan(dataset, request.config), micro_batch=1)
    for number, path in enumerate(paths):
        pictures = [_drawn(batch, dataset.manifest.vocabulary) for batch in steps[number].parts]
        with writing(path) as file:
            contact_sheet(pictures).save(file, "JPEG", quality=90, comment=MARK)
    return paths


def _drawn(batch: Batch, vocabulary: Vocabulary) -> Image.Image:
    colours, true = Colours(), batch.targets
    pixels = (colours(batch.images)[0] * colours.deviation + colours.mean).round().to(torch.uint8)
    picture = Image.fromarray(pixels.permute(1, 2, 0).numpy())
    zoom = min(1, TILE / max(picture.size))
    picture.thumbnail((TILE, TILE))
    assert batch.images.sizes is not None
    scale = batch.images.sizes[0].repeat(2) * zoom

    def box(centred: torch.Tensor) -> Any:
        return tuple((corners(centred) * scale).tolist()) if centred.any() else None

    labels = [
        Label(
            box(true.human_boxes[0, slot]),
            box(true.object_boxes[0, slot]),
            [*vocabulary.objects, None][true.objects[0, slot]],
            tuple(vocabulary.verbs[verb] for verb in true.verbs[0, slot].nonzero().flatten()),
        )
        for slot in true.valid[0].nonzero().flatten()
    ]
    return draw_labels(picture, labels, [caption(label) for label in labels], TILE)
