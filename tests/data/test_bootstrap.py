"""The bootstrap equals scoring each resample anew, and its intervals cover what they say.

For more trials and settings: `python tests/data/test_bootstrap.py 500`.
"""

import sys
from dataclasses import replace

import numpy as np
import pytest

from oraq_data.formats.detections import Detections
from oraq_data.scoring import bootstrap
from oraq_data.scoring.bootstrap import class_aps, draw_counts, interval, resample
from oraq_data.scoring.matching import NO_LABEL, Matching
from oraq_data.scoring.precision import all_point, eleven_point, hundred_and_one_point


def detect(generator, images, classes, skills, average=all_point):
    """A matching for each skill. All share the labels, and find the same images hard."""
    label_image = np.repeat(np.arange(images), generator.geometric(1 / 3, images))
    shares = 1 / np.arange(2, classes + 2)
    # An image's labels tend to be of one class, so they are far from independent.
    label_class = generator.choice(classes, images, p=shares / shares.sum())[label_image]
    strays = generator.random(len(label_image)) < 0.4
    label_class[strays] = generator.permutation(label_class[strays])
    ease = generator.normal(size=images)[label_image] + generator.normal(size=len(label_image)) / 2
    ease += 0.6 * np.sin(2.4 * label_class)  # some classes are harder than others

    def rows(image, score):
        return Detections(image, None, None, None, None, score)

    matchings = []
    for skill in skills:
        strength = skill + ease + generator.normal(size=len(ease)) * 0.7
        hits = np.flatnonzero(strength > -0.5)
        wrong = generator.integers(images, size=4 * images)
        scores = np.concatenate([strength[hits], generator.normal(size=len(wrong))])
        matchings.append(
            Matching.ranked(
                "map",
                average,
                str,
                found=rows(np.concatenate([label_image[hits], wrong]), scores),
                classes=np.append(label_class[hits], generator.integers(classes, size=len(wrong))),
                taken=np.append(hits, np.full(len(wrong), NO_LABEL)),
                true=rows(label_image, ease),
                true_classes=label_class,
            )
        )
    return matchings


@pytest.mark.parametrize("average", [all_point, eleven_point, hundred_and_one_point])
def test_it_equals_scoring_with_the_images_repeated(average, monkeypatch):
    monkeypatch.setattr(bootstrap, "CELLS_AT_ONCE", 100)
    (matching,) = detect(np.random.default_rng(0), 30, 12, [0], average)
    counts, expected = draw_counts(30, 40), []
    assert (counts.sum(axis=0) == 30).all()
    for times in counts.T.astype(int):
        rows = np.repeat(np.arange(len(matching.image)), times[matching.image])
        labels = np.repeat(np.arange(len(matching.true_image)), times[matching.true_image])
        expected.append(matching.with_detections(rows).with_labels(labels).mean_ap())
    aps = class_aps(matching, counts)
    assert np.isnan(aps).any()
    assert np.nanmean(aps, axis=0) == pytest.approx(expected, abs=1e-4)


def test_equal_runs_differ_by_exactly_nothing():
    (matching,) = detect(np.random.default_rng(0), 30, 3, [0])
    run = resample(matching, draw_counts(30, 40))
    assert interval([run], [run], seeds=False) == interval([run] * 2, [run] * 2, True) == (0, 0)


def test_resamples_without_labels_are_passed_over():
    (matching,) = detect(np.random.default_rng(0), 3, 1, [3])
    matching = matching.with_labels(matching.true_image == 0)
    matching = matching.with_detections(matching.image == 0)
    blind = replace(matching, taken=np.full_like(matching.taken, NO_LABEL))
    runs = [resample(one, draw_counts(3, 40)) for one in (matching, blind)]
    assert np.isnan(runs[0].resamples).any()
    assert np.isfinite(interval(runs[:1], runs[1:], seeds=False)).all()


def coverage(trials, images, classes, seeds, seed_spread, average=all_point, resamples=100):
    """In percent, of the interval over images alone, and of the one that `compare` states."""
    generator, skills = np.random.default_rng(0), np.array([0.7, 0.4])
    # The truth is each method's mean over seeds, by Gauss's quadrature, on very many images.
    offsets, weights = np.polynomial.hermite_e.hermegauss(3 if seed_spread else 1)
    every_skill = (skills[:, None] + seed_spread * offsets).ravel()
    population = detect(generator, 300 * images, classes, every_skill, average)
    scores = np.reshape([run.mean_ap() for run in population], (2, -1))
    truth = np.average(scores[0] - scores[1], weights=weights)

    covered = []
    for trial in range(trials):
        drawn = np.repeat(skills, seeds) + seed_spread * generator.normal(size=2 * seeds)
        counts = draw_counts(images, resamples, trial)
        runs = [resample(run, counts) for run in detect(generator, images, classes, drawn, average)]
        both = [interval(runs[:seeds], runs[seeds:], over) for over in (False, seeds > 1)]
        covered.append([low <= truth <= high for low, high in both])
    return 100 * np.mean(covered, axis=0)


def test_the_interval_covers_the_true_difference():
    assert 92 <= coverage(400, images=100, classes=4, seeds=1, seed_spread=0)[1] <= 98


def test_where_seeds_differ_only_the_interval_that_has_them_covers_it():
    images_alone, with_seeds = coverage(300, images=100, classes=2, seeds=3, seed_spread=0.2)
    assert images_alone < 80
    assert 92 <= with_seeds <= 98


if __name__ == "__main__":
    for images, classes, average in (
        (133, 24, all_point),
        (133, 1, hundred_and_one_point),
        (1000, 20, eleven_point),
    ):
        for seeds, spread in ((1, 0), (3, 0), (3, 0.2)):
            covered = coverage(int(sys.argv[1]), images, classes, seeds, spread, average)
            print(images, classes, average.__name__, seeds, spread, covered.round(1), flush=True)
