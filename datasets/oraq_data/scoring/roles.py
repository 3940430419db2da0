"""V-COCO's official role AP."""

import numpy as np

from oraq_data.formats.detections import Detections
from oraq_data.scoring.precision import (
    Scores,
    all_point,
    best_in_group,
    candidates,
    first_claims,
    means,
    overlap,
)
from oraq_data.scoring.truth import IGNORED, Truth
from oraq_data.vocabulary import Vocabulary

POINT = "point_instr"  # published figures leave it out


def has_role(verb: str) -> bool:
    return verb.endswith(("_obj", "_instr"))


def score_roles(found: Detections, truth: Truth, vocabulary: Vocabulary) -> Scores:
    rows = truth.rows
    people = rows[rows.verb < 0]
    owner = np.cumsum(rows.verb < 0) - 1
    scenarios: dict[str, dict[str, float]] = {"role_map": {}, "role_map_scenario_2": {}}
    for verb, name in enumerate(vocabulary.verbs):
        true = np.flatnonzero(rows.verb == verb)
        if not has_role(name) or not len(true):
            continue
        role_of = np.full(len(people), -1)
        role_of[owner[true]] = true
        claims = found[np.flatnonzero(found.verb == verb)]

        # A detection belongs to the person it overlaps most, however little that is.
        f, person = candidates(claims.image, people.image)
        human = overlap(claims.human_box[f], people.human_box[person], pad=1)
        nearest = best_in_group(f, human)
        f, person, human = f[nearest], person[nearest], human[nearest]
        counted = np.ones(len(claims), dtype=bool)
        counted[f[people.verb[person] == IGNORED]] = False
        order = np.argsort(-claims.score, kind="stable")
        order = order[counted[order]]

        acting = (human >= 0.5) & (role_of[person] >= 0)
        f, person = f[acting], person[acting]
        box, true_box = claims.object_box[f], rows.object_box[role_of[person]]
        agrees = overlap(box, true_box, pad=1) >= 0.5
        no_role = np.isnan(true_box[:, 0])
        says_none = (np.nan_to_num(box) == 0).all(axis=1)
        for key, excused in zip(scenarios, (no_role & says_none, no_role), strict=True):
            right = agrees | excused
            hits = first_claims(f[right], person[right], claims.score)
            scenarios[key][name] = all_point(hits[order], len(true))

    groups = {key: [ap for v, ap in aps.items() if v != POINT] for key, aps in scenarios.items()}
    groups |= {f"{key}_with_point": list(aps.values()) for key, aps in scenarios.items()}
    return Scores(means(groups), scenarios["role_map"])
