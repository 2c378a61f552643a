"""What reports count: outcomes as they stood on a date, live or frozen."""

from django.db import models
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from graduates.models import Student


class OutcomeFacts(models.Model):
    """An outcome, classified. Its links are bare numbers, which a snapshot outlives."""

    outcome_class_id = models.BigIntegerField(null=True)
    placed = models.BooleanField(null=True)
    not_seeking = models.BooleanField(null=True)
    size_assumed = models.BooleanField(null=True)
    destination_id = models.BigIntegerField(null=True)
    employer_id = models.BigIntegerField(null=True)
    employer_type_id = models.BigIntegerField(null=True)
    industry = models.CharField(max_length=200, null=True)  # noqa: DJ001  (null: no outcome)
    city = models.CharField(max_length=200, null=True)  # noqa: DJ001
    monthly_salary = models.FloatField(null=True)

    class Meta:
        abstract = True


class Spell(OutcomeFacts):
    """The days on which an outcome was a student's latest. Only employment.summarising writes.

    A deferred or withdrawn student has none.
    """

    student = models.ForeignKey(Student, models.CASCADE, "spells")
    # The student's, so that outcomes can be counted without a join.
    cohort_id = models.PositiveSmallIntegerField(null=True, db_index=True)
    college_id = models.BigIntegerField(null=True)
    major_id = models.BigIntegerField(null=True)
    since = models.DateField()
    # The date of the next report. Null while there is none.
    until = models.DateField(null=True)

    is_derived = True
    is_personal_data = False  # It repeats the outcomes.

    def __str__(self) -> str:
        return f"{self.student}, {self.since}"


class Snapshot(models.Model):
    """A cohort's figures on a set date, and the cohort before it a year earlier."""

    name = models.CharField(_("name"), max_length=100)
    cohort = models.PositiveSmallIntegerField(_("cohort"), null=True)
    as_of = models.DateField(_("date"))
    created_by = models.CharField(max_length=150, blank=True)
    # Null until its date has passed.
    taken_at = models.DateTimeField(null=True)
    # For each kind of link in its rows, what each number stood for.
    names = models.JSONField(default=dict)

    class Meta:
        ordering = ["-as_of", "-pk"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return f"{reverse('report', args=['placement'])}?snapshot={self.pk}"


class FrozenRow(OutcomeFacts):
    """One student in a snapshot. Erasure cuts the link, and leaves the figures as they were."""

    snapshot = models.ForeignKey(Snapshot, models.CASCADE, "rows")
    student = models.ForeignKey(Student, models.SET_NULL, "+", null=True)
    cohort_id = models.PositiveSmallIntegerField(null=True)
    college_id = models.BigIntegerField(null=True)
    major_id = models.BigIntegerField(null=True)
    counsellor_id = models.BigIntegerField(null=True)
    # Whether a report was waiting for approval.
    is_pending = models.BooleanField()
    # Whether it is here only to compare with.
    is_last_years = models.BooleanField()

    def __str__(self) -> str:
        return f"Row {self.pk} of snapshot {self.snapshot_id}"
