"""Telling a lack of memory from other faults: PyTorch raises both as a RuntimeError."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from oraq_data.errors import OraqError

_OUT_OF_MEMORY = re.compile("out of memory|can't allocate memory|ALLOC_FAILED", re.IGNORECASE)


@contextmanager
def naming_lack_of_memory(title: str) -> Iterator[None]:
    try:
        yield
    except (MemoryError, RuntimeError) as error:
        if isinstance(error, RuntimeError) and not _OUT_OF_MEMORY.search(str(error)):
            raise
        raise OraqError(
            f"{title} ran out of memory: {error}\nFree the memory that other programs hold, or "
            "use fewer workers (cluster.workers in params.yaml). For diffusion, lower "
            "prior_images.batch_size. Then run `dvc repro` again."
        ) from None
