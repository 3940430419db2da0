"""What passes between the loader, the models and the losses.

Shapes: B images, N labels (with padding), Q queries, L decoder layers, S feature cells, D width,
C object classes, V verbs. Boxes are cx, cy, w, h, normalised by the unpadded image's size.
"""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray
from torch import Tensor

Tree = TypeVar("Tree")


class Images(NamedTuple):
    pixels: Tensor  # [B, height, width, 3] uint8, padded at the bottom and right
    sizes: Tensor | None = None  # [B, 2] unpadded width and height; None if nothing is padded
    jitter: Tensor | None = None  # [B, 3, 3] colour jitter, which is applied on the device
    needs_mask: bool = True  # False if every cell of the last feature map shows some image


class Features(NamedTuple):
    """What the frozen models see in each image: K detections, best first, and up to three views.

    The vision-language model's vectors have unit length. With that model off, their width E is 0.
    """

    sizes: Tensor  # [B, 2] each picture's width and height, at the size at which it was seen
    valid: Tensor  # [B, K] False for padding, where all else is zero
    boxes: Tensor  # [B, K, 4]
    probabilities: Tensor  # [B, K, the detector's classes] with no column for the background
    embeddings: Tensor  # [B, K, the detector's width], which is 0 for a user's own boxes
    views: Tensor  # [B, 3, E] the whole picture, then crops of two people; zeros where absent
    view_boxes: Tensor  # [B, 3, 4] the whole picture's box, then those people's; zeros likewise
    regions: Tensor  # [B, K, E] each box, in the closest view that shows it


class Targets(NamedTuple):
    """Each image's labels: human-object pairs, or active objects."""

    valid: Tensor  # [B, N] False for padding
    has_object: Tensor  # [B, N]
    human_boxes: Tensor  # [B, N, 4] zeros for none
    object_boxes: Tensor  # [B, N, 4]
    objects: Tensor  # [B, N] past the last class: no object, or one without a name
    verbs: Tensor  # [B, N, V]
    image_ids: Tensor  # [B, N] the dataset's image that each label is from; a mosaic has several


class Totals(NamedTuple):
    """Counts over the global batch, by which every loss is divided."""

    images: Tensor
    labels: Tensor
    matched: Tensor  # fewer than the labels, if an image has more than there are queries
    max_labels: Tensor  # in one image
    with_object: Tensor
    objects: Tensor  # [objects + 1] labels of each class
    verbs: Tensor  # [V]


class LabelCounts(NamedTuple):
    """How often each class occurs in training. The last row is for no object, or no name."""

    objects: NDArray[np.int64]  # [objects + 1]
    verbs: NDArray[np.int64]  # [objects + 1, V]


class Batch(NamedTuple):
    images: Images | Features  # whichever the student reads
    targets: Targets


class OracleQueries(NamedTuple):
    """The teacher's queries, one for each label."""

    position: Tensor  # [B, N, D]
    content: Tensor  # [B, N, D]
    valid: Tensor  # [B, N]
    boxes: Tensor | None = None  # [B, N, 4] the active objects, if the oracle is told them


class TrainingInputs(NamedTuple):
    """What a student is given only in training. None of it reaches its own queries."""

    targets: Targets
    totals: Totals
    oracle: OracleQueries | None


class PairPredictions(NamedTuple):
    embeddings: Tensor  # [L, B, Q, D]
    human_boxes: Tensor  # [L, B, Q, 4]
    object_boxes: Tensor  # [L, B, Q, 4]
    object_logits: Tensor  # [L, B, Q, C + 1], with "no pair" last
    verb_logits: Tensor  # [L, B, Q, V]
    pointer_logits: Tensor | None = None  # HOTR: [L, B, Q, 2, detector queries], human and object


class ActivePredictions(NamedTuple):
    embeddings: Tensor  # [L, B, Q, D]
    object_boxes: Tensor  # [L, B, Q, 4]
    activeness_logits: Tensor  # [L, B, Q, 1]
    object_logits: Tensor | None = None  # [L, B, Q, C], used only in training


class DetectorPredictions(NamedTuple):
    """The plain object detections on which a two-stage student builds its pairs."""

    embeddings: Tensor  # [L, B, detector queries, D]
    boxes: Tensor  # [L, B, detector queries, 4]
    class_logits: Tensor  # [L, B, detector queries, classes + 1]


Predictions = PairPredictions | ActivePredictions


class CrossAttention(Protocol):
    def maps(self, layer: int, queries: Tensor) -> Tensor:
        """[B, n, groups, cells]: where the [B, n] queries look. Each group sums to 1."""

    def grid(self, query: int) -> NDArray[np.floating]:
        """[h, w]: where one query of the first image looks in the last layer, for drawing."""

    @property
    def cells(self) -> Tensor:
        """[B]: how many of a map's cells are not padding."""


class Denoising(NamedTuple):
    """DINO's noised copies of the labels: M that should find theirs, then M that should not."""

    predictions: ActivePredictions
    targets: Targets  # [B, M]
    groups: Tensor  # how many copies of the labels there are


class Outputs(NamedTuple):
    student: Predictions
    teacher: Predictions | None
    attention: CrossAttention  # of the student's queries, then the teacher's
    detector: DetectorPredictions | None = None  # a two-stage student's first stage
    proposals: ActivePredictions | None = None  # DINO's, from its encoder
    denoising: Denoising | None = None
    penalty: Tensor | None = None  # of the student's weights, under a Gaussian prior


class Candidates(NamedTuple):
    """The last layer's answer, before the best are chosen. Boxes are normalised x1, y1, x2, y2."""

    scores: Tensor  # [B, Q, V]; active objects have one column
    object_boxes: Tensor  # [B, Q, 4]
    human_boxes: Tensor | None = None
    objects: Tensor | None = None  # [B, Q]


def map_tensors(change: Callable[[Tensor], Tensor], tree: Tree) -> Tree:
    """The same named tuples and lists, around changed tensors."""
    mapped: Any = tree
    if isinstance(tree, Tensor):
        mapped = change(tree)
    elif isinstance(tree, list):
        mapped = [map_tensors(change, branch) for branch in tree]
    elif isinstance(tree, tuple):
        mapped = type(tree)(*(map_tensors(change, branch) for branch in tree))
    return mapped


def tensors_in(tree: object) -> Iterator[Tensor]:
    if isinstance(tree, Tensor):
        yield tree
    elif isinstance(tree, tuple | list):
        for branch in tree:
            yield from tensors_in(branch)


def slice_queries(predictions: Tree, start: int, end: int | None = None) -> Tree:
    return map_tensors(lambda tensor: tensor[:, :, start:end], predictions)


def gather_rows(values: Tensor, indices: Tensor) -> Tensor:
    """[..., R, D] and [..., n] to [..., n, D]. An index of -1 takes the first row."""
    index = indices.clamp(min=0)[..., None].expand(*indices.shape, values.shape[-1])
    return values.expand(*indices.shape[:-1], -1, -1).gather(-2, index)
