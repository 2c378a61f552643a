"""Choosing a cohort from those in which an account has students."""

from typing import Any

from django import forms
from django.db.models import Exists, OuterRef, Q
from django.http import QueryDict
from django.utils.translation import gettext

from gradcast.accounts.models import Account
from graduates.models import Cohort, College, Major, Student
from graduates.models.students import CohortQuerySet, StudentQuerySet

EVERYONE, NO_COHORT = "all", "none"
_ALWAYS_TELLING = {"cohort", "snapshot"}


def in_cohort(cohort: str) -> Q:
    return Q() if cohort == EVERYONE else Q(cohort_id=None if cohort == NO_COHORT else int(cohort))


def cohort_label(cohort: str) -> str:
    named = {EVERYONE: gettext("All cohorts"), NO_COHORT: gettext("No cohort")}
    return named.get(cohort) or gettext("Cohort %(year)s") % {"year": cohort}


class CohortForm(forms.Form):
    """The students whom an account reaches, in one cohort: the graduating one unless chosen."""

    cohort = forms.ChoiceField(required=False)

    def __init__(self, query: QueryDict, account: Account) -> None:
        self.account, self.reach = account, Student.objects.visible_to(account)
        cohorts = Cohort.objects.filter(Exists(self.reach.filter(cohort=OuterRef("pk"))))
        choices = [str(year) for year in cohorts.years()]
        self.has_cohorts = bool(choices)
        if choices and self.reach.filter(cohort=None).exists():
            choices.append(NO_COHORT)
        labels = {each: cohort_label(each) for each in choices}
        labels[EVERYONE] = cohort_label(EVERYONE) if choices else gettext("All students")

        data = query.copy()
        if data.get("cohort") not in labels:
            data["cohort"] = str(self.usual_cohort(data, cohorts) or EVERYONE)
        super().__init__(data)
        self.fields["cohort"] = forms.ChoiceField(label=gettext("Cohort"), choices=labels.items())
        self.cohort_label = labels[str(data["cohort"])]

    def usual_cohort(self, query: QueryDict, cohorts: CohortQuerySet) -> Cohort | None:
        return cohorts.graduating()

    def students(self) -> StudentQuerySet:
        return self.reach.filter(in_cohort(self.data["cohort"]))

    def add_college_and_major(self) -> None:
        """An account that reaches only some students is offered only theirs."""
        for name, model, label, every in (
            ("college", College, gettext("College"), gettext("All colleges")),
            ("major", Major, gettext("Major"), gettext("All majors")),
        ):
            rows = model.objects.all()
            if not self.account.reaches_everyone:
                rows = rows.filter(pk__in=list(self.reach.values_list(name, flat=True).distinct()))
            self.add_choice(name, label, every, rows.values_list("pk", "name"))

    def fields_with_a_choice(self, names: list[str]) -> list[forms.BoundField]:
        """A drop-down of one thing and "all" would only be clutter."""

        def is_idle(field: forms.BoundField) -> bool:
            is_set = field.name != "cohort" and field.value()
            if not isinstance(field.field, forms.ChoiceField) or is_set:
                return False
            return len(list(field.field.choices)) <= (1 if field.name in _ALWAYS_TELLING else 2)  # type: ignore[arg-type]

        return [self[name] for name in names if name in self.fields and not is_idle(self[name])]

    def add_choice(self, name: str, label: str, anything: str, choices: Any) -> None:
        self.fields[name] = forms.TypedChoiceField(
            label=label,
            choices=[("", anything), *choices],
            coerce=int,
            empty_value=None,
            required=False,
        )
