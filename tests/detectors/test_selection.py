from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from modeling import selection

CASES, AUCS = np.array([50, 50]), np.array([0.9, 0.9])


@pytest.fixture
def pool():
    rng = np.random.default_rng(0)
    sketches = selection.sketch(rng.normal(size=(1000, 32)))
    rows = np.arange(1000)
    return selection.Pool(
        rng.random((1000, 2)), rng.random((1000, 2)), np.ones((1000, 2), bool), sketches, rows % 10, rows % 2
    )


def test_it_takes_distinct_uncertain_free_segments_and_the_same_ones_again(pool):
    pool.askable[:500] = False
    picks = selection.choose(pool, CASES, AUCS, 40, seed=1)
    assert len({pick.row for pick in picks}) == 40
    assert all(pick.row >= 500 and abs(pool.scores[pick.row, pick.code] - 0.5) < 0.06 for pick in picks)
    assert picks == selection.choose(pool, CASES, AUCS, 40, seed=1)


@pytest.mark.parametrize(("cases", "aucs"), [([200, 8], [0.9, 0.9]), ([50, 50], [0.97, 0.7])])
def test_rare_and_weak_codes_get_more(pool, cases, aucs):
    counts = Counter(pick.code for pick in selection.choose(pool, np.array(cases), np.array(aucs), 40, seed=1))
    assert counts[1] > 2 * counts[0] > 0


def test_near_duplicates_come_last(pool):
    rng = np.random.default_rng(1)
    pool.scores[:100] = 0.5
    pool.sketches[:100] = selection.sketch(rng.normal(size=32) + 0.1 * rng.normal(size=(100, 32)))
    assert sum(pick.row < 100 for pick in selection.choose(pool, CASES, AUCS, 40, seed=1)) == 1
    pool.askable[100:] = False
    assert len(selection.choose(pool, CASES, AUCS, 40, seed=1)) == 40


def test_no_group_or_language_takes_over(pool):
    pool.scores[pool.groups == 0] = 0.5
    pool.scores[pool.languages == 1] *= 0.3
    rows = [pick.row for pick in selection.choose(pool, CASES, AUCS, 50, seed=1)]
    assert Counter(pool.groups[rows])[0] == 10
    assert Counter(pool.languages[rows])[1] == 20


def test_without_a_detector_the_codebook_guides(pool):
    picks = selection.choose(replace(pool, scores=np.full((1000, 2), np.nan)), CASES * 0, AUCS * np.nan, 20, seed=1)
    assert all(pick.reason == "resembles" and pool.resemblance[pick.row, pick.code] > 0.97 for pick in picks)
