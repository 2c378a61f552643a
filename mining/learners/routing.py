"""Send coded rows down a tree."""

from typing import NamedTuple

import numpy as np

from mining.learners.compiling import int64, kernel

CODE = np.uint16
MISSING = 0
LAST_CODE = int(np.iinfo(CODE).max)
# A fuzzy number's code is its band's, shifted by these bits, plus its per cent in the next band.
SPILL_BITS, WHOLE = 7, 100


class Branches(NamedTuple):
    """A tree's tests as parallel arrays. Siblings are adjacent, in ascending order of code."""

    attribute: np.ndarray  # the column of the code matrix that a node tests
    first_child: np.ndarray
    n_children: np.ndarray  # 0 at a leaf
    missing_child: np.ndarray  # 0 where rows with no value stop at the node
    low: np.ndarray  # codes from low to high, both included, lead into the node
    high: np.ndarray

    @classmethod
    def blank(cls, n_nodes: int) -> "Branches":
        return cls(*np.zeros((len(cls._fields), n_nodes), np.int32))


def code_matrix(columns: list[np.ndarray], n_rows: int) -> np.ndarray:
    """Lay coded columns side by side, so that one read from memory fetches a whole row."""
    return np.stack(columns, axis=1) if columns else np.empty((n_rows, 0), CODE)


@kernel
def descend(branches: Branches, codes: np.ndarray, rows: np.ndarray, stops: np.ndarray) -> None:
    """Write to `stops` the node at which each of `rows` has no branch left to take."""
    for position in range(len(rows)):
        node = 0
        while branches.n_children[node]:
            child = _child_taking(branches, node, codes[rows[position], branches.attribute[node]])
            if child == 0:
                break
            node = child
        stops[position] = node


def blended(
    branches: Branches,
    fuzzy: np.ndarray,
    sizes: np.ndarray,
    figures: np.ndarray,
    codes: np.ndarray,
    reach: np.ndarray | None = None,
) -> np.ndarray:
    """Return each row's average of the nodes' `figures`. See `_blend`."""
    blends, pending = np.zeros((len(codes), figures.shape[1])), np.empty((len(figures), 2))
    reach = np.empty((0, 0)) if reach is None else reach
    _blend(branches, fuzzy, sizes, np.ascontiguousarray(figures), codes, pending, blends, reach)
    return blends


@kernel
def _blend(
    branches: Branches,
    fuzzy: np.ndarray,
    sizes: np.ndarray,
    figures: np.ndarray,
    codes: np.ndarray,
    pending: np.ndarray,
    blends: np.ndarray,
    reach: np.ndarray,
) -> None:
    """Add up each row's `figures` over the nodes where its parts stop.

    A row with no value is divided among the branches by their `sizes`, and a number in a `fuzzy`
    column by its memberships. `pending` is room for a stack of nodes, each with the part of the
    row that reaches it. Those parts are also written to `reach`, unless it is empty.
    """
    for row in range(len(codes)):
        pending[0, 0], pending[0, 1], height = 0, 1, 1
        while height:
            height -= 1
            node, part = np.int64(pending[height, 0]), pending[height, 1]
            first, n_children = branches.first_child[node], branches.n_children[node]
            attribute, staying = branches.attribute[node], part
            if len(reach):
                reach[row, node] = part
            if n_children and codes[row, attribute] == MISSING:
                for child in range(first, first + n_children):
                    pending[height, 0] = child
                    pending[height, 1] = part * sizes[child] / sizes[node]
                    staying -= pending[height, 1]
                    height += sizes[child] > 0
            elif n_children:
                code, spill = read_code(codes[row, attribute], fuzzy[attribute])
                for step in range(1 + (spill > 0)):
                    taken = _child_taking(branches, node, code + step)
                    if taken:
                        pending[height, 0] = taken
                        pending[height, 1] = part * (spill if step else 1 - spill)
                        staying -= pending[height, 1]
                        height += 1
            if staying > 1e-9 * part:  # more than rounding leaves
                for column in range(figures.shape[1]):
                    blends[row, column] += staying * figures[node, column]


@kernel
def read_code(code: int, fuzzy: bool) -> tuple[int, float]:
    """Return the value that a code stands for, and the part that belongs to the next value."""
    bits = SPILL_BITS * fuzzy
    return int64(code) >> bits, (int64(code) & ((1 << bits) - 1)) * (1 / WHOLE)


@kernel
def _child_taking(branches: Branches, node: int, code: int) -> int:
    """Return the child that a code leads into, or 0."""
    if code == MISSING:
        return branches.missing_child[node]
    child, remaining = branches.first_child[node], branches.n_children[node]
    # This guess is right for thresholds and for consecutive codes, with no branch to mispredict.
    guess = child + min(max(code - branches.high[child], 0), remaining - 1)
    if (branches.low[guess] <= code) & (code <= branches.high[guess]):
        return guess
    while remaining > 1:
        half = remaining >> 1
        child += half * (branches.low[child + half] <= code)
        remaining -= half
    return child if branches.low[child] <= code <= branches.high[child] else 0
