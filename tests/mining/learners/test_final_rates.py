import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mining.learners.final_rates import backtest, chance_left, half_width, margin_at, pace_of


def synthetic_years(seed, years, shock):
    """Twelve majors. Each year, and each major in it, is a little better or worse than forecast."""
    random = np.random.default_rng(seed)
    parts = []
    for year in range(years):
        group = random.integers(1, 13, 1500)
        logit = 1.2 + 0.08 * group + random.normal(0, 0.8, len(group))
        luck = random.normal(0, shock) + random.normal(0, shock, 13)[group]
        placed = random.random(len(group)) < 1 / (1 + np.exp(-logit - luck))
        columns = {"group": group, "placed": placed, "chance": 1 / (1 + np.exp(-logit))}
        parts.append(
            pd.DataFrame(columns).assign(cohort=year, reported_on=random.random(len(group)))
        )
    return pd.concat(parts, ignore_index=True)


@given(st.floats(0.3, 0.95), st.floats(0, 0.95))
def test_the_expected_rate_does_not_rise_merely_because_students_sign(chance, pace):
    placed = round(10_000 * chance * pace)
    found = pace_of(np.array([chance]), np.array([10_000 - placed]), placed)
    assert found == pytest.approx(pace, abs=1e-3)
    assert placed + (10_000 - placed) * chance_left(chance, found) == pytest.approx(
        10_000 * chance, abs=1
    )


@pytest.mark.parametrize("shock", [0, 0.3])
def test_intervals_from_three_years_cover_a_fourth_without_being_wide(shock):
    hits, widths = [], []
    # A bad year hits every major at once, so it takes many years to measure coverage.
    for seed in range(60 if shock else 12):
        years = synthetic_years(seed, 4, shock)
        tested, year = backtest(years[years["cohort"] < 3]), years[years["cohort"] == 3]
        signed = year["placed"] & (year["reported_on"] < 0.4)
        pace = pace_of(year["chance"][~signed].to_numpy(), np.ones((~signed).sum()), signed.sum())
        by_major = year.assign(expected=chance_left(year["chance"], pace).mask(signed, 1)).groupby(
            "group"
        )
        expected = by_major["expected"].mean()
        width = half_width(expected, by_major.size(), margin_at(pace, tested))
        hits += ((by_major["placed"].mean() - expected).abs() <= width).tolist()
        widths += width.tolist()
    assert np.mean(hits) >= 0.88
    assert np.mean(widths) < 0.08 + shock / 4


def test_a_year_that_the_others_did_not_foretell_counts_as_missed():
    years = synthetic_years(0, 3, 0)
    calm = backtest(years)
    years.loc[years["cohort"] == 2, "placed"] &= np.arange(1500) % 2 == 0
    slump = backtest(years)
    assert calm["covered"] / calm["trials"] > 0.9 > 0.7 > slump["covered"] / slump["trials"]
    assert slump["margins"][0] > 5 * calm["margins"][0]
