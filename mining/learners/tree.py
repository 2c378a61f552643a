"""A fitted tree, and its stored form. Reading one needs only numpy."""

from dataclasses import asdict
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from mining.learners.conditions import Band, Condition, Ramp
from mining.learners.voting import class_shares

if TYPE_CHECKING:
    import pandas as pd

    from mining.learners.prediction import Router

__all__ = ["FORMAT", "Condition", "Tree"]

FORMAT = 1
FUZZY_FORMAT = 2  # so that a version without memberships refuses the tree, and does not misread it


class Tree:
    """Parallel arrays, indexed by node. Nodes are numbered breadth first from the root, 0."""

    def __init__(
        self,
        *,
        classes: list[Any],
        attributes: list[str],
        parent: np.ndarray,
        conditions: list[Condition],
        counts: np.ndarray,
        probabilities: np.ndarray,
        missing_report: list[dict[str, Any]],
        tie_order: list[int] | None = None,
        ramps: dict[str, tuple[Ramp, ...]] | None = None,
        repeats: dict[str, str] | None = None,
    ) -> None:
        """`conditions` has an entry for each node but the root.

        Only C4.5's trees have a `tie_order`: the classes' positions, by which wins a tied vote.
        Only fuzzy trees have `ramps`, between the bands of each number that they test, and
        `repeats`: each attribute that was dropped as a near copy, with the one that was kept.
        """
        self.tie_order = tie_order
        self.is_fuzzy = ramps is not None
        self.ramps = ramps or {}
        self.repeats = repeats or {}
        self.classes = classes
        self.attributes = attributes
        self.parent = parent
        self.counts = counts
        self.probabilities = probabilities
        self._conditions = conditions
        self._missing_report = missing_report
        # Breadth-first numbering leaves `parent` sorted, so each node's children are one run.
        self._child_bounds = parent.searchsorted(np.arange(len(parent) + 1))

    @property
    def blends_missing(self) -> bool:
        """Whether a row with no value goes down every branch, in parts, as in C4.5."""
        return self.tie_order is not None or self.is_fuzzy

    @property
    def n_nodes(self) -> int:
        return len(self.parent)

    @property
    def n_leaves(self) -> int:
        return int(np.count_nonzero(np.diff(self._child_bounds) == 0))

    def children(self, node: int) -> list[int]:
        return list(range(self._child_bounds[node], self._child_bounds[node + 1]))

    def split_attribute(self, node: int) -> str | None:
        """Return the attribute that the node tests, or None at a leaf."""
        children = self.children(node)
        return self.condition(children[0]).attribute if children else None

    def condition(self, node: int) -> Condition:
        """Return the test that leads from the node's parent into it."""
        if node < 1:
            raise ValueError("No condition leads into the root.")
        return self._conditions[node - 1]

    def path(self, node: int) -> list[int]:
        """Return the nodes from the root down to `node`."""
        path = [int(node)]
        while path[-1] > 0:
            path.append(int(self.parent[path[-1]]))
        return path[::-1]

    def apply(self, frame: "pd.DataFrame") -> np.ndarray:
        """Return the node where each row stops: a leaf, or one with no branch for its value.

        In a fuzzy tree, the row follows the bands that it is most in.
        """
        return self._router.in_blocks(self._router.stops, frame)

    def predict_proba(self, frame: "pd.DataFrame") -> np.ndarray:
        """Return the probabilities where each row stops, or a blend of the branches below."""
        return self._router.in_blocks(self._router.forecast, frame)

    def likeliest(self, frame: "pd.DataFrame") -> np.ndarray:
        """Return the position in `classes` of each row's most probable class."""
        return self._router.in_blocks(self._router.likeliest, frame)

    def reach(self, frame: "pd.DataFrame") -> np.ndarray:
        """Return the part of each row that reaches each node of a fuzzy tree, as rows x nodes."""
        return self._router.in_blocks(self._router.reach, frame)

    def memberships(self, attribute: str, column: "pd.Series") -> list[dict[str, int]]:
        """Return the per cent of each cell that is in each band of a fuzzy number."""
        from mining.learners.columns import read_numbers
        from mining.learners.memberships import band_shares

        return band_shares(read_numbers(attribute, column), self.ramps[attribute])

    @cached_property
    def _router(self) -> "Router":
        from mining.learners.prediction import Router  # loads pandas and numba

        return Router(self)

    def branch_gains(self) -> np.ndarray:
        """Return the simplified gain, times the rows, that each node adds to its parent's split."""
        shares = class_shares(self.parent, self.counts)
        gains = self.counts.sum(axis=1) * ((shares - shares[self.parent]) ** 2).sum(axis=1)
        gains[0] = 0
        return gains

    def importances(self) -> dict[str, float]:
        """Return each tested attribute's share of the tree's simplified gain, largest first."""
        gains = self.branch_gains()[1:]
        totals: dict[str, float] = {}
        for condition, gain in zip(self._conditions, gains / (gains.sum() or 1), strict=True):
            totals[condition.attribute] = totals.get(condition.attribute, 0.0) + float(gain)
        return dict(sorted(totals.items(), key=lambda total: -total[1]))

    def missing_report(self) -> list[dict[str, Any]]:
        """List the attributes that had missing cells in training, or were dropped."""
        return [dict(entry) for entry in self._missing_report]

    def to_json(self) -> dict[str, Any]:
        stored = {
            "format": FORMAT,
            "classes": list(self.classes),
            "attributes": list(self.attributes),
            "parent": self.parent.tolist(),
            "conditions": [None, *map(_condition_to_json, self._conditions)],
            "counts": self.counts.tolist(),
            "probabilities": self.probabilities.tolist(),
            "tie_order": self.tie_order,
            "missing_report": self.missing_report(),
        }
        if not self.is_fuzzy:
            return stored
        ramps = {name: list(map(list, ramps)) for name, ramps in self.ramps.items()}
        return stored | {"format": FUZZY_FORMAT, "ramps": ramps, "repeats": dict(self.repeats)}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Tree":
        if stored.get("format") not in (FORMAT, FUZZY_FORMAT):
            raise ValueError(
                f"This tree is stored in format {stored.get('format')!r}, and this version reads "
                f"formats {FORMAT} and {FUZZY_FORMAT}. Upgrade Gradcast, or train the model again."
            )
        tie_order, ramps = stored.get("tie_order"), stored.get("ramps")
        whole = tie_order is None and ramps is None
        tree = cls(
            classes=list(stored["classes"]),
            attributes=list(stored["attributes"]),
            parent=np.array(stored["parent"], np.int64),
            conditions=[_condition_from_json(entry) for entry in stored["conditions"][1:]],
            counts=np.array(stored["counts"], np.int64 if whole else np.float64),
            probabilities=np.array(stored["probabilities"], np.float64),
            missing_report=stored["missing_report"],
            tie_order=tie_order,
            ramps=ramps and {name: _ramps_from_json(each) for name, each in ramps.items()},
            repeats=stored.get("repeats"),
        )
        # The compiled kernels check no bounds.
        above, shape = tree.parent[1:], (len(stored["conditions"]), len(tree.classes))
        is_in_order = (np.diff(above, prepend=0) >= 0) & (above <= np.arange(len(above)))
        shapes = {tree.counts.shape, tree.probabilities.shape, (len(tree.parent), shape[1])}
        if not is_in_order.all() or tree.parent[:1].tolist() != [-1] or shapes != {shape}:
            raise ValueError("This stored tree is damaged. Train the model again.")
        return tree


def _condition_to_json(condition: Condition) -> dict[str, Any]:
    values = condition.values
    return asdict(condition) | {"values": None if values is None else list(values)}


def _condition_from_json(stored: dict[str, Any]) -> Condition:
    # PostgreSQL's jsonb writes a large float back as an integer.
    above, up_to = (
        None if stored[key] is None else float(stored[key]) for key in ("above", "up_to")
    )
    values = None if stored["values"] is None else tuple(stored["values"])
    fields = stored["attribute"], values, above, up_to, stored["missing"]
    return Band(*fields, stored["band"]) if "band" in stored else Condition(*fields)


def _ramps_from_json(stored: list[list[float]]) -> tuple[Ramp, ...]:
    return tuple(Ramp(*map(float, each)) for each in stored)
