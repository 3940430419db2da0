"""KAD's knowledge aggregator: a class's many description or image vectors, fused into one."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from oraq.config import StudentConfig
from oraq.models.transformer import EncoderLayer, as_bias


class Aggregator(nn.Module):
    vectors: Tensor

    def __init__(self, vectors: Tensor, fusion: str, config: StudentConfig) -> None:
        """`vectors` is [classes, n, CLIP's width], with zeros where a class has fewer than n."""
        super().__init__()
        # One more class, with no vectors, stands for a label that has no object or no name.
        self.register_buffer("vectors", F.pad(vectors, (0, 0, 0, 0, 0, 1)), persistent=False)
        self.fusion = fusion
        self.projection = nn.Linear(vectors.shape[-1], config.width)
        self.attention = EncoderLayer(config) if fusion == "attentive" else None

    def forward(self, objects: Tensor) -> Tensor:
        """[B, P] classes to [B, P, D]: for each class or for each label, whichever are fewer."""
        if len(self.vectors) <= objects.numel():
            return self._fuse(self.vectors)[objects]
        return self._fuse(self.vectors[objects.flatten()]).unflatten(0, objects.shape)

    def _fuse(self, vectors: Tensor) -> Tensor:
        present = (vectors != 0).any(dim=-1, keepdim=True)
        known = present.any(dim=1, keepdim=True)
        counted = present | ~known  # a softmax over nothing would be NaN
        x = self.projection(vectors).float()
        if self.attention:
            x = self.attention(x, torch.zeros_like(x), as_bias(counted.mT[:, None]))
        if self.fusion == "mean":
            pooled = (x * counted).sum(dim=1) / counted.sum(dim=1)
        else:
            pooled = x.masked_fill(~counted, -torch.inf).amax(dim=1)
        return pooled * known[:, 0]
