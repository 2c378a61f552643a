"""Send coded rows down a tree."""

from typing import NamedTuple

import numpy as np

from mining.learners.compiling import kernel

CODE = np.uint16
MISSING = 0
LAST_CODE = int(np.iinfo(CODE).max)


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
    attribute, first_child, n_children, missing_child, low, high = branches
    for position in range(len(rows)):
        node = 0
        while n_children[node]:
            code = codes[rows[position], attribute[node]]
            child, remaining = first_child[node], n_children[node]
            while remaining > 1:
                half = remaining >> 1
                child += half * (low[child + half] <= code)
                remaining -= half
            if code == MISSING:
                child = missing_child[node]
            elif code < low[child] or code > high[child]:
                child = 0
            if child == 0:
                break
            node = child
        stops[position] = node
