"""The study `graduation`: will a student finish on time, judged as of each term?"""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd
from django.db.models import Case, Count, F, Q, Value, When
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from employment.open_outcomes import in_open_cohort
from gradcast.errors import RefusalError
from gradcast.phrase_fields import phrase_of
from gradcast.phrases import Phrase
from graduates.models import Standing, Student, Timeliness
from graduates.models.students import StudentQuerySet
from mining.late_warnings import LATE
from mining.options import TrainingOptions
from mining.studies.base import Attribute, Study, StudyTable, TargetClass
from mining.studies.records import RecordsStudy
from mining.studies.terms import Terms

ON_TIME = "On time"
# A warning in the last year would come too late to be of use.
USUAL_LAST_TERM = 6
_WHOLE_INTAKE = 10


def timeliness() -> Case:
    """A stated status goes first. Within their time, a student without a degree is unknown."""
    today, due = timezone.localdate(), F("summary__degree_due_on")
    has_degree = Q(graduated_on__lte=today) & ~Q(standing=Standing.WITHDRAWN)
    return Case(
        When(graduation_status=Timeliness.ON_TIME, then=Value(ON_TIME)),
        When(graduation_status=Timeliness.LATE, then=Value(LATE)),
        When(has_degree & Q(graduated_on__lte=due), then=Value(ON_TIME)),
        # They have a degree, and nobody has said since when.
        When(standing=Standing.GRADUATED, graduated_on=None, then=None),
        When(enrolled_on__year__in=_unrecorded_intakes(), graduated_on=None, then=None),
        When(summary__degree_due_on__lt=today, then=Value(LATE)),
    )


def _unrecorded_intakes() -> list[int]:
    """Where a whole intake shows no degree, it is the records that are missing."""
    degrees = Q(graduated_on__isnull=False) | Q(graduation_status=Timeliness.ON_TIME)
    intakes = Student.objects.exclude(enrolled_on=None).values_list("enrolled_on__year")
    counts = intakes.annotate(students=Count("*"), degrees=Count("pk", filter=degrees)).order_by()
    return [year for year, students, found in counts if students >= _WHOLE_INTAKE and not found]


def is_final() -> Q:
    """Early finishers of a year that is still under way would make it look better than it is."""
    return Q(timeliness__isnull=False) & ~Q(
        summary__degree_due_on__gte=timezone.localdate(), graduation_status=""
    )


class GraduationStudy(RecordsStudy):
    name = "graduation"
    label = _("on-time graduation")
    default_algorithm = "c45"
    subjects = _("earlier students")
    adverse_words = _("late")
    risk_words = _("risk of graduating late")
    recorded = ("college", "gender")
    how_to_get_targets = _(
        "Import earlier students' enrolment and graduation dates, or their graduation status."
    )
    how_to_get_attributes = _(
        "Import grades with terms, or term averages, and the same for earlier and present students."
    )

    def __init__(self, options: TrainingOptions, terms: Terms | None = None) -> None:
        super().__init__(options)
        self._terms = terms or Terms()

    def classes(self) -> list[TargetClass]:
        return [
            TargetClass(LATE, Phrase("Late"), True),
            TargetClass(ON_TIME, Phrase("On time"), False),
        ]

    def attributes(self) -> list[Attribute]:
        own = [Attribute(key, label, "number") for key, label in self._own_labels().items()]
        return [*own, *super().attributes()]

    def built_in_labels(self) -> dict[str, str]:
        return super().built_in_labels() | self._own_labels()

    def is_known_beforehand(self, attribute: Attribute) -> bool:
        return attribute.key in self.built_in_labels()

    def stages(self) -> list[Study]:
        """One for each term that enough earlier students of both kinds have reached."""
        labels = pd.Series(dict(self._finished().values_list("pk", F("timeliness"))), dtype=object)
        self._terms.finished = labels.index.tolist()
        # In one pass with those to forecast, whose grades lie among the others'.
        waiting = self.awaiting_forecast().values_list("pk", flat=True)
        known = self._terms.known(list({*self._terms.finished, *waiting})).loc[labels.index]
        if len(labels) >= self.fewest_rows and not known.any():
            raise RefusalError(
                Phrase(
                    "No earlier student has a result for any term. %(advice)s",
                    advice=phrase_of(self.how_to_get_attributes),
                )
            )
        reached = [labels[known >= term] for term in range(1, self._last_term + 1)]
        enough = sum(len(each) >= self.fewest_rows and each.nunique() > 1 for each in reached)
        return [self.as_of(term) for term in range(1, max(enough, 1) + 1)]

    def as_of(self, stage: int) -> Study:
        return GraduationStudy(replace(self.options, term=stage), terms=self._terms)

    def stage_of(self, students: list[int], attributes: Sequence[Attribute]) -> pd.Series:
        keys = [each.key for each in attributes]
        return self._terms.behind(students, keys).clip(upper=self._last_term).replace(0, None)

    def awaiting_forecast(self) -> StudentQuerySet:
        today = timezone.localdate()
        undated = Q(summary__degree_due_on=None) & (Q(cohort=None) | in_open_cohort())
        return Student.objects.filter(
            Q(summary__degree_due_on__gte=today) | undated,
            Q(graduated_on=None) | Q(graduated_on__gt=today),
            standing=Standing.ENROLLED,
            graduation_status="",
            opted_out=False,
        )

    def waiting_values(self, attributes: Sequence[Attribute]) -> pd.DataFrame:
        """Only those who have come this far, or a later term would seem never to be known."""
        waiting = list(self.awaiting_forecast().values_list("pk", flat=True))
        return self.values(Student.objects.among(self._this_far(waiting)), attributes)

    def training_table(self, attributes: Sequence[Attribute]) -> StudyTable:
        finished = self._finished()
        ids = self._terms.finished or list(finished.values_list("pk", flat=True))
        students = finished.among(self._this_far(ids))
        # By intake: a late student's year of graduation would itself say that they were late.
        by_intake = students.exclude(enrolled_on=None).exists()
        cohort = "enrolled_on__year" if by_intake else "cohort_id"
        table = self.table_of(students, attributes, label="timeliness", cohort=cohort)
        note = Phrase("It saw nothing of any term after term %(term)s.", term=self._last_term)
        return replace(table, notes=[note])

    def computed(self, students: list[int], attributes: Sequence[Attribute]) -> pd.DataFrame:
        return self._terms.as_of(self._last_term, students)

    @property
    def _last_term(self) -> int:
        return self.options.term or USUAL_LAST_TERM

    def _own_labels(self) -> dict[str, str]:
        labels: dict[str, str] = {"age_at_enrolment": Phrase("Age at enrolment")}
        for term in range(1, self._last_term + 1):
            labels[f"term_{term}_score"] = Phrase("Average score in term %(term)s", term=term)
            labels[f"term_{term}_average"] = Phrase("Grade average of term %(term)s", term=term)
        return labels | {
            "credits_earned": Phrase("Number of credits earned"),
            "courses_failed": Phrase("Number of courses still failed"),
        }

    def _finished(self) -> StudentQuerySet:
        return Student.objects.annotate(timeliness=timeliness()).filter(is_final())

    def _this_far(self, students: list[int]) -> list[int]:
        known = self._terms.known(students)
        return list(known.index[known >= self._last_term].tolist())
