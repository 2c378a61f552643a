import json

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from sklearn.dummy import DummyClassifier

from mining.learners import make_learner
from mining.learners.evaluation import evaluate
from mining.learners.metrics import held_out_figures

from .tables import graduates, noise


def evaluated(frame, labels, **options):
    result = evaluate(make_learner("corr-id3"), frame, labels, **options)
    return json.loads(json.dumps(result, allow_nan=False))


def splits_seen(rows, **options):
    """Return the rows that each fold trained on and was tested on."""
    seen = []

    class Recorder(DummyClassifier):
        def fit(self, X, y):
            self.trained_on_ = set(X.index)
            return super().fit(X, y)

        def predict_proba(self, X):
            seen.append((self.trained_on_, set(X.index)))
            return super().predict_proba(X)

    evaluate(Recorder(), *graduates(rows), **options)
    return seen


def test_a_signal_beats_the_base_rate():
    result = evaluated(*graduates())
    low, high = result["improvement_interval"]
    assert (result["method"], result["folds"], result["rows"]) == ("cross-validation", 10, 600)
    assert result["classes"] == ["employed", "seeking", "study"]
    assert result["improvement"] == pytest.approx(
        1 - result["log_loss"] / result["base_rate"]["log_loss"]
    )
    assert 0 < low < result["improvement"] < high
    assert result["beats_base_rate"] is True


@pytest.mark.parametrize("seed", range(5))
def test_noise_does_not_beat_the_base_rate(seed):
    assert evaluated(*noise(300, seed))["beats_base_rate"] is False


def test_a_sure_but_tiny_improvement_does_not_count():
    actual = np.arange(100) % 2
    forecast = np.where(np.eye(2)[actual], 0.501, 0.499)
    figures = held_out_figures(["a", "b"], actual, forecast, np.full((100, 2), 0.5))
    assert figures["improvement_interval"][0] > 0
    assert figures["beats_base_rate"] is False


def test_figures_match_scikit_learns():
    rng = np.random.default_rng(0)
    actual, forecast = rng.integers(3, size=200), rng.dirichlet([1, 1, 1], 200)
    predicted = forecast.argmax(axis=1)
    figures = held_out_figures(list("abc"), actual, forecast, np.full((200, 3), 1 / 3))
    assert figures["log_loss"] == pytest.approx(metrics.log_loss(actual, forecast))
    assert figures["accuracy"] == metrics.accuracy_score(actual, predicted)
    assert figures["confusion"] == metrics.confusion_matrix(actual, predicted).tolist()
    truth, guess = actual == 1, predicted == 1
    scalars = {k: v for k, v in figures["per_class"][1].items() if not isinstance(v, list | dict)}
    assert scalars == pytest.approx(
        {
            "class": "b",
            "support": truth.sum(),
            "accuracy": metrics.accuracy_score(truth, guess),
            "misjudgement": metrics.zero_one_loss(truth, guess),
            "precision": metrics.precision_score(truth, guess),
            "recall": metrics.recall_score(truth, guess),
            "f1": metrics.f1_score(truth, guess),
            "auc": metrics.roc_auc_score(truth, forecast[:, 1]),
            "average_precision": metrics.average_precision_score(truth, forecast[:, 1]),
        }
    )


def test_the_interval_matches_a_bootstrap():
    rng = np.random.default_rng(0)
    forecast = rng.dirichlet([2, 2], 1000)
    actual = (rng.random(1000) < forecast[:, 1]).astype(int)
    losses = -np.log(forecast[np.arange(1000), actual])
    resampled = 1 - rng.choice(losses, (2000, 1000)).mean(axis=1) / np.log(2)
    figures = held_out_figures([0, 1], actual, forecast, np.full((1000, 2), 0.5))
    expected = np.quantile(resampled, [0.025, 0.975])
    assert figures["improvement_interval"] == pytest.approx(expected, abs=0.005)


def test_cross_validation_tests_each_row_once_and_unseen():
    seen = splits_seen(100)
    assert sorted(row for _, tested in seen for row in tested) == list(range(100))
    assert all(trained == set(range(100)) - tested for trained, tested in seen)


def test_the_backtest_trains_only_on_earlier_cohorts():
    cohorts = pd.Series([2024] * 100 + [2019] * 100 + [2021] * 100 + [None] * 20)
    assert splits_seen(320, cohorts=cohorts) == [
        (set(range(100, 200)), set(range(200, 300))),
        (set(range(100, 300)), set(range(100))),
    ]


@pytest.mark.parametrize(
    ("sizes", "tested"),
    [
        ({2020: 200, 2021: 200}, [2021]),
        ({2020: 20, 2021: 180, 2022: 200}, [2022]),
        (dict.fromkeys(range(2015, 2023), 100), [2018, 2019, 2020, 2021, 2022]),
        ({2020: 400}, []),
        ({2020: 30, 2021: 370}, []),
        ({2020: 390, 2021: 10}, []),
        ({None: 400}, []),
        ({2020: 100, 2021: 100, None: 600}, []),
    ],
)
def test_the_backtest_needs_enough_rows_on_both_sides(sizes, tested):
    cohorts = pd.Series([year for year, size in sizes.items() for _ in range(size)], dtype="Int64")
    result = evaluated(*graduates(len(cohorts)), cohorts=cohorts)
    assert result["tested_cohorts"] == tested
    assert result["method"] == ("backtest" if tested else "cross-validation")
    assert result["rows"] == (sum(sizes[year] for year in tested) or len(cohorts))


def test_a_class_with_one_row_is_tested_though_never_trained_on():
    frame, labels = graduates(200)
    labels[0] = "abroad"
    abroad = evaluated(frame, labels)["per_class"][0]
    assert (abroad["class"], abroad["support"]) == ("abroad", 1)
    assert (abroad["recall"], abroad["precision"]) == (0, None)


def test_a_class_absent_from_the_tested_cohorts_has_undefined_figures():
    frame, labels = graduates(400)
    labels[0] = "abroad"
    abroad = evaluated(frame, labels, cohorts=pd.Series([1] * 200 + [2] * 200))["per_class"][0]
    assert [abroad[key] for key in ("support", "recall", "f1", "auc")] == [0, None, None, None]


def test_two_rows_are_enough():
    assert evaluated(pd.DataFrame({"x": [1, 2]}), [True, False])["confusion"] == [[0, 1], [1, 0]]


@pytest.mark.parametrize(
    ("labels", "message"), [(["a", "a"], "two classes"), (["a"], "one entry for every row")]
)
def test_unusable_labels_are_refused(labels, message):
    with pytest.raises(ValueError, match=message):
        evaluated(pd.DataFrame({"x": [1, 2]}), labels)


def test_results_repeat_for_a_seed():
    losses = [evaluated(*graduates(200), seed=seed)["log_loss"] for seed in (1, 1, 2)]
    assert losses[0] == losses[1] != losses[2]


def test_progress_is_reported_and_can_cancel():
    calls = []

    def cancel_at_two(done, total):
        calls.append((done, total))
        if done == 2:
            raise InterruptedError

    with pytest.raises(InterruptedError):
        evaluated(*graduates(100), on_progress=cancel_at_two)
    assert calls == [(0, 10), (1, 10), (2, 10)]


def test_learners_see_the_labels_themselves():
    learner = DummyClassifier(strategy="constant", constant="study")
    result = evaluate(learner, *graduates(100))
    assert [each["recall"] for each in result["per_class"]] == [0, 0, 1]


def test_cohorts_add_up_to_the_backtest():
    result = evaluated(*graduates(500), cohorts=pd.Series([1] * 200 + [2] * 100 + [3] * 200))
    cohorts = pd.DataFrame(result["by_cohort"]).set_index("cohort")
    assert cohorts.rows.to_dict() == {2: 100, 3: 200}
    assert np.average(
        cohorts[["accuracy", "log_loss", "base_log_loss"]], 0, cohorts.rows
    ) == pytest.approx([result["accuracy"], result["log_loss"], result["base_rate"]["log_loss"]])
    assert evaluated(*graduates(100))["by_cohort"] == []


def test_groups_show_whom_the_model_fails():
    frame = pd.DataFrame({"x": np.arange(400) % 2}, index=np.arange(400)[::-1])
    labels = np.where(np.arange(400) < 40, 1, frame.x)
    groups = pd.DataFrame({"gender": ["F"] * 40 + ["M"] * 350 + ["X"] * 4 + [None] * 6})
    men, women = evaluated(frame, labels, groups=groups)["groups"]
    assert (men["value"], men["rows"], men["error_rate"]) == ("M", 350, 0)
    assert (women["attribute"], women["error_rate"]) == ("gender", 0.5)
    assert (women["recall"], women["false_alarms"]) == ([None, 0.5], [0.5, None])
    assert women["error_interval"] == pytest.approx([0.352, 0.648], abs=0.001)


def test_only_the_twelve_largest_groups_are_listed():
    groups = pd.DataFrame({"town": [str(size) for size in range(5, 25) for _ in range(size)]})
    listed = evaluated(*graduates(len(groups)), groups=groups)["groups"]
    assert [each["rows"] for each in listed] == list(range(24, 12, -1))
    with pytest.raises(ValueError, match="every row"):
        evaluated(*graduates(100), groups=groups)
