"""The evidence behind forecasts, as data.

A reason has an `attribute`, the `test` that the student passed, the class `counts` of the
training rows that did too, and the `shift` that it gave each class's probability. In a tree
the counts are of rows that also passed every earlier test. In an ensemble each reason stands
alone. A reason without a test says why there is no group to count.
"""

import json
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
        no_shift = np.zeros(len(tree.classes))
        reason = _reason(tree.split_attribute(start), None, tree.counts[start], no_shift)
        reasons.append(reason | ({"blended": True} if tree.blends_missing else {}))
    return reasons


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
