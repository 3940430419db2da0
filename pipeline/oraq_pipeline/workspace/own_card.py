"""The card that `add --labels` writes, and brings up to date when more labels come."""

from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from oraq_data.card import Card
from oraq_data.errors import OraqError
from oraq_data.files import claim, read_text
from oraq_data.readers import SplitFiles, check_problems, holdout, locate, read_records
from oraq_data.readers.patterns import matches
from oraq_data.readers.rounds import EMPTY
from oraq_data.records import name_some
from oraq_data.settings import overlay, read_yaml
from oraq_data.vocabulary import phrase
from oraq_pipeline.workspace import classes
from oraq_pipeline.workspace.exports import Export, Exports, examine
from oraq_pipeline.workspace.yaml_edit import edited

MARK = "# Written by `oraq-pipeline add --labels`."
NEW_CARD = f"""{MARK} Change any line: adding more labels keeps it.
task:
person:
objects:
verbs:
splits:
"""
DEFAULTS = {"rounds": True, "holdout": {"val": 0.15, "test": 0.15}}
SHOWN_CLASSES = 30


class Draft(NamedTuple):
    text: str
    report: list[str]


def card_path(name: str) -> Path:
    return Path("cards", f"{name}.yaml")


def draft(path: Path, root: Path, given: Exports, changes: dict[str, Any], skip_bad: bool) -> Draft:
    """The card for `path`, once its labels are known to be usable. Nothing is written."""
    if not root.is_dir():
        raise OraqError(f"There is no folder {root}. Give the folder that holds the dataset.")
    claim(path, "a card that Oraq wrote", lambda earlier: MARK in read_text(earlier))
    is_new = not (path.exists() and path.stat().st_size)
    earlier = {} if is_new else read_yaml(path)
    lines = overlay(DEFAULTS if is_new else earlier, changes)
    exports = examine(root, given, lines)
    lines["task"] = classes.task_of(exports, lines, "task" in changes)
    _check_ids(exports, earlier, changes)
    report = _set_sources(lines, root, exports)

    before = _set_classes(dict(lines), exports)
    train = _read(before, root)
    if "skip_empty" not in lines and _is_half_done(train):
        lines["skip_empty"] = before["skip_empty"] = True
        train = _read(before, root)
    check_problems([train], skip_bad, "add --skip-bad")
    labels = [label for record in train.records for label in record.labels]
    if not labels:
        cause = next((f" {p.image}: {p.detail}." for p in train.problems if p.fatal), "")
        raise OraqError(f"There is no usable label in {train.description}.{cause}")
    objects = Counter(label.object for label in labels if label.object)
    verbs = Counter(verb for label in labels for verb in label.verbs)
    # A class that only bystanders have, or labels that were since corrected, would never be learnt.
    lines = _set_classes(lines, exports, used={phrase(name) for name in (*objects, *verbs)})

    kind = "interactions" if lines["task"] == "hoi" else "boxes, each taken as an active object"
    count = verbs.total() or len(labels)
    report.append(f"{len(train.records):,} images with {count:,} {kind}, in {train.description}")
    report += [f"  {what}: {count:,}" for what, count in train.tally.items()]
    for what, count in Counter(problem.kind for problem in train.problems).items():
        report.append(f"  {what}, which the build lists as a problem: {count:,}")
    if lines["task"] == "hoi":
        report.append(f"subject: {lines['person']} (`--set person=CLASS` names another)")
    report += _class_lines("objects", objects, earlier) + _class_lines("verbs", verbs, earlier)
    if any(isinstance(verb, int) for export in exports for verb in export.contents.verbs):
        report.append(f"The labels give classes as ids. Their names are in {path}: check them.")
    report += _hold_out(lines, train, skip_bad)
    Card.checked(lines, f"The card {path}")
    text = edited(NEW_CARD if is_new else read_text(path), lines)
    return Draft(text, [*report, f"The card is {path}."])


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _sources(card: dict[str, Any]) -> list[dict[str, Any]]:
    return _listed(card.get("splits", {}).get("train", []))


def _check_ids(exports: list[Export], earlier: dict[str, Any], changes: dict[str, Any]) -> None:
    """Oraq has numbered the classes of a card that it made from names. A file's ids are others."""
    if not earlier or any(source["format"] == "pairs" for source in _sources(earlier)):
        return
    for path, _, contents in exports:
        for line, found in (("objects", contents.objects), ("verbs", contents.verbs)):
            if line not in changes and any(isinstance(each, int) for each in found):
                raise OraqError(
                    f"{path} gives its {line} as ids, and the dataset knows them by name. Say "
                    f"which is which: --set '{line}=[NAME_OF_1, NAME_OF_2]'."
                )


def _set_sources(lines: dict[str, Any], root: Path, exports: list[Export]) -> list[str]:
    """New files follow the earlier ones. To name them all again sets their order."""
    given = {str(export.source["labels"]): export.source for export in exports}
    sources, report = {}, []
    for source in _sources(lines):
        if any(matches(root, pattern) for pattern in _listed(source["labels"])):
            sources[str(source["labels"])] = source
        else:
            raise OraqError(
                f"The dataset has labels from {source['labels']}, which is not in {root}. Put it "
                "back, or take it out of the card's `splits`."
            )
    if kept := [name for name in sources if name not in given]:
        report.append(f"The earlier labels stay, until they leave the card: {name_some(kept)}")
    order = [*sources, *given] if kept else list(given)
    train = [sources.get(name, {}) | given.get(name, {}) for name in dict.fromkeys(order)]
    lines["splits"] = lines.get("splits", {}) | {"train": train}
    return report


def _set_classes(
    lines: dict[str, Any], exports: list[Export], used: set[str] | None = None
) -> dict[str, Any]:
    def new(found: set[int | str]) -> set[int | str]:
        return {n for n in found if used is None or isinstance(n, int) or phrase(n) in used}

    objects = classes.by_id(lines.get("objects"))
    found = new({name for export in exports for name in export.contents.objects})
    if lines["task"] != "hoi":
        return lines | {"objects": classes.as_written(classes.extended(objects, found, "object"))}

    person = lines.get("person")
    if not person or any(isinstance(name, int) for name in found):
        subject = classes.subject_of(exports)
        if isinstance(subject, int):
            subject = objects.setdefault(subject, str(person or "person"))
        person = person or subject
    objects = classes.extended(objects, found, "object", first=str(person))
    found = new({name for export in exports for name in export.contents.verbs})
    verbs = classes.extended(classes.by_id(lines.get("verbs")), found, "verb")
    if not verbs:
        raise OraqError(
            f"No interaction can be read from {exports[0].path}. docs/own-dataset.md shows what "
            f"the {exports[0].source['format']} format is like."
        )
    lines = lines | {
        "objects": classes.as_written(objects),
        "verbs": classes.as_written(verbs),
        "person": next(name for name in objects.values() if phrase(name) == phrase(str(person))),
    }
    if any(export.contents.has_verbs_without_object for export in exports):
        lines.setdefault("optional_object", True)
    return lines


def _read(lines: dict[str, Any], root: Path) -> SplitFiles:
    train = locate(Card.checked(lines, "The card for these labels"), root, "train")
    read_records(train)
    return train


def _is_half_done(train: SplitFiles) -> bool:
    """So many empty pictures are more likely still to be labelled than backgrounds."""
    return train.tally[EMPTY] >= 3 and train.tally[EMPTY] > len(train.records) / 4


def _class_lines(line: str, counts: Counter[str], earlier: dict[str, Any]) -> list[str]:
    if not counts:
        return []
    counted = [f"{name} ({count:,})" for name, count in counts.most_common()]
    report = [f"{line}: {name_some(counted, SHOWN_CLASSES)}"]
    known = set(map(phrase, classes.by_id(earlier.get(line)).values()))
    if earlier and (new := [name for name in counts if phrase(name) not in known]):
        report.append(f"  new: {name_some(new, SHOWN_CLASSES)}")
    return report


def _hold_out(lines: dict[str, Any], train: SplitFiles, skip_bad: bool) -> list[str]:
    """Raise a share that would take no picture, and say how many each split gets."""
    digests = holdout.read_digests(train)
    check_problems([train], skip_bad, "add --skip-bad")
    if shares := holdout.filling_shares(train, digests):
        lines["holdout"] = lines["holdout"] | shares
    card = Card.checked(lines, "The card for these labels")
    train = replace(train, card=card)
    splits = holdout.take_out(train, digests)
    report = [", ".join(f"{split.name}: {len(split.records):,}" for split in (train, *splits))]
    for role, share in shares.items():
        report.append(f"  holdout.{role} is raised to {share:g}, since less would take no image")
    return report
