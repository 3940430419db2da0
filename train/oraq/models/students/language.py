"""What a vision-language model says of each pair, by likeness to sentences about its classes."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from oraq.box_ops import iou_and_giou
from oraq.models.feature_student import Descriptions, Embed
from oraq.models.students.pairs import Pairs
from oraq.models.students.prompts import PERSON, object_prompt, pair_prompt, verb_prompt
from oraq.structures import Features, gather_rows

SHARPNESS = 50  # turns cosines into logits
SAME_PERSON = 0.7  # the IoU from which a detection is the person of a crop
LEAST_LOGARITHM = -4  # language alone rules no verb out
SENTENCES = 1000  # at most, since each takes the text tower a fifth of a second


def view_of_each(features: Features) -> Tensor:
    """[B, K]: each detection's own crop, or else the whole picture, which is view 0."""
    iou, _ = iou_and_giou(features.boxes[:, :, None], features.view_boxes[:, None, 1:])
    return F.pad(iou, (1, 0), value=SAME_PERSON).argmax(dim=-1)


def own_sentences(validity: Tensor) -> Tensor:
    """[C, V]: the combinations that get a sentence of their own, which the text tower must read."""
    for wanted in (validity, validity & ~validity.all(dim=0)):
        if wanted.sum() <= SENTENCES:
            return wanted
    return torch.zeros_like(validity)


def _contrasted(vectors: Tensor) -> Tensor:
    """Without what they all have in common."""
    return F.normalize(vectors - vectors.mean(dim=0))


class Language(nn.Module):
    """Text vectors, which follow the vocabulary and do not train."""

    verbs: Tensor  # [V, E] "a photo of a person riding"
    objects: Tensor  # [objects + 1, E] "a photo of a horse", and last "a photo of a person"
    belonging: Tensor  # [objects + 1, V] whether the words go together, whatever the picture
    sentences: Tensor  # [P, E] "a photo of a person riding a horse"
    validity: Tensor  # [C, V]
    sentence_rows: Tensor  # [C, V] each combination's row, from 1; 0 if it has none

    def __init__(self, objects: list[str], verbs: list[str], validity: Tensor, width: int) -> None:
        super().__init__()
        self.object_names, self.verb_names = objects, verbs
        own = torch.zeros_like(validity)
        own[: len(objects)] = own_sentences(validity[: len(objects)])
        rows = own.flatten().cumsum(dim=0).view_as(own) * own
        self.register_buffer("validity", validity.clone(), persistent=False)
        self.register_buffer("sentence_rows", rows, persistent=False)
        self.register_buffer("verbs", torch.zeros(len(verbs), width))
        self.register_buffer("objects", torch.zeros(len(objects) + 1, width))
        self.register_buffer("belonging", torch.zeros(len(objects) + 1, len(verbs)))
        self.register_buffer("sentences", torch.zeros(int(own.sum()), width))

    def read(self, embed: Embed, descriptions: Descriptions) -> None:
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

        # What people are said to do with an object tells which verbs go with it.
        meanings = self.objects.clone()
        described = [row for row, name in enumerate(objects) if name in descriptions]
        meanings[described] += embed([" ".join(descriptions[objects[row]]) for row in described])
        self.belonging.copy_(_contrasted(F.normalize(meanings)) @ _contrasted(self.verbs).T)

    def names(self, vectors: Tensor) -> Tensor:
        """[..., E] to the [..., objects + 1] logarithms of each name's probability."""
        return (vectors @ self.objects.T * SHARPNESS).log_softmax(dim=-1)

    def forward(self, features: Features, pairs: Pairs, classes: Tensor, names: Tensor) -> Tensor:
        """[B, Q, V, 11], for objects of the [B, Q] classes. `names` are those of the regions."""
        view = view_of_each(features).gather(1, pairs.human)
        combinations = SHARPNESS * self._to_combinations(features.views)  # [B, 3, C, V]
        in_view = gather_rows(combinations.flatten(1, 2), view * combinations.shape[2] + classes)
        in_picture = gather_rows(combinations[:, 0], classes)
        # How much better "a person riding" fits than "a person".
        acting = SHARPNESS * (self.verbs - self.objects[-1]).T
        views, regions = features.views @ acting, features.regions @ acting
        object_in_view = gather_rows(SHARPNESS * features.views @ self.objects.T, view)
        is_invalid = ~self.validity[classes]

        def among_valid(logits: Tensor) -> Tensor:
            logarithms = logits.masked_fill(is_invalid, -100).log_softmax(dim=-1)
            return logarithms.clamp(min=LEAST_LOGARITHM)

        def of_its_class(by_object: Tensor) -> Tensor:
            return by_object.gather(-1, classes[..., None]).expand_as(in_view)

        likenesses = [
            among_valid(in_view),
            among_valid(in_picture),
            gather_rows(views.log_softmax(dim=-1), view),
            views[:, :1].log_softmax(dim=-1).expand_as(in_view),
            gather_rows(regions.log_softmax(dim=-1), pairs.human),
            gather_rows(regions.log_softmax(dim=-1), pairs.object),
            of_its_class(object_in_view.log_softmax(dim=-1)),
            of_its_class(gather_rows(names, pairs.object)),
            5 * self.belonging[classes],
            # These two need no other verb to compare with.
            in_view - of_its_class(object_in_view),
            gather_rows(regions, pairs.object),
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
