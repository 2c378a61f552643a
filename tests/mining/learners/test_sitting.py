import numpy as np
import pandas as pd
import pytest

from mining.learners import LEARNER_NAMES, make_learner
from mining.learners.evaluation import Examination
from mining.learners.sitting import Paper, Sitting


@pytest.mark.parametrize("name", LEARNER_NAMES)
def test_a_fold_comes_out_the_same_in_another_process(name):
    rng = np.random.default_rng(0)
    score, group = rng.normal(size=300), rng.choice(["甲", 'a "b"', "", "3", None], 300)
    labels = np.where(score + (group == "甲") + rng.normal(size=300) > 0.5, "yes", "no")
    frame = pd.DataFrame({"score": np.where(score > 1.5, np.nan, score), "组": group, "none": None})
    cohorts = pd.Series(np.repeat([2021, None, 2022, 2023], [120, 20, 80, 80]))
    options = {"adjustments": {"组": 0.5}} if name.endswith("id3") else {}
    own = Examination(frame, labels, cohorts, 0).sitting(make_learner(name, **options), True)
    here, there = (Paper.unpack(each.do(1)) for each in (own, Sitting.unpack(own.pack())))
    assert np.array_equal(here.forecast, there.forecast)
    assert here.convergence == there.convergence
    assert len(np.unique(here.forecast, axis=0)) > 1
