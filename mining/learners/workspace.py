"""The arrays that the grower reads, writes and works in."""

from typing import NamedTuple

import numpy as np

from mining.learners.routing import CODE


class Problem(NamedTuple):
    """What the grower learns from."""

    records: np.ndarray  # for each row, the code of each attribute and then the label
    offsets: np.ndarray  # where each attribute's codes start in the histogram, then its length
    ordered: np.ndarray  # whether each attribute splits at a threshold
    fuzzy: np.ndarray  # whether each attribute's codes are memberships of bands
    weights: np.ndarray  # multiplies each attribute's score
    in_mean: np.ndarray  # whether each attribute counts in C4.5's mean gain
    n_classes: int
    search_weight: float  # multiplies the part of a split's cost that pays for the search
    least_rows: int  # in a branch
    guided: bool  # whether an additive model helps to grow the tree; see guide.py

    @property
    def labels(self) -> np.ndarray:
        return self.records[:, -1]


class Nodes(NamedTuple):
    """What the grower records of each node, besides its branches. Parents precede children."""

    parent: np.ndarray
    counts: np.ndarray
    guide_parts: np.ndarray  # the guide's forecast of the counts, in parts of a row; 0 without one
    evidence: np.ndarray  # the log-likelihood that the node's split gains
    cost: np.ndarray  # what a split of that shape must gain to be believed
    n_spent: np.ndarray  # the attributes that splits above have used up: the categories
    share: np.ndarray  # the part of a row with no value that C4.5 sends from the parent to the node
    gap: np.ndarray  # the codes present on either side of the node's threshold
    span: np.ndarray  # where the node's rows start and stop, and on which shelf

    @classmethod
    def blank(cls, capacity: int, n_classes: int) -> "Nodes":
        return cls(
            parent=np.zeros(capacity, np.int32),
            counts=np.zeros((capacity, n_classes)),
            guide_parts=np.zeros((capacity, n_classes)),
            evidence=np.zeros(capacity),
            cost=np.zeros(capacity),
            n_spent=np.zeros(capacity, np.int32),
            share=np.zeros(capacity),
            gap=np.zeros((capacity, 2), np.int32),
            span=np.zeros((capacity, 3), np.int64),
        )


class Shelves(NamedTuple):
    """Two shelves of rows. A node's rows lie together on one, and its children's on the other."""

    records: np.ndarray
    fractions: np.ndarray | None  # how much of each row is there; None if rows are never divided

    @classmethod
    def holding(cls, problem: Problem, rows: np.ndarray, room: int, divided: bool) -> "Shelves":
        records = np.empty((2, room, problem.records.shape[1]), CODE)
        # The default mode, "raise", would buffer.
        problem.records.take(rows, axis=0, out=records[0, : len(rows)], mode="clip")
        if not divided:
            return cls(records, None)
        fractions = np.empty((2, room))
        fractions[0, : len(rows)] = 1
        return cls(records, fractions)


class Scratch(NamedTuple):
    """Room for the tables of the node being split."""

    histogram: np.ndarray  # every attribute's codes x classes
    lines: np.ndarray  # the lines of the histogram that may be in use, in order
    bounds: np.ndarray  # where each attribute starts in `lines`, then their number
    marks: np.ndarray  # a bit for each line of the histogram
    table: np.ndarray  # one attribute's part of the histogram, without its empty lines
    sizes: np.ndarray
    present: np.ndarray  # the code of each line of the table
    sides: np.ndarray  # the table gathered into the two sides of a threshold
    side_sizes: np.ndarray
    child_of: np.ndarray  # for each code
    merits: np.ndarray  # each attribute's gain, gain ratio and cut

    @classmethod
    def sized_for(cls, problem: Problem, divided: bool = False) -> "Scratch":
        width, n_classes = int(np.diff(problem.offsets).max(initial=1)), problem.n_classes
        n_lines = problem.offsets[-1]
        return cls(
            histogram=np.zeros((n_lines, n_classes), np.float64 if divided else np.int32),
            lines=np.arange(n_lines, dtype=np.uint32),
            bounds=problem.offsets.copy(),
            marks=np.zeros(n_lines // 32 + 1, np.int64),
            table=np.empty((width, n_classes)),
            sizes=np.empty(width),
            present=np.empty(width, np.int64),
            sides=np.empty((2, n_classes)),
            side_sizes=np.empty(2),
            child_of=np.empty(width, np.uint32),
            merits=np.empty((len(problem.ordered), 3)),
        )
