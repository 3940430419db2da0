"""A dataset's label space. Everywhere in Oraq, a class is its position in these lists."""

from typing import Literal
from unicodedata import normalize

import numpy as np
from numpy.typing import NDArray

from oraq_data.settings import Settings

Task = Literal["hoi", "active"]


def phrase(name: str) -> str:
    """A class name as words. Datasets spell one class "Hair_drier" and "hair drier"."""
    return normalize("NFKC", name).replace("_", " ").strip().lower()


class Vocabulary(Settings):
    task: Task
    objects: list[str]
    verbs: list[str] = []
    person: int = 0  # among the objects
    # The (verb, object) pairs that can occur; None allows them all.
    combinations: list[tuple[int, int]] | None = None
    # Whether an interaction may lack an object, as "stand" does in V-COCO.
    optional_object: bool = False

    @property
    def object_classes(self) -> int:
        """The objects, and after them "no object" where interactions may lack one."""
        return len(self.objects) + self.optional_object

    def validity(self) -> NDArray[np.bool_]:
        """[object classes, verbs]: which verbs each object class can take."""
        valid = np.ones((self.object_classes, len(self.verbs)), dtype=bool)
        if self.combinations is not None:
            valid[: len(self.objects)] = False
            for verb, noun in self.combinations:
                valid[noun, verb] = True
        return valid
