"""How the ensemble reads an attribute: each cell becomes a small whole number."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from mining.learners.columns import read_categories, read_numbers

NO_VALUE = 0


@dataclass(frozen=True)
class Codebook:
    """Codes run from 1: the bins between `edges`, or the `categories` and then any other text."""

    name: str
    edges: list[float] | None = None
    categories: list[str] | None = None
    missing_code: int = NO_VALUE

    @property
    def n_codes(self) -> int:
        return len(self.edges or self.categories or ()) + 2

    def encode(self, column: Any) -> np.ndarray:
        if self.categories is None:
            numbers = read_numbers(self.name, column)
            codes = np.searchsorted(np.array(self.edges, np.float64), numbers) + 1
            return np.where(np.isnan(numbers), self.missing_code, codes)
        positions, texts = read_categories(column)
        code_of = {text: code for code, text in enumerate(self.categories, start=1)}
        other = self.n_codes - 1
        return np.array([*(code_of.get(text, other) for text in texts), self.missing_code])[
            positions
        ]


def common_categories(column: Any, least_rows: int, most: int) -> list[str]:
    """List the largest categories by size and then by first row, so that names do not matter."""
    positions, texts = read_categories(column)
    found, first_rows, sizes = np.unique(
        positions[positions >= 0], return_index=True, return_counts=True
    )
    order = np.lexsort((first_rows, -sizes))
    largest = found[order[sizes[order] >= least_rows][:most]]
    return list(dict.fromkeys(texts[position] for position in largest))


def encode_columns(codebooks: list[Codebook], columns: dict[str, Any], n_rows: int) -> np.ndarray:
    """Return the codes as rows x codebooks."""
    codes = np.empty((n_rows, len(codebooks)), np.uint16)
    for position, codebook in enumerate(codebooks):
        codes[:, position] = codebook.encode(columns[codebook.name])
    return codes
