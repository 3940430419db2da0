"""CLIP vectors of texts and pictures, of unit length."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import open_clip
import torch
from PIL import Image
from torch.nn.functional import normalize

from oraq_data.errors import OraqError
from oraq_pipeline.build import Vectors
from oraq_pipeline.cluster import chunks
from oraq_pipeline.memory import naming_lack_of_memory
from oraq_pipeline.models.device import device, fast_dtype
from oraq_pipeline.params import Clip

BATCH = 64


@cache
def load(clip: Clip) -> tuple[Any, Any]:
    # Unlike create_model, this raises where it would otherwise go on with random weights.
    try:
        with naming_lack_of_memory(str(clip)):
            model, transform = open_clip.create_model_from_pretrained(
                clip.model, clip.pretrained, device=device()
            )
    except (RuntimeError, OSError, ValueError) as error:
        raise OraqError(
            f"{clip} could not be loaded: {error}\nCheck the connection, or set clip.pretrained "
            "in params.yaml to a file of its weights."
        ) from None
    return model.eval(), transform


@torch.inference_mode()
def embed_texts(clip: Clip, texts: Sequence[str]) -> Vectors:
    model, tokenize = load(clip)[0], open_clip.get_tokenizer(clip.model)
    parts = [_encode(model, tokenize(part).to(device())) for part in chunks(texts, BATCH)]
    return normalize(torch.cat(parts), dim=1).cpu().numpy()


def _encode(model: Any, tokens: torch.Tensor) -> torch.Tensor:
    if getattr(model, "attn_mask", None) is None or model.text_pool_type != "argmax":
        return model.encode_text(tokens)
    # A causal encoder never looks past a text's end, and most of its 77 tokens lie there.
    used = int(tokens.argmax(dim=1).max()) + 1
    cut = {
        "positional_embedding": model.positional_embedding[:used],
        "attn_mask": model.attn_mask[:used, :used],
    }
    return torch.func.functional_call(model, cut, (None, tokens[:, :used]))[1]


@torch.inference_mode()
def embed_pictures(clip: Clip, pictures: Sequence[Image.Image]) -> Vectors:
    model, transform = load(clip)
    pixels = torch.stack([transform(picture) for picture in pictures]).to(device())
    with torch.autocast(device().type, torch.bfloat16, enabled=fast_dtype() == torch.bfloat16):
        vectors = model.encode_image(pixels)
    return normalize(vectors.float(), dim=1).cpu().numpy()


embed_prompts = cache(embed_texts)
