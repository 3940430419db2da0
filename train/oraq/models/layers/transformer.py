"""DETR's post-norm transformer, with a decoder that serves student and teacher in one pass."""

from collections.abc import Callable
from typing import Annotated, NamedTuple, Self

import numpy as np
import torch
from numpy.typing import NDArray
from pydantic import Field, NonNegativeInt, PositiveInt, model_validator
from torch import Tensor, nn
from torch.nn import functional as F

from oraq.config.schema import StudentConfig
from oraq.structures import OracleQueries, gather_rows

STUDENT_GROUP, ORACLE_GROUP, PADDING_GROUP = 0, 1, -1


class TransformerConfig(StudentConfig):
    heads: PositiveInt = 8
    feedforward: PositiveInt = 2048
    encoder_layers: NonNegativeInt = 6
    dropout: Annotated[float, Field(ge=0, lt=1)] = 0.1

    @model_validator(mode="after")
    def _heads_divide_the_width(self) -> Self:
        if self.width % self.heads or self.width % 32:
            raise ValueError("width must be a multiple of heads, and of 32")
        return self

    @classmethod
    def like(cls, student: StudentConfig) -> "TransformerConfig":
        """The settings for a layer beside any student, also one that is no transformer."""
        return student if isinstance(student, TransformerConfig) else cls(width=student.width)


class Memory(NamedTuple):
    """The encoded image."""

    keys: Tensor  # [B, S, D] with positions added
    values: Tensor  # [B, S, D]
    bias: Tensor | None  # [B, 1, 1, S] shuts padding out; None if there is none
    coordinates: Tensor  # [B, h, w, 2] each cell's far corner, as normalised y and x


class Queries(NamedTuple):
    position: Tensor  # [B, Q, D]
    content: Tensor  # [B, Q, D]
    bias: Tensor | None = None  # [B, 1, Q, Q] who sees whom

    def with_oracle(self, oracle: OracleQueries | None) -> "Queries":
        """These, followed by the oracle's. Neither kind sees the other."""
        if oracle is None:
            return self
        students = torch.full(self.position.shape[:2], STUDENT_GROUP, device=oracle.valid.device)
        return Queries(
            torch.cat([self.position, oracle.position], dim=1),
            torch.cat([self.content, oracle.content], dim=1),
            group_bias(torch.cat([students, oracle_groups(oracle)], dim=1)),
        )


def learned_queries(embedding: Tensor, images: int) -> Queries:
    """DETR's queries: a learned [Q, D] position, and no content."""
    position = embedding.expand(images, -1, -1)
    return Queries(position, torch.zeros_like(position))


def oracle_groups(oracle: OracleQueries) -> Tensor:
    return torch.where(oracle.valid, ORACLE_GROUP, PADDING_GROUP)


def group_bias(groups: Tensor) -> Tensor:
    """The self-attention bias under which each of [B, Q] queries sees only its own group."""
    return mask_to_bias(groups[:, None, :, None] == groups[:, None, None, :])


def mask_to_bias(allowed: Tensor) -> Tensor:
    return torch.zeros_like(allowed, dtype=torch.float32).masked_fill(~allowed, -torch.inf)


class AttentionInputs(NamedTuple):
    """What one attention was given, from which the few maps that are wanted can be made later."""

    queries: Tensor  # [B, heads, Q, D / heads]
    keys: Tensor  # [B, heads, S, D / heads]
    bias: Tensor | None


class DenseAttention(NamedTuple):
    """A decoder's cross-attention, in which each query weighs every cell."""

    layers: list[AttentionInputs]
    memory: Memory

    def maps(self, layer: int, queries: Tensor) -> Tensor:
        every_query, keys, bias = self.layers[layer]
        chosen = gather_rows(every_query, queries[:, None].expand(-1, keys.shape[1], -1))
        logits = chosen.float() * keys.shape[-1] ** -0.5 @ keys.float().mT  # [B, heads, n, S]
        if bias is not None:
            logits = logits + (bias if bias.shape[2] == 1 else gather_rows(bias, queries[:, None]))
        return logits.softmax(dim=-1).mean(dim=1)[:, :, None]

    def grid(self, query: int) -> NDArray[np.floating]:
        coordinates = self.memory.coordinates
        queries = torch.full((len(coordinates), 1), query, device=coordinates.device)
        return self.maps(-1, queries)[0].view(coordinates.shape[1:3]).cpu().numpy()

    @property
    def cells(self) -> Tensor:
        return (self.memory.coordinates <= 1).all(dim=-1).sum(dim=(1, 2))


class DotProductAttention(nn.Module):
    """Over [B, heads, length, channels], with dropout on the weights."""

    def __init__(self, dropout: float) -> None:
        super().__init__()
        self.dropout = dropout

    def forward(self, q: Tensor, k: Tensor, v: Tensor, bias: Tensor | None) -> Tensor:
        return F.scaled_dot_product_attention(q, k, v, bias, self.dropout if self.training else 0)


class MultiHeadAttention(nn.Module):
    def __init__(self, config: TransformerConfig) -> None:
        super().__init__()
        self.heads = config.heads
        self.query = nn.Linear(config.width, config.width)
        self.key = nn.Linear(config.width, config.width)
        self.value = nn.Linear(config.width, config.width)
        self.out = nn.Linear(config.width, config.width)
        self.attend = DotProductAttention(config.dropout)
        for projection in (self.query, self.key, self.value, self.out):
            nn.init.xavier_uniform_(projection.weight)
            nn.init.zeros_(projection.bias)

    def forward(
        self, queries: Tensor, keys: Tensor, values: Tensor, bias: Tensor | None
    ) -> tuple[Tensor, AttentionInputs]:
        q = self._split_heads(self.query(queries))
        k = self._split_heads(self.key(keys))
        v = self._split_heads(self.value(values))
        attended = self.attend(q, k, v, bias).transpose(1, 2).flatten(2)  # [B, Q, D]
        return self.out(attended), AttentionInputs(q, k, bias)

    def _split_heads(self, x: Tensor) -> Tensor:
        return x.unflatten(-1, (self.heads, -1)).transpose(1, 2)


class AddNorm(nn.LayerNorm):
    """A residual connection with dropout, and then LayerNorm."""

    def __init__(self, config: TransformerConfig) -> None:
        super().__init__(config.width)
        self.dropout = nn.Dropout(config.dropout)

    def forward(self, x: Tensor, update: Tensor) -> Tensor:  # type: ignore[override]
        return super().forward(x + self.dropout(update))


class FeedForward(nn.Module):
    def __init__(self, config: TransformerConfig) -> None:
        super().__init__()
        self.expand = nn.Linear(config.width, config.feedforward)
        self.dropout = nn.Dropout(config.dropout)
        self.reduce = nn.Linear(config.feedforward, config.width)
        self.norm = AddNorm(config)

    def forward(self, x: Tensor) -> Tensor:
        return self.norm(x, self.reduce(self.dropout(F.relu(self.expand(x)))))


class SelfAttention(MultiHeadAttention):
    def __init__(self, config: TransformerConfig) -> None:
        super().__init__(config)
        self.norm = AddNorm(config)

    def forward(self, x: Tensor, position: Tensor, bias: Tensor | None) -> Tensor:  # type: ignore[override]
        positioned = x + position
        attended, _ = super().forward(positioned, positioned, x, bias)
        return self.norm(x, attended)


class EncoderLayer(nn.Module):
    def __init__(self, config: TransformerConfig) -> None:
        super().__init__()
        self.attention = SelfAttention(config)
        self.feedforward = FeedForward(config)

    def forward(self, x: Tensor, position: Tensor, bias: Tensor | None) -> Tensor:
        return self.feedforward(self.attention(x, position, bias))


class DecoderLayer(nn.Module):
    def __init__(self, config: TransformerConfig) -> None:
        super().__init__()
        self.attention = SelfAttention(config)
        self.feedforward = FeedForward(config)
        self.cross = MultiHeadAttention(config)
        self.cross_norm = AddNorm(config)

    def forward(self, queries: Queries, memory: Memory) -> tuple[Tensor, AttentionInputs]:
        x = self.attention(queries.content, queries.position, queries.bias)
        attended, inputs = self.cross(x + queries.position, memory.keys, memory.values, memory.bias)
        return self.feedforward(self.cross_norm(x, attended)), inputs


class Decoder(nn.Module):
    def __init__(self, config: TransformerConfig, layers: int) -> None:
        super().__init__()
        self.layers = nn.ModuleList(DecoderLayer(config) for _ in range(layers))
        self.norm = nn.LayerNorm(config.width)

    def forward(
        self,
        queries: Queries,
        memory: Memory,
        spatial_prior: Callable[[Tensor], Tensor] | None = None,
    ) -> tuple[Tensor, DenseAttention]:
        """[L, B, Q, D]. `spatial_prior` turns a layer's output into the next's attention bias."""
        outputs, attention, biased = [], [], memory
        for layer in self.layers:
            content, inputs = layer(queries, biased)
            queries = queries._replace(content=content)
            outputs.append(content)
            attention.append(inputs)
            if spatial_prior:
                bias = spatial_prior(self.norm(content))
                biased = memory._replace(bias=bias if memory.bias is None else bias + memory.bias)
        return self.norm(torch.stack(outputs)), DenseAttention(attention, memory)
