"""A group's final placement rate while its year is under way, with an interval.

A model gives each student's chance q of being placed in the end. But someone who is still open,
when a share s of the year's placements has been made (the *pace*), has missed that share of their
chances: what is left is q(1 − s) / (1 − qs). Adding plain q to those already placed would promise
more with every month. docs/reports.md has the method.
"""

from typing import Any

import numpy as np
import pandas as pd

LEVEL = 0.9
_Z = 1.645
_PACES = [0.0, 0.25, 0.5, 0.75]
# For what chance alone does not explain, such as a bad year. In parts of the rate.
_LEAST_MARGIN, _UNTESTED_MARGIN = 0.02, 0.05
_SMALLEST_GROUP = 5


def pace_of(chances: np.ndarray, counts: np.ndarray, placed: int) -> float:
    """The pace at which so many open students, of these chances, are left beside those placed.

    Each open student stands for 1 / (1 − qs) who began the year.
    """
    low, high = 0.0, 1.0
    for _ in range(30):
        pace = (low + high) / 2
        stand_for = (counts / (1 - chances * pace)).sum()
        low, high = (pace, high) if stand_for < counts.sum() + placed else (low, pace)
    return low


def chance_left(chances: Any, pace: float) -> Any:
    return chances * (1 - pace) / (1 - chances * pace)


def margin_at(pace: float, tested: dict[str, Any] | None) -> float:
    if not tested:
        return _UNTESTED_MARGIN
    return float(np.interp(pace, tested["paces"], tested["margins"]))


def half_width(rate: Any, students: Any, margin: float) -> Any:
    return np.sqrt(_Z**2 * _variance(rate, students) + margin**2)


def _variance(rate: Any, students: Any) -> Any:
    # Two more students, one of each kind, keep a small group's interval open at 100%.
    smoothed = (rate * students + 1) / (students + 2)
    return smoothed * (1 - smoothed) / students


def backtest(graduates: pd.DataFrame, seed: int = 0) -> dict[str, Any] | None:
    """Replay finished cohorts, and return as JSON the margins and how often they covered.

    `graduates` has `cohort`, `group`, `placed`, `reported_on`, and a held-out `chance`.
    Each cohort's coverage is counted with margins from the other cohorts only.
    """
    # Shuffled, so that reports of one date are not in the order of their students' IDs.
    rows = graduates.sample(frac=1, random_state=seed).sort_values("reported_on", kind="stable")
    rows = rows.astype({"placed": bool, "chance": float})
    replays = [
        _replay(cohort, pace).assign(cohort=year, pace=pace)
        for year, cohort in rows.groupby("cohort")
        for pace in _PACES
    ]
    if not replays:
        return None
    every = pd.concat(replays, ignore_index=True)
    trials = every[every["students"] >= _SMALLEST_GROUP]
    if trials.empty:
        return None
    covered = 0
    for (year, pace), tested in trials.groupby(["cohort", "pace"]):
        margin = _margin(trials[(trials["cohort"] != year) & (trials["pace"] == pace)])
        width = half_width(tested["expected"], tested["students"], margin)
        covered += int(((tested["actual"] - tested["expected"]).abs() <= width).sum())
    at_the_start = every[every["pace"] == 0].drop(columns="pace")
    return {
        "cohorts": sorted(map(int, trials["cohort"].unique())),
        "paces": _PACES,
        "margins": [_margin(trials[trials["pace"] == pace]) for pace in _PACES],
        "trials": len(trials),
        "covered": covered,
        "groups": at_the_start.to_dict("records"),
    }


def _replay(cohort: pd.DataFrame, pace: float) -> pd.DataFrame:
    """Each group's expected and actual rate, as seen when this share of placements was made."""
    signed = cohort["placed"] & (cohort["placed"].cumsum() <= pace * cohort["placed"].sum())
    waiting = cohort["chance"][~signed].to_numpy()
    chances, counts = np.unique(waiting.round(3).clip(max=0.999), return_counts=True)
    seen = pace_of(chances, counts, int(signed.sum()))
    expected = chance_left(cohort["chance"], seen).mask(signed, 1.0)
    groups = cohort.assign(expected=expected, group=cohort["group"].fillna(0)).groupby("group")
    return groups.agg(
        students=("placed", "size"), expected=("expected", "mean"), actual=("placed", "mean")
    ).reset_index()


def _margin(trials: pd.DataFrame) -> float:
    """The misses beyond chance, by the method of moments, widened for how few years show them."""
    from scipy.stats import t

    if trials.empty:
        return _UNTESTED_MARGIN
    weights = 1 / _variance(trials["expected"], trials["students"])
    excess = (weights * (trials["actual"] - trials["expected"]) ** 2).sum() - len(trials)
    spread = np.sqrt(max(excess, 0) / weights.sum())
    widening = t.ppf((1 + LEVEL) / 2, trials["cohort"].nunique() + 1)
    return float(max(widening * spread, _LEAST_MARGIN))
