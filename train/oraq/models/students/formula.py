"""The `fast` student's formula: a logistic regression that is useful before it has trained."""

import math
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from oraq.models.layers.basic import IMPOSSIBLE
from oraq.models.students.pairs import LAYOUT

# How far the penalty lets each kind of weight stray: those that all verbs share, and one verb's.
CUE_SPREAD, LAYOUT_SPREAD, BIAS_SPREAD, EVIDENCE_SPREAD = 0.25, 0.65, 1.2, 0.2
VERB_SPREAD = 0.6
FITTED_VERBS = 29


class Start(NamedTuple):
    """The weights without labels. All verbs and objects share them, so they name no class."""

    bias: float
    cues: tuple[float, ...]  # in the order of `pairs.cues`
    frequencies: tuple[float, float]
    likenesses: tuple[float, ...]  # in the order of `Language.forward`
    bias_of_language: float  # makes up for the likenesses' mean
    rivals: tuple[float, float, float]
    # Language shares its belief among the verbs, but a short list makes none of them likelier.
    few_verbs: float = 0


# Rounded from a logistic regression on 419 of COCO's photographs: see docs/results.md.
INTERACTIONS = Start(
    bias=-3,
    cues=(0.45, 0.2, 0.05, 0.9, 0.4, 0.9, -1.4, 0.3, -0.6, -0.05, 1.8, 0, -1),
    frequencies=(0.6, 0.1),
    likenesses=(0.4, 0.5, 0.1, 0.2, 0.1, 0.05, 0.25, 0.05, 0.35, 0.15, 0.15),
    bias_of_language=3.1,
    rivals=(0.75, 0.3, 0.45),
    few_verbs=0.6,
)
ACTIVE_OBJECTS = Start(
    bias=-1.4,
    cues=(0.7, 0, 0.8, 1.25, 0.45, 1, -1.8, 0.15, -0.3, -0.25, 1.45, -0.25, -2.3),
    frequencies=(0, 0.6),
    likenesses=(0, 0, 0, 0, 0, 0, 0.05, 0.2, 0, 0.25, 0.75),
    bias_of_language=-0.1,
    rivals=(0.7, 0.3, 0.15),
)


class Evidence(NamedTuple):
    """What the formula weighs."""

    cues: Tensor  # [B, Q, CUES]
    layout: Tensor  # [B, Q, LAYOUT]
    by_verb: Tensor  # [B, Q, V, n] the frequencies, then the likenesses
    allowed: Tensor  # [B, Q, V]
    rivals: Tensor  # [B, 3, Q, Q]


class Formula(nn.Module):
    """Its parameters are changes to the start, so a penalty pulls towards that and not to 0."""

    by_verb = ("verb_cues", "verb_evidence", "verb_rivals", "company")
    start_cues: Tensor
    start_evidence: Tensor
    start_rivals: Tensor

    def __init__(self, start: Start, verbs: int, language: bool) -> None:
        super().__init__()
        evidence = start.frequencies + (start.likenesses if language else ())
        bias = start.bias
        if language:
            fewer = math.log(max(1, FITTED_VERBS / verbs))
            bias += start.bias_of_language - start.few_verbs * fewer
        # Stored, so that a model keeps the start that it was trained from.
        self.register_buffer("start_cues", torch.tensor([*start.cues, bias]))
        self.register_buffer("start_evidence", torch.tensor(evidence))
        self.register_buffer("start_rivals", torch.tensor(start.rivals))
        self.cues = nn.Parameter(torch.zeros(len(self.start_cues) + LAYOUT))
        self.evidence = nn.Parameter(torch.zeros_like(self.start_evidence))
        self.rivals = nn.Parameter(torch.zeros_like(self.start_rivals))
        self.verb_cues = nn.Parameter(torch.zeros(verbs, len(self.cues)))
        self.verb_evidence = nn.Parameter(torch.zeros(verbs, len(self.evidence)))
        self.verb_rivals = nn.Parameter(torch.zeros(verbs, len(self.rivals)))
        # For each verb, by the verbs of the same pair, of its person and of its object.
        self.company = nn.Parameter(torch.zeros(verbs, verbs, 3))

    def forward(self, evidence: Evidence, learnt: Tensor) -> Tensor:
        """[L, B, Q, V] logits, with the rest of the student's `learnt` ones added."""
        cues, allowed, rivals = evidence.cues, evidence.allowed, evidence.rivals.float()
        with torch.autocast(cues.device.type, enabled=False):
            scaled = torch.cat([CUE_SPREAD * cues, LAYOUT_SPREAD * evidence.layout], dim=-1)
            scaled = F.pad(scaled, (0, 1), value=BIAS_SPREAD)
            logits = learnt + (F.pad(cues, (0, 1), value=1) @ self.start_cues)[..., None]
            logits = logits + scaled @ _by_verb(self.cues, self.verb_cues).T
            changes = EVIDENCE_SPREAD * _by_verb(self.evidence, self.verb_evidence)
            logits = logits + (evidence.by_verb * (self.start_evidence + changes)).sum(dim=-1)

            # A likelier pair with the same person, object or both explains this one away.
            odds = (logits.detach().clamp(-20, 10).exp() * allowed)[:, :, None]  # [L, B, 1, Q, V]
            outweighed = (rivals @ odds / (odds + 1e-9)).log1p()  # [L, B, 3, Q, V]
            changes = EVIDENCE_SPREAD * _by_verb(self.rivals, self.verb_rivals)
            logits = logits - (outweighed * (self.start_rivals + changes).T[:, None]).sum(dim=2)

            # Verbs go together: who hits with a bat is likely to look at the ball.
            own = (logits.detach().sigmoid() * allowed)[:, :, None]
            company = torch.cat([own, rivals[:, :2] @ own], dim=2).clamp(max=1)
            logits = logits + company.permute(0, 1, 3, 4, 2).flatten(3) @ self.company.flatten(1).T
        return logits.clamp(min=IMPOSSIBLE + 1).masked_fill(~allowed, IMPOSSIBLE)


def _by_verb(shared: Tensor, own: Tensor) -> Tensor:
    return shared + VERB_SPREAD * own
