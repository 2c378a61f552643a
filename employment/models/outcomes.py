from django.db import models
from django.db.models import Q
from django.utils import timezone

from employment.models.codes import Destination, EmployerSize, EmployerType, OutcomeClass
from graduates.models.students import Named, Student


class Employer(Named):
    """Its type and size stand in for reports that give none."""

    type = models.ForeignKey(EmployerType, models.PROTECT, null=True, blank=True)
    size = models.ForeignKey(EmployerSize, models.PROTECT, null=True, blank=True)

    students_path = "outcomes__employer"


class Outcome(models.Model):
    """A dated report, stored as it was made. A student's latest one counts, whole."""

    student = models.ForeignKey(Student, models.CASCADE, "outcomes", db_index=False)
    reported_on = models.DateField(default=timezone.localdate)
    dated_on_arrival = models.BooleanField(default=False, editable=False)
    destination = models.ForeignKey(Destination, models.PROTECT, null=True, blank=True)
    stated_class = models.ForeignKey(
        OutcomeClass,
        models.PROTECT,
        null=True,
        blank=True,
        verbose_name="status",
        help_text="Leave empty to derive it from the destination and the employer.",
    )
    employer = models.ForeignKey(Employer, models.PROTECT, "outcomes", null=True, blank=True)
    employer_type = models.ForeignKey(EmployerType, models.PROTECT, null=True, blank=True)
    employer_size = models.ForeignKey(EmployerSize, models.PROTECT, null=True, blank=True)
    city = models.CharField(max_length=200, blank=True)
    job_title = models.CharField(max_length=200, blank=True)
    monthly_salary = models.FloatField(null=True, blank=True)
    feedback = models.TextField(blank=True, max_length=9_000)

    students_path = "outcomes"

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["student", "reported_on"], name="one_report_a_day"),
            models.CheckConstraint(
                name="outcome_says_something",
                condition=~Q(
                    destination=None, stated_class=None, employer=None, employer_type=None
                ),
                violation_error_message="Give a destination, a status or an employer.",
            ),
            models.CheckConstraint(
                name="outcome_salary",
                condition=Q(monthly_salary__gte=0),
                violation_error_message="A salary cannot be negative.",
            ),
        ]

    def __str__(self) -> str:
        return f"{self.student}, {self.reported_on}"
