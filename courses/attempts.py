"""Grades as a table of attempts, and the attempt that counts for each course."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
from django.db.models import Q

from courses.models import Course, Grade, GradeWord, Meaning
from courses.terms import attempt_order, term_order
from gradcast.frames import read_columns, read_frame

_PASSING = [Meaning.CREDIT, Meaning.EXEMPT]
# Bounds memory, whatever the size of the installation.
_STUDENTS_AT_ONCE = 10_000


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
    stored = Grade.objects.filter(only or Q(), student__among=students)
    grades = read_columns(stored, numbers, ["term", "attempt"] * in_time)
    grades = grades.astype({"student": int, "course": int})
    words = read_frame(GradeWord.objects.all(), "pk", "meaning", "score").set_index("pk")
    usual_credits = dict(Course.objects.exclude(credits=None).values_list("pk", "credits"))

    def with_meaning(*meanings: str) -> pd.Series:
        return grades["word"].isin(words.index[words["meaning"].isin(meanings)].astype(float))

    score = grades["score"].fillna(grades["word"].map(words["score"].astype(float).to_dict()))
    grades["score"] = score.astype(float).mask(with_meaning(Meaning.DEFERRED))
    grades["passed"] = (grades["score"] >= pass_mark) | with_meaning(*_PASSING)
    grades["missed"] = with_meaning(Meaning.MISSED)
    if grades["credits"].hasnans:
        grades["credits"] = grades["credits"].fillna(
            grades["course"].map(usual_credits).astype(float)
        )
    if in_time:
        grades["attempt"] = _ranks(grades["attempt"], attempt_order)
        grades["term"] = _ranks(grades["term"], term_order)
    return grades[grades["score"].notna() | with_meaning(*_PASSING, Meaning.FAILED)]


def counted(attempts: pd.DataFrame, attempt_rule: str, key: Sequence[str]) -> pd.DataFrame:
    """One attempt for each key, such as student and course. It has passed if any of them has."""
    repeats = attempts[attempts.duplicated(list(key), keep=False)]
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
    parts = results[[*by, "score"]].assign(weight=weights, points=results["score"] * weights)
    groups = parts.groupby(by)
    sums = groups[["points", "weight"]].sum()
    # Courses without credit still give an average where there are no others.
    return (sums["points"] / sums["weight"]).fillna(groups["score"].mean()).round(2)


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
