"""Each unplaced student's strong courses and awards, packed so that all are read at once.

Finding them among the grades takes too long for a page that ranks a whole cohort.
"""

from typing import Any

import numpy as np
from django.db.models import Aggregate, Exists, OuterRef, TextField

from employment.models import Band
from employment.open_outcomes import open_to_advice
from graduates.models.students import StudentQuerySet
from postings.facts import keywords
from postings.models import Strengths
from postings.profiles import KINDS, achieved, weigh

_KINDS = ("course", "award")
# A change to this needs a migration that empties the table.
_RECORD = np.dtype(
    [
        ("key", "<i8"),
        ("score", "<f4"),  # The professional average, or -1.
        ("group", "<i8"),  # The same for those of one major and band.
        *((kind, "<i4", KINDS[kind].most) for kind in _KINDS),  # Keys, and 0 for none.
    ]
)
_BANDS = {band: number for number, band in enumerate(Band.values, 1)}
_STUDENTS_AT_ONCE = 20_000


class _AllAsHex(Aggregate):
    """One value is read much sooner than thousands."""

    output_field = TextField()
    template = "encode(string_agg(%(expressions)s, ''), 'hex')"

    def as_sqlite(self, compiler: Any, connection: Any, **context: Any) -> Any:
        template = "group_concat(hex(%(expressions)s), '')"
        return self.as_sql(compiler, connection, template=template, **context)


def strengths_of(students: StudentQuerySet) -> np.ndarray:
    stored = Strengths.objects.filter(student__in=students).aggregate(all=_AllAsHex("packed"))
    return np.frombuffer(bytes.fromhex(stored["all"] or ""), _RECORD)


def store_missing_strengths(students: list[int] | None) -> None:
    """Call inside `writing_records`."""
    waiting = open_to_advice().among(students)
    missing = waiting.exclude(Exists(Strengths.objects.filter(pk=OuterRef("pk"))))
    fields = "pk", "summary__professional_score", "major", "summary__professional_grade"
    rows = list(missing.values_list(*fields))
    for start in range(0, len(rows), _STUDENTS_AT_ONCE):
        part = rows[start : start + _STUDENTS_AT_ONCE]
        clues = weigh(achieved([key for key, *_ in part]), keywords())
        records = np.zeros(len(part), _RECORD)
        for record, (key, score, major, band) in zip(records, part, strict=True):
            record["key"], record["score"] = key, -1 if score is None else score
            record["group"] = (major or 0) * (len(_BANDS) + 1) + _BANDS.get(band, 0)
            for kind in _KINDS:
                held = [each.key for each in clues[key] if each.kind == kind]
                record[kind][: len(held)] = held
        Strengths.objects.bulk_create(
            [Strengths(student_id=int(each["key"]), packed=each.tobytes()) for each in records],
            batch_size=5_000,
        )
