"""The classes that a DETR from COCO knows, and which of a dataset's are among them."""

from oraq_data.card import load_card
from oraq_data.vocabulary import Vocabulary, phrase

COCO = load_card("vcoco").objects  # by COCO's own ids
# HOI-A's names for them.
SYNONYMS = {
    "cellphone": "cell phone",
    "bike": "bicycle",
    "motorbike": "motorcycle",
    "ball": "sports ball",
    "computer": "laptop",
}


def in_coco(vocabulary: Vocabulary) -> dict[str, str]:
    """COCO's name for each of the dataset's objects that it has."""
    names = {name: SYNONYMS.get(phrase(name), phrase(name)) for name in vocabulary.objects}
    if vocabulary.task == "hoi":
        names[vocabulary.objects[vocabulary.person]] = "person"
    return {ours: theirs for ours, theirs in names.items() if theirs in COCO.values()}
