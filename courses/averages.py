"""Each student's averages, from all their attempts, and as they stood after each term."""

import numpy as np
import pandas as pd
from django.db.models import Q

from courses.attempts import counted, credit_weights, in_parts, read_attempts, weighted_means
from courses.models import Course, CourseType


def course_averages(
    students: list[int],
    *,
    attempt_rule: str,
    by_credit: bool,
    pass_mark: float,
    only: Q | None = None,
) -> pd.DataFrame:
    """By student: a column for each course type, `overall`, and `failed` (courses not passed)."""
    attempts = read_attempts(students, pass_mark, in_time=attempt_rule != "best", only=only)
    results = counted(attempts, attempt_rule, ["student", "course"])
    scored = results[results["score"].notna()]
    weights = credit_weights(scored, ["student"]) if by_credit else pd.Series(1.0, scored.index)

    type_of = dict(Course.objects.values_list("pk", "type"))
    courses, distinct = pd.factorize(scored["course"].to_numpy())
    types = np.array([type_of.get(each) for each in distinct.tolist()], dtype=object)

    def average(is_in: np.ndarray) -> pd.Series:
        if not is_in.any():
            return pd.Series(np.nan, failed.index)
        return weighted_means(scored[is_in], ["student"], weights[is_in])

    failed = (~results["passed"]).groupby(results["student"]).sum()
    columns = {kind: average((types == kind)[courses]) for kind in CourseType.values}
    overall = average(np.ones(len(scored), dtype=bool))
    return pd.DataFrame({**columns, "overall": overall, "failed": failed})


def term_results(students: list[int], *, by_credit: bool, pass_mark: float) -> pd.DataFrame:
    """By student and their own nth term: its `average`, and `credits` and `failed` by its end.

    Each row rests on that term and earlier ones alone, so a later resit changes none of them.
    """
    parts = []
    for part in in_parts(students):
        attempts = read_attempts(part, pass_mark, in_time=True)
        results = _first_sittings(attempts[attempts["term"] >= 0])
        scored, by_term = results[results["score"].notna()], ["student", "term"]
        weights = credit_weights(scored, by_term) if by_credit else 1.0

        again = results[results.duplicated(["student", "course"], keep=False)].sort_values("term")
        is_repeat = results.index.isin(again.index[again.duplicated(["student", "course"])])
        passes = again[again["passed"]]
        passed_before = results.index.isin(passes.index[passes.duplicated(["student", "course"])])
        is_earned = results["passed"] & ~passed_before
        steps = results[by_term].assign(
            credits=results["credits"].where(is_earned, 0),
            failed=(~is_repeat).astype(int) - is_earned,
        )
        terms = steps.groupby(by_term).sum().groupby("student").cumsum()
        terms["average"] = weighted_means(scored, by_term, weights)
        terms = terms[terms["average"].notna()].copy()
        terms["number"] = terms.groupby("student").cumcount() + 1
        parts.append(terms.droplevel("term").set_index("number", append=True))
    return pd.concat(parts)


def _first_sittings(attempts: pd.DataFrame) -> pd.DataFrame:
    """A retake is often filed under the term that was failed, and may be from years later."""
    key = ["student", "course", "term"]
    repeats = attempts[attempts.duplicated(key, keep=False)].sort_values("attempt")
    return attempts.drop(index=repeats.index[repeats.duplicated(key)])
