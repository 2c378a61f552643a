"""Which attributes the optimised fuzzy C4.5 drops as near copies."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from .tables import QUICK, fit, graduates


def repeats(frame, labels, **params):
    return fit(frame, labels, "fuzzy-c45", **params).tree_.repeats


def jittered(column, spread, seed=0):
    return column + np.random.default_rng(seed + 99).normal(0, spread * column.std(), len(column))


@pytest.mark.parametrize("rows", [30, 600, 3000])
def test_a_copy_is_dropped_whatever_its_unit_direction_or_names(rows):
    frame, labels = graduates(rows)
    frame = frame.assign(
        shortfall=np.exp(-frame.score / 10),
        subject=frame.major.map({"law": "z", "art": "y", "maths": "x", "rare": "a"}),
        leads=frame.cadre * 1.0,
    )
    tree = fit(frame, labels, "fuzzy-c45").tree_
    assert tree.repeats == {"shortfall": "score", "subject": "major", "leads": "cadre"}
    assert not tree.repeats.keys() & tree.importances().keys()
    assert tree.attributes == list(frame)
    assert repeats(frame, labels, optimised=False) == {}


def test_the_higher_weight_is_kept_and_then_the_more_informative():
    frame, labels = graduates(2000)
    frame["a rough score"] = jittered(frame.score, 0.35)
    assert repeats(frame, labels) == {"a rough score": "score"}
    assert repeats(frame, labels, weights={"a rough score": 2}) == {"score": "a rough score"}


@QUICK
@given(st.integers(12, 200), st.integers(0, 1000), st.floats(0.1, 0.8))
def test_numbers_repeat_from_a_rank_correlation_of_nine_tenths(rows, seed, spread):
    frame, labels = graduates(rows, seed)
    pair = frame[["score"]].assign(other=jittered(frame.score, spread, seed).round())
    assert bool(repeats(pair, labels)) == (pair.corr("spearman").iloc[0, 1] >= 0.9)


def test_a_finer_category_does_not_repeat_a_coarser_one():
    frame, labels = graduates()
    assert repeats(frame.assign(college=frame.major.isin(["law", "art"])), labels) == {}


def test_gaps_hide_no_copy_but_a_column_of_gaps_stands_in_for_none():
    frame, labels = graduates()
    rows = np.arange(len(frame))
    gapped = frame.assign(score=frame.score.mask(rows < 60), copy=frame.score.mask(rows > 500))
    assert repeats(gapped, labels, weights={"score": 2}) == {"copy": "score"}
    assert repeats(frame.assign(few=frame.score.mask(rows > 99)), labels, weights={"few": 2}) == {}


def test_a_handful_of_rows_proves_no_repeat():
    assert repeats({"x": range(8), "y": range(8)}, [0, 1] * 4) == {}
