import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings

from mining.learners.blending import blend as blend_module
from mining.learners.blending.blend import Blend
from mining.learners.blending.grove_walk import add_scores
from mining.learners.blending.problem import BlendProblem
from mining.learners.columns import named_columns
from mining.learners.conditions import Condition
from mining.learners.encoding import encode_attribute, encode_labels
from mining.learners.ensemble import Ensemble
from mining.learners.stored import load_predictor, predictor_of

from .tables import QUICK, any_graduates, fit, graduates, holds


def stored_again(predictor):
    return load_predictor(
        json.loads(json.dumps(predictor.to_json(), allow_nan=False, sort_keys=True))
    )


@pytest.fixture(scope="module")
def table():
    frame, labels = graduates(600, gaps=0.1)
    return frame.assign(constant="x", empty=np.nan), labels


@pytest.fixture(scope="module")
def blend(table):
    return stored_again(predictor_of(Ensemble().fit(*table)))


@settings(QUICK, max_examples=6)
@given(any_graduates)
def test_the_stored_blend_predicts_and_its_reasons_add_up(table):
    model, (new, _) = Ensemble().fit(*table), graduates(50, seed=1, gaps=0.2)
    blend, forecast = stored_again(model.blend_), model.predict_proba(new)
    assert np.array_equal(blend.predict_proba(new), forecast)
    assert blend.to_json() == model.blend_.to_json()
    reasons = blend.explain(new)
    assert reasons.sum(axis=1) == pytest.approx(forecast - blend.baseline, abs=1e-9)
    assert reasons.sum(axis=2) == pytest.approx(0, abs=1e-9)


@pytest.mark.parametrize("n_classes", [2, 3])
@pytest.mark.parametrize("extra_trees", [False, True])
def test_a_grove_scores_as_lightgbm_does(lightgbm, n_classes, extra_trees):
    from mining.learners.blending.boosting import as_grove

    frame, labels = graduates(400, gaps=0.2)
    labels = encode_labels(labels)[1].clip(max=n_classes - 1)
    columns = named_columns(frame)
    problem = BlendProblem.of(
        [encode_attribute(*each) for each in columns.items()], columns, labels, 0
    )
    params = {"objective": "binary"} if n_classes == 2 else {"objective": "softmax", "num_class": 3}
    params |= {"extra_trees": extra_trees, "verbosity": -1, "num_threads": 1}
    booster = lightgbm.train(params, lightgbm.Dataset(problem.tree_matrix, labels), 20)
    grove = as_grove(problem, booster, 20)
    scores = np.tile(grove.mean_scores(n_classes), (400, 1))
    add_scores(grove, problem.codes, scores)
    expected = booster.predict(problem.tree_matrix, raw_score=True)
    assert (scores[:, 1] if n_classes == 2 else scores) == pytest.approx(expected)


def test_reasons_point_the_right_way(blend, table):
    frame, _ = table
    towards_study = blend.explain(frame)[:, :, blend.classes.index("study")]
    score, major, *_ = towards_study.T
    assert score[frame.score > 80].min() > 0 > score[frame.score < 60].max()
    assert major[frame.major == "maths"].mean() > 0 > major[frame.major == "law"].mean()


def test_unused_attributes_get_exactly_nothing_and_are_not_needed(blend, table):
    frame, _ = table
    assert not blend.explain(frame.drop(columns=["constant", "empty"]))[:, -2:].any()
    assert blend.missing_report()[-2:] == [
        {"attribute": "constant", "missing": 0, "dropped": "constant"},
        {"attribute": "empty", "missing": 600, "dropped": "empty"},
    ]


def test_reasons_do_not_depend_on_how_many_rows_are_explained_at_once(blend, table, monkeypatch):
    whole = blend.explain(table[0])
    monkeypatch.setattr(blend_module, "CHUNK_CELLS", 100)
    assert blend.explain(table[0]) == pytest.approx(whole)


def test_importances_rank_signal_above_noise(blend):
    importances = blend.importances()
    first, *_, last = importances
    assert (first, last) == ("score", "height")
    assert sum(importances.values()) == pytest.approx(1)


@pytest.mark.parametrize("attribute", ["score", "major", "cadre", "constant", "empty"])
def test_evidence_counts_the_training_rows_that_meet_its_condition(blend, table, attribute):
    frame, labels = table
    positions, groups = blend.evidence(attribute, frame[attribute])
    assert groups
    for position, (condition, counts) in enumerate(groups):
        meets = np.array([holds(condition, row) for row in frame.to_dict("records")])
        assert np.array_equal(meets, positions == position)
        assert counts == [np.sum(labels[meets] == name) for name in blend.classes]
        assert sum(counts) >= 5


def test_evidence_has_round_bounds_and_no_small_groups(blend):
    _, groups = blend.evidence("score", [70.0])
    assert all(float(condition.up_to or 0).is_integer() for condition, _ in groups)
    positions, groups = blend.evidence("major", pd.Series(["new", "law", None]))
    assert positions[0] == -1
    assert [groups[position][0] for position in positions[1:]] == [
        Condition("major", ("law",)),
        Condition("major", missing=True),
    ]


def test_a_tree_is_stored_and_loaded_by_the_same_calls(table):
    model = fit(*table)
    assert stored_again(predictor_of(model)).to_json() == model.tree_.to_json()


def test_an_unknown_format_is_refused(blend):
    with pytest.raises(ValueError, match="Upgrade Gradcast"):
        Blend.from_json(blend.to_json() | {"format": 99})


def test_reading_a_blend_or_checking_drift_loads_no_learning_library(blend):
    script = (
        "import json, sys, mining.learners.drift, mining.learners.stored as stored;"
        "stored.load_predictor(json.load(sys.stdin)).importances();"
        "print({'sklearn', 'numba', 'lightgbm'} & set(sys.modules))"
    )
    command, stored = [sys.executable, "-c", script], json.dumps(blend.to_json())
    assert subprocess.check_output(command, input=stored, text=True).strip() == "set()"
