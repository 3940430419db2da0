"""What passes between the stream, the models and the losses.

Shapes: B images, P label slots, Q queries, L layers, S feature cells, D width, C object classes,
V verbs. Boxes are cx, cy, w, h, as shares of the unpadded image.
"""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, Protocol, TypeVar

from torch import Tensor

Tree = TypeVar("Tree")


class Images(NamedTuple):
    pixels: Tensor  # [B, height, width, 3] uint8, padded at the bottom and right
    sizes: Tensor | None = None  # [B, 2] unpadded width and height; None if nothing is padded
    jitter: Tensor | None = None  # [B, 3, 3]


class Targets(NamedTuple):
    valid: Tensor  # [B, P] which slots hold a label
    has_object: Tensor  # [B, P]
    human_boxes: Tensor  # [B, P, 4] zeros for none
    object_boxes: Tensor  # [B, P, 4]
    objects: Tensor  # [B, P]
    verbs: Tensor  # [B, P, V]


class Totals(NamedTuple):
    """Counts over the global batch, by which every loss is divided."""

    images: Tensor
    labels: Tensor
    matched: Tensor  # fewer than the labels, if an image has more than there are queries
    most: Tensor  # labels in one image
    with_object: Tensor
    objects: Tensor  # [objects + 1] labels of each class
    verbs: Tensor  # [V]


class Batch(NamedTuple):
    images: Images
    targets: Targets


class Oracle(NamedTuple):
    """The teacher's queries, one a label."""

    position: Tensor  # [B, P, D]
    content: Tensor  # [B, P, D]
    valid: Tensor  # [B, P]
    boxes: Tensor | None = None  # [B, P, 4] the active objects, if the oracle is told them


class Lesson(NamedTuple):
    """What a student is given only in training. None of it reaches its own queries."""

    targets: Targets
    totals: Totals
    oracle: Oracle | None


class Predictions(NamedTuple):
    embeddings: Tensor  # [L, B, Q, D]
    verb_logits: Tensor  # [L, B, Q, V]; for active objects, the one verb is "active"
    object_boxes: Tensor  # [L, B, Q, 4]
    object_logits: Tensor | None = None  # [L, B, Q, classes]
    human_boxes: Tensor | None = None
    pointers: Tensor | None = None  # HOTR: [L, B, Q, 2, slots], to the human and the object

    def queries(self, start: int, end: int | None = None) -> "Predictions":
        return map_tensors(lambda tensor: tensor[:, :, start:end], self)


class CrossAttention(Protocol):
    def maps(self, layer: int, queries: Tensor) -> Tensor:
        """[B, n, groups, cells]: where the [B, n] queries look. Each group sums to 1."""

    @property
    def cells(self) -> Tensor:
        """[B]: how many of those cells are not padding."""


class Denoising(NamedTuple):
    """DINO's noised copies of the labels: N that should find theirs, then N that should not."""

    predictions: Predictions
    targets: Targets  # with N slots
    groups: Tensor


class Outputs(NamedTuple):
    student: Predictions
    teacher: Predictions | None
    attention: CrossAttention  # over the student's queries, then the teacher's
    detector: Predictions | None = None  # HOTR's DETR, or DINO's first stage
    denoising: Denoising | None = None


class Candidates(NamedTuple):
    """The last layer's answer, before the best are chosen. Boxes are corners, as shares."""

    scores: Tensor  # [B, Q, V]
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


def pick(values: Tensor, rows: Tensor) -> Tensor:
    """values[..., rows[..., n], :], for each leading index. A row of -1 picks the first."""
    index = rows.clamp(min=0)[..., None].expand(*rows.shape, values.shape[-1])
    return values.expand(*rows.shape[:-1], -1, -1).gather(-2, index)
