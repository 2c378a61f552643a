import hashlib
import json
from collections.abc import Mapping
from typing import Any

from django.db import models
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from employment.models.codes import Destination, EmployerSize, EmployerType, OutcomeClass
from graduates.models.students import Mergeable, Student

# A report is replaced whole, never cell by cell.
CONTENT = [
    *("destination_id", "stated_class_id", "employer_id", "employer_type_id", "employer_size_id"),
    *("city", "job_title", "monthly_salary", "feedback"),
]


class Source(models.TextChoices):
    IMPORT = "import", _("Imported")
    ADMIN = "admin", _("Entered by an admin")
    COUNSELLOR = "counsellor", _("Entered by a counsellor")
    STUDENT = "student", _("Reported by the student")


class Employer(Mergeable):
    """Its type and size stand in for reports that give none."""

    type = models.ForeignKey(
        EmployerType, models.PROTECT, verbose_name=_("type"), null=True, blank=True
    )
    size = models.ForeignKey(
        EmployerSize, models.PROTECT, verbose_name=_("size"), null=True, blank=True
    )
    industry = models.CharField(_("industry"), max_length=200, blank=True)

    students_path = "outcomes__employer"

    class Meta(Mergeable.Meta):
        verbose_name = _("employer")
        verbose_name_plural = _("employers")


class Reported(models.Model):
    """What a report of an outcome says, apart from who the employer is."""

    reported_on = models.DateField(_("reported on"), default=timezone.localdate)
    source = models.CharField(
        _("source"), max_length=20, choices=Source, default=Source.IMPORT, editable=False
    )
    destination = models.ForeignKey(
        Destination, models.PROTECT, verbose_name=_("destination"), null=True, blank=True
    )
    stated_class = models.ForeignKey(
        OutcomeClass,
        models.PROTECT,
        null=True,
        blank=True,
        verbose_name=_("status"),
        help_text=_("Leave empty to derive it from the destination and the employer."),
    )
    employer_type = models.ForeignKey(
        EmployerType, models.PROTECT, verbose_name=_("employer type"), null=True, blank=True
    )
    employer_size = models.ForeignKey(
        EmployerSize, models.PROTECT, verbose_name=_("employer size"), null=True, blank=True
    )
    city = models.CharField(_("city"), max_length=200, blank=True)
    job_title = models.CharField(_("job title"), max_length=200, blank=True)
    monthly_salary = models.FloatField(_("monthly salary"), null=True, blank=True)
    feedback = models.TextField(_("feedback"), blank=True, max_length=9_000)

    class Meta:
        abstract = True

    @property
    def told_class(self) -> OutcomeClass | None:
        """The class that its status or destination gives. With none, its employer decides."""
        return self.stated_class or (self.destination.implied_class if self.destination else None)

    @property
    def tells_of_a_place(self) -> bool:
        return bool(self.told_class.placed) if self.told_class else True

    @property
    def headline(self) -> str:
        told = [each.label for each in (self.destination, self.stated_class) if each]
        return " · ".join(told) or gettext("Employed")


def mark_of(report: Mapping[str, Any]) -> str:
    cells = [None if report[name] == "" else report[name] for name in CONTENT]
    plain = [float(cell) if isinstance(cell, int) else cell for cell in cells]
    return hashlib.sha256(json.dumps(plain).encode()).hexdigest()[:16]


def marks_on_overwriting(stored: Mapping[str, Any]) -> str:
    """The `overwritten` of whatever takes a stored outcome's place."""
    own = [mark_of(stored)] if stored["dated_on_arrival"] else []
    return " ".join(dict.fromkeys([*stored["overwritten"].split(), *own]))


class Outcome(Reported):
    """An approved, dated report, stored as it was made. A student's latest one counts, whole."""

    student = models.ForeignKey(
        Student, models.CASCADE, "outcomes", verbose_name=_("student"), db_index=False
    )
    dated_on_arrival = models.BooleanField(_("dated on arrival"), default=False, editable=False)
    # Of each undated report that this one took the place of. Its file may come again.
    overwritten = models.TextField(_("marks of overwritten reports"), blank=True, editable=False)
    employer = models.ForeignKey(
        Employer, models.PROTECT, "outcomes", verbose_name=_("employer"), null=True, blank=True
    )

    students_path = "outcomes"

    class Meta:
        verbose_name = _("outcome")
        verbose_name_plural = _("outcomes")
        constraints = [
            models.UniqueConstraint(fields=["student", "reported_on"], name="one_report_a_day"),
            models.CheckConstraint(
                name="outcome_says_something",
                condition=~Q(
                    destination=None, stated_class=None, employer=None, employer_type=None
                ),
                violation_error_message=_("Give a destination, a status or an employer."),
            ),
            models.CheckConstraint(
                name="outcome_salary",
                condition=Q(monthly_salary__gte=0),
                violation_error_message=_("A salary cannot be negative."),
            ),
        ]

    def __str__(self) -> str:
        return f"{self.student}, {self.reported_on}"
