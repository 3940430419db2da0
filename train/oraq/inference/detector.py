"""A trained model, ready to be called on pictures."""

from collections.abc import Sequence
from pathlib import Path
from typing import Self, overload

import numpy as np
import torch
from PIL import Image, ImageOps
from torch import Tensor

from oraq.accelerate.apply import accelerate_inference
from oraq.checkpoints.model_file import ModelInfo, load_model
from oraq.config.schema import Precision
from oraq.data.layout import Size
from oraq.data.pixels import pixels_of, resized
from oraq.data.transforms import fit_size
from oraq.hardware import autocast, default_device, uses_bf16
from oraq.inference.postprocess import PostProcessor
from oraq.models.student import Student
from oraq.structures import Candidates, Images, Outputs
from oraq_data.errors import OraqError
from oraq_data.formats.detections import Detections
from oraq_data.formats.jsonl import Detection, named
from oraq_data.pictures.images import as_rgb, read_image

Picture = str | Path | Image.Image | np.ndarray


class Detector:
    """`Detector.load("model.safetensors")("photo.jpg")` gives its detections, best first."""

    def __init__(self, student: Student, info: ModelInfo, device: torch.device, bf16: bool) -> None:
        """Takes the student over, to fold and cast its weights once and for all."""
        self.info, self.device, self.bf16 = info, device, bf16
        self.student = student.eval().requires_grad_(False).to(device)
        self.postprocess = PostProcessor(info.detect, info.vocabulary)
        accelerate_inference(student, device, torch.bfloat16 if bf16 else torch.float32)

    @classmethod
    def load(
        cls, path: str | Path, device: str | None = None, precision: Precision = "auto"
    ) -> Self:
        chosen = torch.device(device) if device else default_device()
        return cls(*load_model(Path(path)), chosen, uses_bf16(precision, chosen))

    @overload
    def __call__(self, images: list[Picture], min_score: float = 0) -> list[list[Detection]]: ...
    @overload
    def __call__(self, images: Picture, min_score: float = 0) -> list[Detection]: ...

    def __call__(
        self, images: Picture | list[Picture], min_score: float = 0
    ) -> list[Detection] | list[list[Detection]]:
        """Boxes are in the pixels of the picture as it is displayed. Arrays are RGB, in uint8."""
        if isinstance(images, list | tuple):
            return [self(image, min_score) for image in images]
        picture = _upright(images)
        found = self.detect(self.prepare(picture)[None], [picture.size])
        name = Path(images).name if isinstance(images, str | Path) else ""
        return named(found[found.score >= min_score], [name], self.info.vocabulary)

    def input_size(self, size: Size) -> Size:
        """It depends on the picture alone, with no padding, which would change the features."""
        return fit_size(size, self.info.image_size, self.info.image_size)

    def prepare(self, picture: Image.Image) -> Tensor:
        return resized(pixels_of(picture), self.input_size(picture.size))

    @torch.inference_mode()
    def run(self, pixels: Tensor) -> tuple[Outputs, Candidates]:
        with autocast(self.device, self.bf16):
            outputs = self.student(Images(pixels.to(self.device, non_blocking=True)))
        return outputs, self.student.candidates(outputs, self.info.detect)

    def detect(self, pixels: Tensor, sizes: Sequence[Size]) -> Detections:
        _, candidates = self.run(pixels)
        detections, _ = self.postprocess(candidates, sizes)
        return detections


def _upright(image: Picture) -> Image.Image:
    if isinstance(image, str | Path):
        return read_image(Path(image))
    if isinstance(image, np.ndarray):
        if image.dtype != np.uint8 or image.shape[2:] not in ((), (3,), (4,)):
            raise OraqError(
                f"A picture is [height, width, 3] uint8, not {image.shape} {image.dtype}."
            )
        image = Image.fromarray(image)
    return as_rgb(ImageOps.exif_transpose(image))
