"""Keeping the Listing in step with the tables that it copies."""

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
from graduates.models import Student
from graduates.models.students import COUNTED_STANDINGS
from mining.late_warnings import warned
from mining.models import DEFAULT_STUDY, GRADUATION_STUDY, Forecast, Listing

_OF_SUMMARY = ["outcome_class_id", "placed", "size_assumed", "failed_courses"]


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
    copy_rows(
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
