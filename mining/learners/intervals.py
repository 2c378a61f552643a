"""95% intervals, as [low, high]. They cover the choice of tested rows, and not refitting."""

import numpy as np

Z_95 = 1.96


def share_interval(hits: int, rows: int) -> list[float] | None:
    """Return Wilson's score interval, which stays honest near 0 and 1."""
    if not rows:
        return None
    centre = (hits + Z_95**2 / 2) / (rows + Z_95**2)
    margin = Z_95 * (hits * (rows - hits) / rows + Z_95**2 / 4) ** 0.5 / (rows + Z_95**2)
    return [centre - margin if hits else 0.0, centre + margin if hits < rows else 1.0]


def difference_interval(first: tuple[int, int], second: tuple[int, int]) -> list[float] | None:
    """For the first share less the second, each as hits and rows, by Newcombe's method."""
    one, other = share_interval(*first), share_interval(*second)
    if not (one and other):
        return None
    p, q = first[0] / first[1], second[0] / second[1]
    return [
        p - q - float(np.hypot(p - one[0], other[1] - q)),
        p - q + float(np.hypot(one[1] - p, q - other[0])),
    ]


def median_interval(values: np.ndarray) -> list[float] | None:
    """The order statistics that hold the median, whatever the distribution."""
    outside = int(len(values) / 2 - Z_95 * len(values) ** 0.5 / 2)
    in_order = np.sort(values)
    return [float(in_order[outside - 1]), float(in_order[-outside])] if outside >= 1 else None


def f1_interval(hits: int, mistakes: int) -> list[float] | None:
    """F1 is `2J / (1 + J)`, where J is the share of hits among hits and mistakes."""
    interval = share_interval(hits, hits + mistakes)
    return interval and [2 * share / (1 + share) for share in interval]


def mean_interval(values: np.ndarray) -> list[float]:
    margin = Z_95 * values.std(ddof=1) / np.sqrt(len(values))
    return [float(values.mean() - margin), float(values.mean() + margin)]


def auc_interval(auc: float, members: int, others: int) -> list[float]:
    """Return the areas within 1.96 of their own standard errors (Hanley and McNeil's) of `auc`.

    Unlike the area plus or minus its error, this keeps a width when the ranking is perfect.
    """
    from scipy.optimize import brentq

    def excess(area: float) -> float:
        shape = (1 - area) / (2 - area) + area / (1 + area)
        variance = area * (1 - area) * (1 + ((members + others) / 2 - 1) * shape)
        return abs(area - auc) - Z_95 * (variance / (members * others)) ** 0.5

    inside = min(max(auc, 1e-12), 1 - 1e-12)
    return [end if auc == end else float(brentq(excess, end, inside)) for end in (0.0, 1.0)]
