"""KL divergence from a query to each posting, as a sum over the terms that they share.

A posting's model is smoothed with the corpus's: p(t) = (1 − λ) own(t) + λ corpus(t). Then
KL(query ‖ posting) = constant − Σ query(t) · gain(t), where gain(t) = log(p(t) / λ corpus(t)).
A term that the posting lacks gains 0, so the gains are sparse.
"""

import numpy as np
from scipy.sparse import csr_array

from postings.ranking.matrices import inverse, scale_columns, with_values

SMOOTHING = 0.1  # λ


def gains(models: csr_array, background: np.ndarray) -> csr_array:
    odds = scale_columns(models, (1 - SMOOTHING) / SMOOTHING * inverse(background))
    return with_values(models, np.log1p(odds.data))


def least_divergent(models: csr_array, background: np.ndarray) -> np.ndarray:
    """What each query would gain from a posting worded exactly like it."""
    return with_values(models, models.data * gains(models, background).data).sum(axis=1)
