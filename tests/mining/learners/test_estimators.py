import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

from mining.learners import LEARNER_NAMES, make_learner

from .tables import QUICK, any_graduates, fit, graduates, noise


@parametrize_with_checks([make_learner(name) for name in LEARNER_NAMES])
def test_scikit_learn_checks(estimator, check):
    check(estimator)


def test_works_in_a_pipeline_and_a_grid_search():
    search = GridSearchCV(
        make_pipeline(make_learner("corr-id3")),
        {"correlationid3__shrinkage": [20, 1e6]},
        scoring="neg_log_loss",
    )
    assert search.fit(*graduates()).best_params_ == {"correlationid3__shrinkage": 20}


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
    ],
)
def test_bad_parameters_are_named(params, message):
    with pytest.raises(ValueError, match=message):
        fit(*graduates(), **params)


def test_an_adjustment_favours_its_attribute():
    labels = np.repeat([0, 1], 100)
    frame = {"better": np.roll(labels, 10), "worse": np.roll(labels, -15)}
    assert fit(frame, labels).tree_.split_attribute(0) == "better"
    assert fit(frame, labels, adjustments={"worse": 1}).tree_.split_attribute(0) == "worse"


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


def test_a_clean_rule_gives_just_its_own_splits():
    frame, _ = graduates(3000)
    model = fit(frame, (frame.score > 75) & frame.cadre)
    assert model.get_n_leaves() == 3
    assert set(model.tree_.importances()) == {"score", "cadre"}
    assert 75 in [model.tree_.condition(node).up_to for node in range(1, 5)]


@QUICK
@given(any_graduates)
def test_results_ignore_column_order_and_category_names(table):
    frame, labels = table
    renamed = frame.assign(
        major=frame.major.map({"law": "法", "art": "z", "maths": "", "rare": "a"})
    )
    renamed = renamed[renamed.columns[::-1]]
    expected = fit(frame, labels).predict_proba(frame)
    assert fit(renamed, labels).predict_proba(renamed) == pytest.approx(expected)


def test_results_repeat_for_a_seed():
    first, second = (fit(*graduates(gaps=0.1), random_state=7) for _ in range(2))
    assert first.tree_.to_json() == second.tree_.to_json()


def test_fitting_and_predicting_leave_the_frame_alone():
    frame, labels = graduates(gaps=0.1)
    as_objects = frame.astype(object).where(frame.notna(), None)
    originals = frame.copy(), as_objects.copy()
    fit(frame, labels).predict(as_objects)
    pd.testing.assert_frame_equal(frame, originals[0])
    assert as_objects.to_dict("list") == originals[1].to_dict("list")
