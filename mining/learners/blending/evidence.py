"""What happened to the training rows that are like a given row in one attribute."""

from dataclasses import asdict
from typing import Any, NamedTuple

import numpy as np

from mining.learners.blending.codebook import NO_VALUE, Codebook, common_categories
from mining.learners.columns import holds_numbers, read_numbers
from mining.learners.conditions import Condition

MIN_GROUP_ROWS = 5
MAX_CATEGORIES = 2_000
QUINTILES = np.array([0.2, 0.4, 0.6, 0.8])
LEEWAY = 0.04  # how far from its quantile a bound may move in order to be round


class Groups(NamedTuple):
    """The groups of one attribute that are large enough to quote."""

    codebook: Codebook
    codes: list[int]
    counts: list[list[int]]

    @classmethod
    def of(cls, name: str, column: Any, labels: np.ndarray) -> "Groups":
        if holds_numbers(column):
            codebook = Codebook(name, _round_bounds(read_numbers(name, column)))
        else:
            categories = common_categories(column, MIN_GROUP_ROWS, MAX_CATEGORIES)
            codebook = Codebook(name, categories=categories)
        counts = np.zeros((codebook.n_codes, int(labels.max()) + 1), np.int64)
        np.add.at(counts, (codebook.encode(column), labels), 1)
        if codebook.categories is not None:
            counts[-1] = 0  # rare categories have nothing in common
        codes = np.flatnonzero(counts.sum(axis=1) >= MIN_GROUP_ROWS)
        return cls(codebook, codes.tolist(), counts[codes].tolist())

    def find(self, column: Any) -> tuple[np.ndarray, list[tuple[Condition, list[int]]]]:
        positions = np.full(self.codebook.n_codes, -1)
        positions[self.codes] = np.arange(len(self.codes))
        groups = zip(map(self._condition, self.codes), map(list, self.counts), strict=True)
        return positions[self.codebook.encode(column)], list(groups)

    def _condition(self, code: int) -> Condition:
        book = self.codebook
        if code == NO_VALUE:
            return Condition(book.name, missing=True)
        if book.categories is not None:
            return Condition(book.name, (book.categories[code - 1],))
        bounds = [None, *map(float, book.edges or ()), None]
        return Condition(book.name, above=bounds[code - 1], up_to=bounds[code])

    def to_json(self) -> dict[str, Any]:
        return self._asdict() | {"codebook": asdict(self.codebook)}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Groups":
        return cls(Codebook(**stored["codebook"]), stored["codes"], stored["counts"])


def _round_bounds(numbers: np.ndarray) -> list[float]:
    """Cut near the quintiles. A few distinct values, or a very common one, get a range each."""
    from mining.learners.discretise import round_threshold  # loads numba

    finite = numbers[np.isfinite(numbers)]
    values = np.unique(finite)
    if len(values) <= len(QUINTILES) + 1:
        return values[:-1].tolist()
    lows, highs = np.quantile(finite, [QUINTILES - LEEWAY, QUINTILES + LEEWAY], method="lower")
    bounds = set()
    for low, high in zip(lows.tolist(), highs.tolist(), strict=True):
        if low < high:
            bounds.add(round_threshold(low, high))
        else:
            bounds.update(values[values <= low][-2:].tolist())
    return sorted(bound for bound in bounds if bound < values[-1])
