"""The one way from an image file to pixels, for the pipeline, training and prediction alike."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, NamedTuple

import numpy as np
from PIL import ExifTags, Image, ImageFile, TiffImagePlugin, UnidentifiedImageError

from oraq_data.errors import OraqError

MAX_PIXELS = 80_000_000
MAX_IMAGE_BYTES = 256 * 2**20
IMAGENET_STATISTICS = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)  # mean, deviation

# What turns the stored pixels into the displayed ones, by EXIF orientation.
TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
TURNS_BACK = {**TURNS, 6: TURNS[8], 8: TURNS[6]}


def _formats() -> list[str]:
    Image.preinit()  # so that the usual formats are tried first
    Image.init()
    # Stubs and MPEG give no pixels. EPS runs Ghostscript, and an IPTC file may hold an EPS.
    return [
        name
        for name, (opener, _) in Image.OPEN.items()
        if name not in ("EPS", "IPTC", "MPEG")
        and not (isinstance(opener, type) and issubclass(opener, ImageFile.StubImageFile))
    ]


FORMATS = _formats()
# Those that Pillow may not open are here too, so that such a photograph is named, not overlooked.
PICTURE_SUFFIXES = {
    *(suffix for suffix, name in Image.registered_extensions().items() if name in FORMATS),
    *(".mpo", ".jif", ".avif", ".heic", ".heif", ".hif", ".jxl"),
    *(".arw", ".cr2", ".cr3", ".dng", ".nef", ".orf", ".pef", ".raf", ".raw", ".rw2", ".srw"),
}


class Header(NamedTuple):
    size: tuple[int, int]  # as stored
    orientation: int  # EXIF's, from 1 to 8

    @property
    def displayed_size(self) -> tuple[int, int]:
        return self.size[::-1] if self.orientation >= 5 else self.size


@contextmanager
def _pillow(fault: str) -> Iterator[None]:
    """On an odd file, Pillow's forty readers raise errors of nearly every class."""
    try:
        yield
    except UnidentifiedImageError:
        raise OraqError(
            "it is not an image that can be read here; save it as JPEG or PNG"
        ) from None
    except Exception as error:
        raise OraqError(f"{fault}: {str(error) or type(error).__name__}") from None


def _open(file: BinaryIO) -> Image.Image:
    with _pillow("it cannot be opened"):
        image = Image.open(file, formats=FORMATS)
    if image.width * image.height > MAX_PIXELS:
        raise OraqError(f"its {image.width}×{image.height} pixels pass the limit of {MAX_PIXELS:,}")
    return image


def open_image(content: bytes) -> Image.Image:
    """Read only the header: the format, the size and the EXIF tags."""
    return _open(io.BytesIO(content))


def _orientation(image: Image.Image) -> int:
    try:
        # Not the PNG reader's own method, which decodes the picture first.
        orientation = Image.Image.getexif(image).get(ExifTags.Base.Orientation, 1)
        return int(orientation) if orientation in TURNS else 1
    except Exception:
        return 1  # viewers show a picture whose EXIF is damaged as it is stored


def read_header(source: bytes | Path) -> Header:
    """Errors speak of "it": the caller knows the file's name."""
    with _pillow("it cannot be opened"):
        file = io.BytesIO(source) if isinstance(source, bytes) else source.open("rb")
    with file:
        image = _open(file)
        size = image.size
        if isinstance(image, TiffImagePlugin.TiffImageFile):  # whose own size is the displayed one
            size = image.tag_v2[ExifTags.Base.ImageWidth], image.tag_v2[ExifTags.Base.ImageLength]
        elif image.format == "PNG" and _has_late_tags(file):
            with _pillow("it is damaged or cut off"):
                image.load()
        return Header(size, _orientation(image))


def _has_late_tags(png: BinaryIO) -> bool:
    """A PNG's tags may follow its pixels, where Pillow finds them only by decoding."""
    png.seek(0)
    _, _, rest = png.read(MAX_IMAGE_BYTES).partition(b"IDAT")
    return any(chunk in rest for chunk in (b"eXIf", b"tEXt", b"zTXt", b"iTXt"))


def decode_image(content: bytes, *, apply_exif: bool, at_least: int | None = None) -> Image.Image:
    """8-bit RGB pixels. Errors speak of "it": the caller knows the file's name.

    With `at_least`, a JPEG may come out smaller, and sooner, as long as both sides reach it.
    """
    image = open_image(content)
    # Pillow turns a TIFF as it loads it, and then forgets the tag.
    turned_by = _orientation(image) if image.format == "TIFF" else 1
    with _pillow("it is damaged or cut off"):
        if at_least:
            image.draft(None, (at_least, at_least))
        image.load()
    if turned_by != 1:
        turn = None if apply_exif else TURNS_BACK[turned_by]
    else:
        turn = TURNS.get(_orientation(image)) if apply_exif else None
    return as_rgb(image if turn is None else image.transpose(turn))


def as_rgb(image: Image.Image) -> Image.Image:
    if image.mode.startswith(("I", "F")):
        image = _as_grey(image)
    with _pillow(f"its {image.mode} pixels cannot be turned into RGB"):
        return image if image.mode == "RGB" else image.convert("RGB")


def _as_grey(image: Image.Image) -> Image.Image:
    """Pillow's own conversion clips at 255: 16 bits come out white, and 0 to 1 black."""
    values = np.nan_to_num(np.asarray(image, dtype=np.float32), posinf=0, neginf=0)
    low, high = float(values.min()), float(values.max())
    if low < 0 or high >= 2**16:
        values -= low
        values *= 255 / ((high - low) or 1)
    elif high > 255:
        values /= 256
    elif image.mode == "F" and high <= 1:
        values *= 255
    return Image.fromarray(values.astype(np.uint8))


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
