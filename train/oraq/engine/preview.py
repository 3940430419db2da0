"""`oraq preview`: batches as the model gets them, with their boxes drawn."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import torch
from PIL import Image

from oraq.box_ops import cxcywh_to_xyxy
from oraq.config.registry import STUDENTS
from oraq.config.schema import PAPER_SIZE, AugmentConfig, StitchConfig
from oraq.data.collate import Collator
from oraq.data.dataset import Dataset
from oraq.data.sampler import Sampler
from oraq.engine.request import make_request
from oraq.models.backbones import build_backbone
from oraq.models.backbones.normalize import Normalize
from oraq.structures import Batch, Images
from oraq_data.files import claim, first_bytes, writing
from oraq_data.formats.manifest import Manifest
from oraq_data.pictures.drawing import caption, contact_sheet, draw_labels
from oraq_data.records import Label
from oraq_data.vocabulary import Vocabulary

TILE = 480
MARK = b"A preview made by Oraq"


def preview(
    manifest: Path, recipe: str | None, settings: Mapping[str, Any], batches: int, out: Path | None
) -> list[Path]:
    request = make_request(Manifest.read(manifest), recipe, settings)
    folder = out or request.default_folder / "preview"
    paths = [folder / f"step-{number + 1}.jpg" for number in range(batches)]
    for path in paths:
        claim(path, "one of Oraq's previews", lambda old: MARK in first_bytes(old))
    dataset = Dataset(manifest, request.config.runtime)
    if not STUDENTS.load(request.config.student.kind).reads_pixels:
        # Its features are of whole pictures, which is then what there is to see.
        whole = AugmentConfig(flip=0, jitter=0, crop_probability=0, short_sides=[PAPER_SIZE])
        batch_size = min(request.config.batch_size, len(dataset.images_of("train")))
        plain = {"augment": whole, "stitch": StitchConfig(probability=0), "batch_size": batch_size}
        request = replace(request, config=request.config.model_copy(update=plain))
    if request.config.stitch.reads_neighbors and "neighbors" not in dataset.priors:
        request = request.adapted("stitch.context", False, "the build has no neighbours")
    stride = build_backbone(request.config.student.backbone).strides[-1]
    steps = Collator(Sampler(dataset, request.config, stride), micro_batch=1)
    vocabulary = dataset.manifest.vocabulary
    for number, path in enumerate(paths):
        pictures = [_draw(batch, vocabulary) for batch in steps[number].micro_batches]
        with writing(path) as file:
            contact_sheet(pictures).save(file, "JPEG", quality=90, comment=MARK)
    return paths


def _draw(batch: Batch, vocabulary: Vocabulary) -> Image.Image:
    """The batch's first image."""
    assert isinstance(batch.images, Images)
    jitter_only = Normalize(mean=[0] * 3, std=[1 / 255] * 3)
    pixels = jitter_only(batch.images)[0].round().to(torch.uint8)
    picture = Image.fromarray(pixels.permute(1, 2, 0).numpy())
    zoom = min(1, TILE / max(picture.size))
    picture.thumbnail((TILE, TILE))
    assert batch.images.sizes is not None
    scale, targets = batch.images.sizes[0].repeat(2) * zoom, batch.targets

    def in_pixels(box: torch.Tensor) -> Any:
        return tuple((cxcywh_to_xyxy(box) * scale).tolist()) if box.any() else None

    labels = [
        Label(
            in_pixels(targets.human_boxes[0, n]),
            in_pixels(targets.object_boxes[0, n]),
            [*vocabulary.objects, None][targets.objects[0, n]],
            tuple(vocabulary.verbs[verb] for verb in targets.verbs[0, n].nonzero().flatten()),
        )
        for n in targets.valid[0].nonzero().flatten()
    ]
    return draw_labels(picture, labels, [caption(label) for label in labels], TILE)
