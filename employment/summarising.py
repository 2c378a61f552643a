"""Deriving the employment summary and the spells from the records, set-wise."""

from datetime import date
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from django.db.models import Q

from courses.attempts import in_parts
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
from gradcast.frames import each_distinct, insert_frame, object_array, read_frame, with_none
from graduates.models import Award, AwardWeight, Student
from graduates.models.students import COUNTED_STANDINGS

_OF_LATEST = ["outcome_id", "outcome_class_id", "placed", "size_assumed"]


def refresh_summaries(students: list[int] | None, *, only_spells: bool = False) -> None:
    rules = SummaryRules.objects.get()
    ids = list(Student.objects.among(students).values_list("pk", flat=True))
    for part in filter(None, in_parts(ids)):
        spells = _spells(part)
        counted = spells[spells["standing"].isin(COUNTED_STANDINGS)]
        _replace(Spell, part, counted.drop(columns=["outcome_id", "standing"]))
        if not only_spells:
            latest = spells[spells["until"].isna()].set_index("student_id").reindex(part)
            outcomes = {name: latest[name].to_numpy() for name in _OF_LATEST}
            summaries = {"student_id": part} | _summarise(part, rules) | outcomes
            _replace(Summary, part, pd.DataFrame(summaries))


def _replace(model: type[Spell | Summary], students: list[int], rows: pd.DataFrame) -> None:
    model.objects.filter(student__among=students).delete()
    insert_frame(model, with_none(rows))


def averages_under(rules: SummaryRules, students: list[int], only: Q | None = None) -> pd.DataFrame:
    """`course_averages` by the office's rules, with a row for each student, in their order."""
    return course_averages(students, **rules.for_averages(), only=only).reindex(students)


def _summarise(students: list[int], rules: SummaryRules) -> dict[str, Any]:
    """A Summary's columns, but for those of the outcome."""
    averages = averages_under(rules, students)
    failed = averages.pop("failed")
    summaries = {f"{kind}_score": scores.to_numpy(float) for kind, scores in averages.items()}
    summaries["failed_courses"] = failed.astype("Int64").array
    summaries["degree_due_on"] = _degree_due(students, rules)
    summaries["competition_points"] = _competition_points(students)

    stored = GivenSummary.objects.filter(student__among=students)
    given = {pk: bands for pk, *bands in stored.values_list("pk", *NUMBER_BEHIND)}
    only_summary = np.isin(students, list(given)) & failed.isna().to_numpy()
    nothing = [""] * len(NUMBER_BEHIND)
    texts = np.array([given.get(pk, nothing) for pk in students], dtype=object).T
    for (band, number), text in zip(NUMBER_BEHIND.items(), texts, strict=True):
        values = summaries[number]
        values = np.where(np.isnan(values), pd.to_numeric(text, errors="coerce"), values)
        if band == "competition_ability":
            # No award means no points, except where a summary file is all that is known.
            values[np.isnan(values) & (text == "") & ~only_summary] = 0
        names, cuts = zip(*rules.cuts(band), strict=True)
        summaries[number] = values
        summaries[band] = np.select([values >= cut for cut in cuts], names, text)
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


def _degree_due(students: list[int], rules: SummaryRules) -> np.ndarray:
    @cache
    def last_day(enrolled_on: date, years: float | None) -> date:
        months = round((years or rules.usual_years) * 12) + rules.grace_months
        return (pd.Timestamp(enrolled_on) + pd.DateOffset(months=months, days=-1)).date()

    enrolled = Student.objects.among(students).exclude(enrolled_on=None)
    rows = enrolled.values_list("pk", "enrolled_on", "programme_years")
    return object_array(map({pk: last_day(*facts) for pk, *facts in rows}.get, students))


def _competition_points(students: list[int]) -> np.ndarray:
    awards = read_frame(Award.objects.filter(student__among=students), "student", "level", "points")
    if awards.empty:
        return np.full(len(students), np.nan)
    by_scale = awards["level"].map(AwardWeight.scale()).astype(float)
    points = awards["points"].astype(float).fillna(by_scale)
    totals = points.groupby(awards["student"].astype(int)).sum()
    return np.asarray(totals.round(2).reindex(students))
