"""Runs that differ only in their seeds, and the differences between such groups."""

import json
import os
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from pathlib import PurePath
from statistics import mean, stdev
from typing import Any, NamedTuple

from oraq.compare.runs import Labels, Run, as_name, read_runs
from oraq_data.errors import OraqError
from oraq_data.scoring import bootstrap
from oraq_data.scoring.bootstrap import Interval

LONGEST_NAME = 48  # of those that are made of settings


@dataclass(frozen=True)
class Group:
    name: str
    runs: list[Run]
    settings: dict[str, Any]  # those in which groups differ

    @property
    def mean(self) -> float:
        return mean(run.scores.score for run in self.runs)

    @property
    def sd(self) -> float | None:
        return stdev(run.scores.score for run in self.runs) if len(self.runs) > 1 else None


class Difference(NamedTuple):
    group: str
    against: str
    value: float
    interval: Interval
    covers_seeds: bool
    images_alone: Interval

    @property
    def covers(self) -> str:
        return "images and seeds" if self.covers_seeds else "images"

    @property
    def is_clear(self) -> bool:
        return self.interval.low > 0 or self.interval.high < 0


class Comparison(NamedTuple):
    labels: Labels
    groups: list[Group]
    differences: list[Difference]  # each group against each that was given before it

    @property
    def setting_keys(self) -> list[str]:
        return list(dict.fromkeys(key for group in self.groups for key in group.settings))


def compare(arguments: Sequence[str]) -> Comparison:
    runs, labels = read_runs(arguments)
    groups = group_runs(runs)
    return Comparison(labels, groups, [_difference(b, a) for a, b in combinations(groups, 2)])


def group_runs(runs: Sequence[Run]) -> list[Group]:
    together: dict[tuple[str, str], list[Run]] = {}
    for run in runs:
        if run.group:
            key = "name", run.group
        elif run.settings is None:
            key = "folder", run.folder
        else:
            # A setting that a later version added is null in its runs, and absent from older ones.
            given = {name: value for name, value in run.settings.items() if value is not None}
            key = "settings", json.dumps(given, sort_keys=True)
        together.setdefault(key, []).append(run)
    members = list(together.values())
    for its_runs in members:
        _check_seeds(its_runs)

    settings = _differing([_shared_settings(its_runs) for its_runs in members])
    spelt = [", ".join(f"{key}={spell(value)}" for key, value in own.items()) for own in settings]
    are_short = max(map(len, spelt)) <= LONGEST_NAME
    groups: list[Group] = []
    for its_runs, own, words in zip(members, settings, spelt, strict=True):
        name = its_runs[0].group or (words if words and are_short else _folders_name(its_runs))
        free, number = as_name(name), 1
        while any(group.name == free for group in groups):
            number += 1
            free = f"{as_name(name)} ({number})"
        groups.append(Group(free, its_runs, own))
    return groups


def spell(value: Any) -> str:
    """As `--set` takes it."""
    return as_name(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False))


def _check_seeds(runs: Sequence[Run]) -> None:
    for one, other in combinations(runs, 2):
        if one.settings is not None and (one.settings, one.seed) == (other.settings, other.seed):
            raise OraqError(
                f"{one.folder} and {other.folder} have the same settings and seed, so they are not "
                "two seeds of one group. Leave one out or, if their code differs, name their "
                "groups: `oraq compare before=RUN after=RUN`."
            )


def _shared_settings(runs: Sequence[Run]) -> dict[str, Any]:
    """A group that the user named may hold runs with any settings."""
    first, *others = (run.settings or {} for run in runs)
    return {key: value for key, value in first.items() if all(o.get(key) == value for o in others)}


def _differing(settings: list[dict[str, Any]]) -> list[dict[str, Any]]:
    known = [own for own in settings if own]
    return [
        {key: value for key, value in own.items() if any(o.get(key) != value for o in known)}
        for own in settings
    ]


def _folders_name(runs: Sequence[Run]) -> str:
    """Such as doq-* for runs/doq-1 and runs/doq-2."""
    if len(runs) == 1:
        return runs[0].folder
    start = os.path.commonprefix([run.folder for run in runs])  # noqa: RUF071 (of names)
    return f"{start}*" if PurePath(start).name else f"{runs[0].folder}, …"


def _difference(group: Group, against: Group) -> Difference:
    sides = [run.scores for run in group.runs], [run.scores for run in against.runs]
    seeds = min(map(len, sides)) > 1
    return Difference(
        group.name,
        against.name,
        bootstrap.difference(*sides),
        bootstrap.interval(*sides, seeds=seeds),
        seeds,
        bootstrap.interval(*sides, seeds=False),
    )
