import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

from mining.learners import make_learner
from mining.learners.tuning import inner_folds

from .tables import (
    QUICK,
    THRESHOLD_LEARNERS,
    TREE_LEARNERS,
    any_graduates,
    any_id3,
    each_id3,
    each_tree,
    fit,
    graduates,
    noise,
)


@parametrize_with_checks([make_learner(name) for name in TREE_LEARNERS])
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@each_tree
def test_works_in_a_pipeline_and_a_grid_search(learner):
    pipeline = Pipeline([("tree", make_learner(learner))])
    search = GridSearchCV(pipeline, {"tree__shrinkage": [20, 1e6]}, scoring="neg_log_loss")
    assert search.fit(*graduates()).best_params_ == {"tree__shrinkage": 20}


def test_an_unknown_name_lists_the_known_ones():
    with pytest.raises(ValueError, match=r"'cart'.*corr-id3"):
        make_learner("cart")


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"shrinkage": -1}, "at least 0"),
        ({"shrinkage": float("nan")}, "at least 0"),
        ({"adjustments": {"score": 1.5}}, "0 to 1"),
        ({"adjustments": {"english": 0.3}}, "no such column"),
        ({"adjustments": "best"}, "under its column's name"),
        ({"learner": "priority-id3", "priorities": {"score": -1}}, "at least 0"),
        ({"learner": "priority-id3", "priorities": {"english": 1}}, "no such column"),
        ({"learner": "c45", "shrinkage": None}, "at least 0"),
        ({"learner": "fuzzy-c45", "weights": {"score": -1}}, "at least 0"),
        ({"learner": "fuzzy-c45", "weights": {"score": np.inf}}, "infinite"),
        ({"learner": "fuzzy-c45", "weights": {"english": 1}}, "no such column"),
        ({"learner": "fuzzy-c45", "overlap": 2}, "0 to 1"),
    ],
)
def test_bad_parameters_are_named(params, message):
    with pytest.raises(ValueError, match=message):
        fit(*graduates(), **params)


@each_id3
def test_an_adjustment_favours_its_attribute(learner):
    labels = np.repeat([0, 1], 100)
    frame = {"better": np.roll(labels, 10), "worse": np.roll(labels, -15)}
    assert fit(frame, labels, learner=learner).tree_.split_attribute(0) == "better"
    assert (
        fit(frame, labels, adjustments={"worse": 1}, learner=learner).tree_.split_attribute(0)
        == "worse"
    )


def test_dividing_by_the_number_of_values_favours_the_simpler_attribute():
    labels = np.repeat([0, 1], 200)
    frame = {"eight": (np.arange(400) // 50).astype(str), "two": np.roll(labels, 10).astype(str)}
    roots = [
        fit(frame, labels, name).tree_.split_attribute(0) for name in ("id3", "correction-id3")
    ]
    assert roots == ["eight", "two"]


def test_priorities_are_given_or_are_shares_of_correlation():
    labels = np.repeat([0, 1], 200)
    frame = pd.DataFrame({"better": np.roll(labels, 10), "worse": np.roll(labels, -60)})
    shares = make_learner("priority-id3").prepare(frame, labels).problem.weights
    assert shares == pytest.approx([0.9 / 1.3, 0.4 / 1.3], abs=0.005)
    assert fit(frame, labels, "priority-id3").tree_.split_attribute(0) == "better"
    favoured = fit(frame, labels, "priority-id3", priorities={"worse": 10})
    assert favoured.tree_.split_attribute(0) == "worse"


def test_probabilities_follow_the_shrinkage_formula():
    tree = fit(*graduates(2000), shrinkage=500).tree_
    sizes = tree.counts.sum(axis=1)
    shares = tree.counts / sizes[:, None]
    assert len(tree.path(tree.n_nodes - 1)) > 2
    for node in range(1, tree.n_nodes):
        above = tree.parent[node]
        step = (shares[node] - shares[above]) / (1 + 500 / sizes[above])
        assert tree.probabilities[node] == pytest.approx(tree.probabilities[above] + step)


def test_a_pure_leaf_is_never_certain_and_a_small_one_less_so():
    def doubt(rows):
        return fit({"x": ["a", "b"] * rows}, [0, 1] * rows, shrinkage=0).tree_.probabilities.min()

    assert doubt(5) > 0.05 > doubt(5000) > 0.0009


def test_tuning_shrinks_a_weak_signal_more_than_a_clean_one():
    frame, _ = graduates(1000)
    clean = frame.score > 70
    weak = clean ^ (np.random.default_rng(1).random(1000) < 0.35)
    assert fit(frame, weak).shrinkage_ > 10 * fit(frame, clean).shrinkage_


@pytest.mark.parametrize("shrinkage", [None, 50])
def test_noise_usually_gives_a_single_leaf(shrinkage):
    leaves = [fit(*noise(500, seed), shrinkage=shrinkage).get_n_leaves() for seed in range(40)]
    assert leaves.count(1) >= 30


@pytest.mark.parametrize("learner", THRESHOLD_LEARNERS)
def test_a_clean_rule_gives_just_its_own_splits(learner):
    frame, _ = graduates(3000)
    model = fit(frame, (frame.score > 75) & frame.cadre, learner=learner)
    assert model.get_n_leaves() == 3
    assert set(model.tree_.importances()) == {"score", "cadre"}
    assert 75 in [model.tree_.condition(node).up_to for node in range(1, 5)]


@QUICK
@given(any_id3, any_graduates)
def test_results_ignore_column_order_and_category_names(learner, table):
    frame, labels = table
    renamed = frame.assign(
        major=frame.major.map({"law": "法", "art": "z", "maths": "", "rare": "a"})
    )
    renamed = renamed[renamed.columns[::-1]]
    expected = fit(frame, labels, learner=learner).predict_proba(frame)
    assert fit(renamed, labels, learner=learner).predict_proba(renamed) == pytest.approx(expected)


@each_id3
def test_results_repeat_for_a_seed(learner):
    first, second = (fit(*graduates(gaps=0.1), random_state=7, learner=learner) for _ in range(2))
    assert first.tree_.to_json() == second.tree_.to_json()


@each_tree
def test_fitting_and_predicting_leave_the_frame_alone(learner):
    frame, labels = graduates(gaps=0.1)
    as_objects = frame.astype(object).where(frame.notna(), None)
    originals = frame.copy(), as_objects.copy()
    fit(frame, labels, learner=learner).predict(as_objects)
    pd.testing.assert_frame_equal(frame, originals[0])
    assert as_objects.to_dict("list") == originals[1].to_dict("list")


@pytest.mark.parametrize(
    ("rows", "n_folds", "held_out"),
    [(90, 3, 30), (200, 25, 40), (2000, 10, 400), (10**5, 1, 20_000)],
)
def test_tuning_holds_out_more_folds_of_a_small_table(rows, n_folds, held_out):
    folds = list(inner_folds(np.arange(rows) % 2, np.random.default_rng(0)))
    assert [fold.sum() for fold in folds] == [held_out] * n_folds
    assert len({fold.tobytes() for fold in folds}) == n_folds
