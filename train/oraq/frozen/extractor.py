"""From pictures to their features. The cache, prediction and export all go through here."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from oraq.data.features import HALVED, MOST_DETECTIONS
from oraq.frozen import views
from oraq.frozen.any_detector import AnyDetector
from oraq.frozen.detections import RawDetections
from oraq.frozen.detr import FrozenDetr
from oraq.frozen.info import FROZEN, FrozenInfo
from oraq.frozen.language import ImageTower
from oraq.frozen.names import person_among
from oraq.models.pretrained import Weights
from oraq.models.students.merging import merge_detections
from oraq.structures import Features, map_tensors
from oraq_data.errors import OraqError

NEEDS_BOXES = (
    "This model has no detector: it was trained on the boxes in {}. It needs such a file for these "
    "pictures too: oraq predict --boxes FILE."
)


class Extractor(nn.Module):
    def __init__(self, info: FrozenInfo, weights: Weights) -> None:
        super().__init__()
        self.info, self.person = info, person_among(info.detector.classes)
        self.detector: nn.Module | None = None
        self.tower: ImageTower | None = None
        # Building a model draws random weights, which must not move the caller's generator.
        with torch.random.fork_rng(devices=[]):
            if info.detector.kind != "boxes":
                kind = FrozenDetr if info.detector.kind == "detr" else AnyDetector
                self.detector = kind(info.detector, _part(weights, "detector"))
            if info.language:
                self.tower = ImageTower(info.language, _part(weights, "language"))
        self.eval().requires_grad_(False)

    def forward(self, pixels: Tensor, given: RawDetections | None = None) -> Features:
        """[B, height, width, 3] without padding. A user's own boxes are `given`."""
        if self.detector is not None:
            raw = self.detector(pixels)
        elif given is not None:
            raw = map_tensors(lambda tensor: tensor.to(pixels.device), given)
        else:
            raise OraqError(NEEDS_BOXES.format(self.info.detector.source))
        each = [
            self._of_picture(pixels[n], RawDetections(*(tensor[n] for tensor in raw)))
            for n in range(len(pixels))
        ]
        return Features(*map(torch.stack, zip(*each, strict=True)))

    def _of_picture(self, pixels: Tensor, raw: RawDetections) -> Features:
        sides = [torch.scalar_tensor(pixels.shape[axis], device=pixels.device) for axis in (1, 0)]
        size = torch.stack(sides)
        with torch.autocast(pixels.device.type, enabled=False):  # boxes need float32
            boxes, probabilities, embeddings = (
                F.pad(rows, (0, 0, 0, MOST_DETECTIONS - len(rows)))
                for rows in merge_detections(*raw)
            )
            of_person = torch.zeros_like(raw.boxes[:, 0])
            if self.person is not None:
                of_person = raw.probabilities[:, self.person]
            view_boxes = views.view_boxes(raw.boxes, of_person)
        seen, regions = view_boxes[:, :0], boxes[:, :0]
        if self.tower:
            seen, regions = views.look(self.tower, pixels, size, view_boxes, boxes)
        valid = probabilities.half().float().sum(dim=-1) > 0
        features = Features(
            sizes=size,
            valid=valid,
            boxes=boxes * valid[:, None],
            probabilities=probabilities,
            embeddings=embeddings * valid[:, None],
            views=seen,
            view_boxes=view_boxes,
            regions=regions * valid[:, None],
        )
        return features._replace(
            **{name: getattr(features, name).half().float() for name in HALVED}
        )


def _part(weights: Weights, part: str) -> Weights:
    prefix = f"{FROZEN}{part}."
    return {name.removeprefix(prefix): x for name, x in weights.items() if name.startswith(prefix)}
