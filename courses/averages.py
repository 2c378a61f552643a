"""Each student's averages, from all their attempts."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from django.db.models import Q, QuerySet

from courses.models import Course, CourseType, Grade, GradeWord, Meaning
from courses.terms import attempt_order, term_order
from gradcast.frames import read_frame

_PASSING = [Meaning.CREDIT, Meaning.EXEMPT]


def course_averages(
    students: list[int],
    *,
    attempt_rule: str,
    by_credit: bool,
    pass_mark: float,
    only: Q | None = None,
) -> pd.DataFrame:
    """By student: a column for each course type, `overall`, and `failed` (courses not passed)."""
    grades = Grade.objects.filter(only or Q(), student__among=students)
    results = _course_results(grades, attempt_rule, pass_mark)
    scored = results[results["score"].notna()]
    weight = _weights(scored) if by_credit else 1.0
    parts = scored.assign(weight=weight, points=scored["score"] * weight)

    def average(of: pd.DataFrame) -> pd.Series:
        sums = of.groupby("student")[["points", "weight"]].sum()
        plain = of.groupby("student")["score"].mean()
        # Courses without credit still give an average where a student has no others.
        return (sums["points"] / sums["weight"]).fillna(plain).round(2)

    columns = {kind: average(parts[parts["type"] == kind]) for kind in CourseType.values}
    failed = (~results["passed"]).groupby(results["student"]).sum()
    return pd.DataFrame({**columns, "overall": average(parts), "failed": failed})


def _weights(results: pd.DataFrame) -> pd.Series:
    """A course of unknown credit weighs what the student's others do on average."""
    usual = results.groupby("student")["credits"].transform("mean")
    return results["credits"].fillna(usual).fillna(1.0)


def _course_results(stored: QuerySet[Grade], attempt_rule: str, pass_mark: float) -> pd.DataFrame:
    """A row for each student and course with a result: the attempt that counts."""
    in_time = ["term", "attempt"] if attempt_rule != "best" else []
    numbers = ["student", "course", "score", "word", "credits"]
    grades = read_frame(stored, *numbers, *in_time)
    grades = grades.astype(dict.fromkeys(numbers, float) | {"student": int, "course": int})
    words = read_frame(GradeWord.objects.all(), "pk", "meaning", "score").set_index("pk")
    courses = read_frame(Course.objects.order_by(), "pk", "type", "credits").set_index("pk")

    def with_meaning(*meanings: str) -> pd.Series:
        return grades["word"].isin(words.index[words["meaning"].isin(meanings)].astype(float))

    score = grades["score"].fillna(grades["word"].map(words["score"].astype(float).to_dict()))
    grades["score"] = score.astype(float).mask(with_meaning(Meaning.DEFERRED))
    grades["passed"] = (grades["score"] >= pass_mark) | with_meaning(*_PASSING)
    grades = grades[grades["score"].notna() | with_meaning(*_PASSING, Meaning.FAILED)]

    if in_time:
        keys = [_ranks(grades["attempt"], attempt_order), _ranks(grades["term"], term_order)]
        order = np.lexsort(keys)[:: 1 if attempt_rule == "latest" else -1]
    else:
        # A pass without a score is better than a fail with one.
        order = np.lexsort([grades["score"].fillna(-1), grades["passed"]])
    ever_passed = grades.groupby(["student", "course"])["passed"].transform("any")
    counted = grades.assign(passed=ever_passed).iloc[order]
    counted = counted.drop_duplicates(["student", "course"], keep="last").sort_index()
    course = courses.reindex(counted["course"]).set_axis(counted.index)
    return counted.assign(
        type=course["type"], credits=counted["credits"].fillna(course["credits"].astype(float))
    )


def _ranks(values: pd.Series, order: Callable[[str], Any]) -> pd.Series:
    return values.map({value: rank for rank, value in enumerate(sorted(set(values), key=order))})
