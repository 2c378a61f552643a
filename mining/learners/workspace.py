"""The arrays that the grower reads, writes and works in."""

from typing import NamedTuple

import numpy as np


class Problem(NamedTuple):
    """What the grower learns from."""

    records: np.ndarray  # for each row, the code of each attribute and then the label
    offsets: np.ndarray  # where each attribute's codes start in the histogram, then its length
    ordered: np.ndarray  # whether each attribute splits at a threshold
    weights: np.ndarray  # multiplies each attribute's score
    n_classes: int
    least_evidence: float  # what a split must gain to be grown, as a multiple of its cost

    @property
    def labels(self) -> np.ndarray:
        return self.records[:, -1]


class Nodes(NamedTuple):
    """What the grower records of each node, besides its branches. Parents precede children."""

    parent: np.ndarray
    counts: np.ndarray
    evidence: np.ndarray  # the log-likelihood that the node's split gains
    cost: np.ndarray  # what a split of that shape must gain to be believed
    gap: np.ndarray  # the codes present on either side of the node's threshold
    span: np.ndarray  # where the node's rows start and stop, and on which shelf

    @classmethod
    def blank(cls, capacity: int, n_classes: int) -> "Nodes":
        return cls(
            parent=np.zeros(capacity, np.int32),
            counts=np.zeros((capacity, n_classes)),
            evidence=np.zeros(capacity),
            cost=np.zeros(capacity),
            gap=np.zeros((capacity, 2), np.int32),
            span=np.zeros((capacity, 3), np.int64),
        )


class Scratch(NamedTuple):
    """Room for the tables of the node being split."""

    histogram: np.ndarray  # every attribute's codes x classes
    table: np.ndarray  # one attribute's part of the histogram, without its empty lines
    sizes: np.ndarray
    present: np.ndarray  # the code of each line of the table
    sides: np.ndarray  # the table gathered into the two sides of a threshold
    side_sizes: np.ndarray
    child_of: np.ndarray  # for each code

    @classmethod
    def sized_for(cls, problem: Problem) -> "Scratch":
        width, n_classes = int(np.diff(problem.offsets).max(initial=1)), problem.n_classes
        return cls(
            histogram=np.empty((problem.offsets[-1], n_classes), np.int32),
            table=np.empty((width, n_classes)),
            sizes=np.empty(width),
            present=np.empty(width, np.int64),
            sides=np.empty((2, n_classes)),
            side_sizes=np.empty(2),
            child_of=np.empty(width, np.uint32),
        )
