"""The evidence behind a forecast, as data."""

from dataclasses import asdict
from typing import Any

from mining.learners.rules import merge_conditions
from mining.learners.tree import Tree

Reason = dict[str, Any]


def reasons_at(tree: Tree, node: int) -> list[Reason]:
    """A reason for each test on the way to a node, in order.

    `counts` are the training rows that passed this test and all before it, and `shift` is how
    the test moved each class's probability. A reason without a `test` says why the path ends.
    """
    path = tree.path(node)
    reasons: list[Reason] = []
    start = path[0]
    for depth, step in enumerate(path[1:], 1):
        attribute = tree.condition(step).attribute
        if depth + 1 < len(path) and tree.condition(path[depth + 1]).attribute == attribute:
            continue  # Two cuts of one number in a row read better as one range.
        so_far = merge_conditions(tree.condition(each) for each in path[1 : depth + 1])
        test = asdict(next(each for each in so_far if each.attribute == attribute))
        shift = tree.probabilities[step] - tree.probabilities[start]
        reasons.append(_reason(tree, step, test.pop("attribute"), test, shift.round(4).tolist()))
        start = step
    if node == 0 or tree.children(node):
        no_shift = [0.0] * len(tree.classes)
        reasons.append(_reason(tree, node, tree.split_attribute(node), None, no_shift))
    return reasons


def _reason(
    tree: Tree, node: int, attribute: str | None, test: dict[str, Any] | None, shift: list[float]
) -> Reason:
    counts = tree.counts[node].tolist()
    return {"attribute": attribute, "test": test, "counts": counts, "shift": shift}
