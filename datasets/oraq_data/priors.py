"""The priors' shard: a WebDataset tar with one sample, `priors`, of plain NumPy arrays."""

import io
import tarfile
from dataclasses import dataclass, fields
from typing import Self

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Priors:
    """A prior that was not built is None. CLIP vectors have unit length; zeros mark a gap."""

    neighbors: NDArray[np.int32] | None = None  # [images, K] image ids, nearest first; -1 pads
    words: NDArray[np.float32] | None = None  # [object classes, D], "no object" included
    descriptions: NDArray[np.float32] | None = None  # [objects, descriptions, D]
    # Ordered so that any first n images spread evenly over the descriptions.
    prior_images: NDArray[np.float32] | None = None  # [objects, images, D]

    def to_tar(self) -> bytes:
        packed = io.BytesIO()
        with tarfile.open(fileobj=packed, mode="w") as tar:
            for prior in fields(self):
                if (array := getattr(self, prior.name)) is not None:
                    content = io.BytesIO()
                    np.save(content, array, allow_pickle=False)
                    member = tarfile.TarInfo(f"priors.{prior.name}.npy")
                    member.size = content.tell()
                    tar.addfile(member, io.BytesIO(content.getvalue()))
        return packed.getvalue()

    @classmethod
    def from_tar(cls, packed: bytes) -> Self:
        with tarfile.open(fileobj=io.BytesIO(packed), mode="r:") as tar:
            arrays = {
                member.name.split(".")[1]: np.load(
                    io.BytesIO(packed[member.offset_data : member.offset_data + member.size]),
                    allow_pickle=False,
                )
                for member in tar
            }
        return cls(**arrays)
