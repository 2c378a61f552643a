import json
import subprocess
import sys
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import mining
from mining.learners.prediction import BLOCK_ROWS
from mining.learners.rules import merge_conditions, rules
from mining.learners.tree import Condition, Tree

from .tables import QUICK, any_graduates, any_id3, each_tree, fit, graduates, holds, walk


def stored_and_read(tree):
    return Tree.from_json(json.loads(json.dumps(tree.to_json(), allow_nan=False, sort_keys=True)))


@pytest.mark.parametrize("learners", [any_id3, st.just("c45")], ids=["id3", "c45"])
@QUICK
@given(st.data(), any_graduates, any_graduates)
def test_rules_conditions_storage_and_prediction_agree(learners, data, training, forecasting):
    learner = data.draw(learners)
    model, frame = fit(*training, learner=learner), forecasting[0][:100]
    tree = stored_and_read(model.tree_)
    stops, all_rules = tree.apply(frame), rules(tree)
    assert tree.to_json() == model.tree_.to_json()
    assert (model.predict_proba(frame) == tree.predict_proba(frame)).all()
    assert (model.predict(frame) == model.classes_[tree.predict_proba(frame).argmax(axis=1)]).all()
    assert tree.blends_missing is (learner == "c45")
    whole = np.array([not (tree.blends_missing and tree.children(stop)) for stop in stops])
    assert (tree.predict_proba(frame)[whole] == tree.probabilities[stops[whole]]).all()
    for row, stop in zip(frame.to_dict("records"), stops, strict=True):
        assert walk(tree, row) == stop
        matching = [rule for rule in all_rules if all(holds(test, row) for test in rule.conditions)]
        assert [rule.node for rule in matching] == ([] if tree.children(stop) else [stop])


@QUICK
@given(any_id3, any_graduates)
def test_counts_are_the_training_rows_that_reach_each_node(learner, table):
    frame, labels = table
    tree = fit(frame, labels, learner=learner).tree_
    counts = np.zeros_like(tree.counts)
    for stop, label in zip(tree.apply(frame), labels, strict=True):
        counts[tree.path(stop), tree.classes.index(label)] += 1
    assert (counts == tree.counts).all()
    assert (counts[1:].sum(axis=1) >= 5).all()
    assert (tree.probabilities > 0).all()
    assert tree.probabilities.sum(axis=1) == pytest.approx(1)


@each_tree
def test_rules_list_the_leaves_depth_first_with_their_figures(learner):
    model = fit(*graduates(3000), learner=learner)
    tree, found = model.tree_, rules(model.tree_)
    paths = [tree.path(rule.node) for rule in found]
    assert len(found) == model.get_n_leaves() > 5
    assert paths == sorted(paths)
    for rule in found:
        assert tree.split_attribute(rule.node) is None
        assert rule.support == sum(rule.counts) == tree.counts[rule.node].sum()
        assert rule.probabilities == tree.probabilities[rule.node].tolist()
        assert len({test.attribute for test in rule.conditions}) == len(rule.conditions)


@pytest.mark.parametrize("learner", ["corr-id3", "c45"])
@pytest.mark.parametrize("method", ["apply", "predict", "predict_proba"])
def test_a_long_table_gets_the_same_answers_in_the_same_working_memory(learner, method):
    frame, labels = graduates(gaps=0.05)
    frame = frame.astype({"major": "category", "cadre": "category"})
    answer = getattr(fit(frame, labels == "study", learner), method)
    expected = answer(frame)

    def working_memory(n_rows):
        rows = np.arange(n_rows) % len(frame)
        table = frame.iloc[rows]
        tracemalloc.start()
        answers = answer(table)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert np.array_equal(answers, expected[rows])
        return peak - answers.nbytes

    assert working_memory(6 * BLOCK_ROWS + 7) < 1.5 * working_memory(2 * BLOCK_ROWS)


def test_merging_keeps_the_tightest_bounds():
    major = Condition("major", ("law",))
    path = [
        Condition("x", above=1, missing=True),
        major,
        Condition("x", up_to=9),
        Condition("x", above=4),
    ]
    assert merge_conditions(path) == [Condition("x", above=4, up_to=9), major]


def test_merging_with_a_test_of_presence():
    low_or_missing, missing = Condition("x", up_to=5, missing=True), Condition("x", missing=True)
    assert merge_conditions([low_or_missing, missing]) == [missing]
    assert merge_conditions([low_or_missing, Condition("x")]) == [Condition("x", up_to=5)]


@each_tree
def test_importances_rank_the_attributes_that_matter(learner):
    importances = fit(*graduates(3000), learner=learner).tree_.importances()
    assert list(importances)[:3] == ["score", "major", "cadre"]
    assert sum(importances.values()) == pytest.approx(1)


def test_the_root_has_no_condition():
    with pytest.raises(ValueError, match="root"):
        fit(*graduates()).tree_.condition(0)


def test_an_unknown_format_is_refused():
    with pytest.raises(ValueError, match="format 99"):
        Tree.from_json(fit(*graduates()).tree_.to_json() | {"format": 99})


def test_each_use_loads_only_the_libraries_it_needs():
    script = """
import json, sys
def report():
    print(*(name for name in ("numpy", "pandas", "numba", "sklearn") if name in sys.modules))
import mining.learners
report()
from mining.learners.rules import rules
from mining.learners.tree import Tree
tree = Tree.from_json(json.load(sys.stdin))
rules(tree), tree.importances(), tree.missing_report()
report()
import pandas
tree.predict_proba(pandas.DataFrame({name: [None] for name in tree.attributes}))
report()
"""
    printed = subprocess.check_output(
        [sys.executable, "-c", script],
        input=json.dumps(fit(*graduates()).tree_.to_json()),
        text=True,
        cwd=Path(mining.__file__).parent.parent,
    )
    assert printed.splitlines() == ["", "numpy", "numpy pandas numba"]
