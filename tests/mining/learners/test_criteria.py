import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numba import njit
from scipy.stats.contingency import expected_freq

from mining.learners.criteria import (
    correlation_score,
    gain_and_correlation,
    gain_per_value,
    information_gain,
)

from .tables import QUICK, fit

# Li and Ma's Table 5: counts by value and outcome, then the reference g, rho and score.
TABLE_5 = {
    "gender": ([[79, 96, 16, 104, 7], [187, 242, 62, 121, 37]], 0.00989, 0.1766, 0.000873),
    "major": (
        [[98, 168, 34, 109, 16], [82, 21, 12, 53, 10], [53, 83, 32, 52, 14], [25, 16, 5, 7, 1]],
        *(0.03461, 0.1575, 0.001363),
    ),
    "class cadre": ([[70, 46, 14, 56, 4], [191, 294, 11, 55, 4]], 0.03418, 0.3133, 0.005353),
    "professional grades": (
        [[76, 88, 28, 115, 12], [125, 141, 32, 77, 22], [67, 108, 23, 29, 17]],
        *(0.02110, 0.1595, 0.001122),
    ),
    "basic grades": (
        [[11, 15, 12, 51, 1], [139, 161, 41, 119, 23], [109, 162, 33, 53, 23]],
        *(0.03235, 0.2030, 0.002189),
    ),
    "practical grades": (
        [[78, 86, 30, 98, 13], [166, 218, 43, 111, 24], [28, 33, 10, 13, 8]],
        *(0.01014, 0.1057, 0.000357),
    ),
    "CET": (
        [[27, 35, 6, 10, 8], [193, 251, 57, 135, 29], [46, 60, 24, 77, 7]],
        *(0.01254, 0.1250, 0.000522),
    ),
    "competition ability": (
        [[39, 45, 13, 49, 5], [35, 21, 11, 32, 3], [187, 374, 59, 143, 39]],
        *(0.01887, 0.1347, 0.000847),
    ),
}


@njit
def call_compiled(criterion, table, sizes, m):
    """Call a criterion as the grower does. A call from Python would run its uncompiled source."""
    return criterion(table, sizes, m)


def arguments(counts):
    table = np.array(counts, float, order="C")
    return table, table.sum(axis=1), len(table)


def score(counts):
    return call_compiled(correlation_score, *arguments(counts))


def score_by_definition(counts):
    table = np.array(counts, float)
    table = table[:, table.any(axis=0)]
    (m, k), n = table.shape, table.sum()

    def entropy(line):
        return (1 - ((line / line.sum()) ** 2).sum()) / np.log(2)

    gain = entropy(table.sum(axis=0)) - sum(line.sum() / n * entropy(line) for line in table)
    chi_squared = ((table - expected_freq(table)) ** 2 / expected_freq(table)).sum()
    phi_squared = chi_squared / n - (m - 1) * (k - 1) / (n - 1)
    if phi_squared < 1e-12:
        return 0.0
    fewer = min(m - (m - 1) ** 2 / (n - 1), k - (k - 1) ** 2 / (n - 1))
    return np.sqrt(phi_squared / (fewer - 1)) * gain / m


@pytest.mark.parametrize("attribute", TABLE_5)
def test_table_5_reference_values(attribute):
    counts, gain, correlation, expected = TABLE_5[attribute]
    measured_gain, measured_correlation = gain_and_correlation(*arguments(counts))
    assert measured_gain == pytest.approx(gain, abs=5e-6)
    assert measured_correlation == pytest.approx(correlation, abs=5e-5)
    assert score(counts) == pytest.approx(expected, abs=5e-7)


def test_information_gain_by_faculty_in_the_graduation_paper():
    faculties = [[129, 229], [166, 96], [44, 154], [99, 123], [43, 127], [3, 86], [187, 96]]
    gain = call_compiled(information_gain, *arguments(faculties))
    assert gain == pytest.approx(0.1132, abs=5e-5)
    # A split that parts the classes gains all of the entropy.
    entropy = call_compiled(information_gain, *arguments([[671, 0], [0, 911]]))
    assert entropy == pytest.approx(0.9833, abs=1e-4)
    assert call_compiled(gain_per_value, *arguments(faculties)) == pytest.approx(gain / 7)


@QUICK
@given(st.lists(st.tuples(*[st.integers(0, 40)] * 4).filter(any), min_size=2, max_size=6))
def test_score_follows_its_definition(counts):
    assert score(counts) == pytest.approx(score_by_definition(counts), abs=1e-7)


@QUICK
@given(st.integers(0, 10_000))
def test_the_root_takes_the_split_with_the_highest_score(seed):
    rng = np.random.default_rng(seed)
    labels = rng.integers(3, size=400)
    frame = pd.DataFrame({f"c{m}": (labels + rng.geometric(0.65, 400)) % m for m in (3, 4, 5)})
    frame = frame.astype(str).assign(number=(labels + rng.normal(0, 0.7, 400)).round(1))
    splits = [(name, frame[name]) for name in frame.columns[:-1]]
    splits += [("number", frame.number > cut) for cut in np.unique(frame.number)[:-1]]
    tables = [
        (name, [np.bincount(labels[key == value], minlength=3) for value in sorted(set(key))])
        for name, key in splits
    ]
    name, table = max(tables, key=lambda entry: score_by_definition(entry[1]))

    tree = fit(frame, labels, shrinkage=10).tree_

    assert tree.split_attribute(0) == name
    assert tree.counts[tree.children(0)].tolist() == [x.tolist() for x in table if x.sum() >= 5]
