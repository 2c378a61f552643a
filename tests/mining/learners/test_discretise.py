import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mining.learners.discretise import N_QUANTILES, bin_codes, bin_ranges, round_threshold

from .tables import QUICK

finite = st.floats(allow_nan=False, allow_infinity=False)


@pytest.mark.parametrize(
    ("low", "high", "expected"),
    [
        (59.87, 60.21, 60),
        (3, 4, 3),
        (0, 100, 50),
        (70.0, 70.1, 70),
        (2.71, 2.84, 2.8),
        (-0.4, 0.3, 0),
        (-12.6, -12.31, -12.5),
        (4321, 6789, 6000),
        (0.00012, 0.00031, 0.0002),
    ],
)
def test_thresholds_are_round(low, high, expected):
    assert round_threshold(float(low), float(high)) == expected


@QUICK
@given(st.lists(finite, min_size=2, max_size=2, unique=True).map(sorted))
def test_a_threshold_separates_any_two_floats(pair):
    low, high = pair
    assert low <= round_threshold(low, high) < high
    assert round_threshold(low, math.nextafter(low, math.inf)) == low


@QUICK
@given(st.lists(st.floats()), st.lists(finite, unique=True).map(sorted))
def test_codes_count_the_edges_below(numbers, edges):
    expected = [0 if math.isnan(x) else 1 + sum(edge < x for edge in edges) for x in numbers]
    assert bin_codes(np.array(numbers), np.array(edges)).tolist() == expected


@pytest.mark.parametrize("scale", [1e-310, 1e-9, 1, 1e300])
def test_every_number_lies_in_the_range_of_its_bin(scale):
    numbers = np.random.default_rng(0).normal(size=5000) * scale
    lowest, highest = bin_ranges(numbers)
    bins = bin_codes(numbers, highest[:-1]) - 1
    assert N_QUANTILES / 2 < len(lowest) <= N_QUANTILES
    assert ((lowest[bins] <= numbers) & (numbers <= highest[bins])).all()


def test_a_value_that_fills_most_of_a_column_keeps_a_bin_of_its_own():
    others = np.random.default_rng(0).uniform(1, 99, 1000)
    lowest, highest = bin_ranges(np.concatenate([others, [0.0] * 9000, [100.0] * 9000]))
    assert (highest[0], lowest[-1]) == (0, 100)
