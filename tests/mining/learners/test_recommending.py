"""Course-group recommendation, on synthetic scores."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mining.learners.recommending import meets, rank_groups, recommend

PLANTED = {"B": 78, "E": 72}


def graduates(seed, count=1000):
    random = np.random.default_rng(seed)
    ability = random.normal(0, 4, (count, 1))
    scores = pd.DataFrame(75 + ability + random.normal(0, 8, (count, 6)), columns=list("ABCDEF"))
    return scores.round(1), random.random(count) < np.where(meets(scores, PLANTED), 0.8, 0.25)


@pytest.mark.parametrize("seed", range(5))
def test_two_planted_groups_rank_first_and_their_thresholds_are_recovered(seed):
    scores, good = graduates(seed)
    assert {each["group"] for each in rank_groups(scores, good)[:2]} == set(PLANTED)
    best = recommend(scores, good)[0]
    assert best["thresholds"] == pytest.approx(PLANTED, abs=3)
    assert best["held_out_met"] + best["held_out_others"] == 400
    assert best["difference_interval"][0] > 0


def test_shuffled_outcomes_give_no_advice():
    scores, good = graduates(0)
    advised = [recommend(scores, np.random.default_rng(s).permutation(good)) for s in range(20)]
    assert sum(map(bool, advised)) <= 1


@settings(max_examples=15, derandomize=True, deadline=None)
@given(st.integers(0, 10_000), st.integers(60, 600), st.floats(0, 0.5))
def test_whatever_is_recommended_did_better_on_held_out_students(seed, count, blank):
    scores, good = graduates(seed, count)
    scores = scores.mask(np.random.default_rng(seed).random(scores.shape) < blank)
    for each in recommend(scores, good):
        assert each["good_rate"] > each["others_good_rate"]
        assert each["held_out_met"] <= each["met"] == meets(scores, each["thresholds"]).sum()
