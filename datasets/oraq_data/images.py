"""The one way from an image file to pixels, for the pipeline, training and prediction alike."""

import io
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from oraq_data.errors import OraqError

MAX_PIXELS = 80_000_000
MAX_IMAGE_BYTES = 256 * 2**20
FORMATS = ("JPEG", "PNG", "WEBP", "BMP", "TIFF", "GIF")
SUFFIXES = {".jpg", ".jpeg", ".png", ".webp", ".bmp", ".tif", ".tiff", ".gif"}
IMAGENET_STATISTICS = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)  # mean, deviation


def open_image(content: bytes) -> Image.Image:
    """Read only the header: the format, the stored size and the EXIF tags."""
    try:
        image = Image.open(io.BytesIO(content), formats=FORMATS)
    except UnidentifiedImageError:
        raise OraqError(f"it is not an image in one of {', '.join(FORMATS)}") from None
    except (OSError, Image.DecompressionBombError) as error:
        raise OraqError(f"it cannot be opened: {error}") from None
    if image.width * image.height > MAX_PIXELS:
        raise OraqError(f"its {image.width}×{image.height} pixels pass the limit of {MAX_PIXELS:,}")
    return image


def decode_image(content: bytes, *, apply_exif: bool, at_least: int | None = None) -> Image.Image:
    """8-bit RGB pixels. Errors speak of "it": the caller knows the file's name.

    With `at_least`, a JPEG may come out smaller, and sooner, as long as both sides reach it.
    """
    image = open_image(content)
    if at_least:
        image.draft(None, (at_least, at_least))
    try:
        image.load()
    except (OSError, SyntaxError) as error:
        raise OraqError(f"it is damaged or cut off: {error}") from None
    if apply_exif:
        ImageOps.exif_transpose(image, in_place=True)
    return as_rgb(image)


def as_rgb(image: Image.Image) -> Image.Image:
    if image.mode.startswith("I"):
        # Pillow's own conversion clips 16-bit grey at 255, which leaves a white picture.
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    return image if image.mode == "RGB" else image.convert("RGB")


def check_file_size(size: int) -> None:
    if size > MAX_IMAGE_BYTES:
        raise OraqError(f"its {size >> 20} MiB pass the limit of {MAX_IMAGE_BYTES >> 20}")


def read_image(path: Path) -> Image.Image:
    """A photograph as it is displayed."""
    try:
        check_file_size(path.stat().st_size)
        return decode_image(path.read_bytes(), apply_exif=True)
    except (OraqError, OSError) as error:
        raise OraqError(f"{path} cannot be read: {error}") from None
