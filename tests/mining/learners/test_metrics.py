import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest, norm
from sklearn import metrics

from mining.learners.intervals import share_interval
from mining.learners.metrics import held_out_figures

from .tables import QUICK


def figures_for(actual, forecast):
    n_classes = forecast.shape[1]
    base_rate = np.tile(np.arange(n_classes, 0, -1) / sum(range(n_classes + 1)), (len(actual), 1))
    figures = held_out_figures(list(range(n_classes)), actual, forecast, base_rate)
    return json.loads(json.dumps(figures, allow_nan=False))


def calibrated(rows, seed):
    """Scores are normal, one unit apart for the two classes, so the true figures are known."""
    rng = np.random.default_rng(seed)
    actual = rng.integers(2, size=rows)
    second = 1 / (1 + np.exp(-rng.normal(actual - 0.5)))
    return actual, np.column_stack([1 - second, second])


@QUICK
@given(st.integers(2, 400), st.integers(2, 4), st.integers(1, 300), st.integers(0, 10_000))
def test_any_forecast_gives_sound_figures(rows, n_classes, leaves, seed):
    rng = np.random.default_rng(seed)
    actual = rng.integers(n_classes, size=rows)
    forecast = rng.dirichlet(np.ones(n_classes), leaves)[rng.integers(leaves, size=rows)]
    figures = figures_for(actual, forecast)
    for name in ("accuracy", "log_loss"):
        assert figures[f"{name}_interval"][0] <= figures[name] <= figures[f"{name}_interval"][1]
    for label, each in enumerate(figures["per_class"]):
        for name, interval in each["intervals"].items():
            assert (interval is None) == (each[name] is None)
            assert interval is None or 0 <= interval[0] <= each[name] <= interval[1] <= 1
        assert sum(part["rows"] for part in each["calibration"]) == rows
        assert max(len(each["roc"]), len(each["pr"])) <= 50
        if each["auc"] is None:
            assert each["roc"] == each["pr"] == []
            continue
        truth = actual == label, forecast[:, label]
        assert each["auc"] == pytest.approx(metrics.roc_auc_score(*truth))
        assert each["average_precision"] == pytest.approx(metrics.average_precision_score(*truth))
        assert (each["roc"][0], each["roc"][-1]) == ([0, 0], [1, 1])
        assert metrics.auc(*np.transpose(each["roc"])) == pytest.approx(each["auc"], abs=0.02)


@pytest.mark.parametrize(("hits", "rows"), [(0, 7), (3, 10), (50, 50)])
def test_shares_have_wilsons_interval(hits, rows):
    expected = binomtest(hits, rows).proportion_ci(method="wilson")
    assert share_interval(hits, rows) == pytest.approx(list(expected), abs=1e-4)


def test_intervals_hold_the_truth_about_95_times_in_100():
    truth = dict.fromkeys(["accuracy", "precision", "recall", "f1"], norm.cdf(0.5))
    truth["auc"] = norm.cdf(0.5**0.5)
    trials = [figures_for(*calibrated(120, seed))["per_class"][1] for seed in range(300)]
    for name, value in truth.items():
        low, high = np.transpose([each["intervals"][name] for each in trials])
        assert 0.92 <= np.mean((low <= value) & (value <= high)) <= 0.985, name


def test_a_perfect_ranking_of_a_few_rows_is_still_uncertain():
    forecast = np.array([[0.9, 0.1]] * 3 + [[0.2, 0.8]] * 3)
    low, high = figures_for(np.repeat([0, 1], 3), forecast)["per_class"][0]["intervals"]["auc"]
    assert low < 0.7 < high == 1


def test_overconfidence_shows_in_the_calibration_error():
    actual, forecast = calibrated(20_000, 0)
    bold = forecast**3 / (forecast**3).sum(axis=1, keepdims=True)
    assert figures_for(actual, forecast)["calibration_error"] < 0.015
    assert figures_for(actual, bold)["calibration_error"] > 0.1


def test_each_class_stands_beside_the_base_rate():
    actual = np.repeat([0, 1], [30, 10])
    common, rare = (
        each["base_rate"] for each in figures_for(actual, calibrated(40, 0)[1])["per_class"]
    )
    assert (common["precision"], common["recall"], common["auc"]) == (0.75, 1, 0.5)
    assert (rare["precision"], rare["recall"], rare["average_precision"]) == (None, 0, 0.25)
