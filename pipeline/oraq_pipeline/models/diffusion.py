"""Pictures of descriptions, from a diffusers pipeline."""

import io
import os
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from oraq_data.errors import OraqError
from oraq_data.files import write_file
from oraq_pipeline.cache import fingerprint
from oraq_pipeline.models.diffusion_files import check_call, find_variant, read_model, unavailable

if TYPE_CHECKING:
    from oraq_pipeline.stages.prior_images import PriorImages

ATTEMPTS = 8


class Order(NamedTuple):
    description: str
    number: int
    path: Path  # in the cache

    def seed(self, attempt: int) -> int:
        return int(fingerprint(self.description, self.number, attempt)[:8], 16)


def _options(settings: "PriorImages.Config") -> dict[str, Any]:
    options = {"num_inference_steps": settings.steps, "guidance_scale": settings.guidance}
    # Pipelines differ in how they say "my own size": for some, None is an error.
    if settings.size:
        options.update(height=settings.size, width=settings.size)
    return options


def check_model(settings: "PriorImages.Config") -> None:
    index, files = read_model(settings.model)
    find_variant(settings.model, index, files)
    check_call(settings.model, index, ["prompt", "generator", *_options(settings)])


@cache
def _load(model: str) -> Any:
    import diffusers
    import torch

    from oraq_pipeline.models.device import device, fast_dtype

    on_gpu = device().type == "cuda"
    if not on_gpu:
        torch.set_num_threads(os.cpu_count() or 1)  # a CPU has only this one worker
    diffusers.logging.disable_progress_bar()
    # Never float16, in which some models overflow and paint only black.
    dtype = fast_dtype() if on_gpu else torch.float32
    variant = find_variant(model, *read_model(model))
    try:
        pipeline = diffusers.DiffusionPipeline.from_pretrained(
            model, dtype=dtype, variant=variant, use_safetensors=True
        )
    except (OSError, ValueError) as error:
        raise unavailable(model, error) from None
    pipeline.set_progress_bar_config(disable=True)
    return pipeline.to(device())


def paint(settings: "PriorImages.Config", orders: Sequence[Order]) -> None:
    """Put each order's picture into the cache. A blacked-out one is tried with its next seed."""
    import torch

    for attempt in range(ATTEMPTS + 1):
        orders = [order for order in orders if not order.path.exists()]
        if not orders or attempt == ATTEMPTS:
            break
        made = _load(settings.model)(
            prompt=[order.description for order in orders],
            # Noise from the CPU, a generator each, depends on neither the batch nor the device.
            generator=[torch.Generator().manual_seed(order.seed(attempt)) for order in orders],
            **_options(settings),
        )
        flagged = getattr(made, "nsfw_content_detected", None) or [False] * len(orders)
        for order, picture, blocked in zip(orders, made.images, flagged, strict=True):
            if not blocked and picture.getbbox():
                encoded = io.BytesIO()
                picture.save(encoded, "PNG", compress_level=3)
                write_file(order.path, encoded.getvalue())
    if orders:
        raise OraqError(
            f"The picture of {orders[0].description!r} came out black with {ATTEMPTS} seeds. "
            "Reword that class's descriptions (descriptions.own in params.yaml)."
        )
