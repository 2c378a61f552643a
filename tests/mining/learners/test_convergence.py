import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import log_loss

from mining.learners.convergence import loss_by_splits

from .tables import each_tree, fit, graduates


@each_tree
def test_the_loss_runs_from_the_base_rates_to_the_whole_trees(learner):
    tree = fit(*graduates(300, gaps=0.1), learner).tree_
    frame, labels = graduates(seed=1, gaps=0.1)
    losses = loss_by_splits(tree, frame, labels)
    assert len(losses) == len(set(tree.parent))
    assert losses[0] == pytest.approx(log_loss(labels, [tree.probabilities[0]] * len(labels)))
    assert losses[-1] == pytest.approx(log_loss(labels, tree.predict_proba(frame)))
    assert losses[1] < losses[0]


def test_the_split_that_gains_more_comes_first():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.random((8000, 3)) < 0.5, columns=["first", "slight", "strong"])
    labels = np.where(frame["first"], 2 + frame.strong, frame.slight ^ (rng.random(8000) < 0.4))
    tree = fit(frame[:4000], labels[:4000]).tree_
    savings = -np.diff(loss_by_splits(tree, frame[4000:], labels[4000:]))
    assert savings[0] > savings[1] > 10 * savings[2] > 0


def test_a_large_tree_is_cut_short():
    assert len(loss_by_splits(fit(*graduates(20_000), "c45").tree_, *graduates(seed=1))) == 60


def test_a_class_the_tree_never_saw_has_a_finite_loss():
    tree = fit({"x": [1] * 4}, ["a", "b"] * 2).tree_
    losses = loss_by_splits(tree, pd.DataFrame({"x": [1, 1]}), ["a", "new"])
    assert losses == pytest.approx([-np.log(0.5 * 0.001) / 2])
