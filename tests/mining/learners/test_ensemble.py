import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import log_loss
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

from mining.learners import make_learner
from mining.learners.blending import bagging, problem
from mining.learners.ensemble import Ensemble

from .tables import graduates, noise


@pytest.fixture(autouse=True)
def small_forest(monkeypatch):
    monkeypatch.setattr(bagging, "N_TREES", 15)


def fit(frame, labels, **params):
    return Ensemble(**params).fit(pd.DataFrame(frame), labels)


def held_out_loss(learner, frame, labels, rows):
    learner.fit(frame[:rows], labels[:rows])
    return log_loss(labels[rows:], learner.predict_proba(frame[rows:]))


@parametrize_with_checks([Ensemble()])
def test_scikit_learn_checks(estimator, check):
    check(estimator)


def test_it_forecasts_better_than_a_tree():
    table = graduates(3000, gaps=0.1)
    tree = make_learner("corr-id3")
    assert held_out_loss(Ensemble(), *table, 500) < 0.98 * held_out_loss(tree, *table, 500)


def test_it_learns_attributes_that_matter_only_together():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(1500, 4)))
    labels = ((frame[0] > 0) ^ (frame[1] > 0)).to_numpy()
    assert held_out_loss(Ensemble(), frame, labels, 500) < 0.2


@pytest.mark.parametrize("seed", range(3))
def test_noise_gives_about_the_base_rate(seed):
    frame, labels = noise(3000, seed)
    shares = pd.Series(labels).value_counts(normalize=True)
    assert held_out_loss(Ensemble(), frame, labels, 400) < -1.025 * shares @ np.log(shares)


def test_it_works_in_a_pipeline_and_a_grid_search():
    search = GridSearchCV(make_pipeline(Ensemble()), {"ensemble__random_state": [1, 2]}, cv=2)
    assert search.fit(*graduates(150)).best_score_ > 0.5


def test_results_follow_the_seed_and_not_column_order_or_category_names():
    frame, labels = graduates(300, gaps=0.1)
    forecast = fit(frame, labels).predict_proba(frame)
    other = frame.iloc[:, ::-1].replace({"art": 'z"<b>', "maths": "数学", "law": "a"})
    assert np.array_equal(fit(other, labels).predict_proba(other), forecast)
    assert not np.array_equal(fit(frame, labels, random_state=1).predict_proba(frame), forecast)


def test_columns_are_found_by_name_at_prediction():
    frame, labels = graduates(150)
    model = fit(frame, labels)
    shuffled = frame.iloc[:, ::-1].assign(extra=1)
    assert np.array_equal(model.predict_proba(shuffled), model.predict_proba(frame))
    assert model.predict_proba(frame[:0]).shape == (0, 3)
    with pytest.raises(ValueError, match="absent: score"):
        model.predict(frame.drop(columns="score"))


def test_values_never_seen_in_training_get_a_middling_forecast():
    frame, labels = graduates(300)
    model = fit(frame, labels)
    rows = pd.DataFrame({"score": [50, None, 90], "major": "new", "cadre": None, "height": np.inf})
    low, unknown, high = model.predict_proba(rows)[:, list(model.classes_).index("study")]
    assert low < unknown < high


@pytest.mark.parametrize("classes", [[False, True], [3, 10], [1.0, 2.0], ['"<b>', "就业"]])
def test_labels_keep_their_type(classes):
    labels = np.repeat(classes, 30)
    predicted = fit({"x": np.arange(60)}, labels).predict(pd.DataFrame({"x": [3, 55]}))
    assert predicted.tolist() == classes
    assert predicted.dtype == labels.dtype


def test_a_class_with_one_row_is_unlikely_but_possible():
    frame, labels = graduates(200)
    labels[0] = "abroad"
    forecast = fit(frame, labels).predict_proba(graduates(200, seed=1)[0])
    assert 0 < forecast[:, 0].min() <= forecast[:, 0].mean() < 0.03


@pytest.mark.parametrize(
    ("cells", "labels"),
    [([1.0], "a"), ([1.0, 2.0], "ab"), (range(20), "a" * 20), ([7] * 20, "aaab" * 5)],
)
def test_with_nothing_to_learn_it_gives_the_base_rate(cells, labels):
    model = fit({"x": cells, "empty": np.nan}, list(labels))
    shares = pd.Series(list(labels)).value_counts(normalize=True).sort_index()
    assert model.predict_proba(pd.DataFrame({"x": [5]}))[0] == pytest.approx(shares, abs=0.001)
    assert (model.get_n_leaves(), model.blend_.importances()) == (1, {})
    assert model.blend_.describe().startswith("The base rate")


def test_names_alone_teach_nothing():
    model = fit({"name": [f"student {row}" for row in range(40)]}, list("aaab") * 10)
    forecast = model.predict_proba(pd.DataFrame({"name": ["student 3", "new"]}))
    assert forecast[:, 0] == pytest.approx([0.75, 0.75], abs=0.02)


def test_numbers_stored_as_text_are_categories():
    model = fit({"x": ["1", "2", "3"] * 20}, list("aba") * 20)
    assert model.predict(pd.DataFrame({"x": [1.0, 2.0, 3.0]})).tolist() == list("aba")


def test_thousands_of_categories_are_learnt():
    codes = np.random.default_rng(0).integers(1500, size=9000)
    frame, labels = pd.DataFrame({"school": codes.astype(str)}), codes % 2
    assert held_out_loss(Ensemble(), frame, labels, 8000) < 0.15


@pytest.mark.parametrize(
    "values",
    [
        [1.0, np.nextafter(1.0, 2)],
        [-np.inf, np.inf],
        [5.0, np.inf],
        [-1.7e308, 1.7e308],
        [0.0, 5e-324],
        [3.0, np.nan],
    ],
)
def test_awkward_numbers_are_told_apart(values):
    model = fit({"x": values * 30}, ["a", "b"] * 30)
    assert model.predict_proba(pd.DataFrame({"x": values})).diagonal().min() > 0.9


def test_a_few_infinities_do_not_flatten_the_other_numbers():
    frame, labels = graduates(1500)
    spoilt = frame.copy()
    spoilt.loc[:3, "score"] = [np.inf, -np.inf, 1e12, 9999]
    losses = [held_out_loss(Ensemble(), each, labels, 400) for each in (frame, spoilt)]
    assert losses[1] < 1.03 * losses[0]


def test_without_openmp_it_warns_and_does_without_boosting(monkeypatch):
    class Unloadable:
        def __getattr__(self, name):
            raise OSError("libgomp.so.1 not found")

    with monkeypatch.context() as patch:
        patch.setitem(sys.modules, "mining.learners.blending.boosting", Unloadable())
        with pytest.warns(RuntimeWarning, match="libomp on macOS"):
            model = fit(*graduates(200))
    assert "boosted" not in model.blend_.describe()
    assert model.score(*graduates(500, seed=1)) > 0.6


def test_a_large_table_keeps_the_models_of_its_one_fold(monkeypatch):
    monkeypatch.setattr(problem, "LARGE_TABLE_ROWS", 1000)
    monkeypatch.setattr(problem, "ENOUGH_HELD_OUT_ROWS", 100)
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(2000, 3)))
    labels = (frame[0] * frame[1] > 0).to_numpy()
    assert held_out_loss(Ensemble(), frame, labels, 1500) < 0.2
