"""The `fast` student's formula: a logistic regression that is useful before it has trained."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from oraq.models.layers.basic import Float32Linear, zero_init
from oraq.models.students.pairs import CUES, LAYOUT

IMPOSSIBLE = -30.0  # the logit of padding, and of a verb that its object cannot take
PSEUDO_LABELS = 2  # of an even spread, which stand in where a class has few


class Start(NamedTuple):
    """The weights without labels. All verbs and objects share them, so they name no class."""

    bias: float
    cues: tuple[float, ...]  # in the order of `pairs.cues`
    frequencies: tuple[float, float]
    likenesses: tuple[float, ...]  # in the order of `Language.forward`
    bias_of_language: float  # makes up for the likenesses' mean
    rivals: tuple[float, float, float]


INTERACTIONS = Start(
    bias=-4.5,
    cues=(0.7, 0.1, 0, 2.5, 1, 1.5, -1.6, 0.8, -0.2, -0.4, 2, -0.2, -2.3),
    frequencies=(0.5, 0.3),
    likenesses=(0.6, 0.1, 0.2, 0.2, 0.1, 0.05, 0.1, 0.3),
    bias_of_language=3,
    rivals=(0.3, 0.3, 0.5),
)


ACTIVE_OBJECTS = INTERACTIONS._replace(bias=-3, bias_of_language=1)


def frequencies(objects: Tensor, verbs: Tensor, allowed: Tensor) -> Tensor:
    """[C, V, 2] from [C] and [C, V] counts, as logarithms of ratios to an even spread.

    The first is how often an object's pairs have the verb, as in Neural Motifs, and the second how
    often the object is labelled at all. A verb without labels gets no opinion.
    """
    even = 1 / allowed.sum(dim=1, keepdim=True).clamp(min=1)
    of_verb = ((verbs / even + PSEUDO_LABELS) / (objects[:, None] + PSEUDO_LABELS)).log()
    of_object = ((objects + PSEUDO_LABELS) / (objects.mean() + PSEUDO_LABELS)).log()
    both = torch.stack([of_verb, of_object[:, None].expand_as(of_verb)], dim=-1)
    return both * (verbs.sum(dim=0) > 0)[:, None]


class Formula(nn.Module):
    """Its parameters are changes to the start, so weight decay pulls towards that and not to 0."""

    by_verb = ("verb_cues", "verb_evidence", "verb_rivals")
    start_cues: Tensor
    start_evidence: Tensor
    start_rivals: Tensor

    def __init__(self, start: Start, verbs: int, language: bool) -> None:
        super().__init__()
        evidence = start.frequencies + (start.likenesses if language else ())
        bias = start.bias + (start.bias_of_language if language else 0)
        # Stored, so that a model keeps the start that it was trained from.
        self.register_buffer("start_cues", torch.tensor([*start.cues, bias]))
        self.register_buffer("start_evidence", torch.tensor(evidence))
        self.register_buffer("start_rivals", torch.tensor(start.rivals))
        self.cues = nn.Parameter(torch.zeros(CUES + 1))
        self.evidence = nn.Parameter(torch.zeros(len(evidence)))
        self.rivals = nn.Parameter(torch.zeros(len(start.rivals)))
        self.verb_cues = Float32Linear(CUES + LAYOUT, verbs)
        self.verb_evidence = nn.Parameter(torch.zeros(verbs, len(evidence)))
        self.verb_rivals = nn.Parameter(torch.zeros(verbs, len(start.rivals)))
        zero_init(self.verb_cues)

    def forward(
        self,
        cues: Tensor,  # [B, Q, CUES]
        layout: Tensor,  # [B, Q, LAYOUT]
        evidence: Tensor,  # [B, Q, V, n] frequencies, then likenesses
        learnt: Tensor,  # [L, B, Q, V] the decoder's answer
        allowed: Tensor,  # [B, Q, V]
        rivals: Tensor,  # [B, 3, Q, Q]
    ) -> Tensor:
        """[L, B, Q, V] logits."""
        shared = self.start_cues + self.cues
        logits = (cues * shared[:-1]).sum(dim=-1, keepdim=True) + shared[-1] + learnt
        logits = logits + self.verb_cues(torch.cat([cues / 3, layout], dim=-1))
        weights = self.start_evidence + self.evidence + self.verb_evidence / 3
        logits = logits + (evidence * weights).sum(dim=-1)

        # A likelier pair with the same person, object or both explains this one away.
        odds = (logits.clamp(-20, 10).exp() * allowed)[:, :, None]  # [L, B, 1, Q, V]
        with torch.autocast(odds.device.type, enabled=False):
            outweighed = (rivals.float() @ odds / (odds + 1e-9)).log1p()  # [L, B, 3, Q, V]
        weights = (self.start_rivals + self.rivals + self.verb_rivals).T[:, None]  # [3, 1, V]
        logits = logits - (outweighed * weights).sum(dim=2)
        return logits.clamp(min=IMPOSSIBLE + 1).masked_fill(~allowed, IMPOSSIBLE)
