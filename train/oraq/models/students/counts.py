"""What the `fast` student takes from the training labels' counts, before its first step."""

import torch
from torch import Tensor

from oraq_data.vocabulary import Vocabulary

PSEUDO_LABELS = 2  # of an even spread, which stand in where a class has few
ENOUGH = 10  # labels of a verb, from which what they never show is ruled out


def frequencies(objects: Tensor, verbs: Tensor, allowed: Tensor) -> Tensor:
    """[C, V, 2] from [C] and [C, V] counts, as logarithms of ratios to an even spread.

    The first is how often an object's pairs have the verb, as in Neural Motifs, and the second how
    often the object is labelled at all. A verb without labels is rare, with any object alike.
    """
    even = 1 / allowed.sum(dim=1, keepdim=True).clamp(min=1)
    of_verb = ((verbs / even + PSEUDO_LABELS) / (objects[:, None] + PSEUDO_LABELS)).log()
    of_object = ((objects + PSEUDO_LABELS) / (objects.mean() + PSEUDO_LABELS)).log()
    labels = verbs.sum(dim=0)
    of_verb[:, labels == 0] = (PSEUDO_LABELS / (labels.mean() + PSEUDO_LABELS)).log()
    return torch.stack([of_verb, of_object[:, None].expand_as(of_verb)], dim=-1)


def ruled_out(verbs: Tensor, vocabulary: Vocabulary) -> Tensor:
    """[C, V] from [C, V] counts: what the labels show never to happen.

    A card's own combinations stand, since it may list some that training is meant not to see.
    """
    named, labels = len(vocabulary.objects), verbs.sum(dim=0)
    never = torch.zeros_like(verbs, dtype=torch.bool)
    if vocabulary.combinations is None:
        # After Good and Turing: a verb with many objects seen just once has more still to come.
        is_closed = labels >= ENOUGH * (1 + (verbs == 1).sum(dim=0))
        never = is_closed & (verbs == 0)
        # People are among the objects even in datasets where nobody acts on one.
        if verbs.any() and not verbs[vocabulary.person].any():
            never[vocabulary.person] = True
    if vocabulary.optional_object:
        never[:named] |= (labels >= ENOUGH) & (verbs[named] == labels)
        never[named] = (labels >= ENOUGH) & (verbs[named] == 0)
    return never
