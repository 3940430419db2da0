"""DETR's post-norm transformer, with a decoder that serves student and teacher in one pass."""

from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from oraq.config import StudentConfig
from oraq.models.dropout import attend, dropout
from oraq.models.layers import compute_dtype, lowered
from oraq.tensors import Oracle, pick


class Memory(NamedTuple):
    """The encoded image."""

    keys: Tensor  # [B, S, D] with positions added
    values: Tensor  # [B, S, D]
    bias: Tensor | None  # [B, 1, 1, S] shuts padding out; None if there is none
    places: Tensor  # [B, h, w, 2] each cell's far corner: y and x, as shares of the image


class Queries(NamedTuple):
    position: Tensor  # [B, Q, D]
    content: Tensor  # [B, Q, D]
    bias: Tensor | None  # [B, 1, Q, Q] who sees whom

    @classmethod
    def of(cls, learned: Tensor, images: int, oracle: Oracle | None) -> "Queries":
        position = learned.expand(images, -1, -1)
        content = torch.zeros_like(position)
        if oracle is None:
            return cls(position, content, None)
        groups = [oracle.valid.new_zeros(position.shape[:2]), oracle_groups(oracle)]
        return cls(
            torch.cat([position, oracle.position], dim=1),
            torch.cat([content, oracle.content], dim=1),
            among_groups(torch.cat(groups, dim=1)),
        )


def oracle_groups(oracle: Oracle) -> Tensor:
    """The student's queries are group 0, the oracle's 1, and its padding -1."""
    return oracle.valid * 2 - 1


def among_groups(groups: Tensor) -> Tensor:
    """The self-attention bias under which each of [B, Q] queries sees only its own group."""
    return as_bias(groups[:, None, :, None] == groups[:, None, None, :])


def as_bias(allowed: Tensor) -> Tensor:
    return torch.zeros_like(allowed, dtype=compute_dtype(allowed)).masked_fill(~allowed, -torch.inf)


class Looked(NamedTuple):
    """One attention's inputs, from which the few maps that are wanted can be made later."""

    queries: Tensor  # [B, heads, Q, D / heads]
    keys: Tensor  # [B, heads, S, D / heads]
    bias: Tensor | None


class DenseAttention(NamedTuple):
    layers: list[Looked]
    memory: Memory

    def maps(self, layer: int, queries: Tensor) -> Tensor:
        every_query, keys, bias = self.layers[layer]
        chosen = pick(every_query, queries[:, None].expand(-1, keys.shape[1], -1))
        logits = chosen.float() * keys.shape[-1] ** -0.5 @ keys.float().mT
        if bias is not None:
            logits = logits + (bias if bias.shape[2] == 1 else pick(bias, queries[:, None]))
        return logits.softmax(dim=-1).mean(dim=1)[:, :, None]

    @property
    def cells(self) -> Tensor:
        return (self.memory.places <= 1).all(dim=-1).sum(dim=(1, 2))


class Attention(nn.Module):
    def __init__(self, config: StudentConfig) -> None:
        super().__init__()
        self.heads, self.rate = config.heads, config.dropout
        self.query, self.key, self.value, self.out = (
            nn.Linear(config.width, config.width) for _ in range(4)
        )
        for projection in (self.query, self.key, self.value, self.out):
            nn.init.xavier_uniform_(projection.weight)
            nn.init.zeros_(projection.bias)

    def forward(
        self, queries: Tensor, keys: Tensor, values: Tensor, bias: Tensor | None
    ) -> tuple[Tensor, Looked]:
        q, k, v = (
            projection(x).unflatten(-1, (self.heads, -1)).transpose(1, 2)
            for projection, x in ((self.query, queries), (self.key, keys), (self.value, values))
        )
        mixed = attend(q, k, v, bias, self.rate if self.training else 0.0)
        return self.out(mixed.transpose(1, 2).flatten(2)), Looked(q, k, bias)


class AddNorm(nn.LayerNorm):
    def __init__(self, config: StudentConfig) -> None:
        super().__init__(config.width)
        self.rate = config.dropout

    def forward(self, x: Tensor, update: Tensor) -> Tensor:  # type: ignore[override]
        return super().forward(x + dropout(update, self.rate, self.training))


class FeedForward(nn.Module):
    def __init__(self, config: StudentConfig) -> None:
        super().__init__()
        self.expand = nn.Linear(config.width, config.feedforward)
        self.reduce = nn.Linear(config.feedforward, config.width)
        self.norm, self.rate = AddNorm(config), config.dropout

    def forward(self, x: Tensor) -> Tensor:
        hidden = dropout(F.relu(self.expand(x)), self.rate, self.training)
        return self.norm(x, self.reduce(hidden))


class SelfAttention(Attention):
    def __init__(self, config: StudentConfig) -> None:
        super().__init__(config)
        self.norm = AddNorm(config)

    def update(self, x: Tensor, position: Tensor, bias: Tensor | None) -> Tensor:
        placed = lowered(x + position)
        return self.norm(x, self(placed, placed, x, bias)[0])


class EncoderLayer(nn.Module):
    def __init__(self, config: StudentConfig) -> None:
        super().__init__()
        self.attention, self.feedforward = SelfAttention(config), FeedForward(config)

    def forward(self, x: Tensor, position: Tensor, bias: Tensor | None) -> Tensor:
        return self.feedforward(self.attention.update(x, position, bias))


class DecoderLayer(EncoderLayer):
    def __init__(self, config: StudentConfig) -> None:
        super().__init__(config)
        self.cross, self.cross_norm = Attention(config), AddNorm(config)

    def forward(self, queries: Queries, memory: Memory) -> tuple[Tensor, Looked]:  # type: ignore[override]
        x = self.attention.update(queries.content, queries.position, queries.bias)
        seen, looked = self.cross(x + queries.position, memory.keys, memory.values, memory.bias)
        return self.feedforward(self.cross_norm(x, seen)), looked


class Decoder(nn.Module):
    def __init__(self, config: StudentConfig) -> None:
        super().__init__()
        self.layers = nn.ModuleList(DecoderLayer(config) for _ in range(config.decoder_layers))
        self.norm = nn.LayerNorm(config.width)

    def forward(
        self, queries: Queries, memory: Memory, guide: Callable[[Tensor], Tensor] | None = None
    ) -> tuple[Tensor, DenseAttention]:
        """Every layer's output. `guide` turns one's into a bias on where the next looks."""
        outputs, attention, guided = [], [], memory
        for layer in self.layers:
            content, looked = layer(queries, guided)
            queries = queries._replace(content=content)
            outputs.append(content)
            attention.append(looked)
            if guide:
                bias = lowered(guide(self.norm(content)))
                guided = memory._replace(bias=bias if memory.bias is None else bias + memory.bias)
        return self.norm(torch.stack(outputs)), DenseAttention(attention, memory)
