"""Students' results by term, for the study `graduation`."""

import json
import re

import numpy as np
import pandas as pd
from django.db.models import TextField
from django.db.models.functions import Cast

from courses.averages import term_results
from employment.models import SummaryRules
from gradcast.frames import read_frame
from graduates.models import Student
from graduates.models.students import MOST_TERMS

_DAYS_IN_A_YEAR = 365.25
_KINDS = ("score", "average")


class Terms:
    """Each student's results are read once, for all of a training's stages."""

    def __init__(self) -> None:
        self._read = pd.DataFrame({"known": []})
        # Those whose outcome was final when the stages were chosen.
        self.finished: list[int] = []

    def known(self, students: list[int]) -> pd.Series:
        """How many terms each has a result for."""
        return self._rows(students)["known"].astype(int)

    def behind(self, students: list[int], keys: list[str]) -> pd.Series:
        """How many terms each has completed, by the kinds of average among a model's `keys`."""
        kinds = [k for k in _KINDS if any(re.fullmatch(rf"term_\d+_{k}", key) for key in keys)]
        last = self._rows(students).reindex(columns=[f"last_{kind}" for kind in kinds or _KINDS])
        return last.max(axis=1).astype(int)

    def as_of(self, term: int, students: list[int]) -> pd.DataFrame:
        rows = self._rows(students)
        totals = {f"credits_{term}": "credits_earned", f"failed_{term}": "courses_failed"}
        terms = [f"term_{n}_{kind}" for n in range(1, term + 1) for kind in _KINDS]
        return rows.reindex(columns=["age_at_enrolment", *terms, *totals]).rename(columns=totals)

    def _rows(self, students: list[int]) -> pd.DataFrame:
        if new := pd.Index(students).difference(self._read.index).tolist():
            self._read = pd.concat([self._read, _read_terms(new)])
        return self._read.reindex(students)


def _read_terms(students: list[int]) -> pd.DataFrame:
    """Averages from grades and averages as imported stay apart: their scales may differ."""
    rules = SummaryRules.objects.get().for_averages()
    results = term_results(students, by_credit=rules["by_credit"], pass_mark=rules["pass_mark"])
    results = results[results.index.get_level_values("number") <= MOST_TERMS]
    graded = results.unstack().reindex(students)
    names = {"average": "term_{}_score", "credits": "credits_{}", "failed": "failed_{}"}
    graded.columns = [names[what].format(term) for what, term in graded.columns]

    # Parsed as one text, which is several times faster than student by student.
    theirs = Student.objects.among(students).annotate(text=Cast("term_averages", TextField()))
    roster = read_frame(theirs, "pk", "enrolled_on", "born_on", "text").set_index("pk")
    roster = roster.reindex(students)
    given = pd.DataFrame(json.loads(f"[{','.join(roster['text'])}]"), roster.index, dtype=float)
    numbers = np.array([int(each) for each in given.columns], dtype=int)
    last_given = (given.notna().to_numpy(bool) * numbers).max(axis=1, initial=0)
    # Registrars fill the terms to come with zeros.
    last_above_zero = (given.fillna(0).to_numpy(bool) * numbers).max(axis=1, initial=0)
    last_graded = results.groupby("student").size().reindex(students, fill_value=0)
    age = pd.to_datetime(roster["enrolled_on"]) - pd.to_datetime(roster["born_on"])
    return pd.concat([graded, given.rename(columns="term_{}_average".format)], axis=1).assign(
        age_at_enrolment=np.floor(age.dt.days / _DAYS_IN_A_YEAR),
        known=np.maximum(last_graded, last_given),
        last_score=last_graded,
        last_average=last_above_zero,
    )
