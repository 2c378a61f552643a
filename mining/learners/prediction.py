"""Send the rows of a data frame down a fitted tree, by the very conditions that people read."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from mining.learners.columns import named_columns, read_categories, read_numbers, require_columns
from mining.learners.conditions import Condition, Ramp, bands_of
from mining.learners.discretise import bin_codes
from mining.learners.encoding import category_codes
from mining.learners.memberships import main_bands, membership_codes
from mining.learners.routing import (
    CODE,
    LAST_CODE,
    MISSING,
    Branches,
    blended,
    code_matrix,
    descend,
)
from mining.learners.voting import class_shares, led_by_majority

if TYPE_CHECKING:
    from mining.learners.tree import Tree

BLOCK_ROWS = 32_768


class _Coder:
    """Codes one attribute just finely enough to decide the conditions on it."""

    def __init__(self, name: str, conditions: list[Condition], declared_order: bool) -> None:
        self.name = name
        values = dict.fromkeys(value for each in conditions for value in each.values or ())
        # Codes must rise from sibling to sibling. C4.5 lists every value, in its declared order.
        self.categories = list(values) if declared_order else sorted(values)
        self.edges = sorted({each.up_to for each in conditions if each.up_to is not None})
        marks: list[Any] = self.categories or self.edges
        self.code_of = {mark: code for code, mark in enumerate(marks, start=1)}

    def code_range(self, condition: Condition) -> tuple[int, int]:
        if condition.only_missing:
            return MISSING, MISSING
        if condition.values:
            (value,) = condition.values
            return self.code_of[value], self.code_of[value]
        low = self.code_of.get(condition.above, MISSING) + 1
        return low, self.code_of.get(condition.up_to, LAST_CODE)

    def encode(self, column: Any) -> np.ndarray:
        if self.categories:
            return category_codes(*read_categories(column), self.categories)
        return bin_codes(read_numbers(self.name, column), np.array(self.edges))


class _BandCoder:
    """Codes a fuzzy number by its memberships."""

    def __init__(self, name: str, ramps: tuple[Ramp, ...]) -> None:
        self.name, self.ramps = name, ramps
        self.bands: list[Condition] = [*bands_of(name, ramps)]

    def code_range(self, condition: Condition) -> tuple[int, int]:
        code = self.bands.index(condition) + 1
        return code, code

    def encode(self, column: Any) -> np.ndarray:
        return membership_codes(read_numbers(self.name, column), self.ramps)


class Router:
    """A tree's conditions, laid out for the routing kernel."""

    def __init__(self, tree: "Tree") -> None:
        nodes_testing: dict[str, list[int]] = {}
        for node in range(1, tree.n_nodes):
            nodes_testing.setdefault(tree.condition(node).attribute, []).append(node)
        self.probabilities, self.tie_order = tree.probabilities, tree.tie_order
        self.sizes, self.shares = tree.counts.sum(axis=1), class_shares(tree.parent, tree.counts)
        self.leaders = tree.probabilities.argmax(axis=1).astype(CODE)
        self.coders: list[_Coder | _BandCoder] = []
        self.is_fuzzy = tree.is_fuzzy
        self.fuzzy = np.array([name in tree.ramps for name in nodes_testing], np.bool_)
        self.branches = Branches.blank(tree.n_nodes)
        for name, nodes in nodes_testing.items():
            conditions = [tree.condition(node) for node in nodes]
            self.coders.append(
                _BandCoder(name, tree.ramps[name])
                if name in tree.ramps
                else _Coder(name, conditions, tree.tie_order is not None)
            )
            for node in nodes:
                self._add_branch(int(tree.parent[node]), node, tree.condition(node))

    def _add_branch(self, parent: int, node: int, condition: Condition) -> None:
        branches = self.branches
        branches.attribute[parent] = len(self.coders) - 1
        branches.first_child[parent] = node - branches.n_children[parent]
        branches.n_children[parent] += 1
        branches.low[node], branches.high[node] = self.coders[-1].code_range(condition)
        if condition.missing:
            branches.missing_child[parent] = node

    def encode(self, frame: pd.DataFrame) -> np.ndarray:
        columns = named_columns(frame)
        require_columns(columns, [coder.name for coder in self.coders])
        return code_matrix([each.encode(columns[each.name]) for each in self.coders], len(frame))

    def in_blocks(
        self, answer: Callable[[np.ndarray], np.ndarray], frame: pd.DataFrame
    ) -> np.ndarray:
        """Code and answer a block of rows at a time, so that only the answers grow with them."""
        if len(frame) <= BLOCK_ROWS:
            return answer(self.encode(frame))
        sample = answer(self.encode(frame.iloc[:0]))
        answers = np.empty((len(frame), *sample.shape[1:]), sample.dtype)
        for start in range(0, len(frame), BLOCK_ROWS):
            block = slice(start, start + BLOCK_ROWS)
            answers[block] = answer(self.encode(frame.iloc[block]))
        return answers

    def stops(self, codes: np.ndarray) -> np.ndarray:
        stops = np.arange(len(codes))
        if self.is_fuzzy:
            codes = np.where(self.fuzzy, main_bands(codes), codes)
        descend(self.branches, codes, stops, stops)
        return stops

    def reach(self, codes: np.ndarray) -> np.ndarray:
        reach = np.zeros((len(codes), len(self.sizes)))
        blended(self.branches, self.fuzzy, self.sizes, self.probabilities, codes, reach)
        return reach

    def forecast(self, codes: np.ndarray) -> np.ndarray:
        if self.is_fuzzy:
            return blended(self.branches, self.fuzzy, self.sizes, self.probabilities, codes)
        stops = self.stops(codes)
        forecasts = self.probabilities.take(stops, axis=0)
        if self.tie_order is not None:
            halted = np.flatnonzero(self.branches.n_children[stops])
            if len(halted):
                chances, shares = self._blends(codes[halted])
                forecasts[halted] = led_by_majority(chances, shares, self.tie_order)
        return forecasts

    def likeliest(self, codes: np.ndarray) -> np.ndarray:
        if self.tie_order is None and not self.is_fuzzy:
            return self.leaders.take(self.stops(codes))
        return self.forecast(codes).argmax(axis=1).astype(CODE)

    def _blends(self, codes: np.ndarray) -> list[np.ndarray]:
        """Return the rows' blended probabilities, and their blended shares of training rows."""
        figures = np.hstack([self.probabilities, self.shares])
        return np.hsplit(blended(self.branches, self.fuzzy, self.sizes, figures, codes), 2)
