import json

import numpy as np
import pandas as pd
import pytest

from mining.learners import make_learner
from mining.learners.sweep import sweep_adjustments

from .tables import fit, graduates, noise


def misleading(rows=240, seed=0):
    """The school settles the class, but the score prefers a rough two-valued copy of it."""
    rng = np.random.default_rng(seed)
    school = rng.integers(14, size=rows)
    labels = np.where(school < 7, "study", "employed")
    rough = (school < 7) ^ (rng.random(rows) < 0.2)
    return pd.DataFrame({"school": school.astype(str), "rough": rough}), labels


def test_the_result_is_strict_json_with_a_curve_for_each_attribute():
    steps, learner = [], make_learner("corr-id3")
    result = sweep_adjustments(learner, *graduates(), on_progress=lambda *step: steps.append(step))
    assert json.loads(json.dumps(result, allow_nan=False)) == result
    assert result["alphas"] == pytest.approx(np.linspace(0, 1, 11))
    assert [curve["attribute"] for curve in result["curves"]][::3] == ["score", "height"]
    for curve in result["curves"]:
        assert curve["accuracy"][0] == result["curves"][0]["accuracy"][0]
        assert curve["accuracy"][result["alphas"].index(curve["best"])] == max(curve["accuracy"])
    assert steps == [(1, 4), (2, 4), (3, 4), (4, 4)]
    assert result == sweep_adjustments(learner, *graduates())
    assert not hasattr(learner, "tree_")


def test_noise_earns_no_adjustment_and_no_accuracy():
    for seed in range(5):
        frame, labels = noise(400, seed)
        result = sweep_adjustments(make_learner("corr-id3"), frame, labels)
        assert result["adjustments"] == {}
        best = max(max(curve["accuracy"]) for curve in result["curves"])
        assert best < pd.Series(labels).value_counts(normalize=True).max() + 0.04


def test_an_adjustment_that_helps_is_found_and_used():
    model = fit(*misleading(), adjustments="auto")
    assert list(model.adjustments_) == ["school"]
    assert model.adjustments_ == model.sweep_["adjustments"]
    unseen = misleading(seed=1)
    assert model.score(*unseen) > fit(*misleading()).score(*unseen)


def test_one_class_is_judged_against_the_rest():
    overall = fit(*graduates(), adjustments="auto").sweep_
    study = fit(*graduates(), adjustments="auto", adjust_for="study").sweep_
    assert study["curves"][0]["accuracy"][0] > overall["curves"][0]["accuracy"][0] + 0.1
    with pytest.raises(ValueError, match="No row has the class 'abroad'"):
        sweep_adjustments(make_learner("corr-id3"), *graduates(), target_class="abroad")


def test_a_fold_without_the_class_is_fitted_without_adjustments():
    model = fit(*graduates(), adjustments="auto", adjust_for="abroad")
    assert (model.adjustments_, model.sweep_) == ({}, None)


def test_only_the_strongest_attributes_are_swept():
    frame, labels = graduates(300)
    padding = pd.DataFrame(np.random.default_rng(0).random((300, 12))).add_prefix("a")
    curves = sweep_adjustments(make_learner("corr-id3"), frame.join(padding), labels)["curves"]
    assert len(curves) == 8
    assert curves[0]["attribute"] == "score"


def test_too_few_rows_give_no_curves():
    assert sweep_adjustments(make_learner("corr-id3"), *graduates(3))["curves"] == []


def test_a_learner_without_coefficients_is_refused():
    with pytest.raises(ValueError, match="no adjustment coefficients"):
        sweep_adjustments(make_learner("c45"), *graduates())
