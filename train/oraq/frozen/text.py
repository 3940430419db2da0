"""SigLIP 2's text tower. Each text's vector is computed once, and kept on the disk."""

import io
import string
from collections.abc import Sequence
from functools import cached_property, partial
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from oraq.frozen import language
from oraq.frozen.info import LanguageInfo, digest_of
from oraq.models.pretrained import load_exactly
from oraq_data.errors import OraqError
from oraq_data.files import write_file
from oraq_data.progress import progress

BATCH = 16
# open_clip's names for the parts of a layer, and torch's.
LAYER_NAMES = {
    "transformer.resblocks.": "",
    "attn.": "self_attn.",
    "ln_": "norm",
    "mlp.c_fc": "linear1",
    "mlp.c_proj": "linear2",
}


def canonical(text: str) -> str:
    """As SigLIP's captions were in its training: small letters, and no punctuation."""
    plain = text.replace("_", " ").translate(str.maketrans("", "", string.punctuation))
    return " ".join(plain.lower().split())


class TextTower(nn.Module):
    def __init__(self, info: LanguageInfo) -> None:
        from tokenizers import Tokenizer

        super().__init__()
        config = info.architecture["model_cfg"]["text_cfg"]
        path = language.language_file(info.source, "tokenizer.json")
        self.tokenizer = Tokenizer.from_file(str(path))
        self.tokenizer.enable_truncation(config["context_length"])
        # It reads its answer off the last place, and masks nothing, so the padding is needed.
        self.tokenizer.enable_padding(length=config["context_length"])

        self.weights = language.read_tower(info.source, "text.")
        self.epsilon = config.get("norm_kwargs", {}).get("eps", 1e-5)
        of_layers = {}
        for name, tensor in self.weights.items():
            if name.startswith("transformer."):
                for theirs, ours in LAYER_NAMES.items():
                    name = name.replace(theirs, ours)
                of_layers[name] = tensor
        layer = partial(
            nn.TransformerEncoderLayer,
            config["width"],
            config["heads"],
            len(of_layers["0.linear1.bias"]),
            activation=partial(F.gelu, **config.get("act_kwargs", {})),
            layer_norm_eps=self.epsilon,
            batch_first=True,
            norm_first=True,
            device="meta",
        )
        self.layers = nn.Sequential(*(layer() for _ in range(config["layers"])))
        load_exactly(self.layers.to_empty(device="cpu"), of_layers, info.source)
        self.eval()

    @torch.no_grad()
    def forward(self, texts: Sequence[str]) -> Tensor:
        weights = self.weights
        tokens = torch.tensor([self.tokenizer.encode(text).ids for text in texts])
        x = weights["token_embedding.weight"][tokens] + weights["positional_embedding"]
        last = self.layers(x.float())[:, -1]
        scale, shift = weights["ln_final.weight"].float(), weights["ln_final.bias"].float()
        last = F.layer_norm(last, scale.shape, scale, shift, self.epsilon)
        matrix, bias = weights["text_projection.weight"], weights["text_projection.bias"]
        return F.normalize(F.linear(last, matrix.float(), bias.float()), dim=-1)


class TextVectors:
    """Gives [texts, E] vectors of unit length. The tower is loaded only for a new text."""

    def __init__(self, info: LanguageInfo, cache: Path) -> None:
        self.info, self.folder = info, cache / "texts" / info.digest[:16]

    def __call__(self, texts: Sequence[str]) -> Tensor:
        plain = [canonical(text) for text in texts]
        vectors = {text: vector for text in set(plain) if (vector := self._read(text)) is not None}
        missing = sorted(set(plain) - vectors.keys())
        with progress("Reading texts", len(missing), quiet=not missing) as advance:
            for start in range(0, len(missing), BATCH):
                batch = missing[start : start + BATCH]
                for text, vector in zip(batch, self._tower(batch), strict=True):
                    vectors[text] = vector
                    self._write(text, vector)
                advance(len(batch))
        if not plain:
            return torch.zeros(0, self.info.width)
        return torch.stack([vectors[text] for text in plain])

    @cached_property
    def _tower(self) -> TextTower:
        if language.describe(self.info.source).digest != self.info.digest:
            raise OraqError(
                f"{self.info.source} is no longer the vision-language model that this model was "
                "made with, so it cannot read new names for it. Put the earlier files back."
            )
        return TextTower(self.info)

    def _path(self, text: str) -> Path:
        return self.folder / f"{digest_of(text)[:32]}.npy"

    def _read(self, text: str) -> Tensor | None:
        try:
            return torch.from_numpy(np.load(self._path(text)))
        except (OSError, ValueError, EOFError):
            return None

    def _write(self, text: str, vector: Tensor) -> None:
        content = io.BytesIO()
        np.save(content, vector.numpy())
        write_file(self._path(text), content.getvalue())
