"""Grades as a table of attempts, and the attempt that counts for each course."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
from django.db.models import Q

from courses.models import Course, Grade, GradeWord, Meaning
from courses.terms import attempt_order, term_order
from gradcast.frames import looked_up, read_columns

_PASSING = [Meaning.CREDIT, Meaning.EXEMPT]
# Bounds memory, whatever the size of the installation.
_STUDENTS_AT_ONCE = 10_000
_WIDEST_RANGE = 1.2


def in_parts(students: list[int]) -> Iterator[list[int]]:
    """At least one part, each of students whose grades lie near each other."""
    in_order = sorted(students)
    for start in range(0, len(in_order) or 1, _STUDENTS_AT_ONCE):
        yield in_order[start : start + _STUDENTS_AT_ONCE]


def read_attempts(
    students: list[int], pass_mark: float, *, in_time: bool, only: Q | None = None
) -> pd.DataFrame:
    """The attempts that have a result: `student`, `course`, `score`, `passed`, `credits`, `missed`.

    `in_time` adds `term` and `attempt`, as ranks in time. A grade without a term has term -1.
    """
    numbers = ["student", "course", "score", "word", "credits"]
    stored = Grade.objects.filter(only or Q(), _at_least(students))
    grades = read_columns(stored, numbers, ["term", "attempt"] * in_time)
    words = list(GradeWord.objects.values_list("pk", "meaning", "score"))
    word, score = grades["word"].to_numpy(), grades["score"].to_numpy(copy=True)

    def with_meaning(*meanings: str) -> np.ndarray:
        return np.isin(word, [pk for pk, meaning, _ in words if meaning in meanings])

    unscored = np.isnan(score)
    score[unscored] = looked_up(word[unscored], {pk: worth for pk, _, worth in words})
    score[with_meaning(Meaning.DEFERRED)] = np.nan
    course, credits = grades["course"].to_numpy(int), grades["credits"].to_numpy(copy=True)
    if (unknown := np.isnan(credits)).any():
        usual = dict(Course.objects.exclude(credits=None).values_list("pk", "credits"))
        credits[unknown] = looked_up(course[unknown], usual)
    columns = {
        "student": grades["student"].to_numpy(int),
        "course": course,
        "score": score,
        "credits": credits,
        "passed": (score >= pass_mark) | with_meaning(*_PASSING),
        "missed": with_meaning(Meaning.MISSED),
    }
    if in_time:
        columns["attempt"] = _ranks(grades["attempt"], attempt_order)
        columns["term"] = _ranks(grades["term"], term_order)
    has_result = ~np.isnan(score) | with_meaning(*_PASSING, Meaning.FAILED)
    is_kept = has_result & np.isin(columns["student"], students)
    return pd.DataFrame({name: values[is_kept] for name, values in columns.items()}, copy=False)


def _at_least(students: list[int]) -> Q:
    """A range of keys is much quicker to read than a list, if few others lie in it."""
    if students and max(students) - min(students) < len(students) * _WIDEST_RANGE:
        return Q(student__gte=min(students), student__lte=max(students))
    return Q(student__among=students)


def counted(attempts: pd.DataFrame, attempt_rule: str, key: Sequence[str]) -> pd.DataFrame:
    """One attempt for each key, such as student and course. It has passed if any of them has."""
    repeats = attempts[attempts.duplicated(list(key), keep=False)]
    if repeats.empty:
        return attempts
    if attempt_rule == "best":
        # A pass without a score is better than a fail with one.
        order = np.lexsort([repeats["score"].fillna(-1), repeats["passed"]])
    else:
        order = np.lexsort([repeats["attempt"], repeats["term"]])
        order = order[:: 1 if attempt_rule == "latest" else -1]
    ever_passed = repeats.groupby(list(key))["passed"].transform("any")
    chosen = repeats.assign(passed=ever_passed).iloc[order].drop_duplicates(list(key), keep="last")
    return pd.concat([attempts.drop(index=repeats.index), chosen])


def weighted_means(results: pd.DataFrame, by: list[str], weights: pd.Series | float) -> pd.Series:
    scores = results["score"].to_numpy()
    terms = np.broadcast_arrays(scores * np.asarray(weights), weights, scores, 1.0)
    sums = pd.DataFrame(np.stack(terms).T).groupby([results[name].to_numpy() for name in by]).sum()
    points, weight, total, count = sums.to_numpy().T
    # Courses without credit still give an average where there are no others.
    means = np.divide(points, weight, out=total / count, where=weight > 0)
    return pd.Series(means.round(2), sums.index.set_names(by))


def credit_weights(results: pd.DataFrame, among: list[str]) -> pd.Series:
    """A course of unknown credit weighs what the others of its group do on average."""
    if not results["credits"].hasnans:
        return results["credits"]
    return (
        results["credits"].fillna(results.groupby(among)["credits"].transform("mean")).fillna(1.0)
    )


def _ranks(values: pd.Series, order: Callable[[str], Any]) -> np.ndarray:
    texts = values.cat.categories.tolist()
    rank_of = {text: rank for rank, text in enumerate(sorted(texts, key=lambda t: (order(t), t)))}
    return np.array([rank_of[text] if text else -1 for text in texts] or [0])[values.cat.codes]
