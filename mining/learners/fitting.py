"""Fit a tree: grow it on coded attributes, prune it, and put its tests in the data's terms."""

from typing import Any

import numpy as np

from mining.learners.conditions import Condition
from mining.learners.discretise import round_threshold
from mining.learners.encoding import CodedAttribute, missing_report
from mining.learners.grower import grow
from mining.learners.guide import is_guided
from mining.learners.pruning import search_weight
from mining.learners.routing import MISSING, Branches, code_matrix
from mining.learners.tree import Tree
from mining.learners.tuning import Settings
from mining.learners.workspace import Nodes, Problem

MIN_BRANCH_ROWS = 5


class TreeFitter:
    """Coded training data, from which trees are fitted."""

    def __init__(
        self, attributes: list[CodedAttribute], classes: np.ndarray, labels: np.ndarray
    ) -> None:
        self.attributes, self.classes = attributes, classes
        self.columns = [each.name for each in attributes]
        self.usable = self._in_order([each for each in attributes if not each.reason_to_drop])
        self.names = [each.name for each in self.usable]
        self.problem = Problem(
            records=code_matrix([*(each.codes for each in self.usable), labels], len(labels)),
            offsets=np.cumsum([0, *(len(each.values) + 1 for each in self.usable)]),
            ordered=np.array([each.lowest is not None for each in self.usable], np.bool_),
            fuzzy=np.array([bool(each.ramps) for each in self.usable], np.bool_),
            weights=np.ones(len(self.usable)),
            in_mean=np.ones(len(self.usable), np.bool_),
            n_classes=len(classes),
            search_weight=search_weight(len(labels)),
            least_rows=MIN_BRANCH_ROWS,
            guided=is_guided(len(labels), len(classes)),
        )

    def favour(self, factors: dict[str, float]) -> None:
        """Multiply the scores of the named attributes."""
        self.problem.weights[:] *= [factors.get(name, 1.0) for name in self.names]

    def fit(self, criterion: Any, settings: Settings) -> Tree:
        branches, nodes = grow(criterion, self.problem, np.arange(len(self.problem.labels)))
        kept = np.flatnonzero(settings.survivors(nodes))
        parent = kept.searchsorted(nodes.parent[kept])
        parent[0] = -1
        splits = dict.fromkeys(nodes.parent[kept[1:]].tolist())
        return self._tree(
            parent=parent,
            conditions=[test for node in splits for test in self._tests(branches, nodes, node)],
            counts=nodes.counts[kept].astype(np.int64),
            probabilities=settings.probabilities(nodes)[kept],
        )

    def _in_order(self, attributes: list[CodedAttribute]) -> list[CodedAttribute]:
        # Ties go to the first attribute, so sorting makes the order of the columns irrelevant.
        return sorted(attributes, key=lambda each: each.name)

    def _tree(self, **parts: Any) -> Tree:
        parts.setdefault("attributes", self.columns)
        return Tree(
            classes=self.classes.tolist(), missing_report=missing_report(self.attributes), **parts
        )

    def _tests(self, branches: Branches, nodes: Nodes, node: int) -> list[Condition]:
        """Return the conditions that lead into the node's children."""
        attribute = self.usable[branches.attribute[node]]
        name, first = attribute.name, int(branches.first_child[node])
        no_value = Condition(name, missing=True)
        if attribute.lowest is None:
            return [
                no_value if code == MISSING else Condition(name, (attribute.values[code - 1],))
                for code in branches.low[first : first + branches.n_children[node]].tolist()
            ]
        if branches.high[first] == MISSING:
            return [no_value, Condition(name)]
        threshold = self._threshold(attribute, branches, nodes, node)
        missing_child = int(branches.missing_child[node])
        return [
            Condition(name, up_to=threshold, missing=missing_child == first),
            Condition(name, above=threshold, missing=missing_child == first + 1),
        ]

    def _threshold(
        self, attribute: CodedAttribute, branches: Branches, nodes: Nodes, node: int
    ) -> float:
        assert attribute.lowest is not None
        below, above = nodes.gap[node].tolist()
        return round_threshold(
            float(attribute.values[below - 1]), float(attribute.lowest[above - 1])
        )
