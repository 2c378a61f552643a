"""A model's forecasts and warnings in plain words."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from django.utils.translation import ngettext

from employment.class_colours import colours_of
from gradcast.quick_text import gettext
from gradcast.templatetags.display import percent
from mining.condition_words import band_name, describe_test, number
from mining.models import Forecast, TrainedModel
from mining.studies.base import TargetClass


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
    evidence: str
    matching: int
    support: int
    counts: list[int]
    # How far it moved the risk, or the predicted class's chance while risk is unknown.
    effect: float
    adverse_count: int | None
    # An ensemble weighs attributes together, so one's effect can run against its own count.
    only_given_the_rest: bool
    fact: str = ""

    @property
    def text(self) -> str:
        return f"{self.fact} {self.evidence}"


class Wording:
    """Make one for a model, and use it for all of a page's forecasts."""

    def __init__(self, model: TrainedModel) -> None:
        self.model, self.study = model, model.load_study()
        self.labels = model.labels
        known = self.study.classes()
        gone = [TargetClass(c, c) for c in model.classes if c not in {each.code for each in known}]
        colours = colours_of({each.code: each.adverse for each in [*known, *gone]})
        self.classes = [
            ShownClass(c.code, c.name, c.adverse, model.classes.index(c.code), colours[c.code])
            for c in [*known, *gone]
            if c.code in model.classes
        ]
        self.by_code = {each.code: each for each in self.classes}
        has_risk = bool(self.study.adverse_words)
        self.undecided = [each for each in self.classes if has_risk and each.adverse is None]
        self._adverse = [each.index for each in self.classes if each.adverse]
        # Students who took the same step share its evidence.
        self._evidence_of: dict[tuple[int, ...], str] = {}
        self._subjects, self._adversely = str(self.study.subjects), str(self.study.adverse_words)

    @cached_property
    def warnings(self) -> list[str]:
        """What must be said wherever this model's forecasts are shown."""
        withheld = self.study.withheld(self.model.load_attributes())
        barred = withheld and (
            gettext(
                "This model relies on %(labels)s, which may no longer feed forecasts and "
                "now counts as not known. Train a new model."
            )
            % {"labels": ", ".join(each.label for each in withheld)}
        )
        weak = self.model.is_weak and gettext(
            "This model is no better than the base rate. On %(unit)s it had not seen, "
            "it did no better than giving all the same chances, so do not use its "
            "forecasts to tell %(unit)s apart."
        ) % {"unit": self.study.unit}
        return [each for each in (weak, barred, self.model.caveat) if each]

    @property
    def differences(self) -> list[str]:
        """How the students to forecast differ from the training rows, in what the model uses."""
        used = {key for key, share in self.model.importances if share > 0}
        drifted = [each for each in self.model.drift if each["attribute"] in used]
        return [
            gettext("%(label)s %(why)s.")
            % {"label": self.labels[each["attribute"]], "why": each["why"]}
            for each in drifted
        ]

    def risk(self, chances: Sequence[float]) -> float | None:
        """Unknown while a class is unmarked, or if the model has met only one side."""
        if self.undecided or len(self._adverse) in {0, len(self.classes)}:
            return None
        return sum(chances[index] for index in self._adverse)

    @cached_property
    def base_risk(self) -> float | None:
        return self.risk([count / self.model.rows for count in self.model.class_counts])

    def by_class(self, figures: Sequence[Any]) -> list[tuple[ShownClass, Any]]:
        return [(each, figures[each.index]) for each in self.classes]

    def reasons(self, forecast: Forecast) -> list[WordedReason]:
        return [self.word(r, forecast.predicted, self._fact(r, forecast)) for r in forecast.reasons]

    def in_brief(self, forecast: Forecast) -> tuple[str, str]:
        """The fact that did most to move the student off the usual risk, and one count."""
        reasons = [self.word(reason, forecast.predicted) for reason in forecast.reasons]
        direction = -1 if sum(each.effect for each in reasons) < 0 else 1
        main = max(reasons, key=lambda each: direction * each.effect)
        fact = self._fact(forecast.reasons[reasons.index(main)], forecast)
        risk = self.risk(forecast.probabilities)
        if risk is None:
            return fact, main.evidence
        on_path = [
            r for r, given in zip(reasons, forecast.reasons, strict=True) if "aside" not in given
        ]
        later = on_path[on_path.index(main) :] if self.model.is_tree and main in on_path else [main]
        # A small last group is partly discounted, so quote the group that the risk rests on.
        group = min(
            later,
            key=lambda each: abs((each.adverse_count or 0) / each.support - risk),
        )
        count = group.adverse_count or 0
        if group is main:
            sentence = ngettext("%(group)s was %(adverse)s.", "%(group)s were %(adverse)s.", count)
        else:
            sentence = ngettext(
                "With the other reasons, %(group)s was %(adverse)s.",
                "With the other reasons, %(group)s were %(adverse)s.",
                count,
            )
        among = self._among(count, group.support)
        return fact, sentence % {"group": among, "adverse": self._adversely}

    def _among(self, count: int, support: int) -> str:
        if support >= self.model.rows:
            group = gettext("%(count)s of %(support)s %(subjects)s")
        elif self.model.is_tree:
            group = gettext("%(count)s of %(support)s %(subjects)s like this")
        else:
            group = gettext("%(count)s of %(support)s %(subjects)s alike in this")
        return group % {
            "count": f"{count:,}",
            "support": f"{support:,}",
            "subjects": self._subjects,
        }

    def _evidence(self, group: str, predicted: ShownClass, adverse: float | None) -> str:
        values = {"group": group, "name": predicted.name}
        if adverse is None or predicted.adverse:
            return gettext("%(group)s had the outcome “%(name)s”.") % values
        sentence = ngettext(
            "%(group)s had the outcome “%(name)s”, and %(count)s was %(adverse)s.",
            "%(group)s had the outcome “%(name)s”, and %(count)s were %(adverse)s.",
            int(adverse),
        )
        return sentence % (values | {"count": f"{adverse:,}", "adverse": self._adversely})

    def word(self, reason: dict[str, Any], class_code: str, fact: str = "") -> WordedReason:
        predicted = self.by_code[class_code]
        counts, shift = reason["counts"], reason["shift"]
        matching, support = counts[predicted.index], sum(counts)
        adverse, risk_shift = self.risk(counts), self.risk(shift)
        if (key := (predicted.index, *counts)) not in self._evidence_of:
            self._evidence_of[key] = self._evidence(
                self._among(matching, support), predicted, adverse
            )
        return WordedReason(
            attribute=reason["attribute"],
            fact=fact,
            evidence=self._evidence_of[key],
            matching=matching,
            support=support,
            counts=counts,
            effect=shift[predicted.index] if risk_shift is None else risk_shift,
            only_given_the_rest=not self.model.is_tree
            and (risk_shift or 0) * ((adverse or 0) / support - (self.base_risk or 0)) < 0,
            adverse_count=None if adverse is None else int(adverse),
        )

    def _fact(self, reason: dict[str, Any], forecast: Forecast) -> str:
        value = forecast.inputs.get(reason["attribute"])
        return self.in_context(self.statement(reason["attribute"], value), reason, value)

    def statement(self, attribute: str | None, value: str | float | None) -> str:
        """“Major: Law”, or “Competition score is 4”."""
        if attribute is None:
            return gettext(
                "No attribute told the %(subjects)s apart, so this is the base rate."
            ) % {"subjects": self._subjects}
        label = self.labels[attribute]
        if value is None:
            return gettext("%(label)s is not known") % {"label": label}
        if isinstance(value, str):
            shown = self.study.shown_value(attribute, value)
            return gettext("%(label)s: %(value)s") % {"label": label, "value": shown}
        return gettext("%(label)s is %(value)s") % {"label": label, "value": number(value)}

    def in_context(self, statement: str, reason: dict[str, Any], value: object) -> str:
        """The statement as a sentence. Of the value, only being missing or zero matters here."""
        if reason["attribute"] is None:
            return statement
        fact = self._with_test(statement, reason, value)
        if "aside" not in reason:
            return fact
        return gettext("%(fact)s This counts on a side branch, for %(part)s of the forecast.") % {
            "part": percent(reason["aside"]),
            "fact": fact,
        }

    def _with_test(self, fact: str, reason: dict[str, Any], value: object) -> str:
        test = reason["test"]
        if value is None and reason.get("blended"):
            return gettext(
                "%(fact)s, so the forecast blends the groups that it would have told apart."
            ) % {"fact": fact}
        if test is None:
            if sum(reason["counts"]) < self.model.rows:
                return gettext(
                    "%(fact)s, which was too rare among %(subjects)s like this to go on."
                ) % {"fact": fact, "subjects": self._subjects}
            return gettext("%(fact)s, which was too rare among %(subjects)s to go on.") % {
                "fact": fact,
                "subjects": self._subjects,
            }
        if "band" in test:
            return _in_bands(fact, test, reason["shares"])
        if (test["above"] is None and test["up_to"] is None) or value == test["up_to"] == 0:
            return gettext("%(fact)s.") % {"fact": fact}
        bounds = describe_test(**test | {"missing": False})
        return (
            gettext("%(fact)s, so counted with those where it is %(bounds)s.")
            % {"fact": fact, "bounds": bounds}
            if value is None
            else gettext("%(fact)s (%(bounds)s).") % {"fact": fact, "bounds": bounds}
        )


def _in_bands(fact: str, test: dict[str, Any], shares: dict[str, int]) -> str:
    told = {"fact": fact, "band": describe_test(**test)}
    for other in shares.keys() - {test["band"]}:
        return gettext(
            "%(fact)s, which counts %(share)s as %(band)s and %(rest)s as %(other)s."
        ) % (
            told
            | {
                "share": f"{shares[test['band']]}%",
                "rest": f"{shares[other]}%",
                "other": band_name(other),
            }
        )
    return gettext("%(fact)s, which is %(band)s.") % told
