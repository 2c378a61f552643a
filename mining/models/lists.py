from typing import Self

from django.conf import settings
from django.db import models
from django.db.models import Q
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from employment.models import Case
from gradcast.accounts.models import Account
from graduates.models import Student
from graduates.models.students import reach_of


class ListingQuerySet(models.QuerySet["Listing"]):
    def visible_to(self, account: Account | None) -> Self:
        return self.filter(reach_of(account))

    def counted(self) -> Self:
        return self.filter(is_counted=True)


class Listing(models.Model):
    """What lists and the dashboard filter, sort and count by, copied into one narrow row.

    At 100,000 students each join costs more than a whole page may. Only mining.listing writes it.
    """

    # `rank` is minus the risk, so that the most at risk come first, or else one of these.
    UNKNOWN, UNPLACED, SETTLED = 1.0, 2.0, 3.0

    student = models.OneToOneField(Student, models.CASCADE, primary_key=True, related_name="+")
    number = models.CharField(max_length=64)
    name = models.CharField(max_length=200)
    search_text = models.TextField()
    cohort_id = models.PositiveSmallIntegerField(null=True, db_index=True)
    college_id = models.BigIntegerField(null=True, db_index=True)
    major_id = models.BigIntegerField(null=True)
    counsellor_id = models.BigIntegerField(null=True, db_index=True)
    is_counted = models.BooleanField()
    outcome_class_id = models.BigIntegerField(null=True)
    placed = models.BooleanField(null=True)
    size_assumed = models.BooleanField(null=True)
    failed_courses = models.PositiveIntegerField(null=True)
    predicted = models.CharField(max_length=100)
    risk = models.FloatField(null=True)
    rank = models.FloatField()
    # Only for a student who is warned of.
    late_risk = models.FloatField(null=True)
    # Not a column: it joins a student's case without going through the student.
    case = models.ForeignObject(
        Case, models.DO_NOTHING, ["student"], ["student"], related_name="+", null=True
    )

    objects = ListingQuerySet.as_manager()

    class Meta:
        # Each order has an index that answers by itself, however deep the page.
        indexes = [
            models.Index(fields=["rank", "student", "cohort_id", "is_counted", "placed", "risk"]),
            models.Index(fields=["late_risk"], condition=Q(late_risk__isnull=False), name="warned"),
            models.Index(fields=["student"], condition=Q(is_counted=False), name="not_counted"),
            # All that Monday's list reads, of those who are not SETTLED.
            models.Index(
                fields=["cohort_id", "student", "placed", "risk", "failed_courses", "search_text"],
                condition=Q(is_counted=True, rank__lt=3.0),
                name="unsettled",
            ),
            models.Index(fields=["name", "student", "cohort_id", "is_counted"]),
            models.Index(fields=["number", "student", "cohort_id", "is_counted"]),
        ]

    def __str__(self) -> str:
        return self.number


class SavedFilter(models.Model):
    account = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, "saved_filters")
    name = models.CharField(_("name"), max_length=60)
    # The name of a list's URL, and the query string that filters it.
    page = models.CharField(max_length=20)
    query = models.CharField(max_length=2000, blank=True)

    class Meta:
        ordering = ["name"]
        constraints = [
            models.UniqueConstraint(fields=["account", "page", "name"], name="one_filter_a_name")
        ]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return f"{reverse(self.page)}?{self.query}"
