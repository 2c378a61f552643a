"""Send the rows of a data frame down a fitted tree, by the very conditions that people read."""

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from mining.learners.columns import named_columns, read_categories, read_numbers, require_columns
from mining.learners.conditions import Condition
from mining.learners.discretise import bin_codes
from mining.learners.encoding import category_codes
from mining.learners.routing import LAST_CODE, MISSING, Branches, code_matrix, descend

if TYPE_CHECKING:
    from mining.learners.tree import Tree


class _Coder:
    """Codes one attribute just finely enough to decide the conditions on it."""

    def __init__(self, name: str, conditions: list[Condition]) -> None:
        self.name = name
        self.categories = sorted({value for each in conditions for value in each.values or ()})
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


class Router:
    """A tree's conditions, laid out for the routing kernel."""

    def __init__(self, tree: "Tree") -> None:
        nodes_testing: dict[str, list[int]] = {}
        for node in range(1, tree.n_nodes):
            nodes_testing.setdefault(tree.condition(node).attribute, []).append(node)
        self.coders: list[_Coder] = []
        self.branches = Branches.blank(tree.n_nodes)
        for name, nodes in nodes_testing.items():
            self.coders.append(_Coder(name, [tree.condition(node) for node in nodes]))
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

    def apply(self, frame: pd.DataFrame) -> np.ndarray:
        columns = named_columns(frame)
        require_columns(columns, [coder.name for coder in self.coders])
        codes = code_matrix([each.encode(columns[each.name]) for each in self.coders], len(frame))
        stops = np.arange(len(frame))
        descend(self.branches, codes, stops, stops)
        return stops
