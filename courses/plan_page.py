"""The page on which a major's course groups and class hours are edited."""

from typing import Any

from django import forms
from django.contrib import messages
from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext, gettext_noop
from django.utils.translation import gettext_lazy as _

from courses.models import MOST_HOURS, Course, CourseGroup, Grade, GroupHours, PlannedCourse
from courses.plans import NO_YEAR, Plans
from gradcast.accounts.access import account_of, for_full_admins
from gradcast.audit import audit
from gradcast.database import writing_records
from gradcast.phrases import listed
from gradcast.spelling import Spellings
from graduates.changes import Bearing, announce_students
from graduates.cohort_choice import NO_COHORT, cohort_label
from graduates.models import Major


class PlanForm(forms.Form):
    applies_to = forms.ChoiceField(
        label=_("Save for"),
        choices=[
            ("later", _("This cohort and all later ones")),
            ("this", _("This cohort only")),
            ("all", _("Every cohort")),
        ],
    )

    def __init__(self, data: Any, major: Major, cohort: int) -> None:
        super().__init__(data)
        self.major, self.cohort = major, cohort
        plan, names = Plans([major.pk]).of(major.pk, cohort), _group_names()
        students = list(major.students.filter(cohort=cohort or None).values_list("pk", flat=True))
        taken = Grade.objects.filter(student__among=students).values_list("course").distinct()
        planned = PlannedCourse.objects.filter(major=major, cohort=cohort).values_list("course")
        self.courses = list(Course.objects.filter(pk__among=[pk for (pk,) in {*taken, *planned}]))
        for course in self.courses:
            self.fields[f"course_{course.pk}"] = forms.CharField(
                label=str(course),
                help_text=course.code,
                initial=names.get(plan.groups[course.pk] or 0),
                max_length=200,
                required=False,
                widget=forms.TextInput({"list": "groups"}),
            )
        in_use = {plan.groups[course.pk] for course in self.courses}
        if not plan.hours:
            self.initial["applies_to"] = "all"
        self.groups = {pk: name for pk, name in names.items() if pk in in_use}
        for pk, name in self.groups.items():
            self.fields[f"hours_{pk}"] = forms.FloatField(
                label=name,
                initial=None if plan.hours.get(pk) is None else f"{plan.hours[pk]:g}",
                min_value=0,
                max_value=MOST_HOURS,
                required=False,
            )

    def course_fields(self) -> list[forms.BoundField]:
        return [field for field in self if field.name.startswith("course_")]

    def hours_fields(self) -> list[forms.BoundField]:
        return [field for field in self if field.name.startswith("hours_")]

    def save(self, years: list[int]) -> None:
        """`years` are the major's cohorts."""
        told, plans = self.cleaned_data, Plans([self.major.pk])
        spellings = Spellings(_group_names().values())
        typed = {course.pk: told[f"course_{course.pk}"] for course in self.courses}
        keys = {
            name: CourseGroup.objects.get_or_create(name=spellings.settle(name))[0].pk
            for name in set(typed.values()) - {""}
        }
        groups = {course: keys.get(name) for course, name in typed.items()}
        hours = {pk: told[f"hours_{pk}"] for pk in self.groups}
        for year in years:
            if (
                told["applies_to"] == "all"
                or year == self.cohort
                or (year > self.cohort and told["applies_to"] == "later")
            ):
                self._store(year, groups, hours)
            elif year > self.cohort:
                # It would otherwise follow the change.
                before = plans.of(self.major.pk, year)
                self._store(
                    year,
                    {pk: before.groups[pk] for pk in groups},
                    {pk: before.hours.get(pk) for pk in hours},
                )

    def _store(
        self, year: int, groups: dict[int, int | None], hours: dict[int, float | None]
    ) -> None:
        whose = {"major": self.major, "cohort": year}
        PlannedCourse.objects.filter(Q(course__among=list(groups)), **whose).delete()
        PlannedCourse.objects.bulk_create(
            PlannedCourse(course_id=course, group_id=group, **whose)
            for course, group in groups.items()
        )
        GroupHours.objects.filter(group__in=list(hours), **whose).delete()
        GroupHours.objects.bulk_create(
            GroupHours(group_id=pk, hours=n, **whose) for pk, n in hours.items()
        )


def _group_names() -> dict[int, str]:
    return dict(CourseGroup.objects.values_list("pk", "name"))


@for_full_admins
def edit_plan(request: HttpRequest, pk: int) -> HttpResponse:
    major = get_object_or_404(Major, pk=pk)
    cohorts = major.students.values_list("cohort", flat=True).distinct()
    years = sorted({year or NO_YEAR for year in cohorts}) or [NO_YEAR]
    cohort = {str(year): year for year in years}.get(request.GET.get("cohort", ""), years[-1])
    form = PlanForm(request.POST or None, major, cohort)
    if form.is_valid():
        with writing_records():
            form.save(years)
            # A model may have a group's average as an attribute.
            announce_students(major.students.values_list("pk", flat=True), Bearing.FORECASTS)
            audit(
                account_of(request),
                gettext_noop("Changed a major's plan"),
                listed(major.name, cohort),
            )
        messages.success(request, gettext("Saved. Analyse the major again to use it."))
        return redirect(request.get_full_path())
    context = {
        "form": form,
        "major": major,
        "cohorts": [(year, cohort_label(str(year or NO_COHORT))) for year in years[::-1]],
        "names": _group_names().values(),
    }
    return render(request, "courses/plan.html", context)
