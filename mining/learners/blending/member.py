"""One of the models that the ensemble blends."""

from typing import NamedTuple

import numpy as np

from mining.learners.blending.grove import Grove


class Member(NamedTuple):
    """Its class scores are the intercept, plus any effects, plus any grove's leaves."""

    tree_kind: str
    held_out: np.ndarray  # its scores for the problem's held-out rows, from fits without them
    intercept: np.ndarray
    effects: list[np.ndarray] | None = None  # codes x classes, for each attribute
    grove: Grove | None = None
