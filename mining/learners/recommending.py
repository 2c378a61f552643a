"""Course-group recommendation (CGR): sets of score thresholds that go with good outcomes.

The paper reads them off a tree and stops there. Here they are found on some of the students and
kept only if they hold on the others. docs/curriculum.md has the method.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import hypergeom

from mining.learners import make_learner
from mining.learners.folds import stratified_folds
from mining.learners.intervals import difference_interval, share_interval
from mining.learners.rules import rules
from mining.learners.tree import Tree

# The least score to reach in each of some groups.
Thresholds = dict[str, float]

HELD_OUT_SHARE = 0.4
# The chance of giving any advice at all where scores and outcomes are unrelated.
FALSE_ADVICE = 0.01
# Each group of a set must add something: very firmly where its threshold was searched for, and
# again among the held-out students.
_NEEDED_WHEN_FOUND, _NEEDED_WHEN_TESTED = 0.001, 0.1
_FEWEST_EITHER_SIDE, _MOST_TESTED = 5, 8
_RESAMPLES, _RESAMPLED_SHARE, _MOST_ROWS = 50, 0.7, 5_000


def recommend(scores: pd.DataFrame, good: np.ndarray, seed: int = 0) -> list[dict[str, Any]]:
    """The sets that hold, the surest first, with their figures on the held-out students."""
    is_held_out = (
        stratified_folds(good.astype(int), 5, np.random.default_rng(seed)) < 5 * HELD_OUT_SHARE
    )
    found_on, tested_on = ((scores[part], good[part]) for part in (~is_held_out, is_held_out))
    # A tree on very many rows has more twigs, and no more to say.
    tree = _grow(*_sample(*found_on, _MOST_ROWS, np.random.default_rng(seed)))

    by_groups: dict[frozenset[str], Thresholds] = {}
    for raw in higher_branches(tree):
        if frozenset(raw) not in by_groups and (tidy := _tidied(raw, *found_on)):
            by_groups[frozenset(raw)] = tidy
    distinct = {
        frozenset(each): each
        for each in sorted(by_groups.values(), key=lambda t: _lead(t, *found_on))
    }
    candidates = sorted(distinct.values(), key=lambda each: -_lead(each, *found_on))[:_MOST_TESTED]
    return [
        _figures(each, *tested_on) | {"met": int(meets(scores, each).sum())}
        for each in candidates
        if _chance(meets(tested_on[0], each), tested_on[1]) <= FALSE_ADVICE / len(candidates)
        and max(_idleness(each, *tested_on).values()) <= _NEEDED_WHEN_TESTED
    ]


def higher_branches(tree: Tree) -> Iterator[Thresholds]:
    """The paper's walk: for each good leaf, the groups where its path takes the higher branch."""
    for rule in rules(tree):
        if tree.classes[int(np.argmax(rule.counts))] == "good":
            yield {each.attribute: each.above for each in rule.conditions if each.above is not None}


def meets(scores: pd.DataFrame, thresholds: Thresholds) -> np.ndarray:
    """A student with no score in a group does not meet its threshold."""
    tests = [scores[group].to_numpy() >= least for group, least in thresholds.items()]
    return np.logical_and.reduce(tests) if tests else np.ones(len(scores), dtype=bool)


def rank_groups(scores: pd.DataFrame, good: np.ndarray, seed: int = 0) -> list[dict[str, Any]]:
    """Each group's mean importance over trees on resamples, best first, and how its rank varies."""
    random = np.random.default_rng(seed)
    size = min(round(_RESAMPLED_SHARE * len(good)), _MOST_ROWS)
    trees = (_grow(*_sample(scores, good, size, random)) for _ in range(_RESAMPLES))
    shares = pd.DataFrame(
        [tree.importances() for tree in trees], columns=scores.columns, dtype=float
    ).fillna(0)
    # Groups that tie, as the unused ones do, could each be anywhere among those ranks.
    best, worst = (shares.rank(axis=1, ascending=False, method=way) for way in ("min", "max"))
    return [
        {
            "group": group,
            "importance": float(importance),
            "rank_range": [
                int(best[group].quantile(0.1, "lower")),
                int(worst[group].quantile(0.9, "higher")),
            ],
            "stability": float(((best[group] == rank) & (worst[group] == rank)).mean()),
        }
        for rank, (group, importance) in enumerate(
            shares.mean().sort_values(ascending=False, kind="stable").items(), 1
        )
    ]


def _grow(scores: pd.DataFrame, good: np.ndarray) -> Tree:
    tree: Tree = make_learner("c45").fit(scores, np.where(good, "good", "moderate")).tree_
    return tree


def _sample(
    scores: pd.DataFrame, good: np.ndarray, size: int, random: np.random.Generator
) -> tuple[pd.DataFrame, np.ndarray]:
    # Without replacement: C4.5 takes a repeated student for evidence.
    chosen = random.permutation(len(good))[:size]
    return scores.iloc[chosen], good[chosen]


def _tidied(thresholds: Thresholds, scores: pd.DataFrame, good: np.ndarray) -> Thresholds:
    """Without the groups that add nothing, and each threshold where it tells most by itself."""
    thresholds = dict(thresholds)
    while thresholds:
        for group in [*thresholds] * 2:
            thresholds[group] = _best_threshold(group, thresholds, scores, good)
        idleness = _idleness(thresholds, scores, good)
        idlest = max(idleness, key=idleness.__getitem__)
        if idleness[idlest] <= _NEEDED_WHEN_FOUND:
            break
        del thresholds[idlest]
    return thresholds


def _best_threshold(
    group: str, thresholds: Thresholds, scores: pd.DataFrame, good: np.ndarray
) -> float:
    among = _meeting_the_rest(group, thresholds, scores) & scores[group].notna().to_numpy()
    values, outcomes = scores[group].to_numpy()[among], good[among]
    if len(values) < 2 * _FEWEST_EITHER_SIDE:
        return thresholds[group]
    # Whole points, unless the scale is a short one.
    steps = 1 if np.ptp(values) > 10 else 10
    cuts, position = np.unique(np.floor(values * steps), return_inverse=True)
    met, met_good = (np.bincount(position, w)[::-1].cumsum()[::-1] for w in (None, outcomes))
    is_allowed = np.minimum(met, len(values) - met) >= _FEWEST_EITHER_SIDE
    leads = np.where(is_allowed, _z(met_good, met, outcomes.sum(), len(values)), -np.inf)
    return float(cuts[leads.argmax()] / steps) if is_allowed.any() else thresholds[group]


def _meeting_the_rest(group: str, thresholds: Thresholds, scores: pd.DataFrame) -> np.ndarray:
    return meets(scores, {each: least for each, least in thresholds.items() if each != group})


def _idleness(thresholds: Thresholds, scores: pd.DataFrame, good: np.ndarray) -> dict[str, float]:
    """For each group, the chance of its seeming to help this much among those who meet the rest."""
    met = meets(scores, thresholds)
    among = {group: _meeting_the_rest(group, thresholds, scores) for group in thresholds}
    return {group: _chance(met[rows], good[rows]) for group, rows in among.items()}


def _chance(met: np.ndarray, good: np.ndarray) -> float:
    """Fisher's one-sided exact test."""
    return (
        float(hypergeom.sf(good[met].sum() - 1, len(good), good.sum(), met.sum()))
        if len(good)
        else 1.0
    )


def _z(met_good: Any, met: Any, all_good: float, everyone: int) -> Any:
    return (met_good - met * all_good / everyone) / np.sqrt(np.maximum(met * (everyone - met), 1))


def _lead(thresholds: Thresholds, scores: pd.DataFrame, good: np.ndarray) -> float:
    met = meets(scores, thresholds)
    return float(_z(good[met].sum(), met.sum(), good.sum(), len(good)))


def _figures(thresholds: Thresholds, scores: pd.DataFrame, good: np.ndarray) -> dict[str, Any]:
    met = meets(scores, thresholds)
    counts = [(int(good[part].sum()), int(part.sum())) for part in (met, ~met)]
    (hits, rows), (other_hits, others) = counts
    return {
        "thresholds": thresholds,
        "held_out_met": rows,
        "held_out_others": others,
        "good_rate": hits / rows,
        "good_rate_interval": share_interval(hits, rows),
        "others_good_rate": other_hits / others,
        "difference_interval": difference_interval(*counts),
    }
