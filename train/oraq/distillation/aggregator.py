"""KAD's knowledge aggregator: the many vectors of a class, or of an image, fused into one."""

from typing import Literal

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from oraq.models.layers.transformer import EncoderLayer, TransformerConfig, mask_to_bias

Fusion = Literal["attentive", "max", "mean"]


class Aggregator(nn.Module):
    vectors: Tensor

    def __init__(self, vectors: Tensor, fusion: Fusion, config: TransformerConfig) -> None:
        """`vectors` is [rows, n, channels], with zeros where a row has fewer than n."""
        super().__init__()
        # One more row, with no vectors, stands for a label that has no object or no name.
        self.register_buffer("vectors", F.pad(vectors, (0, 0, 0, 0, 0, 1)), persistent=False)
        self.fusion = fusion
        self.projection = nn.Linear(vectors.shape[-1], config.width)
        self.attention = EncoderLayer(config) if fusion == "attentive" else None

    def forward(self, rows: Tensor) -> Tensor:
        """[B, N] rows to [B, N, D]: fused for each row or for each label, whichever are fewer."""
        if len(self.vectors) <= rows.numel():
            return self._fuse(self.vectors)[rows]
        return self._fuse(self.vectors[rows.flatten()]).unflatten(0, rows.shape)

    def _fuse(self, vectors: Tensor) -> Tensor:
        present = (vectors != 0).any(dim=-1, keepdim=True)  # [rows, n, 1]
        has_any = present.any(dim=1, keepdim=True)
        counted = present | ~has_any  # a softmax over nothing would be NaN
        x = self.projection(vectors).float()
        if self.attention:
            x = self.attention(x, torch.zeros_like(x), mask_to_bias(counted.mT[:, None]))
        if self.fusion == "mean":
            pooled = (x * counted).sum(dim=1) / counted.sum(dim=1)
        else:
            pooled = x.masked_fill(~counted, -torch.inf).amax(dim=1)
        return pooled * has_any[:, 0]
