"""Many binary trees on coded attributes, as parallel arrays. Their leaves add to class scores."""

from typing import Any, NamedTuple

import numpy as np

LEAF = -1
DECIMALS = 5


class Grove(NamedTuple):
    """Nodes are numbered depth first: a row with `low <= code <= high` goes on to the next node."""

    roots: np.ndarray
    first_class: np.ndarray  # for each tree, the class to which its first value belongs
    attribute: np.ndarray  # LEAF, or the column of codes that the node tests
    low: np.ndarray
    high: np.ndarray
    skip: np.ndarray  # how far ahead the other child is
    values: np.ndarray  # nodes x (1 or classes): the mean leaf value of the node's training rows

    @property
    def n_leaves(self) -> int:
        return int(np.count_nonzero(self.attribute == LEAF))

    def scaled(self, weight: float) -> "Grove":
        return self._replace(values=weight * self.values)

    def rounded(self) -> "Grove":
        """Shorten the values before they are used, so that what is stored is what predicts."""
        return self._replace(values=self.values.round(DECIMALS))

    def reading_only(self, used: list[int]) -> "Grove":
        """Number the attributes by their place in `used`, which is in order."""
        places = np.where(self.attribute == LEAF, LEAF, np.searchsorted(used, self.attribute))
        return self._replace(attribute=places.astype(np.int32))

    def mean_scores(self, n_classes: int) -> np.ndarray:
        scores = np.zeros(n_classes)
        classes = self.first_class[:, None] + np.arange(self.values.shape[1])
        np.add.at(scores, classes, self.values[self.roots])
        return scores

    def stays_within(self, n_attributes: int, n_classes: int) -> bool:
        """Whether every walk ends at a leaf, and reads and writes only what exists."""
        size, inner = len(self.values), np.flatnonzero(self.attribute != LEAF)
        of_nodes = self.attribute, self.low, self.high, self.skip
        if {*map(len, of_nodes)} != {size} or len(self.roots) != len(self.first_class):
            return False
        limits = [
            (self.roots, size),
            (self.first_class, n_classes - self.values.shape[1] + 1),
            (self.attribute[inner], n_attributes),
            (self.skip[inner] - 1, size - 1 - inner),
        ]
        return all(((each >= 0) & (each < limit)).all() for each, limit in limits)

    def to_json(self) -> dict[str, Any]:
        flat = {name: array.ravel().tolist() for name, array in self._asdict().items()}
        return flat | {"width": self.values.shape[1]}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Grove":
        whole = {name: np.array(stored[name], np.int32) for name in cls._fields if name != "values"}
        values = np.array(stored["values"], np.float64).reshape(-1, stored["width"])
        return cls(**whole, values=values)
