"""The coded training rows and inner folds that the ensemble's members share."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from mining.learners.blending.codebook import NO_VALUE, Codebook, common_categories, encode_columns
from mining.learners.discretise import LARGEST
from mining.learners.encoding import CodedAttribute
from mining.learners.folds import Split, splits_of, stratified_folds

INNER_FOLDS = 5
ENOUGH_HELD_OUT_ROWS = 2_500
LARGE_TABLE_ROWS = 25_000
LARGE_TABLE_FOLDS = 10
MIN_CATEGORY_ROWS = 2
MAX_CATEGORIES = 2_000
MIN_MISSING_NUMBERS = 3
MIN_SPLIT_CATEGORY_ROWS = 5
MAX_SPLIT_CATEGORIES = 40


class TreeColumn(NamedTuple):
    """A column as the tree libraries see it: a number's bin, or whether a category is `code`."""

    attribute: int
    code: int | None = None


@dataclass
class BlendProblem:
    codebooks: list[Codebook]
    bin_values: list[np.ndarray | None]  # the middle of each bin; None for categories
    codes: np.ndarray
    labels: np.ndarray
    n_classes: int
    seed: int

    @classmethod
    def of(
        cls,
        attributes: list[CodedAttribute],
        columns: dict[str, Any],
        labels: np.ndarray,
        seed: int,
    ) -> "BlendProblem":
        # Sorting makes the order of the columns irrelevant.
        usable = sorted((a for a in attributes if not a.reason_to_drop), key=lambda a: a.name)
        codebooks = [
            _categories(a.name, columns[a.name]) if a.lowest is None else _bins(a) for a in usable
        ]
        middles = [None if a.lowest is None else a.lowest / 2 + a.values / 2 for a in usable]
        codes = encode_columns(codebooks, columns, len(labels))
        return cls(codebooks, middles, codes, labels.astype(np.intp), int(labels.max()) + 1, seed)

    @property
    def refits(self) -> bool:
        """A large table keeps its one fold's models: a few more rows are not worth a refit."""
        return len(self.labels) < LARGE_TABLE_ROWS

    @cached_property
    def splits(self) -> list[Split]:
        """Return as many of the inner folds as it takes to hold out enough rows."""
        n_folds = min(INNER_FOLDS, len(self.labels)) if self.refits else LARGE_TABLE_FOLDS
        folds = stratified_folds(self.labels, n_folds, np.random.default_rng(self.seed))
        needed = -(-ENOUGH_HELD_OUT_ROWS * n_folds // len(self.labels))
        return splits_of(folds)[:needed]

    @cached_property
    def held_out(self) -> np.ndarray:
        return np.concatenate([split.test for split in self.splits])

    @cached_property
    def prior(self) -> np.ndarray:
        """Return the scores of the base rate."""
        return np.log(np.bincount(self.labels) / len(self.labels))

    def code_counts(self, attribute: int) -> np.ndarray:
        return np.bincount(self.codes[:, attribute], minlength=self.codebooks[attribute].n_codes)

    @cached_property
    def tree_columns(self) -> list[TreeColumn]:
        columns = []
        for attribute, codebook in enumerate(self.codebooks):
            if codebook.categories is None:
                columns.append(TreeColumn(attribute))
                continue
            counts = self.code_counts(attribute)
            common = np.argsort(-counts, kind="stable")[:MAX_SPLIT_CATEGORIES]
            if np.count_nonzero(counts) <= 2:  # one test says it all
                common = common[:1]
            common = common[counts[common] >= MIN_SPLIT_CATEGORY_ROWS]
            columns += [TreeColumn(attribute, code) for code in common.tolist()]
        return columns

    @cached_property
    def tree_matrix(self) -> np.ndarray:
        matrix = np.empty((len(self.labels), len(self.tree_columns)), np.float32)
        for position, (attribute, code) in enumerate(self.tree_columns):
            codes = self.codes[:, attribute]
            if code is None:
                matrix[:, position] = np.where(codes == NO_VALUE, np.nan, codes)
            else:
                matrix[:, position] = codes == code
        return matrix


def _categories(name: str, column: Any) -> Codebook:
    return Codebook(name, categories=common_categories(column, MIN_CATEGORY_ROWS, MAX_CATEGORIES))


def _bins(attribute: CodedAttribute) -> Codebook:
    assert attribute.lowest is not None
    below, above = attribute.values[:-1], attribute.lowest[1:]
    middle = below / 2 + above / 2
    # Neighbouring floats have no middle, and nor has an infinity.
    edges = np.where((below <= middle) & (middle < above) & (above < LARGEST), middle, below)
    if attribute.n_missing >= MIN_MISSING_NUMBERS:
        return Codebook(attribute.name, edges.tolist())
    median = int(np.median(attribute.codes[attribute.codes != NO_VALUE]))
    return Codebook(attribute.name, edges.tolist(), missing_code=median)
