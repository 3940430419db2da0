"""What a `Detector` may be called on, and how each kind becomes an upright RGB picture."""

import io
import os
from collections.abc import Iterable
from pathlib import Path
from typing import IO, Any, TypeAlias

import numpy as np
import torch
from PIL import Image, ImageOps
from torch import Tensor

from oraq_data.errors import OraqError
from oraq_data.pictures.images import (
    MAX_IMAGE_BYTES,
    as_rgb,
    check_file_size,
    decode_image,
    read_image,
)
from oraq_data.pictures.video import is_video

Content = bytes | bytearray | memoryview
Picture: TypeAlias = (
    "str | os.PathLike[str] | Content | IO[bytes] | Image.Image | np.ndarray | Tensor"
)
Source = Path | bytes | Image.Image  # an image is upright and RGB already
CHANNELS = (1, 3, 4)
ROUNDING = 0.01  # by which a float picture may pass 0 and 1


def is_batch(given: object) -> bool:
    if isinstance(given, np.ndarray | Tensor):
        return given.ndim == 4
    is_file = isinstance(given, str | Content) or hasattr(given, "read")
    return isinstance(given, Iterable) and not is_file


def as_source(picture: Picture) -> Source:
    """Leaves the decoding of files to `decode`, which threads can do."""
    if isinstance(picture, str | os.PathLike):
        if is_video(Path(picture)):
            raise OraqError(f"{picture} is a video. Go through it with detector.video(path).")
        return Path(picture)
    if isinstance(picture, Content):
        return bytes(picture)
    if isinstance(picture, Image.Image):
        return as_rgb(ImageOps.exif_transpose(picture))
    if isinstance(picture, np.ndarray):
        return _from_array(picture)
    if isinstance(picture, Tensor):
        return _from_tensor(picture)
    if hasattr(picture, "read"):
        return _content_of(picture)
    raise OraqError(
        "A picture is a path, bytes, an open file, a Pillow image, an array or a tensor, not a "
        f"{type(picture).__name__}."
    )


def decode(source: Source) -> Image.Image:
    if isinstance(source, Image.Image):
        return source
    if isinstance(source, Path):
        return read_image(source)
    try:
        check_file_size(len(source))
        return decode_image(source, apply_exif=True)
    except OraqError as error:
        raise OraqError(f"The picture of {len(source):,} bytes cannot be read: {error}") from None


def _content_of(file: Any) -> bytes:
    """From its start, as Pillow reads it: a buffer that was just written stands at its end."""
    if isinstance(file, io.TextIOBase):
        raise OraqError('The picture\'s file is open as text. Open it with "rb".')
    if hasattr(file, "seekable") and file.seekable():
        file.seek(0)
    content = bytearray()
    # A socket gives what it has, so one read may not be all.
    while len(content) <= MAX_IMAGE_BYTES and (chunk := file.read(2**20)):
        if not isinstance(chunk, Content):
            raise OraqError(
                f"The file's read() gave a {type(chunk).__name__}, not bytes. If it is "
                "asynchronous, pass `await file.read()`."
            )
        content += chunk
    return bytes(content)


def _from_array(array: np.ndarray) -> Image.Image:
    is_shaped = array.ndim == 2 or (array.ndim == 3 and array.shape[2] in CHANNELS)
    if array.dtype != np.uint8 or not is_shaped or not array.size:
        raise OraqError(f"A picture is [height, width, 3] uint8, not {array.shape} {array.dtype}.")
    return as_rgb(Image.fromarray(array[..., 0] if array.shape[2:] == (1,) else array))


def _from_tensor(tensor: Tensor) -> Image.Image:
    """As torchvision has them: [3, height, width], in uint8 or from 0 to 1."""
    tensor = tensor.detach()
    if tensor.ndim == 3 and tensor.shape[0] in CHANNELS:
        tensor = tensor.permute(1, 2, 0)
    if tensor.is_floating_point():
        if not ((tensor >= -ROUNDING) & (tensor <= 1 + ROUNDING)).all():
            raise OraqError(
                f"A float tensor's values lie from 0 to 1, not from {tensor.min():.3g} to "
                f"{tensor.max():.3g}. Do not normalise it: the model does that."
            )
        tensor = (255 * tensor.float().clamp(0, 1)).round().to(torch.uint8)
    return _from_array(tensor.cpu().numpy())
