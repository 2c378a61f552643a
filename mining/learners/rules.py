"""A tree as IF-THEN rules."""

from collections.abc import Iterable
from dataclasses import dataclass

from mining.learners.tree import Condition, Tree


@dataclass(frozen=True)
class Rule:
    """The way to one leaf, with the training rows that took it. Figures are in class order."""

    node: int
    conditions: list[Condition]
    support: float  # whole numbers, unless the tree blends missing values
    counts: list[float]
    probabilities: list[float]


def rules(tree: Tree) -> list[Rule]:
    """Return a rule for each leaf, depth first, as a drawing of the tree would list them."""
    found, pending = [], [0]
    while pending:
        node = pending.pop()
        if children := tree.children(node):
            pending.extend(reversed(children))
            continue
        found.append(rule_at(tree, node))
    return found


def rule_at(tree: Tree, node: int) -> Rule:
    conditions = merge_conditions(tree.condition(step) for step in tree.path(node)[1:])
    counts = tree.counts[node].tolist()
    return Rule(node, conditions, sum(counts), counts, tree.probabilities[node].tolist())


def merge_conditions(conditions: Iterable[Condition]) -> list[Condition]:
    """Join the conditions of one path into one for each attribute, in order of first mention."""
    merged: dict[str, Condition] = {}
    for condition in conditions:
        earlier = merged.get(condition.attribute)
        merged[condition.attribute] = _both(earlier, condition) if earlier else condition
    return list(merged.values())


def _both(first: Condition, second: Condition) -> Condition:
    """Join two conditions on a number. A path never tests a category twice."""
    if first.only_missing or second.only_missing:
        return Condition(first.attribute, missing=True)
    return Condition(
        first.attribute,
        above=max((each.above for each in (first, second) if each.above is not None), default=None),
        up_to=min((each.up_to for each in (first, second) if each.up_to is not None), default=None),
        missing=first.missing and second.missing,
    )
