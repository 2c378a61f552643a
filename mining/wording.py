"""A model's forecasts, conditions and figures in plain words."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from gradcast.templatetags.display import percent
from mining.models import Forecast, TrainedModel
from mining.studies.base import Study, TargetClass

_BASE_RATE_WARNING = (
    "This model is no better than the base rate. On {0} it had not seen, it did no better "
    "than giving all the same chances, so do not use its forecasts to tell {0} apart."
)
_READS_AS_WORDING = re.compile("^known$|not known|any other value| AND | THEN ")


@dataclass(frozen=True)
class ShownClass:
    code: str
    name: str
    adverse: bool | None
    # Its place in the model's lists, and the style that colours it on every page.
    index: int
    colour: str


@dataclass(frozen=True)
class WordedReason:
    attribute: str | None
    fact: str
    evidence: str
    matching: int
    support: int
    counts: list[int]
    # How far it moved the risk, or the predicted class's chance while risk is unknown.
    effect: float
    adverse_count: int | None
    # An ensemble weighs attributes together, so one's effect can run against its own count.
    only_given_the_rest: bool

    @property
    def text(self) -> str:
        return f"{self.fact} {self.evidence}"


def colours_of(classes: Sequence[TargetClass]) -> dict[str, str]:
    """Warm colours for adverse classes, and cool ones for the rest."""
    adverse = [each.code for each in classes if each.adverse]
    others = [each.code for each in classes if not each.adverse]
    return {code: f"adverse-{i % 3}" for i, code in enumerate(adverse)} | {
        code: f"class-{i % 8}" for i, code in enumerate(others)
    }


def number(value: float) -> str:
    # Every digit, or a rule could disagree with the tree between nearly equal numbers.
    return repr(float(value)).removesuffix(".0")


def describe_test(
    values: Sequence[str] | None, above: float | None, up_to: float | None, missing: bool
) -> str:
    """A condition without its attribute: "above 70, up to 80"."""
    if values is not None:
        told = " or ".join(f"“{v}”" if _READS_AS_WORDING.search(v) else v for v in values)
    elif above is not None and up_to is not None:
        told = f"above {number(above)}, up to {number(up_to)}"
    elif above is not None:
        told = f"above {number(above)}"
    elif up_to is not None:
        told = f"{number(up_to)} or less"
    else:
        return "not known" if missing else "known"
    return f"{told}, or not known" if missing else told


class Wording:
    """Make one for a model, and use it for all of a page's forecasts."""

    def __init__(self, model: TrainedModel) -> None:
        self.model, self.study = model, model.load_study()
        self.labels = model.labels
        known = self.study.classes()
        gone = [TargetClass(c, c) for c in model.classes if c not in {each.code for each in known}]
        colours = colours_of([*known, *gone])
        self.classes = [
            ShownClass(c.code, c.name, c.adverse, model.classes.index(c.code), colours[c.code])
            for c in [*known, *gone]
            if c.code in model.classes
        ]
        self.by_code = {each.code: each for each in self.classes}
        has_risk = bool(self.study.adverse_words)
        self.undecided = [each for each in self.classes if has_risk and each.adverse is None]
        self._adverse = [each.index for each in self.classes if each.adverse]

    @cached_property
    def warnings(self) -> list[str]:
        """What must be said wherever this model's forecasts are shown."""
        withheld = self.study.withheld(self.model.load_attributes())
        barred = withheld and (
            f"This model relies on {', '.join(each.label for each in withheld)}, which may no "
            "longer feed forecasts and now counts as not known. Train a new model."
        )
        weak = not self.model.beats_base_rate and _BASE_RATE_WARNING.format(self.study.unit)
        return [each for each in (weak, barred, self.model.caveat) if each]

    @property
    def differences(self) -> list[str]:
        """How the students to forecast differ from the training rows, in what the model uses."""
        used = {key for key, share in self.model.importances if share > 0}
        drifted = [each for each in self.model.drift if each["attribute"] in used]
        return [f"{self.labels[each['attribute']]} {each['why']}." for each in drifted]

    def risk(self, chances: Sequence[float]) -> float | None:
        """Unknown while a class is unmarked, or if the model has met only one side."""
        if self.undecided or len(self._adverse) in {0, len(self.classes)}:
            return None
        return sum(chances[index] for index in self._adverse)

    @property
    def base_risk(self) -> float | None:
        return self.risk([count / self.model.rows for count in self.model.class_counts])

    def by_class(self, figures: Sequence[Any]) -> list[tuple[ShownClass, Any]]:
        return [(each, figures[each.index]) for each in self.classes]

    def reasons(self, forecast: Forecast) -> list[WordedReason]:
        predicted = self.by_code[forecast.predicted]
        return [self._word(reason, forecast, predicted) for reason in forecast.reasons]

    def in_brief(self, forecast: Forecast) -> tuple[str, str]:
        """The fact that did most to move the student off the usual risk, and one count."""
        reasons = self.reasons(forecast)
        direction = -1 if sum(each.effect for each in reasons) < 0 else 1
        main = max(reasons, key=lambda each: direction * each.effect)
        risk = self.risk(forecast.probabilities)
        if risk is None:
            return main.fact, main.evidence
        later = reasons[reasons.index(main) :] if self.model.is_tree else [main]
        # A small last group is partly discounted, so quote the group that the risk rests on.
        group = min(
            later,
            key=lambda each: abs((each.adverse_count or 0) / each.support - risk),
        )
        count = group.adverse_count or 0
        lead = "" if group is main else "With the other reasons, "
        return main.fact, f"{lead}{self._among(count, group.support)} {self._adversely(count)}."

    def _among(self, count: int, support: int) -> str:
        like_this = " like this" if self.model.is_tree else " alike in this"
        like_this *= support < self.model.rows
        return f"{count:,} of {support:,} {self.study.subjects}{like_this}"

    def _adversely(self, count: float) -> str:
        return f"{'was' if count == 1 else 'were'} {self.study.adverse_words}"

    def _word(
        self, reason: dict[str, Any], forecast: Forecast, predicted: ShownClass
    ) -> WordedReason:
        counts, shift = reason["counts"], reason["shift"]
        matching, support = counts[predicted.index], sum(counts)
        evidence = f"{self._among(matching, support)} had the outcome “{predicted.name}”"
        adverse, risk_shift = self.risk(counts), self.risk(shift)
        if adverse is not None and not predicted.adverse:
            evidence += f", and {adverse:,} {self._adversely(adverse)}"
        return WordedReason(
            attribute=reason["attribute"],
            fact=self._fact(reason, forecast.inputs.get(reason["attribute"])),
            evidence=f"{evidence}.",
            matching=matching,
            support=support,
            counts=counts,
            effect=shift[predicted.index] if risk_shift is None else risk_shift,
            only_given_the_rest=not self.model.is_tree
            and (risk_shift or 0) * ((adverse or 0) / support - (self.base_risk or 0)) < 0,
            adverse_count=None if adverse is None else int(adverse),
        )

    def _fact(self, reason: dict[str, Any], value: str | float | None) -> str:
        if reason["attribute"] is None:
            return f"No attribute told the {self.study.subjects} apart, so this is the base rate."
        label, test = self.labels[reason["attribute"]], reason["test"]
        if value is None:
            fact = f"{label} is not known"
        elif isinstance(value, str):
            fact = f"{label}: {value}"
        else:
            fact = f"{label} is {number(value)}"
        if value is None and reason.get("blended"):
            return f"{fact}, so the forecast blends the groups that it would have told apart."
        if test is None:
            like_this = " like this" * (sum(reason["counts"]) < self.model.rows)
            return f"{fact}, which was too rare among {self.study.subjects}{like_this} to go on."
        if (test["above"] is None and test["up_to"] is None) or value == test["up_to"] == 0:
            return f"{fact}."
        bounds = describe_test(**test | {"missing": False})
        return (
            f"{fact}, so counted with those where it is {bounds}."
            if value is None
            else f"{fact} ({bounds})."
        )


def how_tested(figures: dict[str, Any], study: Study) -> str:
    tested = f"Tested on {figures['rows']:,} {study.unit}"
    if figures["method"] == "backtest":
        years = ", ".join(map(str, figures["tested_cohorts"]))
        return f"{tested} of {years}, each year from the years before it"
    return f"{tested} by {figures['folds']}-fold cross-validation"


def verdict(wording: Wording) -> str:
    """How far the model can be trusted, in a sentence or two."""
    figures = wording.model.evaluation
    base_rate, (low, high) = figures["base_rate"], figures["accuracy_interval"]
    return (
        f"{how_tested(figures, wording.study)}, it named the right outcome for "
        f"{percent(figures['accuracy'])} (likely {percent(low)} to {percent(high)}). Always naming "
        f"the commonest outcome gets {percent(base_rate['accuracy'])} right. Its log loss is "
        f"{figures['log_loss']:.3f}, and the base rate's {base_rate['log_loss']:.3f}; "
        "lower is better."
    )
