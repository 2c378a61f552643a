import json

import pandas as pd
import pytest
from sklearn.dummy import DummyClassifier

from mining.learners import make_learner
from mining.learners.comparison import compare
from mining.learners.evaluation import evaluate

from .tables import graduates


def compared(frame, labels, **options):
    learners = {"guess": DummyClassifier(), "tree": make_learner("corr-id3")}
    result = compare(learners, frame, labels, **options)
    return json.loads(json.dumps(result, allow_nan=False))["results"]


@pytest.mark.parametrize("cohorts", [None, pd.Series([1, 2, 3] * 200)])
def test_learners_meet_the_folds_of_a_single_evaluation(cohorts):
    guess, tree = compared(*graduates(), cohorts=cohorts, seed=3)
    alone = evaluate(make_learner("corr-id3"), *graduates(), cohorts=cohorts, seed=3)
    assert tree["evaluation"]["log_loss"] == alone["log_loss"]
    assert guess["evaluation"]["log_loss"] == pytest.approx(alone["base_rate"]["log_loss"])


def test_the_gap_from_the_best_is_paired():
    guess, tree = compared(*graduates())
    gap = guess["evaluation"]["log_loss"] - tree["evaluation"]["log_loss"]
    assert tree["against_best"] == [0, 0]
    assert 0 < guess["against_best"][0] < gap < guess["against_best"][1]


def test_a_tree_converges_from_the_base_rate_to_its_own_loss():
    guess, tree = compared(*graduates())
    figures = tree["evaluation"]
    assert tree["convergence"][0] == pytest.approx(figures["base_rate"]["log_loss"], abs=0.002)
    assert tree["convergence"][-1] == pytest.approx(figures["log_loss"], abs=0.002)
    assert tree["leaves"] == make_learner("corr-id3").fit(*graduates()).get_n_leaves()
    assert (guess["convergence"], guess["leaves"]) == ([], None)


def test_fits_are_timed_on_growing_samples_that_have_every_class():
    frame, labels = graduates(200)
    labels[:2] = "abroad"
    learner = DummyClassifier(strategy="constant", constant="abroad")
    (result,) = compare({"constant": learner}, frame, labels)["results"]
    assert [rows for rows, _ in result["times"]] == pytest.approx([40, 80, 120, 160, 200], abs=3)


def test_progress_counts_up_to_its_total():
    calls = []
    compared(*graduates(100), on_progress=lambda *call: calls.append(call))
    assert calls == [(done, 30) for done in range(31)]


def test_a_comparison_of_nothing_is_refused():
    with pytest.raises(ValueError, match="at least one"):
        compare({}, *graduates(20))
