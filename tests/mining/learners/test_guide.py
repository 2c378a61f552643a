import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from scipy.special import xlogy
from sklearn.metrics import log_loss

from mining.learners import effects, guide, make_learner
from mining.learners.grower import grow
from mining.learners.shrinkage import guided_probabilities

from .tables import QUICK, any_graduates, fit, graduates


def prepared(frame, labels):
    return make_learner("corr-id3").prepare(pd.DataFrame(frame), labels).problem


def forecasts(frame, labels):
    problem = prepared(frame, labels)
    return guide.guide_forecasts(problem, problem.records)


def test_the_guide_recovers_a_line_a_hump_categories_and_missing_cells():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.uniform(-1, 1, (4000, 3)), columns=["line", "hump", "idle"])
    frame["major"], gaps = rng.choice(["art", "law", "maths"], 4000), rng.random(4000) < 0.2
    odds = np.where(gaps, 1.5, frame.line) + 1 - 3 * frame.hump**2 - (frame.major == "law")
    chances = 1 / (1 + np.exp(-odds))
    found = forecasts(frame.assign(line=frame.line.mask(gaps)), rng.random(4000) < chances)
    assert np.abs(found[:, 1] - chances).mean() < 0.06


@pytest.mark.parametrize("ordered", [False, True])
def test_an_idle_attributes_prior_narrows_and_a_strong_ones_widens(ordered):
    def scale_after(error):
        state = effects.Effects.blank(np.array([0, 3]), 1)
        state.ranks[1:] = -0.25, 0.25
        state.curvature[:, 0], state.error[:, 0] = [0, 50, 50], [0, -error, error]
        effects.improve_effect(state, 0, 0, 3, ordered)
        return state.scales[0]

    assert scale_after(1) < 0.5 < 2 < scale_after(50)


def test_a_numbers_step_solves_its_penalised_least_squares():
    rng = np.random.default_rng(0)
    state = effects.Effects.blank(np.array([0, 7]), 1)
    ranks, weights, errors = np.sort(rng.random(6)) - 0.5, rng.random(6) * 20, rng.normal(size=6)
    state.ranks[1:], state.curvature[:, 0], state.error[:, 0] = ranks, [0, *weights], [0, *errors]

    effects.improve_effect(state, 0, 0, 7, True)

    intercept, line = errors.sum() / weights.sum(), ranks / effects.RANK_SPREAD
    errors = errors - intercept * weights
    slope = errors @ line / (weights @ line**2 + 1 / effects.SLOPE_VARIANCE)
    rises = np.diff(np.eye(6), axis=0)
    roughness = rises.T @ (rises / (effects.WALK_VARIANCE * np.diff(ranks))[:, None])
    curve = np.linalg.solve(np.diag(weights) + roughness, errors - slope * line * weights)
    assert state.step[1:, 0] == pytest.approx(intercept + slope * line + curve)


@QUICK
@given(any_graduates)
def test_the_parts_of_a_row_add_up_to_one_row(table):
    problem = prepared(*table)
    if not problem.guided:
        assert problem.n_classes == 1
        return
    records = guide.with_guide(problem, np.arange(len(problem.labels))).records
    histogram = np.empty((problem.offsets[-1], problem.n_classes), np.int32)
    guide.count_guided_rows(records, problem.offsets, histogram)
    lines = (problem.records[:, :-1] + problem.offsets[:-1]).ravel()
    assert (histogram >= 0).all()
    assert (
        histogram.sum(axis=1) == guide.ROW_PARTS * np.bincount(lines, None, len(histogram))
    ).all()


def test_the_guide_never_sees_the_rows_that_are_held_out():
    problem, rows = prepared(*graduates()), np.arange(400)
    before = guide.with_guide(problem, rows).records
    problem.records[400:] = problem.records[0]
    assert (guide.with_guide(problem, rows).records == before).all()


def test_evidence_is_the_roots_own_and_blended_below_it():
    learner = make_learner("corr-id3")
    branches, nodes = grow(learner.criterion, prepared(*graduates()), np.arange(600))
    blended = 0.25 * nodes.counts + nodes.guide_parts / guide.ROW_PARTS
    splits = np.flatnonzero(branches.n_children)
    assert len(splits) > 5
    for node in splits:
        counts, credit = (blended, 7) if node else (nodes.counts, 1)
        below, shares = counts[nodes.parent == node], counts[node] / counts[node].sum()
        gained = xlogy(below, below / below.sum(axis=1, keepdims=True)) - xlogy(below, shares)
        assert nodes.evidence[node] == pytest.approx(credit * gained.sum(), rel=0.01)


def test_steps_are_shrunk_towards_the_trusted_share_of_the_guides():
    _, nodes = grow(make_learner("corr-id3").criterion, prepared(*graduates()), np.arange(600))
    found = guided_probabilities(nodes, np.array([900.0]), np.array([0.5]))[0]
    own, led = (x / x.sum(axis=1, keepdims=True) for x in (nodes.counts, nodes.guide_parts))
    for node, above in enumerate(nodes.parent[1:7], start=1):
        kept = 1 / (1 + 900 / nodes.counts[above].sum())
        step = kept * (own[node] - own[above]) + (1 - kept) * 0.5 * (led[node] - led[above])
        assert found[node] == pytest.approx(found[above] + step)


def test_a_guided_tree_forecasts_small_additive_tables_better(monkeypatch):
    frame, labels = graduates(3000, seed=99)

    def loss():
        models = [fit(*graduates(200, seed)) for seed in range(8)]
        return np.mean([log_loss(labels, model.predict_proba(frame)) for model in models])

    guided = loss()
    monkeypatch.setattr(guide, "MOST_ROWS", 0)
    assert guided < 0.99 * loss()


def test_a_node_of_one_class_is_never_split():
    tree = fit(*graduates(3000)).tree_
    assert (tree.counts > 0).sum(axis=1).min() == 1
    assert (tree.counts[tree.parent[1:]] > 0).sum(axis=1).min() > 1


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


def test_a_split_pays_only_for_the_attributes_that_are_left():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.random((1000, 2)) < 0.5, columns=["a", "b"])
    learner = make_learner("corr-id3")
    problem = learner.prepare(frame, frame.sum(axis=1) + rng.normal(0, 0.7, 1000) > 1).problem
    _, nodes = grow(learner.criterion, problem, np.arange(1000))
    assert nodes.cost[:3] == pytest.approx([1 + np.log(2) / 2, 1, 1])
