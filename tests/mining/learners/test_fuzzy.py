"""Fuzzy C4.5, against a plain reading of its method."""

import json
import math
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import log_loss

from mining.learners.columns import named_columns
from mining.learners.conditions import Ramp
from mining.learners.convergence import loss_by_splits
from mining.learners.lines import as_lines
from mining.learners.memberships import band_shares, default_overlap, place_ramps
from mining.learners.shortlist import find_idle
from mining.learners.tree import Tree
from mining.reasons import fuzzy_reasons

from .tables import QUICK, any_graduates, fit, graduates, holds, noise, walk

small_graduates = st.builds(
    graduates, st.integers(1, 140), st.integers(0, 10_000), st.sampled_from([0, 0, 0.15])
)
any_weights = st.dictionaries(st.sampled_from(["score", "major", "height"]), st.floats(0.2, 1))


def fuzzy(frame, labels, **params):
    return fit(frame, labels, "fuzzy-c45", **params)


def entropy(sizes):
    return -sum(size / sum(sizes) * math.log2(size / sum(sizes)) for size in sizes if size)


def by_class(cases):
    counts = Counter()
    for _, label, part in cases:
        counts[label] += part
    return counts


def gain_ratio_tree(cases, weights):
    """Return (class counts, attribute, {value: subtree}) for cases of (row, label, part).

    A row gives each attribute's memberships, which are none if it is missing.
    """
    counts, merits = by_class(cases), {}
    total = counts.total()
    for name, weight in weights.items() if total > 4 - 1e-6 and len(counts) > 1 else ():
        groups = {}
        for row, label, part in cases:
            for value, share in row[name].items():
                groups.setdefault(value, []).append((row, label, part * share))
        sizes = {value: by_class(group).total() for value, group in groups.items()}
        if sum(size > 2 - 1e-6 for size in sizes.values()) >= 2:
            known = sum(sizes.values())
            before = entropy(sum(map(by_class, groups.values()), Counter()).values())
            after = sum(sizes[v] * entropy(by_class(groups[v]).values()) for v in groups) / known
            gain = weight * (before - after) * known / total
            for value, group in groups.items():
                share = sizes[value] / known
                group += [(row, label, part * share) for row, label, part in cases if not row[name]]
            merits[name] = gain, gain / entropy([*sizes.values(), max(total - known, 0)]), groups
    best, best_ratio = None, 0
    for name, (gain, ratio, _) in sorted(merits.items()):
        if (
            gain >= np.mean([each[0] for each in merits.values()]) - 1e-3
            and ratio > best_ratio + 1e-6
        ):
            best, best_ratio = name, ratio
    rest = {name: weight for name, weight in weights.items() if name != best}
    groups = merits[best][2] if best else {}
    kept = {value: group for value, group in groups.items() if by_class(group).total() > 1 - 1e-6}
    return counts, best, {value: gain_ratio_tree(group, rest) for value, group in kept.items()}


def assert_same_tree(tree, expected, node=0):
    counts, attribute, subtrees = expected
    assert tree.counts[node] == pytest.approx([counts[label] for label in tree.classes], abs=1e-5)
    assert tree.split_attribute(node) == attribute
    tests = {child: tree.condition(child) for child in tree.children(node)}
    children = {test.values[0] if test.values else test.band: n for n, test in tests.items()}
    assert children.keys() == subtrees.keys()
    for value, child in children.items():
        assert_same_tree(tree, subtrees[value], child)


def crisp_membership(value, ramps):
    names = ["low", "medium", "high"] if len(ramps) == 2 else ["low", "high"]
    return {names[sum(value > ramp.cut for ramp in ramps)]: 1}


def soft_membership(value, ramps):
    (shares,) = band_shares(np.array([value]), ramps)
    return {band: share / 100 for band, share in shares.items()}


@pytest.mark.parametrize(
    ("overlap", "membership"),
    [(0, crisp_membership), (0.4, soft_membership)],
    ids=["crisp", "soft"],
)
@QUICK
@given(small_graduates, any_weights)
def test_unpruned_it_grows_the_tree_that_gain_ratio_does(overlap, membership, table, weights):
    frame, labels = table
    frame = frame[frame.columns[frame.nunique() > 1]]
    if len(frame) < 15:  # C4.5 has a further rule for categories of nearly as many values as rows
        frame = frame.select_dtypes("number")
    weights = {name: weights.get(name, 1) for name in frame}
    tree = fuzzy(frame, labels, optimised=False, overlap=overlap, weights=weights).tree_
    positions = np.unique(labels, return_inverse=True)[1]

    def cells(column):
        if column.dtype.kind != "f":
            return [{} if pd.isna(value) else {str(value): 1} for value in column]
        ramps = place_ramps(column.to_numpy(), positions, 3, overlap)
        return [{} if pd.isna(value) else membership(value, ramps) for value in column]

    columns = {name: cells(column) for name, column in frame.items()}
    cases = [({name: columns[name][n] for name in frame}, y, 1) for n, y in enumerate(labels)]
    scaled = {name: weight / max(weights.values()) for name, weight in weights.items()}
    assert_same_tree(tree, gain_ratio_tree(cases, scaled))


@QUICK
@given(st.floats(-5, 25))
def test_memberships_rise_in_straight_lines_through_a_half_at_each_cut(value):
    (shares,) = band_shares(np.array([value]), (Ramp(0, 2, 10), Ramp(12, 19, 20)))
    assert sum(shares.values()) == 100
    assert shares.get("low", 0) == pytest.approx(np.interp(value, [0, 2, 10], [100, 50, 0]), abs=1)
    assert shares.get("high", 0) == pytest.approx(
        np.interp(value, [12, 19, 20], [0, 50, 100]), abs=1
    )


@QUICK
@given(st.lists(st.floats() | st.integers(0, 4), max_size=80), st.floats(0, 1))
def test_ramps_are_finite_and_in_order_for_any_numbers(numbers, overlap):
    ramps = place_ramps(np.array(numbers, float), np.arange(len(numbers)) % 2, 2, overlap)
    points = [point for ramp in ramps for point in ramp]
    assert np.isfinite(points).all()
    assert points == sorted(points)


def test_a_gradual_change_gets_the_overlap_asked_for():
    numbers = np.arange(0, 100, 0.02).round(2)
    labels = (np.random.default_rng(0).uniform(0, 100, len(numbers)) < numbers).astype(int)
    ramps = place_ramps(numbers, labels, 2, 0.2)
    assert [ramp.end - ramp.start for ramp in ramps] == pytest.approx([20, 20], abs=2)
    assert default_overlap(100_000) < 0.15 < 0.5 < default_overlap(40)


@pytest.mark.parametrize("exceptions", [0, 0.1])
def test_bands_meet_sharply_at_a_pass_mark(exceptions):
    numbers = np.arange(0, 100, 0.1).round(1)
    labels = np.digitize(numbers, [15, 60]) + (np.random.default_rng(0).random(1000) < exceptions)
    ramps = place_ramps(numbers, labels % 3, 3, 0.3)
    assert np.ravel(ramps) == pytest.approx([15] * 3 + [60] * 3, abs=3.5)


def parts_of(tree, row, node=0, part=1.0):
    """Yield each node with the part of the row that reaches it, as a reader would work it out."""
    yield node, part
    for child in tree.children(node):
        test, value = tree.condition(child), row[tree.split_attribute(node)]
        if pd.isna(value):
            share = tree.counts[child].sum() / tree.counts[node].sum()
        elif test.values:
            share = holds(test, row)
        else:
            share = soft_membership(value, tree.ramps[test.attribute]).get(test.band, 0)
        if share:
            yield from parts_of(tree, row, child, part * share)


@QUICK
@given(any_graduates, any_graduates, st.booleans())
def test_a_stored_tree_averages_its_leaves_by_membership(training, forecasting, optimised):
    model, frame = fuzzy(*training, optimised=optimised), forecasting[0][:15]
    tree = Tree.from_json(json.loads(json.dumps(model.tree_.to_json(), allow_nan=False)))
    assert tree.to_json() == model.tree_.to_json()
    forecasts = model.predict_proba(frame)
    assert (forecasts == tree.predict_proba(frame)).all()
    assert (model.predict(frame) == model.classes_[forecasts.argmax(axis=1)]).all()
    for row, forecast, stop in zip(
        frame.to_dict("records"), forecasts, tree.apply(frame), strict=True
    ):
        parts = dict(parts_of(tree, row))
        staying = [parts[n] - sum(parts.get(child, 0) for child in tree.children(n)) for n in parts]
        assert forecast == pytest.approx(staying @ tree.probabilities[list(parts)])
        assert walk(tree, row) == stop


@QUICK
@given(any_graduates, any_graduates)
def test_reasons_are_true_of_the_row_and_add_up_to_its_forecast(training, forecasting):
    tree, frame = fuzzy(*training, optimised=False).tree_, forecasting[0][:15]
    explained = zip(fuzzy_reasons(tree, frame), tree.predict_proba(frame), strict=True)
    for row, (text, forecast) in zip(frame.to_dict("records"), explained, strict=True):
        reasons, parts = json.loads(text), dict(parts_of(tree, row))
        moved = np.sum([reason["shift"] for reason in reasons], axis=0)
        untold = len(tree.importances()) - len(reasons)  # each moved it by under 0.01
        assert moved == pytest.approx(forecast - tree.probabilities[0], abs=0.01 * max(untold, 0.1))
        assert all(abs(part - 100 * parts[node]) <= 0.51 for node, part in reasons[0]["parts"])
        for reason in (each for each in reasons if each["test"]):
            assert any(
                vars(tree.condition(node)) == fields_of_test(reason)
                and np.allclose(reason["counts"], tree.counts[node], rtol=0, atol=1.01)
                for node in list(parts)[1:]
            )


def fields_of_test(reason):
    values = reason["test"]["values"]
    return reason["test"] | {"attribute": reason["attribute"], "values": values and tuple(values)}


def test_only_fuzzy_trees_are_stored_in_the_new_format():
    assert fuzzy(*graduates()).tree_.to_json()["format"] == 2
    assert fit(*graduates(), "c45").tree_.to_json()["format"] == 1


def test_a_weight_favours_its_attribute_at_any_scale_and_none_bars_it():
    frame, labels = graduates()
    assert fuzzy(frame, labels).tree_.split_attribute(0) == "score"
    assert fuzzy(frame, labels, weights={"cadre": 30}).tree_.split_attribute(0) == "cadre"
    assert "score" not in fuzzy(frame, labels, weights={"score": 0}).tree_.importances()
    tiny = fuzzy(frame, labels, weights=dict.fromkeys(frame, 1e-9))
    assert tiny.tree_.to_json() == fuzzy(frame, labels).tree_.to_json()


def test_results_ignore_column_order_and_repeat_for_a_seed():
    frame, labels = graduates(gaps=0.1)
    frame["twin"] = frame.score
    trees = [fuzzy(each, labels).tree_.to_json() for each in (frame, frame[frame.columns[::-1]])]
    assert all(trees[0][key] == trees[1][key] for key in ("conditions", "counts", "repeats"))


def test_pruning_on_held_out_cases_cuts_noise_and_keeps_signal():
    assert [fuzzy(*noise(500, seed)).get_n_leaves() for seed in range(20)].count(1) >= 15
    pruned, plain = (fuzzy(*graduates(2000), optimised=each) for each in (True, False))
    frame, labels = graduates(3000, seed=1)
    assert 5 < pruned.get_n_leaves() <= plain.get_n_leaves()
    losses = loss_by_splits(pruned.tree_, frame, labels)
    assert losses[-1] == pytest.approx(log_loss(labels, pruned.predict_proba(frame)))
    assert losses[-1] < 0.75 * losses[0]


def test_forty_cases_of_fifteen_indicators_beat_the_base_rate():
    losses = []
    for seed in range(5):
        values = np.random.default_rng(seed).normal(size=(540, 15))
        frame, grades = pd.DataFrame(values), np.digitize(values[:, :2] @ [2, 1], [-1, 1])
        model = fuzzy(frame[:40], grades[:40])
        losses.append(log_loss(grades[40:], model.predict_proba(frame[40:])))
    assert np.mean(losses) < 0.8 * math.log(3)


@pytest.mark.parametrize("seed", range(3))
def test_a_wide_table_s_tree_asks_only_about_what_matters(seed):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.normal(size=(400, 80))).add_prefix("n")
    frame["kind"] = rng.choice(["lab", "course"], 400)
    # n1 is best in the middle, so it has no correlation with the grade.
    grades = np.digitize(frame.n0 - 2 * frame.n1.abs() + 2 * (frame.kind == "lab"), [-1.5, 0.5])
    frame["n0"] = frame.n0.mask(rng.random(400) < 0.1)
    lines = as_lines(named_columns(frame), grades, rng)
    kept = set(frame) - find_idle(lines, {}, ())
    assert {"n0", "n1", "kind"} <= set(fuzzy(frame, grades).tree_.importances()) <= kept
    assert len(kept) <= 8
    idle = find_idle(lines, {"n0": 0, "n7": 1e4}, ())
    assert ("n0" in idle, "n7" in idle) == (True, False)


@pytest.mark.parametrize("rows", [1, 2, 3, 30])
@pytest.mark.parametrize("n_classes", [1, 3])
def test_a_wide_table_may_be_short_and_full_of_gaps(rows, n_classes):
    rng = np.random.default_rng(rows)
    frame = pd.DataFrame(rng.integers(2, size=(rows, 200))).mask(rng.random((rows, 200)) < 0.2)
    forecasts = fuzzy(frame, np.arange(rows) % n_classes).predict_proba(frame)
    assert forecasts.sum(axis=1) == pytest.approx(1)
