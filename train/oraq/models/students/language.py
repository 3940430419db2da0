"""What a vision-language model says of each pair, by likeness to sentences about its classes."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from oraq.box_ops import iou_and_giou
from oraq.models.feature_student import Embed
from oraq.models.students.pairs import Pairs
from oraq.models.students.prompts import PERSON, object_prompt, pair_prompt, verb_prompt
from oraq.structures import Features, gather_rows

SHARPNESS = 50  # turns cosines into logits
SAME_PERSON = 0.7  # the IoU from which a detection is the person of a crop
LIKENESSES = 8
SENTENCES = 1000  # at most, since each takes the text tower a fifth of a second


def view_of_each(features: Features) -> Tensor:
    """[B, K]: each detection's own crop, or else the whole picture, which is view 0."""
    iou, _ = iou_and_giou(features.boxes[:, :, None], features.view_boxes[:, None, 1:])
    return F.pad(iou, (1, 0), value=SAME_PERSON).argmax(dim=-1)


def own_sentences(validity: Tensor) -> Tensor:
    """[C, V]: the combinations that get a sentence of their own, which the text tower must read."""
    named = validity.clone()
    for wanted in (named, named & ~named.all(dim=0)):
        if wanted.sum() <= SENTENCES:
            return wanted
    return torch.zeros_like(named)


class Language(nn.Module):
    """Text vectors, which follow the vocabulary and do not train."""

    verbs: Tensor  # [V, E] "a photo of a person riding"
    objects: Tensor  # [objects + 1, E] "a photo of a horse", and last "a photo of a person"
    sentences: Tensor  # [P, E] "a photo of a person riding a horse"
    sentence_rows: Tensor  # [C, V] each combination's row, from 1; 0 if it has none

    def __init__(self, objects: list[str], verbs: list[str], validity: Tensor, width: int) -> None:
        super().__init__()
        self.object_names, self.verb_names = objects, verbs
        own = torch.zeros_like(validity)
        own[: len(objects)] = own_sentences(validity[: len(objects)])
        rows = own.flatten().cumsum(dim=0).view_as(own) * own
        self.register_buffer("sentence_rows", rows, persistent=False)
        self.register_buffer("verbs", torch.zeros(len(verbs), width))
        self.register_buffer("objects", torch.zeros(len(objects) + 1, width))
        self.register_buffer("sentences", torch.zeros(int(own.sum()), width))

    def read(self, embed: Embed) -> None:
        objects, verbs = self.object_names, self.verb_names
        combinations = self.sentence_rows.nonzero().tolist()
        vectors = embed(
            [
                *map(verb_prompt, verbs),
                *map(object_prompt, objects),
                PERSON,
                *(pair_prompt(verbs[verb], objects[noun]) for noun, verb in combinations),
            ]
        )
        buffers = self.verbs, self.objects, self.sentences
        for buffer, rows in zip(buffers, vectors.split(list(map(len, buffers))), strict=True):
            buffer.copy_(rows)

    def names(self, vectors: Tensor) -> Tensor:
        """[..., E] to the [..., objects + 1] logarithms of each name's probability."""
        return (SHARPNESS * vectors @ self.objects.T).log_softmax(dim=-1)

    def forward(self, features: Features, pairs: Pairs, classes: Tensor, allowed: Tensor) -> Tensor:
        """[B, Q, V, LIKENESSES], for objects of the [B, Q] classes and [B, Q, V] allowed verbs."""
        view = view_of_each(features).gather(1, pairs.human)
        of_views = SHARPNESS * self._to_combinations(features.views)  # [B, 3, C, V]
        of_pairs = gather_rows(of_views.flatten(1, 2), view * of_views.shape[2] + classes)
        of_picture = gather_rows(of_views[:, 0], classes)

        def among_allowed(logits: Tensor) -> Tensor:
            return logits.masked_fill(~allowed, -100).log_softmax(dim=-1).clamp(min=-4)

        def among_verbs(vectors: Tensor, rows: Tensor) -> Tensor:
            return gather_rows((SHARPNESS * vectors @ self.verbs.T).log_softmax(dim=-1), rows)

        def of_name(vectors: Tensor, rows: Tensor) -> Tensor:
            names = gather_rows(self.names(vectors), rows)
            return names.gather(-1, classes[..., None]).expand_as(of_pairs)

        objects = F.normalize(self.objects - self.objects.mean(dim=0), dim=-1)
        verbs = F.normalize(self.verbs - self.verbs.mean(dim=0), dim=-1)
        likenesses = [
            among_allowed(of_pairs),
            among_allowed(of_picture),
            among_verbs(features.views, view),
            among_verbs(features.regions, pairs.human),
            among_verbs(features.regions, pairs.object),
            of_name(features.views, view),
            of_name(features.regions, pairs.object),
            5 * (objects @ verbs.T)[classes],  # whether the words belong together
        ]
        return torch.stack(likenesses, dim=-1)

    def _to_combinations(self, views: Tensor) -> Tensor:
        """[B, 3, C, V] cosines. One without a sentence adds its verb's vector to its object's."""
        objects = self.objects[: len(self.sentence_rows)] - self.objects[-1] / 2
        squares = objects.square().sum(dim=-1)[:, None] + self.verbs.square().sum(dim=-1)
        lengths = (squares + 2 * objects @ self.verbs.T).clamp(min=1e-6).sqrt()
        summed = ((views @ objects.T)[..., None] + (views @ self.verbs.T)[:, :, None]) / lengths
        own = F.pad(views @ self.sentences.T, (1, 0))[:, :, self.sentence_rows]
        return torch.where(self.sentence_rows > 0, own, summed)
