"""A stored tree, laid out for the viewer and as rules."""

from dataclasses import asdict, dataclass
from typing import Any

from mining.learners.conditions import Condition
from mining.learners.rules import rules
from mining.wording import ShownClass, Wording, describe_test


@dataclass(frozen=True)
class WordedRule:
    conditions: list[tuple[str, str]]
    predicted: ShownClass
    probability: float
    matching: int
    support: int
    risk: float | None

    @property
    def text(self) -> str:
        tests = " AND ".join(f"{label} is {test}" for label, test in self.conditions)
        return (
            f"IF {tests} THEN {self.predicted.name}" if tests else f"ALWAYS {self.predicted.name}"
        )


def _test(condition: Condition) -> str:
    test = asdict(condition)
    del test["attribute"]
    return describe_test(**test)


def worded_rules(wording: Wording) -> list[WordedRule]:
    """A rule for each leaf, the best supported first."""
    worded = []
    for rule in rules(wording.model.load_tree()):
        best = rule.probabilities.index(max(rule.probabilities))
        worded.append(
            WordedRule(
                conditions=[(wording.labels[c.attribute], _test(c)) for c in rule.conditions],
                predicted=wording.by_code[wording.model.classes[best]],
                probability=rule.probabilities[best],
                matching=rule.counts[best],
                support=rule.support,
                risk=wording.risk(rule.probabilities),
            )
        )
    return sorted(worded, key=lambda rule: -rule.support)


def viewer_data(wording: Wording, lit_node: int | None = None) -> dict[str, Any]:
    """What static/gradcast/tree.js draws."""
    tree = wording.model.load_tree()
    order = [each.index for each in wording.classes]
    nodes = []
    for node in range(tree.n_nodes):
        condition = tree.condition(node) if node else None
        nodes.append(
            {
                "attribute": wording.labels[condition.attribute] if condition else "",
                "test": _test(condition) if condition else f"All {wording.study.subjects}",
                "support": int(tree.counts[node].sum()),
                "chances": tree.probabilities[node, order].round(4).tolist(),
                "predicted": order.index(int(tree.probabilities[node].argmax())),
                "children": tree.children(node),
            }
        )
    return {
        "classes": [{"name": each.name, "colour": each.colour} for each in wording.classes],
        "nodes": nodes,
        "lit": [] if lit_node is None else tree.path(lit_node),
    }
