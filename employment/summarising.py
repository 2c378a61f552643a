"""Deriving the employment summary and the spells from the records, set-wise."""

from datetime import date
from functools import cache

import numpy as np
import pandas as pd
from django.db.models import Q

from courses.averages import course_averages
from employment.classifying import read_classified
from employment.models import (
    Destination,
    GivenSummary,
    Outcome,
    OutcomeClass,
    Spell,
    Summary,
    SummaryRules,
)
from employment.models.summaries import NUMBER_BEHIND
from gradcast.frames import each_distinct, insert_frame, read_frame, with_none
from graduates.models import Award, AwardWeight, Student
from graduates.models.students import COUNTED_STANDINGS

# Bounds memory, whatever the size of the installation.
_STUDENTS_AT_ONCE = 10_000
_OF_LATEST = ["outcome_id", "outcome_class_id", "placed", "size_assumed"]


def refresh_summaries(students: list[int] | None, *, only_spells: bool = False) -> None:
    rules = SummaryRules.objects.get()
    ids = list(Student.objects.among(students).order_by("pk").values_list("pk", flat=True))
    for start in range(0, len(ids), _STUDENTS_AT_ONCE):
        part = ids[start : start + _STUDENTS_AT_ONCE]
        spells = _spells(part)
        counted = spells[spells["standing"].isin(COUNTED_STANDINGS)]
        _replace(Spell, part, counted.drop(columns=["outcome_id", "standing"]))
        if not only_spells:
            latest = spells[spells["until"].isna()].set_index("student_id").reindex(part)
            summaries = _summarise(part, rules).assign(**latest[_OF_LATEST])
            _replace(Summary, part, summaries.reset_index(names="student_id"))


def _replace(model: type[Spell | Summary], students: list[int], rows: pd.DataFrame) -> None:
    model.objects.filter(student__among=students).delete()
    insert_frame(model, with_none(rows))


def averages_under(rules: SummaryRules, students: list[int], only: Q | None = None) -> pd.DataFrame:
    """`course_averages` by the office's rules, with a row for each student, in their order."""
    return course_averages(students, **rules.for_averages(), only=only).reindex(students)


def _summarise(students: list[int], rules: SummaryRules) -> pd.DataFrame:
    averages = averages_under(rules, students)
    summaries = averages.drop(columns="failed").add_suffix("_score")
    summaries["failed_courses"] = averages["failed"].astype("Int64")
    summaries["degree_due_on"] = _degree_due(students, rules)
    summaries["competition_points"] = _competition_points(students)

    given = read_frame(GivenSummary.objects.filter(student__among=students), "pk", *NUMBER_BEHIND)
    only_summary = summaries.index.isin(given["pk"]) & summaries["failed_courses"].isna()
    given = given.set_index("pk").reindex(students).fillna("")
    for band, number in NUMBER_BEHIND.items():
        summaries[number] = summaries[number].fillna(pd.to_numeric(given[band], errors="coerce"))
        if band == "competition_ability":
            # No award means no points, except where a summary file is all that is known.
            no_award = summaries[number].isna() & given[band].eq("") & ~only_summary
            summaries[number] = summaries[number].mask(no_award, 0)
        names, cuts = zip(*rules.cuts(band), strict=True)
        reached = [summaries[number] >= cut for cut in cuts]
        summaries[band] = np.select(reached, names, given[band].to_numpy(dtype=object))

    return summaries


def _spells(students: list[int]) -> pd.DataFrame:
    """A Spell's fields for each of the students' outcomes, and its `outcome_id`."""
    rows = read_classified(
        Outcome.objects.filter(student__among=students).order_by("student", "reported_on"),
        *("student_id", "destination_id", "employer_id", "city", "monthly_salary"),
        outcome_id="pk",
        **{f"{name}_id": f"student__{name}" for name in ("cohort", "college", "major")},
        standing="student__standing",
        since="reported_on",
        industry="employer__industry",
    ).rename(columns={"type_id": "employer_type_id"})
    placed = dict(OutcomeClass.objects.values_list("pk", "placed"))
    idle = Destination.objects.filter(Q(not_seeking=True) | Q(parent__not_seeking=True))
    rows["placed"] = each_distinct(rows["outcome_class_id"], placed.get)
    says_so = rows["destination_id"].isin(list(idle.values_list("pk", flat=True)))
    is_superseded = rows["student_id"].duplicated(keep="last")
    return rows.assign(
        not_seeking=says_so & rows["placed"].ne(True),
        industry=rows["industry"].where(rows["industry"].notna(), ""),
        until=rows["since"].shift(-1).where(is_superseded, None),
    )


def _degree_due(students: list[int], rules: SummaryRules) -> pd.Series:
    @cache
    def last_day(enrolled_on: date, years: float | None) -> date:
        months = round((years or rules.usual_years) * 12) + rules.grace_months
        return (pd.Timestamp(enrolled_on) + pd.DateOffset(months=months, days=-1)).date()

    enrolled = Student.objects.among(students).exclude(enrolled_on=None)
    rows = enrolled.values_list("pk", "enrolled_on", "programme_years")
    return pd.Series({pk: last_day(*facts) for pk, *facts in rows}, dtype=object)


def _competition_points(students: list[int]) -> pd.Series:
    awards = read_frame(Award.objects.filter(student__among=students), "student", "level", "points")
    by_scale = awards["level"].map(AwardWeight.scale()).astype(float)
    points = awards["points"].astype(float).fillna(by_scale)
    return points.groupby(awards["student"].astype(int)).sum().round(2).reindex(students)
