"""Each student's results by course group, under the plan of their major and cohort."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from courses.attempts import counted, in_parts, read_attempts
from courses.plans import Plans

_KEY = ["student", "group"]


@dataclass
class GroupScores:
    # A row for each student, and a column for each group's primary key.
    means: pd.DataFrame
    letters: pd.DataFrame
    missed_exams: int
    # For each cohort, course and its group: how many `students` took it, and its mean `credits`.
    courses: pd.DataFrame


def planned_groups(students: pd.DataFrame, rows: pd.DataFrame) -> np.ndarray:
    """The group of each row's `course` for its `student`, or NaN.

    `students` has `major` and `cohort`, by primary key.
    """
    plans = Plans(students["major"])
    of_student, kinds = pd.factorize(
        pd.Series(list(zip(students["major"], students["cohort"], strict=True)), dtype=object)
    )
    of_course, courses = pd.factorize(rows["course"])
    table = [[*map(plans.of(*kind).groups.get, courses)] for kind in kinds]
    groups = np.array(table, dtype=float).reshape(len(kinds), len(courses))
    return np.asarray(groups[of_student[students.index.get_indexer(rows["student"])], of_course])


def group_scores(
    students: pd.DataFrame, *, attempt_rule: str, pass_mark: float, a_from: float, b_from: float
) -> GroupScores:
    """A group's letter is the best band reached in more than two thirds of its courses."""
    totals, courses, missed = [], [], 0
    for part in in_parts(students.index.tolist()):
        attempts = read_attempts(part, pass_mark, in_time=attempt_rule != "best")
        results = counted(attempts, attempt_rule, ["student", "course"])
        results = results.assign(
            group=planned_groups(students.loc[part], results),
            cohort=students["cohort"].fillna(0).astype(int).reindex(results["student"]).to_numpy(),
        )
        taken = results.groupby(["cohort", "course", "group"])["credits"]
        courses.append(taken.agg(students="size", credits="mean"))
        scored = results[results["score"].notna() & results["group"].notna()]
        missed += int(scored["missed"].sum())
        bands = scored[[*_KEY, "score"]].assign(
            a=scored["score"] >= a_from, b=scored["score"] >= b_from
        )
        totals.append(bands.astype({"group": int}).groupby(_KEY).mean())
    each = pd.concat(totals)
    # Two of three is not more than two thirds, whatever the rounding.
    enough = 2 / 3 + 1e-9
    letters = pd.Series(
        np.select([each["a"] > enough, each["b"] > enough], ["A", "B"], "C"),
        each.index,
        dtype=object,
    )
    return GroupScores(
        means=each["score"].round(2).unstack().reindex(students.index),
        letters=letters.unstack().reindex(students.index),
        missed_exams=missed,
        courses=pd.concat(courses)
        .groupby(level=[0, 1, 2])
        .agg({"students": "sum", "credits": "mean"})
        .reset_index(),
    )
