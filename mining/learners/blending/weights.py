"""Weigh the ensemble's members by their scores for rows that they never saw."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

EVEN_PULL = 3.0  # towards equal weights, in units of log-likelihood
TOTAL_PULL = 10.0  # towards weights that sum to 1
SHIFT_PULL = 0.1  # towards no shift
LEAST_WEIGHT = 0.02


def score_loss(scores: np.ndarray, labels: np.ndarray) -> float:
    """Return the log loss of scores, which are log probabilities but for a constant in each row."""
    return float(-log_softmax(scores, axis=1)[np.arange(len(labels)), labels].mean())


def member_weights(held_out: list[np.ndarray], prior: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Return the weights, none negative, by which the members' departures from `prior` add up.

    They need not sum to 1, which calibrates the blend. With few rows they stay nearly equal.
    """
    departures = np.stack(held_out, axis=2) - prior[:, None]
    truth = np.eye(len(prior))[labels]

    def objective(weights: np.ndarray) -> tuple[float, np.ndarray]:
        logs = log_softmax(prior + departures @ weights, axis=1)
        uneven, excess = weights - weights.mean(), weights.sum() - 1
        loss = -(truth * logs).sum() + EVEN_PULL * uneven @ uneven + TOTAL_PULL * excess**2
        slope = np.tensordot(np.exp(logs) - truth, departures)
        return loss, slope + 2 * EVEN_PULL * uneven + 2 * TOTAL_PULL * excess

    even = np.full(len(held_out), 1 / len(held_out))
    weights = minimize(objective, even, jac=True, bounds=[(0, None)] * len(even)).x
    return np.where(weights < LEAST_WEIGHT, 0.0, weights)


def calibration(
    departures: np.ndarray, prior: np.ndarray, labels: np.ndarray
) -> tuple[float, np.ndarray]:
    """Return the scale and the shift that best turn departures from `prior` into probabilities."""
    truth = np.eye(len(prior))[labels]

    def objective(terms: np.ndarray) -> tuple[float, np.ndarray]:
        scale, shift = terms[0], terms[1:]
        logs = log_softmax(prior + shift + scale * departures, axis=1)
        errors = np.exp(logs) - truth
        loss = -(truth * logs).sum() + (scale - 1) ** 2 + SHIFT_PULL * shift @ shift
        scale_slope = (errors * departures).sum() + 2 * (scale - 1)
        return loss, np.append(scale_slope, errors.sum(axis=0) + 2 * SHIFT_PULL * shift)

    start = np.append(1.0, np.zeros(len(prior)))
    terms = minimize(objective, start, jac=True, bounds=[(0, None)] + [(None, None)] * len(prior)).x
    return float(terms[0]), terms[1:]
