"""Turn training columns and labels into the small whole numbers that the grower counts."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from mining.learners.columns import (
    category_text,
    declared_values,
    distinct_values,
    holds_numbers,
    read_categories,
    read_numbers,
)
from mining.learners.conditions import Ramp
from mining.learners.discretise import N_QUANTILES, bin_codes, bin_ranges
from mining.learners.routing import CODE, LAST_CODE, MISSING

MOST_EXACT_NUMBERS = 65_000  # leaves codes to spare for the bins of common values


@dataclass(frozen=True)
class CodedAttribute:
    """One training column. Code `c` stands for entry `c - 1` of `values`."""

    name: str
    codes: np.ndarray
    values: Any  # the categories, or the highest number in each bin
    lowest: np.ndarray | None = None  # the lowest number in each bin; None for categories
    ramps: tuple[Ramp, ...] = ()  # between a fuzzy number's bands, which are then its `values`

    @property
    def n_missing(self) -> int:
        return len(self.codes) - int(np.count_nonzero(self.codes))

    @property
    def reason_to_drop(self) -> str | None:
        if not len(self.values):
            return "empty"
        if len(self.values) >= LAST_CODE:
            return "too many values"
        if len(self.values) == 1 and not self.n_missing:
            return "constant"
        return None


def encode_attribute(name: str, column: Any, *, exact: bool = False) -> CodedAttribute:
    """With `exact`, each number has its own bin and declared categories keep their order."""
    if holds_numbers(column):
        numbers = read_numbers(name, column)
        lowest, highest = bin_ranges(numbers, MOST_EXACT_NUMBERS if exact else N_QUANTILES)
        return CodedAttribute(name, bin_codes(numbers, highest[:-1]), highest, lowest)
    positions, texts = read_categories(column)
    if exact and texts and (declared := declared_values(column)):
        categories = list(dict.fromkeys(map(category_text, declared)))
    else:
        categories = sorted(set(texts))
    return CodedAttribute(name, category_codes(positions, texts, categories), categories)


def category_codes(positions: np.ndarray, texts: list[str], categories: list[str]) -> np.ndarray:
    """Code cells by their place in `categories`. Other text gets a code that no branch takes."""
    code_of = dict(zip(categories, range(1, LAST_CODE), strict=False))
    lookup = np.array([*(code_of.get(text, LAST_CODE) for text in texts), MISSING], CODE)
    return lookup.take(positions)


def encode_labels(labels: Any) -> tuple[np.ndarray, np.ndarray]:
    """Return the sorted classes, and each row's position among them."""
    positions, values = distinct_values(labels)
    if positions.min() < 0:
        raise ValueError("Every training row needs a label, and some are missing (NaN).")
    if len(values) > LAST_CODE:
        raise ValueError(f"The labels have {len(values):,} values, too many to be classes.")
    if values.dtype == object and not any(isinstance(value, str) for value in values):
        values = np.array(values.tolist())
    try:
        classes, ranks = np.unique(values, return_inverse=True)
    except TypeError as error:
        raise ValueError("The labels must be all text or all numbers.") from error
    return classes, ranks.astype(CODE).take(positions)


def missing_report(attributes: list[CodedAttribute]) -> list[dict[str, Any]]:
    """List the attributes that had missing cells in training, or were dropped."""
    return [
        {"attribute": each.name, "missing": each.n_missing, "dropped": each.reason_to_drop}
        for each in attributes
        if each.n_missing or each.reason_to_drop
    ]
