"""A stored tree, laid out for the viewer and as rules."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from gradcast.quick_text import gettext
from mining.condition_words import band_name, describe_test, number
from mining.learners.conditions import Condition, band_names
from mining.learners.rules import Rule, rule_at, rules
from mining.learners.tree import Tree
from mining.models import Forecast
from mining.reasons import limits_of, whole_counts
from mining.wording import ShownClass, Wording


@dataclass(frozen=True)
class WordedRule:
    conditions: list[tuple[str, str]]
    predicted: ShownClass
    probability: float
    matching: int
    support: int

    @property
    def text(self) -> str:
        tests = gettext(" AND ").join(condition_in_words(*each) for each in self.conditions)
        name = self.predicted.name
        return (
            gettext("IF %(tests)s THEN %(name)s") % {"tests": tests, "name": name}
            if tests
            else gettext("ALWAYS %(name)s") % {"name": name}
        )


def condition_in_words(label: str, test: str) -> str:
    return gettext("%(label)s is %(test)s") % {"label": label, "test": test}


def _test(wording: Wording, condition: Condition) -> str:
    limits = limits_of(condition)
    if condition.values is not None:
        limits["values"] = [
            wording.study.shown_value(condition.attribute, v) for v in condition.values
        ]
    return describe_test(**limits)


def _without_a_branch(tree: Tree, node: int) -> str:
    """The values that stop at an inner node, in words. Empty if there are none."""
    tests = [tree.condition(child) for child in tree.children(node)]
    attribute = tests[0].attribute
    tested_before = [
        c for c in map(tree.condition, tree.path(node)[1:]) if c.attribute == attribute
    ]
    missing_stops = not tree.blends_missing and not any(each.missing for each in tests)
    missing_stops &= all(each.missing for each in tested_before)
    if attribute in tree.ramps:
        lacks_a_band = len(tests) < len(band_names(tree.ramps[attribute]))
        return gettext("any other value") if lacks_a_band else ""
    if any(each.values for each in tests):
        return (
            gettext("any other value, or not known")
            if missing_stops
            else gettext("any other value")
        )
    return gettext("not known") if missing_stops else ""


def worded_rules(wording: Wording, *, with_fallbacks: bool = False) -> list[WordedRule]:
    """A rule for each leaf, the best supported first, then any for values with no branch."""
    tree: Tree = wording.model.load_predictor()

    def worded(rule: Rule, *last: tuple[str, str]) -> WordedRule:
        best, counts = rule.probabilities.index(max(rule.probabilities)), whole_counts(rule.counts)
        return WordedRule(
            conditions=[
                *((wording.labels[c.attribute], _test(wording, c)) for c in rule.conditions),
                *last,
            ],
            predicted=wording.by_code[tree.classes[best]],
            probability=rule.probabilities[best],
            matching=counts[best],
            support=sum(counts),
        )

    leaves = map(worded, rules(tree))
    fallbacks = [
        worded(rule_at(tree, node), (wording.labels[attribute], values))
        for node in range(tree.n_nodes if with_fallbacks else 0)
        if (attribute := tree.split_attribute(node)) and (values := _without_a_branch(tree, node))
    ]
    return sorted(leaves, key=lambda each: -each.support) + fallbacks


def worded_ramps(wording: Wording, tree: Tree) -> list[str]:
    """Where each number that a fuzzy tree tests passes from one band to the next."""
    return [
        (
            gettext("%(label)s passes from %(lower)s to %(upper)s at %(cut)s.")
            if ramp.start == ramp.end
            else gettext(
                "%(label)s passes from %(lower)s to %(upper)s between %(start)s and %(end)s, "
                "and is half of each at %(cut)s."
            )
        )
        % {
            "label": wording.labels[attribute],
            "lower": band_name(lower),
            "upper": band_name(upper),
            **{name: number(value) for name, value in ramp._asdict().items()},
        }
        for attribute in tree.importances()
        for ramps in [tree.ramps.get(attribute, ())]
        for ramp, (lower, upper) in zip(ramps, pairwise(band_names(ramps)), strict=False)
    ]


def viewer_data(wording: Wording, forecast: Forecast | None = None) -> dict[str, Any]:
    """What static/gradcast/tree.js draws, with the forecast's way through the tree."""
    tree: Tree = wording.model.load_predictor()
    order = [each.index for each in wording.classes]
    nodes = []
    for node in range(tree.n_nodes):
        condition = tree.condition(node) if node else None
        support = round(float(tree.counts[node].sum()))
        nodes.append(
            {
                "attribute": wording.labels[condition.attribute] if condition else "",
                "test": _test(wording, condition)
                if condition
                else gettext("All %(subjects)s") % {"subjects": wording.study.subjects},
                "support": support,
                "size": gettext("%(count)s %(unit)s")
                % {"count": f"{support:,}", "unit": wording.study.unit},
                "chances": tree.probabilities[node, order].round(4).tolist(),
                "predicted": order.index(int(tree.probabilities[node].argmax())),
                "children": tree.children(node),
            }
        )
    lit = tree.path(forecast.node) if forecast and forecast.node is not None else []
    for node, part in forecast.reasons[0].get("parts", []) if forecast else []:
        nodes[node]["part"] = gettext("%(part)s of this forecast") % {"part": f"{part}%"}
        if node not in lit:
            lit.insert(0, node)  # The main path's end comes last.
    return {
        "classes": [{"name": each.name, "colour": each.colour} for each in wording.classes],
        "nodes": nodes,
        "lit": lit,
        "ramps": worded_ramps(wording, tree),
    }
