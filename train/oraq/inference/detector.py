"""A trained model, ready to be called on pictures.

The modules that build students are imported where they are used: they bring timm and torchvision,
whose seconds of start-up an exported model need not pay.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias, TypeVar, overload

import numpy as np
import torch
from numpy.typing import NDArray
from PIL import Image
from torch import Tensor

from oraq.checkpoints.fetch import fetch_model
from oraq.config.schema import Precision
from oraq.data.layout import Size
from oraq.data.pixels import pixels_of, resized
from oraq.data.transforms import fit_size
from oraq.hardware import autocast, default_device, default_workers, uses_bf16
from oraq.inference.batches import group_by_size, map_ahead
from oraq.inference.found import Found
from oraq.inference.onnx_file import ExportInfo, is_onnx
from oraq.inference.postprocess import PostProcessor
from oraq.inference.sources import Picture, Source, as_source, decode, is_batch
from oraq.structures import Candidates, Images, Outputs
from oraq_data.errors import OraqError
from oraq_data.formats.detections import Detections
from oraq_data.formats.jsonl import named

if TYPE_CHECKING:
    from oraq.checkpoints.model_file import ModelInfo
    from oraq.inference.video.tracked import TrackedVideo
    from oraq.models.student import Student

Info: TypeAlias = "ModelInfo | ExportInfo"
AnyInfo = TypeVar("AnyInfo", "ModelInfo", ExportInfo)

# A CPU gains from a batch only where the pictures are small.
PIXELS_A_BATCH = {"cpu": 600_000, "cuda": 14_000_000}
MAX_BATCH = 32
BATCHES_A_WINDOW = 8


class Input(NamedTuple):
    name: str
    pixels: Tensor  # [height, width, 3], at the model's size
    size: Size  # of the picture itself


class Result(NamedTuple):
    name: str
    detections: Detections  # best first
    queries: NDArray[np.int64]  # the query behind each detection
    outputs: Outputs | None  # if the attention was asked for


class Detector:
    """`Detector.load("model.safetensors")("photo.jpg")` gives its detections, best first."""

    info: Info

    def __init__(
        self, student: "Student", info: "ModelInfo", device: torch.device, bf16: bool
    ) -> None:
        """Takes the student over, to fold and cast its weights once and for all."""
        from oraq.accelerate.apply import accelerate_inference

        self.info, self.device, self.bf16 = info, device, bf16
        self.student = student.eval().requires_grad_(False).to(device)
        self.postprocess = PostProcessor(info.detect, info.vocabulary)
        accelerate_inference(student, device, torch.bfloat16 if bf16 else torch.float32)

    @classmethod
    def load(
        cls,
        path: str | Path,
        device: str | None = None,
        precision: Precision = "auto",
        *,
        nms: float | None = None,
        image_size: int | None = None,
    ) -> "Detector":
        """From a model.safetensors or its ONNX export: a file, a URL, or a name on the hub.

        `nms` and `image_size` replace the model's own. An `nms` of 1 suppresses nothing.
        """
        path = fetch_model(path)
        if is_onnx(path):
            from oraq.inference.onnx_detector import OnnxDetector

            return OnnxDetector(path, device, precision, nms, image_size)
        from oraq.checkpoints.model_file import load_model

        chosen = torch.device(device) if device else default_device()
        student, info = load_model(path)
        return cls(student, adjusted(info, nms, image_size), chosen, uses_bf16(precision, chosen))

    @property
    def threshold(self) -> float | None:
        """The score that gave the best F1 in training. An older or a converted model has none."""
        return self.info.threshold

    @overload
    def __call__(  # type: ignore[overload-overlap]
        self, images: Picture, min_score: float | None = None
    ) -> Found: ...
    @overload
    def __call__(
        self, images: Iterable[Picture], min_score: float | None = None
    ) -> list[Found]: ...

    def __call__(self, images: Any, min_score: float | None = None) -> Found | list[Found]:
        """One picture's detections, or those of each in a list, or in a 4-D array or tensor.

        Boxes are in the pixels of the picture as it is displayed. Arrays and tensors are RGB.
        """
        if not is_batch(images):
            source = as_source(images)
            return self._found([source], [self.read(source)], min_score)[0]
        # Only files are decoded in threads: a caller's image may be in the list twice, unloaded.
        sources = [as_source(image) for image in images]
        with map_ahead(self.read, sources, self.threads, self.window) as inputs:
            return self._found(sources, inputs, min_score)

    def _found(
        self, sources: Sequence[Source], inputs: Iterable[Input], min_score: float | None
    ) -> list[Found]:
        threshold, each = self.threshold if min_score is None else min_score, []
        for source, (name, found, _, _) in zip(sources, self.detect_each(inputs), strict=True):
            rows = named(found[found.score >= (min_score or 0)], [name], self.info.vocabulary)
            each.append(Found(rows, source, threshold))
        return each

    def video(
        self, path: str | Path, fps: float | None = None, min_score: float | None = None
    ) -> "TrackedVideo":
        """A video's frames, each with its tracked detections, and its events."""
        from oraq.inference.video.tracked import TrackedVideo

        return TrackedVideo(self, Path(path), fps, min_score)

    def input_size(self, size: Size) -> Size:
        """It depends on the picture alone, with no padding, which would change the features."""
        return fit_size(size, self.info.image_size, self.info.image_size)

    def prepare(self, picture: Image.Image) -> Tensor:
        return resized(pixels_of(picture), self.input_size(picture.size))

    def read(self, source: Source) -> Input:
        """From a file, from its content, or from an upright RGB picture."""
        picture, name = decode(source), source.name if isinstance(source, Path) else ""
        return Input(name, self.prepare(picture), picture.size)

    def batch_limit(self, size: Size) -> int:
        pixels = PIXELS_A_BATCH.get(self.device.type, 0)
        return min(MAX_BATCH, max(1, pixels // (size[0] * size[1])))

    @property
    def window(self) -> int:
        """How many pictures in a row are searched for equal sizes, and so are held at once."""
        return BATCHES_A_WINDOW * self.batch_limit(self.input_size((4, 3)))

    @property
    def threads(self) -> int:
        """How many decode or draw beside the model."""
        return max(1, default_workers(self.device))

    @torch.inference_mode()
    def run(self, pixels: Tensor) -> tuple[Outputs | None, Candidates]:
        with autocast(self.device, self.bf16):
            outputs = self.student(Images(pixels.to(self.device, non_blocking=True)))
        return outputs, self.student.candidates(outputs, self.info.detect)

    def detect(self, pixels: Tensor, sizes: Sequence[Size]) -> Detections:
        _, candidates = self.run(pixels)
        detections, _ = self.postprocess(candidates, sizes)
        return detections

    def detect_each(self, inputs: Iterable[Input], attention: bool = False) -> Iterator[Result]:
        """In the order of the inputs. Attention maps need each picture in a pass of its own."""
        limit, remaining = (lambda _: 1) if attention else self.batch_limit, iter(inputs)
        while window := list(islice(remaining, self.window)):
            results = {}
            for batch in group_by_size([self.input_size(one.size) for one in window], limit):
                outputs, candidates = self.run(torch.stack([window[n].pixels for n in batch]))
                found, queries = self.postprocess(candidates, [window[n].size for n in batch])
                for image, position in enumerate(batch):
                    rows = found.image == image
                    own = replace(found[rows], image=np.zeros_like(found.image[rows]))
                    results[position] = Result(
                        window[position].name, own, queries[rows], outputs if attention else None
                    )
            yield from (results[position] for position in range(len(window)))


def adjusted(info: AnyInfo, nms: float | None, image_size: int | None) -> AnyInfo:
    """With the settings that may change after training, where they are given."""
    if nms is not None:
        if not 0 <= nms <= 1:
            raise OraqError(f"NMS takes an overlap from 0 to 1, not {nms}.")
        detect = info.detect.model_copy(update={"nms": None if nms == 1 else nms})
        info = info.model_copy(update={"detect": detect})
    if image_size is not None:
        if image_size not in range(32, 4097):
            raise OraqError(
                f"The image size is a short side of 32 to 4096 pixels, not {image_size}."
            )
        info = info.model_copy(update={"image_size": int(image_size)})
    return info
