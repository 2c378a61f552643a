"""The ensemble's logistic model: a smooth curve for each number, an effect for each category."""

import warnings
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression

from mining.learners.blending.codebook import NO_VALUE
from mining.learners.blending.member import Member
from mining.learners.blending.problem import BlendProblem
from mining.learners.blending.weights import score_loss

STRENGTHS = (0.003, 0.015, 0.07, 0.3, 1.5, 7.0, 30.0)  # scikit-learn's C
FIRST_STRENGTH = 3
BENDS = (0.0, 0.5, 1.5)  # how freely a curve may leave the straight line
KNOT_QUANTILES = (0.02, 0.2, 0.4, 0.6, 0.8, 0.98)
CATEGORY_SCALE = 1.5
OUTLIER_SPREADS = 1.0
ANCHOR_WEIGHT = 0.1


class Additive(NamedTuple):
    intercept: np.ndarray
    effects: list[np.ndarray]  # codes x classes, for each attribute

    def scores(self, codes: np.ndarray) -> np.ndarray:
        scores = np.tile(self.intercept, (len(codes), 1))
        for attribute, effect in enumerate(self.effects):
            scores += effect[codes[:, attribute]]
        return scores


def fit_additive(problem: BlendProblem) -> tuple[Member, list[Additive]]:
    """Choose the penalty and the curves' freedom on the inner folds, then fit on every row.

    Each inner fold's model is returned too.
    """
    design = _Design(problem, BENDS[1])
    position = FIRST_STRENGTH
    best = design.trial(STRENGTHS[position])
    for step in (-1, 1):
        while 0 <= position + step < len(STRENGTHS):
            trial = design.trial(STRENGTHS[position + step])
            if trial.loss >= best.loss:
                break
            best, position = trial, position + step
        if position != FIRST_STRENGTH:
            break
    if any(values is not None for values in problem.bin_values):
        others = [_Design(problem, bend).trial(best.strength) for bend in BENDS[::2]]
        best = min(best, *others, key=lambda trial: trial.loss)
    model = best.fold_models[0]
    if problem.refits:
        model = best.design.fit(np.arange(len(problem.labels)), best.strength)
    return Member("", best.held_out, model.intercept, model.effects), best.fold_models


class _Trial(NamedTuple):
    design: "_Design"
    strength: float
    fold_models: list[Additive]
    held_out: np.ndarray
    loss: float


class _Design:
    """The columns of a logistic regression. Each attribute's basis has a row for each code."""

    def __init__(self, problem: BlendProblem, bend: float) -> None:
        self.problem = problem
        self.bases = [
            _basis(values, problem.code_counts(attribute), bend)
            for attribute, values in enumerate(problem.bin_values)
        ]
        blocks = [basis[problem.codes[:, attribute]] for attribute, basis in enumerate(self.bases)]
        rows = sparse.hstack(blocks, format="csr")
        # A blank row of each class, of little weight, keeps every class in every fold.
        matrix = sparse.vstack([rows, sparse.csr_array((problem.n_classes, rows.shape[1]))], "csr")
        self.matrix = matrix.toarray() if matrix.nnz > 0.15 * np.prod(matrix.shape) else matrix
        self.labels = np.append(problem.labels, np.arange(problem.n_classes))

    def trial(self, strength: float) -> _Trial:
        problem = self.problem
        models = [self.fit(split.train, strength) for split in problem.splits]
        held_out = np.vstack(
            [m.scores(problem.codes[s.test]) for m, s in zip(models, problem.splits, strict=True)]
        )
        loss = score_loss(held_out, problem.labels[problem.held_out])
        return _Trial(self, strength, models, held_out, loss)

    def fit(self, rows: np.ndarray, strength: float) -> Additive:
        n_rows = len(self.problem.labels)
        rows = np.append(rows, np.arange(n_rows, len(self.labels)))
        model = LogisticRegression(C=strength, tol=3e-4, max_iter=100)
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            model.fit(
                self.matrix[rows], self.labels[rows], np.where(rows < n_rows, 1, ANCHOR_WEIGHT)
            )
        weights = np.vstack([model.intercept_, model.coef_.T])
        if self.problem.n_classes == 2:
            weights = np.hstack([np.zeros_like(weights), weights])
        intercept, *parts = np.split(
            weights, np.cumsum([1, *(b.shape[1] for b in self.bases[:-1])])
        )
        return Additive(intercept[0], [b @ part for b, part in zip(self.bases, parts, strict=True)])


def _basis(bin_values: np.ndarray | None, counts: np.ndarray, bend: float) -> Any:
    if bin_values is None:
        return CATEGORY_SCALE * sparse.eye_array(len(counts), format="csr")[:, counts > 0]
    shares = counts[1:] / counts[1:].sum()
    line = _standardised(bin_values, shares)
    curves = np.column_stack([line, bend * _bends(line, shares)]) if bend else line[:, None]
    basis = np.vstack([np.zeros(curves.shape[1]), curves])
    if counts[NO_VALUE]:
        basis = np.column_stack([basis, CATEGORY_SCALE * (np.arange(len(counts)) == NO_VALUE)])
    return sparse.csr_array(basis)


def _quantiles(values: np.ndarray, shares: np.ndarray, levels: tuple[float, ...]) -> np.ndarray:
    return np.quantile(values, levels, weights=shares, method="inverted_cdf")


def _standardised(values: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """Centre and scale, after drawing in outliers and infinities, which would flatten the rest."""
    values = values.clip(-1e100, 1e100)
    ordinary = values[np.abs(values) < 1e100]
    if len(ordinary) > 1:
        reach = np.ptp(ordinary)
        values = values.clip(ordinary[0] - reach, ordinary[-1] + reach)
    low, high = _quantiles(values, shares, (0.05, 0.95))
    if reach := OUTLIER_SPREADS * (high - low):
        values = values.clip(low - reach, high + reach)
    centred = values - shares @ values
    return centred / (np.sqrt(shares @ centred**2) or 1.0)


def _bends(line: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """Return a ramp between each pair of knots, less what the straight line already says."""
    knots = np.unique(_quantiles(line, shares, KNOT_QUANTILES))
    if len(knots) < 3:
        return np.empty((len(line), 0))
    ramps = ((line[:, None] - knots[:-1]) / np.diff(knots)).clip(0, 1)
    ramps -= shares @ ramps
    return ramps - np.outer(line, (shares * line) @ ramps)
