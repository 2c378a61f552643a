"""Keeping the Listing in step with the tables that it copies."""

from contextlib import suppress

from django.db import OperationalError, connection, transaction
from django.db.models import (
    BooleanField,
    Case,
    ExpressionWrapper,
    F,
    FilteredRelation,
    OuterRef,
    Q,
    Subquery,
    When,
)
from django.db.models import Value as V
from django.db.models.functions import Coalesce

from gradcast.frames import copy_rows
from gradcast.phrases import Phrase
from gradcast.runs.execution import Work
from gradcast.runs.queue import Job
from graduates.models import Student
from graduates.models.students import COUNTED_STANDINGS
from mining.late_warnings import warned
from mining.models import DEFAULT_STUDY, GRADUATION_STUDY, Forecast, Listing

_OF_SUMMARY = ["outcome_class_id", "placed", "size_assumed", "failed_courses"]
_ROWS_THAT_BLOAT = 5_000


def refresh_listing(students: list[int] | None) -> None:
    is_current = Q(forecasts__study=DEFAULT_STUDY, forecasts__withdrawn_at=None)
    rows = Student.objects.among(students).annotate(
        current=FilteredRelation("forecasts", condition=is_current)
    )
    late = Forecast.objects.filter(warned(), study=GRADUATION_STUDY, withdrawn_at=None)
    without_risk = Case(
        When(summary__outcome_class=None, then=V(Listing.UNKNOWN)),
        When(current__isnull=False, then=V(Listing.UNKNOWN)),
        When(summary__placed=False, then=V(Listing.UNPLACED)),
        default=V(Listing.SETTLED),
    )
    stale = (
        Listing.objects.all() if students is None else Listing.objects.filter(pk__among=students)
    )
    stale.delete()
    count = copy_rows(
        rows,
        Listing,
        student_id=F("pk"),
        is_counted=ExpressionWrapper(Q(standing__in=COUNTED_STANDINGS), BooleanField()),
        risk=F("current__risk"),
        late_risk=Subquery(late.filter(student=OuterRef("pk")).values("risk")),
        predicted=Coalesce("current__predicted", V("")),
        rank=Coalesce(-F("current__risk"), without_risk),
        **{name: F(f"summary__{name}") for name in _OF_SUMMARY},
    )
    if connection.vendor == "postgresql" and count >= _ROWS_THAT_BLOAT:
        Job("mining.listing.compact", Phrase("Compact the index of Monday's list")).follow()


def compact(work: Work) -> None:
    """Rewritten rows leave empty pages in the index, and PostgreSQL then scans every student."""
    with work.committing(), connection.cursor() as cursor:
        # Lists wait meanwhile, so it gives up rather than queue behind a long reader.
        cursor.execute("SET LOCAL lock_timeout = '100ms'")
        with suppress(OperationalError), transaction.atomic():
            cursor.execute("REINDEX INDEX unsettled")
        cursor.execute("SET LOCAL lock_timeout = DEFAULT")
