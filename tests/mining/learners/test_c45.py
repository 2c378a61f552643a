import numpy as np
import pandas as pd
import pytest
from hypothesis import given

from mining.learners.rules import rules

from .tables import QUICK, any_graduates, fit, graduates, holds


def blend_by_hand(tree, figures, row, node=0):
    """Follow the conditions, and go down every branch where the row has no value."""
    children, sizes = tree.children(node), tree.counts.sum(axis=1)
    if children and pd.isna(row[tree.split_attribute(node)]):
        parts = (sizes[child] * blend_by_hand(tree, figures, row, child) for child in children)
        return sum(parts) / sizes[node]
    taken = [child for child in children if holds(tree.condition(child), row)]
    return blend_by_hand(tree, figures, row, *taken) if taken else figures[node]


@QUICK
@given(any_graduates, any_graduates)
def test_smoothing_keeps_the_class_that_the_counts_vote_for(training, forecasting):
    model, frame = fit(*training, "c45", shrinkage=500), forecasting[0][:30]
    tree = model.tree_
    counts = np.where(tree.counts.any(axis=1)[:, None], tree.counts, tree.counts[tree.parent])
    shares = counts / counts.sum(axis=1, keepdims=True)
    for row, forecast in zip(frame.to_dict("records"), model.predict_proba(frame), strict=True):
        votes = blend_by_hand(tree, shares, row)
        assert forecast.argmax() == np.flatnonzero(votes > votes.max() - 1e-9)[0]
        assert forecast.sum() == pytest.approx(1)
        smoothed = blend_by_hand(tree, tree.probabilities, row)
        if smoothed[forecast.argmax()] > np.sort(np.append(smoothed, 0))[-2] + 1e-6:
            assert forecast == pytest.approx(smoothed)


@QUICK
@given(any_graduates)
def test_no_part_of_a_training_row_is_lost(table):
    tree = fit(*table, "c45").tree_
    assert sum(rule.support for rule in rules(tree)) == pytest.approx(len(table[1]))
    for node in set(tree.parent[1:]):
        assert tree.counts[tree.children(node)].sum(axis=0) == pytest.approx(tree.counts[node])
    assert (tree.probabilities > 0).all()


def test_a_row_with_no_value_is_shared_by_the_sizes_of_the_branches():
    model = fit({"x": ["a"] * 30 + ["b"] * 10 + [None]}, [0] * 30 + [1] * 11, "c45")
    assert model.tree_.counts.tolist() == [[30, 11], [30, 0.75], [0, 10.25]]
    assert model.apply(pd.DataFrame({"x": [None, "new", "b"]})).tolist() == [0, 0, 2]


def test_declared_values_keep_their_order_and_empty_leaves_count():
    frame = pd.DataFrame({"x": pd.Categorical(["b"] * 9 + ["a"] * 6, ["c", "b", "a"])})
    model = fit(frame, [1] * 9 + [0] * 6, "c45")
    assert [rule.conditions[0].values for rule in rules(model.tree_)] == [("c",), ("b",), ("a",)]
    assert [rule.support for rule in rules(model.tree_)] == [0, 9, 6]
    assert model.get_n_leaves() == 3
    assert model.predict(pd.DataFrame({"x": ["a", "b", "c"]})).tolist() == [0, 1, 1]


@pytest.mark.parametrize("order", [["yes", "no"], ["no", "yes"]])
def test_a_tied_vote_goes_to_the_class_declared_first(order):
    labels = pd.Categorical(["no"] * 5 + ["yes"] * 5, order)
    model = fit({"x": range(10)}, labels, "c45")
    assert model.predict(pd.DataFrame({"x": [np.nan]})).tolist() == order[:1]


def test_results_ignore_column_order_and_category_names_where_nothing_ties():
    frame, labels = graduates(300, gaps=0.1)
    renamed = frame.assign(major=frame.major.str[::-1])[frame.columns[::-1]]
    expected = fit(frame, labels, "c45").predict_proba(frame)
    assert fit(renamed, labels, "c45").predict_proba(renamed) == pytest.approx(expected)
