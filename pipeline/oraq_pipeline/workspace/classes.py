"""A new card's task and classes, from what its label files hold."""

import unicodedata
from collections import Counter
from collections.abc import Iterable
from typing import Any

from oraq_data.errors import OraqError
from oraq_data.readers.contents import Class
from oraq_data.vocabulary import phrase
from oraq_pipeline.workspace.exports import Export

PEOPLE = {"person", "persons", "people", "human"}
MOST = 0.75  # of the interactions; a few may be drawn wrongly


def task_of(exports: list[Export], card: dict[str, Any], is_chosen: bool) -> str:
    """`is_chosen` says that the user has just set the card's task."""
    with_verbs = [export.path for export in exports if export.contents.has_interactions]
    task = str(card.get("task") or ("hoi" if with_verbs else "active"))
    if task == "active" and with_verbs and not is_chosen:
        raise OraqError(
            f"{with_verbs[0]} has interactions, but this dataset is of active objects. Add it "
            "under another name, or take every box as active with `--set task=active`."
        )
    for path, _, contents in exports:
        if task == "hoi" and contents.objects and not contents.has_interactions:
            raise OraqError(
                f"{path} has boxes, but no interactions, which this dataset is of. Link each "
                "person to their objects in the labelling tool, or add it under another name."
            )
        if contents.links and not contents.verbs and task == "hoi":
            raise OraqError(
                f"The relations in {path} have no verbs. Add <Relations> with a <Relation> for "
                "each verb to the labelling configuration, and choose one on each relation."
            )
    return task


def subject_of(exports: list[Export]) -> Class:
    """The class that is in most interactions. People draw arrows either way, so those come last."""
    links = [link for export in exports for link in export.contents.links]
    if not links:
        return "person"
    spelt = {_key(name): name for link in links for name in sorted(link.every, key=str)}
    takes_part = Counter(key for link in links for key in set(map(_key, link.every)))
    starts = Counter(key for link in links for key in set(map(_key, link.start)))
    people = [key for key in takes_part if key in PEOPLE]
    if len(people) == 1 and takes_part[people[0]] >= MOST * len(links):
        return spelt[people[0]]
    label_format = exports[0].source["format"]
    if label_format == "pairs":  # which states the subject
        return spelt[starts.most_common(1)[0][0]]
    candidates = [key for key, count in takes_part.items() if count >= MOST * len(links)]
    leading = [key for key in candidates if starts[key] > takes_part[key] / 2]
    # In CVAT the verbs may be on either box, so only a class that alone is everywhere tells.
    if len(leading) == 1 and not people and (len(candidates) == 1 or label_format != "cvat"):
        return spelt[leading[0]]
    names = ", ".join(str(spelt[key]) for key, _ in takes_part.most_common(5))
    raise OraqError(
        f"It is unclear which class does the acting: {names}. Name it with `--set person=CLASS`. "
        "All subjects must have that one class."
    )


def _key(name: Class) -> Class:
    return phrase(name) if isinstance(name, str) else name


def by_id(classes: Any) -> dict[int, str]:
    """A card's `objects` or `verbs`, in either of their forms."""
    if isinstance(classes, list):
        classes = dict(enumerate(classes, start=1))
    try:
        return {int(key): str(name) for key, name in (classes or {}).items()}
    except (AttributeError, ValueError):
        raise OraqError(f"Classes are a list of names, or names by id, not {classes!r}.") from None


def extended(
    classes: dict[int, str], found: Iterable[Class], kind: str, first: str | None = None
) -> dict[int, str]:
    """The classes keep their ids and spelling. New names follow in order, `first` before all."""
    classes, found = dict(classes), set(found)
    for number in sorted(each for each in found if isinstance(each, int)):
        classes.setdefault(number, f"{kind} {number}")
    known, next_id = set(map(phrase, classes.values())), max(classes, default=0) + 1
    names = sorted((each for each in found if isinstance(each, str)), key=lambda n: (phrase(n), n))
    for name in [first, *names] if first else names:
        if any(unicodedata.category(character) == "Cc" for character in name):
            raise OraqError(f"The {kind} {name!r} holds a control character. Rename it.")
        if phrase(name) not in known:
            known.add(phrase(name))
            classes[next_id] = name
            next_id += 1
    return classes


def as_written(classes: dict[int, str]) -> list[str] | dict[int, str]:
    is_numbered_from_one = list(classes) == list(range(1, len(classes) + 1))
    return list(classes.values()) if is_numbered_from_one else classes
