import pandas as pd
import pytest
from sklearn.dummy import DummyClassifier
from sklearn.metrics import log_loss

from mining.learners import make_learner
from mining.learners.evaluation import evaluate


def read_summary(folder, name):
    """Return the attributes, the known outcomes, and what happened to the other students."""
    frame = pd.read_csv(folder / "summaries" / f"{name}.csv", index_col="student_id")
    answers = pd.read_csv(folder / "summaries" / f"{name}-answers.csv", index_col="student_id")
    known = frame.pop("status").dropna()
    return frame.drop(columns=["gender", "social_class"], errors="ignore"), known, answers.status


@pytest.mark.parametrize(("name", "worst_ratio"), [("campus", 1.0), ("trento", 1.01)])
def test_forecasts_against_the_base_rate(reference_data, name, worst_ratio):
    frame, known, answers = read_summary(reference_data, name)

    def loss(learner):
        learner.fit(frame.loc[known.index], known)
        return log_loss(answers, learner.predict_proba(frame.loc[answers.index]))

    assert loss(make_learner("corr-id3")) < worst_ratio * loss(DummyClassifier())


@pytest.mark.parametrize(("name", "has_signal"), [("campus", True), ("trento", False)])
def test_evaluation_tells_signal_from_none(reference_data, name, has_signal):
    frame, known, _ = read_summary(reference_data, name)
    result = evaluate(make_learner("corr-id3"), frame.loc[known.index], known)
    assert result["beats_base_rate"] is has_signal
