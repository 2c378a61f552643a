"""The evidence behind forecasts, as data.

A reason has an `attribute`, the `test` that the student passed, the class `counts` of the
training rows that did too, and the `shift` that it gave each class's probability. In a tree
the counts are of rows that also passed every earlier test. In an ensemble each reason stands
alone. A reason without a test says why there is no group to count.

A student goes down several branches of a fuzzy tree. Its reasons follow the main path, and each has
the attribute's shift over all branches and the student's `shares` of its bands. A reason from
another branch has the part of the student that is `aside` there. The first reason also has the
per cent that goes to each node, as `parts`, for the viewer.
"""

import json
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from mining.learners.conditions import Condition
from mining.learners.rules import merge_conditions
from mining.learners.tree import Tree

if TYPE_CHECKING:
    from mining.learners.blending.blend import Blend

Reason = dict[str, Any]
_MOST_REASONS = 4
_SLIGHTEST_SHIFT = 0.01
_MOST_ASIDES, _SLIGHTEST_PART = 3, 0.1
_ROWS_AT_ONCE = 1_000  # each has a part in every node


def reasons_at(tree: Tree, node: int) -> list[Reason]:
    """A reason for each test on the way to a node, in order."""
    # C4.5 keeps leaves that no training row reached. They have nothing to count.
    path = [step for step in tree.path(node) if tree.counts[step].sum() >= 1]
    reasons: list[Reason] = []
    start = path[0]
    for depth, step in enumerate(path[1:], 1):
        attribute = tree.condition(step).attribute
        if depth + 1 < len(path) and tree.condition(path[depth + 1]).attribute == attribute:
            continue  # Two cuts of one number in a row read better as one range.
        so_far = merge_conditions(tree.condition(each) for each in path[1 : depth + 1])
        test = next(each for each in so_far if each.attribute == attribute)
        shift = tree.probabilities[step] - tree.probabilities[start]
        reasons.append(_reason(attribute, test, tree.counts[step], shift))
        start = step
    if start == 0 or tree.children(start):
        reasons.append(_halt_at(tree, start))
    return reasons


def _halt_at(tree: Tree, node: int) -> Reason:
    no_shift = np.zeros(len(tree.classes))
    reason = _reason(tree.split_attribute(node), None, tree.counts[node], no_shift)
    return reason | ({"blended": True} if tree.blends_missing else {})


def fuzzy_reasons(tree: Tree, inputs: pd.DataFrame) -> list[str]:
    """For each row, as JSON, its main path and then what moved it most on the other branches."""
    explainer = _FuzzyExplainer(tree)
    return [
        json.dumps(reasons)
        for start in range(0, len(inputs), _ROWS_AT_ONCE)
        for reasons in explainer.explain(inputs.iloc[start : start + _ROWS_AT_ONCE])
    ]


class _FuzzyExplainer:
    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self.steps = tree.probabilities - tree.probabilities[tree.parent]
        self.branches_of: dict[str, list[int]] = {}
        for node in range(1, tree.n_nodes):
            self.branches_of.setdefault(tree.condition(node).attribute, []).append(node)
        self._into = cache(self._step_into)
        self._path = cache(tree.path)

    def explain(self, inputs: pd.DataFrame) -> Iterator[list[Reason]]:
        tree, reach = self.tree, self.tree.reach(inputs)
        names = list(self.branches_of)
        # A forecast is the base rate plus each step times the part of the row that takes it.
        shifts, heaviest, shares = {}, {}, {}
        for name, nodes in self.branches_of.items():
            shifts[name] = (reach[:, nodes] @ self.steps[nodes]).round(4)
            heaviest[name] = np.take(nodes, reach[:, nodes].argmax(axis=1))
            if name in tree.ramps:
                shares[name] = tree.memberships(name, inputs[name])
        sizes = np.reshape([np.abs(shifts[name]).max(axis=1) for name in names], (-1, len(inputs)))
        is_missing = {name: inputs[name].isna().to_numpy() for name in names}

        def own(reason: Reason, row: int) -> Reason:
            name = reason["attribute"]
            if name is None:
                return reason
            reason = reason | {"shift": shifts[name][row].tolist()}
            return reason | {"shares": shares[name][row]} if name in shares else reason

        for row, stop in enumerate(tree.apply(inputs).tolist()):
            reasons = [self._into(node) for node in self._path(stop)[1:]]
            if stop == 0 or tree.children(stop):
                reasons.append(_halt_at(tree, stop))
            told = {reason["attribute"] for reason in reasons}
            order = np.argsort(-sizes[:, row], kind="stable")
            telling = [names[i] for i in order if sizes[i, row] >= _SLIGHTEST_SHIFT]
            for name in [name for name in telling if name not in told][:_MOST_ASIDES]:
                node = int(heaviest[name][row])
                above = int(tree.parent[node])
                reason = _halt_at(tree, above) if is_missing[name][row] else self._into(node)
                reasons.append(reason | {"aside": round(float(reach[row, above]), 4)})
            taken = np.flatnonzero(reach[row] >= _SLIGHTEST_PART).tolist()
            parts = [[node, round(100 * reach[row, node])] for node in {*taken, *self._path(stop)}]
            reasons[0] = reasons[0] | {"parts": sorted(parts)}
            yield [own(reason, row) for reason in reasons]

    def _step_into(self, node: int) -> Reason:
        test = self.tree.condition(node)
        return _reason(test.attribute, test, self.tree.counts[node], self.steps[node])


def blend_reasons(blend: "Blend", inputs: pd.DataFrame) -> list[str]:
    """For each row, as JSON, the attributes that moved its probabilities most."""
    shifts = blend.explain(inputs)
    sizes = np.abs(shifts).max(axis=2)
    everyone = np.asarray(blend.class_counts)
    evidence = [blend.evidence(name, inputs[name]) for name in blend.attributes]
    # A group's part of the reason is the same for all its rows.
    groups = [
        [_reason(name, test, counts, everyone) for test, counts in [*found, (None, everyone)]]
        for name, (_, found) in zip(blend.attributes, evidence, strict=True)
    ]
    texts = []
    for row, order in enumerate(np.argsort(-sizes, axis=1, kind="stable")[:, :_MOST_REASONS]):
        telling = [i for i in order if sizes[row, i] >= _SLIGHTEST_SHIFT] or order[:1]
        reasons = [
            groups[i][evidence[i][0][row]] | {"shift": shifts[row, i].round(4).tolist()}
            for i in telling
        ]
        texts.append(json.dumps(reasons))
    return texts


def _reason(attribute: str | None, test: Condition | None, counts: Any, shift: Any) -> Reason:
    return {
        "attribute": attribute,
        "test": test and limits_of(test),
        "counts": whole_counts(counts),
        "shift": np.round(shift, 4).tolist(),
    }


def limits_of(condition: Condition) -> dict[str, Any]:
    """A condition without its attribute, as reasons store it and `describe_test` takes it."""
    return {name: value for name, value in vars(condition).items() if name != "attribute"}


def whole_counts(counts: Any) -> list[int]:
    """C4.5 counts parts of rows. Rounded so that the total is rounded too."""
    return list(np.diff(np.cumsum(counts).round(), prepend=0).astype(int).tolist())
