"""Students' results by term, for the study `graduation`."""

import numpy as np
import pandas as pd

from courses.averages import term_results
from employment.models import SummaryRules
from gradcast.frames import read_frame
from graduates.models import Student
from graduates.models.students import MOST_TERMS

_DAYS_IN_A_YEAR = 365.25


class Terms:
    """Each student's results are read once, for all of a training's stages."""

    def __init__(self) -> None:
        self._read = pd.DataFrame({"known": []})

    def known(self, students: list[int]) -> pd.Series:
        """How many terms each has a result for."""
        return self._rows(students)["known"].astype(int)

    def as_of(self, term: int, students: list[int]) -> pd.DataFrame:
        rows = self._rows(students)
        totals = {f"credits_{term}": "credits_earned", f"failed_{term}": "courses_failed"}
        terms = [f"term_{n}_{kind}" for n in range(1, term + 1) for kind in ("score", "average")]
        return rows.reindex(columns=["age_at_enrolment", *terms, *totals]).rename(columns=totals)

    def _rows(self, students: list[int]) -> pd.DataFrame:
        if new := pd.Index(students).difference(self._read.index).tolist():
            self._read = pd.concat([self._read, _read_terms(new)])
        return self._read.reindex(students)


def _read_terms(students: list[int]) -> pd.DataFrame:
    """Averages from grades and averages as imported stay apart: their scales may differ."""
    results = term_results(students, **SummaryRules.objects.get().for_averages())
    results = results[results.index.get_level_values("number") <= MOST_TERMS]
    graded = results.unstack().reindex(students)
    names = {"average": "term_{}_score", "credits": "credits_{}", "failed": "failed_{}"}
    graded.columns = [names[what].format(term) for what, term in graded.columns]

    fields = ["enrolled_on", "born_on", "term_averages"]
    roster = (
        read_frame(Student.objects.among(students), "pk", *fields).set_index("pk").reindex(students)
    )
    given = pd.DataFrame(roster["term_averages"].tolist(), roster.index, dtype=float)
    last_given = [max(map(int, each), default=0) for each in roster["term_averages"]]
    age = pd.to_datetime(roster["enrolled_on"]) - pd.to_datetime(roster["born_on"])
    return pd.concat([graded, given.rename(columns="term_{}_average".format)], axis=1).assign(
        age_at_enrolment=np.floor(age.dt.days / _DAYS_IN_A_YEAR),
        known=np.maximum(
            results.groupby("student").size().reindex(students, fill_value=0), last_given
        ),
    )
