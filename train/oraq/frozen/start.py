"""Telling a student what the frozen models make of its classes."""

from collections.abc import Mapping
from pathlib import Path

from oraq.frozen.info import FrozenInfo
from oraq.frozen.names import describe_matches, match_classes, person_among
from oraq.frozen.text import TextVectors
from oraq.models.feature_student import Descriptions, FeatureStudent


def start_from_names(
    student: FeatureStudent,
    frozen: FrozenInfo,
    cache: Path,
    stated: Mapping[str, str | None],
    descriptions: Descriptions,
) -> str:
    """Returns what matched, in words. `stated` is the card's `detector_classes`."""
    vocabulary, classes = student.vocabulary, frozen.detector.classes
    embed = TextVectors(frozen.language, cache) if frozen.language else None
    matches = match_classes(vocabulary, classes, stated, embed)
    student.class_map.zero_()
    for ours, match in enumerate(matches):
        if match.number is not None:
            student.class_map[match.number, ours] = 1
    person = (
        matches[vocabulary.person].number if vocabulary.task == "hoi" else person_among(classes)
    )
    student.person_map.zero_()
    if person is not None:
        student.person_map[person] = 1
    if embed:
        student.start_from_text(embed, descriptions)
    return describe_matches(vocabulary.objects, classes, matches)
