"""The priors' shard: a WebDataset tar with one sample, `priors`, of plain NumPy arrays.

A prior that was not built is absent. CLIP vectors have unit length, and zeros mark a gap.

neighbors      [images, K] image ids, nearest first; -1 pads
words          [object classes, D], "no object" included
descriptions   [objects, descriptions, D]
prior_images   [objects, images, D], so ordered that any first n spread over the descriptions
a plug-in's    [objects or images, D], or [objects or images, n, D]
"""

import io
import tarfile
from typing import Any

import numpy as np
from numpy.typing import NDArray

Priors = dict[str, NDArray[Any]]


def pack_priors(priors: Priors) -> bytes:
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as tar:
        for name, array in priors.items():
            content = io.BytesIO()
            np.save(content, array, allow_pickle=False)
            member = tarfile.TarInfo(f"priors.{name}.npy")
            member.size = content.tell()
            tar.addfile(member, io.BytesIO(content.getvalue()))
    return packed.getvalue()


def unpack_priors(packed: bytes) -> Priors:
    priors = {}
    with tarfile.open(fileobj=io.BytesIO(packed), mode="r:") as tar:
        for member in tar:
            content = io.BytesIO(packed[member.offset_data : member.offset_data + member.size])
            priors[member.name.split(".")[1]] = np.load(content, allow_pickle=False)
    return priors
