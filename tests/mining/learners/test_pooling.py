import numpy as np
import pandas as pd
import pytest
from scipy.special import xlogy

from mining.learners import make_learner, pooling
from mining.learners.grower import grow
from mining.learners.tabulating import count_rows, tabulate
from mining.learners.workspace import Nodes, Scratch, Shelves

from .tables import fit, graduates


def borrowed_table_by_definition(codes, labels, inside, ordered, weight):
    """Return the counts of the rows `inside` by value, after borrowing from the other rows."""
    values = np.unique(codes[inside])

    def contrasts(rows):
        chosen = codes[rows] <= values[:, None] if ordered else codes[rows] == values[:, None]
        classes, sizes = np.eye(3)[labels[rows]], chosen.sum(axis=1, keepdims=True)
        shares = classes.mean(axis=0)
        variance = sizes * (1 - sizes / rows.sum()) * shares * (1 - shares)
        return sizes * shares, chosen @ classes - sizes * shares, variance

    expected, excess, variance = contrasts(inside)
    _, other_excess, other_variance = contrasts(~inside)
    effect = (excess + weight * other_excess) / (variance + weight * other_variance + 1e-12)
    counts = expected + effect * variance
    counts -= (effect * variance).sum(axis=1, keepdims=True) * expected[0] / expected[0].sum()
    return np.diff(counts, axis=0, prepend=0) if ordered else counts


@pytest.mark.parametrize("name", ["major", "score"])
def test_a_borrowed_table_follows_its_definition(name):
    fitter = make_learner("corr-id3").prepare(*graduates(200, gaps=0.1))
    problem, attribute, inside = fitter.problem, fitter.names.index(name), np.arange(200) < 60
    nodes, scratch = Nodes.blank(2, 3), Scratch.sized_for(problem)
    nodes.span[:, :2] = [0, 60], [60, 200]
    nodes.counts[:] = [np.bincount(problem.labels[rows]) for rows in (inside, ~inside)]
    shelves = Shelves.holding(problem, np.arange(200), 200, divided=False)

    assert pooling.pool_level(problem, shelves.records, nodes, 0, 2, scratch) == 200
    count_rows(problem.records[:60], problem.offsets, scratch.histogram)
    m = tabulate(problem, attribute, scratch)
    pooling.borrow(problem, attribute, nodes.counts[0], 60, 0.4, 2.0, scratch, m)

    expected = borrowed_table_by_definition(
        problem.records[:, attribute], problem.labels, inside, name == "score", 0.4
    )
    assert scratch.table[:m] == pytest.approx(2 * expected, abs=1e-6)
    assert scratch.table[:m].sum(axis=1) == pytest.approx(scratch.sizes[:m])


def test_a_small_node_prefers_the_attribute_that_matters_elsewhere_too(monkeypatch):
    small, large = np.repeat([0, 1], [10, 30]), np.repeat([0, 1], [150, 50])
    frame = {
        "school": ["small"] * 40 + ["large"] * 200,
        "lucky": [*np.roll(small, 1), *np.arange(200) % 2],
        "steady": [*np.roll(small, -2), *np.roll(large, -10)],
    }
    priorities = {"school": 100, "lucky": 1, "steady": 1}

    def split_of_the_small_school():
        tree = fit(frame, [*small, *large], "priority-id3", priorities=priorities).tree_
        assert tree.condition(2).values == ("small",)
        return tree.split_attribute(2)

    assert split_of_the_small_school() == "steady"
    monkeypatch.setattr(pooling, "BORROWED_ROWS", 0.0)
    assert split_of_the_small_school() == "lucky"


def test_opposite_effects_in_two_branches_are_both_found():
    score, first = np.arange(400) % 100, np.arange(400) < 200
    labels = np.where(first, score >= 20, score < 20)
    frame = pd.DataFrame({"score": score, "first": first})
    model = fit(frame, labels)
    assert model.get_n_leaves() == 4
    assert model.score(frame, labels) == 1


def test_a_clean_split_of_a_small_node_survives_having_no_effect_elsewhere():
    frame = pd.DataFrame({"small": np.arange(420) < 20, "even": np.arange(420) % 2 == 0})
    labels = np.where(frame.small, frame.even, np.arange(420) % 20 < 4)
    model = fit(frame, labels, shrinkage=5)
    assert model.tree_.split_attribute(0) == "small"
    assert model.tree_.split_attribute(2) == "even"


def test_evidence_comes_from_a_nodes_own_rows():
    learner = make_learner("corr-id3")
    problem = learner.prepare(*graduates()).problem
    branches, nodes = grow(learner.criterion, problem, np.arange(600))
    splits = np.flatnonzero(branches.n_children)
    assert len(splits) > 5
    for node in splits:
        counts = nodes.counts[nodes.parent == node]
        shares = nodes.counts[node] / nodes.counts[node].sum()
        gained = xlogy(counts, counts / counts.sum(axis=1, keepdims=True)) - xlogy(counts, shares)
        assert nodes.evidence[node] == pytest.approx(gained.sum())


def test_a_split_pays_only_for_the_attributes_that_are_left():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.random((1000, 2)) < 0.5, columns=["a", "b"])
    learner = make_learner("corr-id3")
    problem = learner.prepare(frame, frame.sum(axis=1) + rng.normal(0, 0.7, 1000) > 1).problem
    _, nodes = grow(learner.criterion, problem, np.arange(1000))
    assert nodes.cost[:3] == pytest.approx([1 + np.log(2) / 2, 1, 1])
