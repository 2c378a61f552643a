"""Inputs that commonly trip tree libraries."""

import io
import json
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

from mining.learners.tree import Condition, Tree

from .tables import each_id3, each_tree, fit, graduates

HALVES = np.repeat(["no", "yes"], 30)


def conditions(model):
    return [model.tree_.condition(node) for node in range(1, model.tree_.n_nodes)]


def stops(model, values):
    return model.apply(pd.DataFrame({"x": values})).tolist()


@each_id3
def test_unseen_and_rare_values_take_the_parents_probabilities(learner):
    model = fit({"x": ["a"] * 30 + ["b"] * 26 + ["rare"] * 4}, HALVES, learner=learner)
    assert stops(model, ["a", "b", "rare", "unseen", None]) == [1, 2, 0, 0, 0]
    assert model.predict_proba(pd.DataFrame({"x": ["unseen"]})).tolist() == [[0.5, 0.5]]
    assert "rare" not in json.dumps(model.tree_.to_json())


@each_id3
def test_a_number_never_missing_in_training_stops_at_the_node_that_asks_for_it(learner):
    model = fit({"x": np.arange(60)}, HALVES, learner=learner)
    assert stops(model, [0, np.nan, 59]) == [1, 0, 2]
    assert stops(model, [None]) == [0]


@each_id3
@pytest.mark.parametrize(
    ("gaps", "child"), [(slice(0, 5), 1), (slice(55, 60), 2), (slice(0, 4), 0)]
)
def test_enough_missing_numbers_join_the_side_they_resemble(learner, gaps, child):
    numbers = np.arange(60.0)
    numbers[gaps] = np.nan
    model = fit({"x": numbers}, HALVES, learner=learner)
    assert stops(model, [np.nan]) == [child]
    assert [condition.missing for condition in conditions(model)] == [child == 1, child == 2]


@each_id3
def test_having_no_number_can_be_the_whole_signal(learner):
    model = fit({"x": [np.nan] * 30 + [1.0] * 30}, HALVES, learner=learner)
    assert conditions(model) == [Condition("x", missing=True), Condition("x")]
    assert stops(model, [np.nan, -5, 5]) == [1, 2, 2]


@each_id3
def test_missing_categories_get_their_own_branch(learner):
    model = fit({"x": [None] * 30 + ["a"] * 30}, HALVES, learner=learner)
    assert conditions(model) == [Condition("x", missing=True), Condition("x", ("a",))]
    assert stops(model, [None, pd.NA, np.nan, "a", "nan"]) == [1, 1, 1, 2, 0]


@each_tree
def test_empty_and_constant_columns_are_dropped_and_reported(learner):
    frame = {"x": [np.nan, *range(59)], "full": HALVES, "nan": np.nan, "none": None, "same": "a"}
    assert fit(frame, HALVES, learner=learner).tree_.missing_report() == [
        {"attribute": "x", "missing": 1, "dropped": None},
        {"attribute": "nan", "missing": 60, "dropped": "empty"},
        {"attribute": "none", "missing": 60, "dropped": "empty"},
        {"attribute": "same", "missing": 0, "dropped": "constant"},
    ]


@each_tree
def test_no_usable_column_gives_the_base_rate(learner):
    model = fit({"x": [1] * 40}, ["a"] * 30 + ["b"] * 10, learner=learner)
    assert model.predict_proba(pd.DataFrame({"x": [7]})).tolist() == [[0.75, 0.25]]
    assert model.tree_.importances() == {}


@each_tree
def test_a_class_with_one_row_keeps_some_probability(learner):
    model = fit({"x": np.arange(61)}, [*HALVES, "abroad"], learner=learner)
    assert model.classes_.tolist() == ["abroad", "no", "yes"]
    assert (model.tree_.probabilities > 0).all()


@each_tree
@pytest.mark.parametrize("classes", [(False, True), (-3, 10), (1.0, 2.0), ('"a" <b>', "升学")])
@pytest.mark.parametrize("container", [list, np.array, pd.Series, pd.Categorical])
def test_labels_keep_their_type(learner, classes, container):
    labels = [classes[1]] * 30 + [classes[0]] * 30
    frame = pd.DataFrame({"x": np.arange(60)})
    model = fit(frame, container(labels), learner=learner)
    assert repr(model.predict(frame).tolist()) == repr(labels)
    assert json.dumps(model.tree_.to_json()["classes"]) == json.dumps(classes)


@each_tree
@pytest.mark.parametrize(
    ("labels", "message"),
    [
        (["a", None], "needs a label"),
        (["a", np.nan], "needs a label"),
        (["a", 1], "all text or all numbers"),
        ([0.5, 1.5], "continuous"),
        (["a"], "1 for 2 rows"),
    ],
)
def test_bad_labels_are_refused(learner, labels, message):
    with pytest.raises(ValueError, match=message):
        fit({"x": [1, 2]}, labels, learner=learner)


@each_tree
def test_columns_are_found_by_name(learner):
    frame, labels = graduates()
    model = fit(frame, labels, learner=learner)
    shuffled = frame[frame.columns[::-1]].assign(extra=1)
    assert (model.predict_proba(shuffled) == model.predict_proba(frame)).all()
    with pytest.raises(ValueError, match="absent: score"):
        model.predict(frame.drop(columns="score"))
    with pytest.raises(ValueError, match="Repeated: score"):
        model.predict(frame.rename(columns={"height": "score"}))


@each_tree
def test_no_rows_give_no_predictions(learner):
    frame, labels = graduates()
    assert fit(frame, labels, learner=learner).predict_proba(frame[:0]).shape == (0, 3)


@each_tree
def test_numbers_stored_as_text_are_categories(learner):
    model = fit({"x": ["1"] * 30 + ["2"] * 30}, HALVES, learner=learner)
    assert [condition.values for condition in conditions(model)] == [("1",), ("2",)]
    assert stops(model, [2.0, np.nan, 1.0, 1.5]) == [2, 0, 1, 0]


@each_tree
def test_a_numeric_attribute_reads_numbers_in_any_form(learner):
    model = fit({"x": pd.array(range(60), "Int64")}, HALVES, learner=learner)
    assert stops(model, [Decimal("3.5"), "55", None, pd.NA]) == [1, model.get_n_leaves(), 0, 0]
    assert stops(model, ["3", None]) == stops(model, pd.array([3, None], "Int64")) == [1, 0]
    with pytest.raises(ValueError, match="'x' must hold numbers"):
        stops(model, ["high"])


@each_tree
@pytest.mark.parametrize("dtype", [object, "str", "string", "category"])
def test_every_kind_of_text_column_gives_the_same_tree(learner, dtype):
    frame, labels = graduates(5000, gaps=0.1)
    # Cells from `read_csv` share their strings, and are read by a shorter way.
    shared = pd.read_csv(io.StringIO(frame.to_csv())).major.astype(dtype)
    expected = fit(frame, labels, learner=learner).tree_.to_json()
    assert fit(frame.assign(major=shared), labels, learner=learner).tree_.to_json() == expected


def test_unused_categories_do_not_count():
    frame = {"x": pd.Categorical(["b"] * 60, categories=["a", "b", "c"])}
    model = fit(frame, pd.Categorical(HALVES, categories=["yes", "maybe", "no"]))
    assert model.classes_.tolist() == ["no", "yes"]
    assert model.tree_.missing_report()[0]["dropped"] == "constant"


def test_a_category_first_used_late_in_a_long_column_counts():
    values = ["a"] * 3000 + ["c"] * 30
    model = fit({"x": pd.Categorical(values, categories=["a", "b", "c"])}, values)
    assert [condition.values for condition in conditions(model)] == [("a",), ("c",)]


@each_tree
def test_thousands_of_categories(learner):
    schools = np.arange(30_000) % 3000
    frame = pd.DataFrame({"x": schools.astype(str)})
    model = fit(frame, schools % 2, learner=learner)
    assert model.get_n_leaves() == 3000
    assert model.score(frame, schools % 2) == 1


@each_tree
@pytest.mark.parametrize(("rows", "dropped"), [(3000, []), (70_000, ["too many values"])])
def test_a_column_that_names_each_row_is_not_used(learner, rows, dropped):
    frame, labels = graduates(rows)
    tree = fit(
        frame.assign(name=np.arange(rows).astype(str)), labels, shrinkage=50, learner=learner
    ).tree_
    assert "name" not in tree.importances()
    assert [entry["dropped"] for entry in tree.missing_report()] == dropped


@each_tree
@pytest.mark.parametrize(
    "pair",
    [
        (-np.inf, np.inf),
        (-np.inf, 3),
        (3, np.inf),
        (1.0, np.nextafter(1.0, 2)),
        (0.3, 0.1 + 0.2),
        (0, 5e-324),
        (1e308, 1.7e308),
        (np.float32(0.1), np.float32(0.2)),
    ],
)
def test_extreme_and_nearly_equal_numbers_are_told_apart(learner, pair):
    frame = pd.DataFrame({"x": np.repeat(pair, 30)})
    stored = json.dumps(fit(frame, HALVES, learner=learner).tree_.to_json(), allow_nan=False)
    assert Tree.from_json(json.loads(stored)).apply(frame).tolist() == [1] * 30 + [2] * 30


@each_tree
def test_quotes_brackets_and_chinese_survive_storage(learner):
    frame = pd.DataFrame({'<专业 "x">': ["计算机"] * 30 + ["O'Neil <b>"] * 30})
    tree = Tree.from_json(
        json.loads(json.dumps(fit(frame, HALVES, learner=learner).tree_.to_json()))
    )
    assert tree.condition(tree.apply(frame)[0]) == Condition('<专业 "x">', ("计算机",))
